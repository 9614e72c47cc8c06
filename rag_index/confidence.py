"""The evidence that a search has found the answer. `rag_index.calibration` weighs it.

No one score will do. The reranker likes any passage on the subject, even when the one that answers
was never written. What gives that away is a close runner-up, or a crowd of passages as near in
meaning.
"""

from collections.abc import Mapping
from statistics import fmean

from rag_index.reranking import Ranking
from rag_index.text import language

Evidence = Mapping[str, float]

FEATURES = (
    "logit",
    "negative_logit",
    "margin",
    "distinctness",
    "coverage",
    "cross_language",
    "cross_language_logit",
)

# In a wiki of a few pages anything stands out, so standing out counts only so far.
_MAX_MARGIN = 8.0
_MAX_DISTINCTNESS = 0.2
_CROWD = 8


def gather(question: str, ranking: Ranking) -> Evidence:
    best, *others = ranking.entries
    margin = best.total - others[0].total if others else _MAX_MARGIN / 2
    crowd = sorted((entry.scored.cosine for entry in others), reverse=True)[:_CROWD]
    distinctness = best.scored.cosine - fmean(crowd) if crowd else _MAX_DISTINCTNESS / 2
    # Across languages words cannot match, and the reranker's logits run lower.
    # A code or a name that is found as it stands has crossed nothing.
    differs = language(question) != language(best.scored.candidate.passage.text)
    crossing = differs and best.scored.coverage < 0.99
    return {
        "logit": best.logit,
        "negative_logit": min(best.logit, 0.0),
        # A rival that was left unread may be just as good.
        "margin": 0.0 if ranking.cut_short else min(margin, _MAX_MARGIN),
        "distinctness": min(distinctness, _MAX_DISTINCTNESS),
        "coverage": 0.0 if crossing else best.scored.coverage,
        "cross_language": float(crossing),
        "cross_language_logit": best.logit * crossing,
    }
