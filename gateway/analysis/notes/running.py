"""The notes of a whole meeting, kept to a fixed size however long it lasts."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from pydantic import BaseModel, Field

from gateway.analysis.notes.attendance import Attendance
from gateway.analysis.notes.extraction import Extract
from gateway.analysis.notes.note import SURE, BatchRange, Note, Paragraph, best_first
from gateway.analysis.personal import MASK
from gateway.analysis.speech import fold
from gateway.contract import ExcerptKind

MOST: dict[ExcerptKind, int] = {
    "decision": 50,
    "action_item": 50,
    "risk": 25,
    "key_point": 25,
    "question": 10,
}
MOST_PARAGRAPHS = 24
_MOST_TOPICS = 200
_NEWEST_KEPT = 8
_MOST_HINTS = 20
_SENTENCES_PER_DECISION = 50


class RunningNotes(BaseModel):
    notes: list[Note] = []
    """In the order of speech."""
    paragraphs: list[Paragraph] = []
    held: list[str] = []
    """Approvals with prose that joins `paragraphs` if a reviewer accepts it."""
    topics: dict[str, int] = {}
    mood: dict[str, int] = {}
    attendance: Attendance = Field(default_factory=Attendance)

    def absorb(self, extract: Extract, span: BatchRange) -> None:
        self.add(replace(note, span=span) for note in extract.notes)
        # New topics go first, so that among equals it is the old that are forgotten.
        self.topics = dict((extract.topics + Counter(self.topics)).most_common(_MOST_TOPICS))
        self.mood = dict(extract.mood + Counter(self.mood))

    def mask_endings(self, endings: Mapping[str, str]) -> None:
        """Mask what lines, given by their keys, have turned out to end with."""
        for at, note in enumerate(self.notes):
            ending = endings.get(note.line_key)
            if ending and (note.text.endswith(ending) or note.text in ending):
                self.notes[at] = replace(note, text=note.text[: -len(ending)] + MASK)

    def revise(self, read: Iterable[Note], picks: Iterable[Note], span: BatchRange) -> None:
        """Take a model's picks among the sentences that it `read`.

        Our doubtful tasks and decisions that it passed over become key points. Our sure ones
        keep their kind, whatever it says.
        """
        ours = [note for note in read if note.hint or note.kind in ("action_item", "decision")]
        sure = {note.id: note.kind for note in ours if note.score >= SURE and not note.hint}
        revised = [replace(note, kind="key_point", hint=0) for note in ours if note.id not in sure]
        revised += [
            replace(pick, score=max(pick.score, SURE), hint=0)
            for pick in picks
            # A bare "yes" scores 0, and is no note whoever picks it.
            if pick.score and sure.get(pick.id, pick.kind) == pick.kind
        ]
        self.add(replace(note, span=span) for note in revised)

    def add(self, notes: Iterable[Note]) -> None:
        """A note replaces one on the same sentence, or an earlier one in the same words."""
        by_id = {note.id: note for note in (*self.notes, *notes)}
        spoken = sorted(by_id.values(), key=lambda note: (note.span.last, note.ts))
        distinct = list({(n.kind, fold(n.text), n.owner): n for n in spoken}.values())
        ranked = sorted(distinct, key=best_first)
        # Someone who has just joined may be shown only the latest batch, however dull it was.
        newest = [note for note in ranked if note.span.last == self.attendance.batch]
        kept = {note.id for note in newest[:_NEWEST_KEPT]}
        for kind, most in MOST.items():
            kept.update([note.id for note in ranked if note.kind == kind][:most])
        kept.update(_hinted(distinct, _MOST_HINTS))
        self.notes = [note for note in spoken if note.id in kept]

    def shown(self) -> list[Note]:
        """A long meeting that seldom says "we decided" gets its likeliest decisions too."""
        stated = sum(note.kind == "decision" for note in self.notes)
        wanted = self.mood.get("sentences", 0) // _SENTENCES_PER_DECISION
        likeliest = _hinted(self.notes, min(_MOST_HINTS, max(0, wanted - stated)))
        return [
            replace(note, kind="decision", score=note.hint) if note.id in likeliest else note
            for note in self.notes
        ]

    def write(self, paragraph: Paragraph) -> None:
        replaced = {paragraph.id, *paragraph.condenses}
        others = [other for other in self.paragraphs if other.id not in replaced]
        ordered = sorted([*others, paragraph], key=lambda p: (p.span.last, p.first_ts))
        self.paragraphs = ordered[-MOST_PARAGRAPHS:]

    def forget(self, speaker: str) -> None:
        """Prose and topics mix everyone's words, so they go too."""
        self.notes = [note for note in self.notes if note.speaker != speaker]
        self.paragraphs, self.held, self.topics = [], [], {}


def _hinted(notes: Iterable[Note], most: int) -> set[str]:
    hinted = sorted((note for note in notes if note.hint), key=lambda note: -note.hint)
    return {note.id for note in hinted[:most]}
