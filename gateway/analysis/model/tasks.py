"""Work for the model, in pieces that fit its context and can wait in the database."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal, Self

from pydantic import Field

from gateway.analysis.notes.note import UNPLACED, BatchRange, Note, Paragraph
from gateway.analysis.notes.running import Pick
from gateway.analysis.speech import Line
from gateway.contract import ExcerptKind, Lang, Rule


@dataclass(frozen=True, slots=True)
class Clause:
    """An `external` rule, or a part of `policyText`, as the model reads it."""

    rule: Rule
    text: str


@dataclass(frozen=True, slots=True)
class Judging:
    lang: Lang
    injected: bool
    """The batch had a prompt injection, so nothing that the model makes of it is trusted."""
    clauses: list[Clause]
    lines: list[Line]
    kind: Literal["judging"] = "judging"

    def without(self, speaker: str | None) -> Self | None:
        lines = [line for line in self.lines if line.speaker != speaker]
        return replace(self, lines=lines) if lines else None


@dataclass(frozen=True, slots=True)
class Part:
    """The sentences of one item, or a key point, by their ids."""

    kind: ExcerptKind
    lines: tuple[str, ...]
    context: tuple[str, ...] = ()
    """Those of `lines` that only explain the others."""


@dataclass(frozen=True, slots=True)
class Noting:
    """Its prose can reach guests, so it is given speech and nothing else."""

    lang: Lang
    injected: bool
    sentences: list[Note]
    parts: tuple[Part, ...] = ()
    """With none, each sentence is a key point."""
    span: BatchRange = UNPLACED
    kind: Literal["noting"] = "noting"

    def numbered(self) -> dict[int, tuple[Part, list[Note]]]:
        """Each part of which erasure has left more than context, with its sentences."""
        known = {sentence.id: sentence for sentence in self.sentences}
        parts = self.parts or [Part("key_point", (id_,)) for id_ in known]
        left = (part for part in parts if known.keys() & set(part.lines) - set(part.context))
        return {
            number: (part, [known[id_] for id_ in part.lines if id_ in known])
            for number, part in enumerate(left, 1)
        }

    def without(self, speaker: str | None) -> Self | None:
        sentences = [sentence for sentence in self.sentences if sentence.speaker != speaker]
        rest = replace(self, sentences=sentences)
        return rest if rest.numbered() else None


@dataclass(frozen=True, slots=True)
class Condensing:
    lang: Lang
    paragraphs: list[Paragraph]
    kind: Literal["condensing"] = "condensing"

    def without(self, speaker: str | None) -> None:
        """Anyone's words may be in a paragraph."""


Task = Annotated[Judging | Noting | Condensing, Field(discriminator="kind")]


@dataclass(frozen=True, slots=True)
class PolicyViolation:
    line: Line
    rule: Rule
    confidence: float


@dataclass(frozen=True, slots=True)
class Judged:
    task: Judging
    violations: list[PolicyViolation]
    rest: Judging | None
    """Set when the reply was full, so there may be more."""


@dataclass(frozen=True, slots=True)
class Prose:
    text: str
    cites: tuple[str, ...]
    triggered: bool
    """It has a trigger word."""


@dataclass(frozen=True, slots=True)
class Written:
    """Only what has passed the check against the lines that it cites."""

    task: Noting | Condensing
    summary: list[Prose]
    picks: list[Pick]


Result = Judged | Written
