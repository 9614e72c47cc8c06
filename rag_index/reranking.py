"""Reranking only as deep as the question needs."""

from collections.abc import Sequence
from dataclasses import dataclass

from rag_index.encoders import Reranker
from rag_index.scoring import Scored

FULL_DEPTH = 10
UNREAD_LOGIT = -12.0


@dataclass(frozen=True, slots=True)
class Ranked:
    scored: Scored
    logit: float

    @property
    def total(self) -> float:
        return self.scored.prior + self.logit


@dataclass(frozen=True, slots=True)
class Ranking:
    entries: list[Ranked]
    read: int
    complete: bool


def reading(scored: Scored) -> str:
    candidate = scored.candidate
    topic = candidate.passage.topic(candidate.document.title)
    return f"{topic}\n{candidate.passage.text}".strip()


def rerank(
    reranker: Reranker, question: str, scored: Sequence[Scored], depth: int | None
) -> Ranking:
    count = max(1, min(depth or 4, 4))
    logits = reranker.score(question, [reading(entry) for entry in scored[:count]])
    read = [Ranked(entry, float(logit)) for entry, logit in zip(scored, logits, strict=False)]
    read.sort(key=lambda entry: -entry.total)
    return Ranking(
        [*read, *(Ranked(entry, UNREAD_LOGIT) for entry in scored[count:])], len(read), True
    )
