"""Stems as full-text values.

Both are written as literals, not made by `to_tsvector`, so PostgreSQL's parsers and dictionaries
never see a stem and the two engines agree on every word.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

from rag_index.hashing import digest

_LONGEST = 500  # characters, to stay under PostgreSQL's 2 kB
_MOST_POSITIONS = 255


def lexeme(term: str) -> str:
    return term if len(term) <= _LONGEST else f"#{digest(term)}"


def quoted(term: str) -> str:
    """A term as a `tsquery`, or as part of a `tsvector`."""
    return "'" + lexeme(term).replace("\\", "\\\\").replace("'", "''") + "'"


def tsvector(terms: Iterable[str]) -> str:
    """Positions stand only for how often a term occurs."""
    return " ".join(
        f"{quoted(term)}:{','.join(map(str, range(1, min(count, _MOST_POSITIONS) + 1)))}"
        for term, count in Counter(terms).items()
    )


def worth(weights: Sequence[tuple[str, float]], least: float, depth: int = 3) -> str:
    """A `tsquery` that matches every passage whose terms weigh at least `least` together.

    Terms come heaviest first. The query asks for no more than `depth` of them at once, so it
    may match lighter passages as well. It is empty if no passage can weigh that much.
    """
    options = []
    left = sum(weight for _, weight in weights)
    for number, (term, weight) in enumerate(weights):
        if left < least:
            break
        if weight >= least or depth == 1:
            options.append(quoted(term))
        elif others := worth(weights[number + 1 :], least - weight, depth - 1):
            options.append(f"{quoted(term)} & ({others})")
        left -= weight
    return " | ".join(options)
