"""The permitted passages with the best BM25.

`ts_rank` knows nothing of how rare a word is, so the full-text index only matches, and
`rag_index.scoring` ranks. The result is exact, yet most passages with a common word are never
read: those with the rarest words set a score to beat, and the index then finds the few others
whose words could add up to it.
"""

from collections.abc import Mapping
from itertools import accumulate

import numpy as np

from rag_index.scoring import rarity, saturation
from rag_index.stores.base import Statistics
from rag_index.stores.postgres.lexemes import lexeme, quoted, worth
from rag_index.stores.postgres.schema import Connection

_FIRST_ROUND = 400
"""Passages that cost about as much to read as a second query does."""


def best_by_terms(
    conn: Connection, groups: list[str], statistics: Statistics, limit: int
) -> list[int]:
    frequencies = statistics.frequencies
    weights = {term: rarity(n, statistics.passages) for term, n in frequencies.items() if n}
    if not weights:
        return []
    rarest_first = sorted(weights, key=frequencies.__getitem__)
    totals = list(accumulate(frequencies[term] for term in rarest_first))
    # Enough terms to fill the result, and more while they are cheap.
    cut = max(sum(total < limit for total in totals) + 1, sum(t <= _FIRST_ROUND for t in totals))
    rare = " | ".join(quoted(term) for term in rarest_first[:cut])
    best = _scored(conn, groups, rare, weights, statistics.mean_length)[:limit]

    to_beat = -best[-1][0] if len(best) == limit else 0
    common = [(term, weights[term]) for term in rarest_first[cut:]]
    if others := worth(common, to_beat, depth=3 if len(common) <= 12 else 2):
        best += _scored(conn, groups, f"({others}) & !({rare})", weights, statistics.mean_length)
    return [key for _, key in sorted(best)[:limit]]


def _scored(
    conn: Connection, groups: list[str], query: str, weights: Mapping[str, float], mean: float
) -> list[tuple[float, int]]:
    """The matches of a `tsquery` as (minus score, key), best first."""
    by_lexeme = {lexeme(term): weight for term, weight in weights.items()}
    # Marking the question's terms and keeping the marked is far quicker than unnesting them all.
    rows = conn.execute(
        """
        SELECT lexeme, array_agg(key), array_agg(cardinality(positions)), array_agg(length)
        FROM rag_index.passages, unnest(ts_filter(setweight(lexemes, 'A', %s::text[]), '{a}'))
        WHERE lexemes @@ %s::tsquery AND access_group = ANY(%s::text[])
        GROUP BY lexeme
        """,
        (list(by_lexeme), query, groups),
        binary=True,
    ).fetchall()
    if not rows:
        return []
    parts = [
        by_lexeme[name] * saturation(np.array(counts), np.array(lengths), mean)
        for name, _, counts, lengths in rows
    ]
    keys, owners = np.unique(np.concatenate([row[1] for row in rows]), return_inverse=True)
    scores = np.bincount(owners, np.concatenate(parts))
    return sorted(zip((-scores).tolist(), keys.tolist(), strict=True))
