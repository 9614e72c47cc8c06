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

LEADS = ("margin",)
"""The features that a search cut short gives up."""
FEATURES = (
    "logit",
    "sentence_logit",
    *LEADS,
    "distinctness",
    "coverage",
    "cross_language",
    "cross_language_logit",
)

# In a wiki of a few pages anything stands out, so standing out counts only so far.
_MAX_MARGIN = 5.0
_MAX_DISTINCTNESS = 0.2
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
        "logit": best.logit,
        "sentence_logit": reading.logit,
        "margin": _margin(ranking),
        "distinctness": min(distinctness, _MAX_DISTINCTNESS),
        "coverage": 0.0 if crossing else reading.coverage,
        "cross_language": float(crossing),
        "cross_language_logit": best.logit * crossing,
    }


def _margin(ranking: Ranking) -> float:
    best, *others = ranking.entries
    if ranking.cut_short:  # a rival that was left unread may be just as good
        return 0.0
    return min(best.total - others[0].total, _MAX_MARGIN) if others else _MAX_MARGIN / 2
