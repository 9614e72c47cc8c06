"""The evidence that a search has found the answer. `rag_index.calibration` weighs it.

No one score will do. The reranker likes any passage on the subject, even when the one that answers
was never written. What gives that away is a close runner-up, or a crowd of passages as near in
meaning.
"""

from collections.abc import Mapping
from statistics import fmean

from rag_index.reading import Reading
from rag_index.reranking import Ranking
from rag_index.text import language

Evidence = Mapping[str, float]

LEADS = ("margin", "field_margin")
"""The features that a search cut short gives up."""
FEATURES = (
    "logit",
    *LEADS,
    "distinctness",
    "coverage",
    "cross_language",
    "cross_language_logit",
)

# In a wiki of a few pages anything stands out, so standing out counts only so far.
_MAX_MARGIN = 8.0
_MAX_FIELD_MARGIN = 10.0
_MAX_DISTINCTNESS = 0.2
_FIELD = 4
"""A few passages may all answer, so the lead over the fourth rival counts too."""
_CROWD = 8


def gather(question: str, ranking: Ranking, reading: Reading) -> Evidence:
    best, *others = ranking.entries
    crowd = sorted((entry.scored.cosine for entry in others), reverse=True)[:_CROWD]
    distinctness = best.scored.cosine - fmean(crowd) if crowd else _MAX_DISTINCTNESS / 2
    # Across languages few words can match, and the reranker's logits run lower.
    # A code or a name that is found, in either alphabet, has crossed nothing.
    differs = language(question) != language(best.scored.candidate.passage.text)
    crossing = differs and best.scored.coverage < 0.99
    return {
        # One plain sentence that answers is drowned by a long passage around it.
        "logit": max(best.logit, reading.logit),
        "margin": _lead(ranking, 1, _MAX_MARGIN),
        "field_margin": _lead(ranking, _FIELD, _MAX_FIELD_MARGIN),
        "distinctness": min(distinctness, _MAX_DISTINCTNESS),
        "coverage": 0.0 if crossing else reading.coverage,
        "cross_language": float(crossing),
        "cross_language_logit": best.logit * crossing,
    }


def _lead(ranking: Ranking, rival: int, most: float) -> float:
    """How far the first is ahead of that rival, or of the last if there are fewer."""
    best, *others = ranking.entries[: rival + 1]
    if ranking.cut_short:  # a rival that was left unread may be just as good
        return 0.0
    return min(best.total - others[-1].total, most) if others else most / 2
