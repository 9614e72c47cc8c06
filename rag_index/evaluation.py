"""Measuring search on questions whose answers are known."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from rag_index.search import Hit, SearchResult
from rag_index.text import words

_BINS = 10


def holds_any(text: str, phrases: Iterable[str]) -> bool:
    """Whatever the case and punctuation. A phrase starts at a word but may end inside one."""
    plain = " ".join(["", *words(text)])
    return any(" ".join(["", *words(phrase)]) in plain for phrase in phrases)


@dataclass(frozen=True, slots=True)
class Case:
    """A question. With no paths and no answers, nothing should answer it."""

    question: str
    paths: tuple[str, ...] = ()
    """The documents that answer it; any one will do."""
    answers: tuple[str, ...] = ()
    """Phrases, one of which the right passage holds."""

    @property
    def answerable(self) -> bool:
        return bool(self.paths or self.answers)

    def is_quoted_in(self, text: str) -> bool:
        return holds_any(text, self.answers)

    def is_answered_by(self, hit: Hit) -> bool:
        return (
            self.answerable
            and (not self.paths or hit.document.path in self.paths)
            and (not self.answers or self.is_quoted_in("\n".join((*hit.headings, hit.text))))
        )


@dataclass(frozen=True, slots=True)
class Trial:
    confidence: float
    right: bool

    @classmethod
    def of(cls, case: Case, result: SearchResult) -> "Trial":
        return cls(result.confidence, bool(result.hits) and case.is_answered_by(result.hits[0]))


@dataclass(frozen=True, slots=True)
class Bin:
    """Trials within one tenth of the scale of confidence."""

    number: int
    trials: int
    confidence: float
    accuracy: float


def reliability(trials: Iterable[Trial]) -> list[Bin]:
    groups: dict[int, list[Trial]] = {}
    for trial in trials:
        groups.setdefault(min(int(trial.confidence * _BINS), _BINS - 1), []).append(trial)
    return [
        Bin(number, len(group), fmean(t.confidence for t in group), fmean(t.right for t in group))
        for number, group in sorted(groups.items())
    ]


def calibration_error(trials: Sequence[Trial]) -> float:
    """The mean gap between confidence and accuracy, over ten bins weighted by their size."""
    gaps = (each.trials * abs(each.confidence - each.accuracy) for each in reliability(trials))
    return sum(gaps) / len(trials)
