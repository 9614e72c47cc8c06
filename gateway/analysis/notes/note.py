"""The two things that notes are made of: sentences and items, and written paragraphs."""

from dataclasses import dataclass
from typing import NamedTuple

from gateway.contract import ExcerptKind

SURE = 0.5
"""From this score on, a sentence is more likely what it seems than not."""


class BatchRange(NamedTuple):
    """The batches of a meeting that a text draws on. Only who was at all of them may read it."""

    first: int
    last: int


UNPLACED = BatchRange(0, 0)
"""A batch gets its number when it commits."""


@dataclass(frozen=True, slots=True)
class Note:
    """A sentence, or an item as it now stands. Its speaker is that of the sentence it quotes."""

    id: str
    kind: ExcerptKind
    text: str
    score: float
    speaker: str
    name: str
    ts: float
    start: float
    end: float
    owner: str | None = None
    due: str | None = None
    span: BatchRange = UNPLACED
    owner_id: str | None = None
    """The owner's participant id, if they are in the call."""
    segments: tuple[str, ...] = ()
    """AGIL's ids of the segments that it rests on. The first is the one that it quotes."""
    quote: str = ""
    """Of an item: that sentence, verbatim but for masking. `text` may say more."""
    voices: tuple[str, ...] = ()
    """Of an item: the names of all whom `text` quotes. None, if a model wrote it."""

    @property
    def line_key(self) -> str:
        return self.id.rpartition("-")[0]


@dataclass(frozen=True, slots=True)
class Paragraph:
    """What a model wrote about the speech between two moments."""

    id: str
    text: str
    span: BatchRange
    first_ts: float
    last_ts: float
    condenses: tuple[str, ...] = ()
    """The paragraphs that it takes the place of."""
    cites: tuple[str, ...] = ()
    """The sentences that it was checked against."""

    @property
    def line_keys(self) -> set[str]:
        return {sentence.rpartition("-")[0] for sentence in self.cites}

    def covers(self, note: Note) -> bool:
        """A decision is too important to be left out because it was made meanwhile."""
        if note.kind == "decision" and self.cites:
            return note.line_key in self.line_keys
        in_span = self.span.first <= note.span.last <= self.span.last
        return in_span and self.first_ts <= note.ts <= self.last_ts


def best_first(note: Note) -> tuple[float, float]:
    """A sort key. Among equals, the later word stands."""
    return -note.score, -note.ts
