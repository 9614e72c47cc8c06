"""The first-stage score of a passage: BM25 over stems plus the cosine of its nearest window."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rag_index.encoders import Floats
from rag_index.stores.base import Candidate, Statistics
from rag_index.text import terms
from rag_index.text.spellings import respellings
from rag_index.understanding.question import Question

_K1 = 1.2
_B = 0.75

_LEXICAL_WEIGHT = 4.0
_COVERAGE_WEIGHT = 3.0
_COSINE_WEIGHT = 10.0
_EARLIER_WEIGHT = 0.7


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


@dataclass(frozen=True, slots=True)
class Wording:
    """The terms of a question, as they are looked for in a text."""

    weights: Mapping[str, float]
    """By rarity, summing to one."""
    spellings: Mapping[str, str]
    """Which of them each term of a text counts as."""
    own: frozenset[str]
    """Those that are not just from an earlier question."""

    @classmethod
    def of(
        cls, question: Question, statistics: Statistics, candidates: Sequence[Candidate]
    ) -> "Wording":
        """A term is also found by its meanings, and failing those in the other alphabet."""
        counted = statistics.frequencies
        frequencies = Counter({term: counted[term] for term in question.terms})
        spellings = {term: term for term in frequencies}
        for said, ways in question.used(counted).items():
            # A phrase goes by its rarest word.
            if asked := sorted(frequencies.keys() & terms(said), key=lambda t: (counted[t], t)):
                for meant in (min(terms(each), key=counted.__getitem__) for each in ways):
                    if spellings.setdefault(meant, asked[0]) == asked[0]:
                        frequencies[asked[0]] = max(frequencies[asked[0]], counted[meant])
        if unknown := [term for term, frequency in frequencies.items() if not frequency]:
            vocabularies = [set(candidate.terms) - spellings.keys() for candidate in candidates]
            others = respellings(unknown, set().union(*vocabularies))
            for vocabulary in vocabularies:
                frequencies.update({others[term] for term in others.keys() & vocabulary})
            spellings |= others
        own = frozenset(frequencies.keys() & terms(question.turns[-1]))
        weights = {
            term: rarity(frequency, statistics.passages) * (1 if term in own else _EARLIER_WEIGHT)
            for term, frequency in frequencies.items()
        }
        total = sum(weights.values())
        shares = {term: weight / total for term, weight in weights.items()}
        return cls(shares, spellings, own)

    def count(self, terms: Iterable[str]) -> Counter[str]:
        """How often each of the question's terms is among these."""
        return Counter(self.spellings[term] for term in terms if term in self.spellings)

    def share(self, found: Iterable[str]) -> float:
        return math.fsum(self.weights[term] for term in found)

    def own_share(self, found: Iterable[str]) -> float:
        return self.share(self.own.intersection(found)) / (self.share(self.own) or 1)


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
