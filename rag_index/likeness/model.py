"""The probability that a stored question's answer is the answer to a new question."""

from collections.abc import Sequence
from dataclasses import dataclass

from rag_index.calibration import sigmoid
from rag_index.encoders import Floats, Reranker
from rag_index.likeness.contrasts import contrast
from rag_index.likeness.sameness import compare
from rag_index.understanding import halves, tidied
from rag_index.understanding.turns import has_follow_up

SAME = 1.0
LIKELY = 0.7
"""From here on, it adds to the confidence of search in the same text."""
ALIKE = 0.4
"""From here on, a rejection for one question counts for the other."""
NEAR = 0.25
"""From here on, somebody should see the stored answer before the asker hears that there is none."""

_SCALE, _SHIFT = 0.51, 0.69
"""From the matcher's score to log-odds, fitted on `examples`, where half are near misses."""
_READ = 2
_MOST = 0.999
_QUESTION_CHARS = 300
_ANSWER_CHARS = 120


@dataclass(frozen=True, slots=True)
class Known:
    question: str
    vector: Floats
    answer: str = ""


@dataclass(frozen=True, slots=True)
class Score:
    value: float
    is_near: bool


@dataclass(frozen=True, slots=True)
class Likeness:
    matcher: Reranker | None
    near_cosine: float
    """Whatever else speaks against it, a question with this cosine is near."""

    def of(self, question: str, vector: Floats, known: Sequence[Known]) -> list[Score]:
        """`known` has the closest first. The matcher reads only the first few."""
        relations = [compare(question, each.question) for each in known]
        is_close = [bool(vector @ each.vector >= self.near_cosine) for each in known]
        values = [SAME * (relation == "same") for relation in relations]
        open_cases = [
            at
            for at, each in enumerate(known)
            if relations[at] == "other words" and not contrast(question, each.question)
        ]
        for at in open_cases:
            values[at] = ALIKE * is_close[at]
        # One wording for each answer: every further one is another chance to match a near miss.
        closest: dict[str | int, int] = {}
        for at in (at for at in open_cases if is_plain(known[at].question)):
            closest.setdefault(known[at].answer or at, at)
        read = list(closest.values())[:_READ]
        if self.matcher and read and SAME not in values and is_plain(question):
            texts = [as_read(known[at].question, known[at].answer) for at in read]
            for at, score in zip(read, self.matcher.score(tidied(question), texts), strict=True):
                values[at] = min(sigmoid(_SCALE * float(score) + _SHIFT), _MOST)
        return [Score(v, v >= NEAR or close) for v, close in zip(values, is_close, strict=True)]


def as_read(question: str, answer: str) -> str:
    """A stored question as the matcher reads it. The start of its answer tells what it meant."""
    return f"{tidied(question)[:_QUESTION_CHARS]} | {answer[:_ANSWER_CHARS]}"


def either(one: float, other: float) -> float:
    """The chance that at least one of two independent signs is right."""
    return 1 - (1 - one) * (1 - other)


def is_plain(question: str) -> bool:
    """The matcher knows single questions. It would go by the half that two long ones share."""
    is_single = len(halves(question)) == 1 and not has_follow_up(question)
    return is_single and len(question) <= _QUESTION_CHARS
