"""The first-stage score of a passage: BM25 over stems plus the cosine of its nearest window."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rag_index.encoders import Floats
from rag_index.stores.base import Candidate, Statistics
from rag_index.text.spellings import respellings

_K1 = 1.2
_B = 0.75

_LEXICAL_WEIGHT = 4.0
_COVERAGE_WEIGHT = 3.0
_COSINE_WEIGHT = 10.0


def rarity(frequency: int, passages: int) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (passages - frequency + 0.5) / (frequency + 0.5))


def saturation(count: Any, length: Any, mean_length: float) -> Any:
    """BM25's term frequency, from 0 to 1, for numbers or arrays."""
    return count / (count + _K1 * (1 - _B + _B * length / (mean_length or 1)))


@dataclass(frozen=True, slots=True)
class Scored:
    candidate: Candidate
    lexical: float
    """BM25 as a share of the most that this question could score, so it compares across indexes."""
    coverage: float
    """The share of the question's terms that the passage has, weighted by their rarity."""
    cosine: float

    @property
    def prior(self) -> float:
        """On the scale of the reranker's logit, to which it is added."""
        words = _LEXICAL_WEIGHT * self.lexical + _COVERAGE_WEIGHT * self.coverage
        return words + _COSINE_WEIGHT * self.cosine


def term_weights(statistics: Statistics) -> dict[str, float]:
    """The question's terms by rarity, summing to one."""
    weights = {
        term: rarity(frequency, statistics.passages)
        for term, frequency in statistics.frequencies.items()
    }
    total = sum(weights.values())
    return {term: weight / total for term, weight in weights.items()}


@dataclass(frozen=True, slots=True)
class Wording:
    """The terms of a question, as they are looked for in a text."""

    weights: Mapping[str, float]
    """By rarity, summing to one."""
    spellings: Mapping[str, str]
    """Which of them each term of a text counts as."""

    @classmethod
    def of(cls, statistics: Statistics, candidates: Sequence[Candidate]) -> "Wording":
        """A term that no passage has is looked for in the candidates, in the other alphabet."""
        frequencies = Counter(statistics.frequencies)
        spellings = {term: term for term in frequencies}
        if unknown := [term for term, frequency in frequencies.items() if not frequency]:
            vocabularies = [set(candidate.terms) - spellings.keys() for candidate in candidates]
            others = respellings(unknown, set().union(*vocabularies))
            for vocabulary in vocabularies:
                frequencies.update({others[term] for term in others.keys() & vocabulary})
            spellings |= others
        return cls(term_weights(replace(statistics, frequencies=frequencies)), spellings)

    def count(self, terms: Iterable[str]) -> Counter[str]:
        """How often each of the question's terms is among these."""
        return Counter(self.spellings[term] for term in terms if term in self.spellings)

    def share(self, found: Iterable[str]) -> float:
        return math.fsum(self.weights[term] for term in found)


def score(
    candidates: Sequence[Candidate], wording: Wording, mean_length: float, vector: Floats
) -> list[Scored]:
    """Best first. Scores are summed, not ranks: a rank cannot say that no word matched."""
    scored = []
    for candidate in candidates:
        counts = wording.count(candidate.terms)
        lexical = sum(
            wording.weights[term] * saturation(count, len(candidate.terms), mean_length)
            for term, count in counts.items()
        )
        cosine = float((candidate.vectors @ vector).max())
        scored.append(Scored(candidate, lexical, wording.share(counts), cosine))
    # Copies of a text would use up the reranker's budget, and then look like rivals.
    distinct: dict[str, Scored] = {}
    for entry in sorted(scored, key=lambda entry: (-entry.prior, entry.candidate.document.id)):
        distinct.setdefault(entry.candidate.passage.text, entry)
    return list(distinct.values())
