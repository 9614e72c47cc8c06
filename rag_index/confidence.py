"""Confidence: the probability that the first hit answers the question."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from rag_index.encoders import Encoders
from rag_index.reranking import Ranking
from rag_index.stores.base import Statistics

Evidence = Mapping[str, float]


def weigh(question: str, ranking: Ranking, statistics: Statistics) -> Evidence:
    best, *rest = ranking.entries
    return {
        "logit": best.logit,
        "margin": min(best.total - rest[0].total, 8.0) if rest else 4.0,
        "coverage": best.scored.coverage,
    }


@dataclass(frozen=True)
class Calibration:
    encoders: str
    intercept: float
    weights: Mapping[str, float]

    def fits(self, encoders: Encoders) -> bool:
        return self.encoders == encoders.identity

    def probability(self, evidence: Evidence) -> float:
        odds = self.intercept + sum(self.weights[name] * evidence[name] for name in self.weights)
        return 1 / (1 + math.exp(-odds))


def shipped_calibration() -> Calibration:
    return Calibration(
        "a6d1bf30e0365112+397c9690e2412301", -2.0, {"logit": 0.3, "margin": 0.4, "coverage": 1.0}
    )
