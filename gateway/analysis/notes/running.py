"""The notes of a whole meeting, kept to a fixed size however long it lasts."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from pydantic import BaseModel, Field

from gateway.analysis.notes.attendance import Attendance
from gateway.analysis.notes.extraction import Extract
from gateway.analysis.notes.note import BatchRange, Note, Paragraph, best_first
from gateway.analysis.notes.threads import Thread, Wording, follow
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
_MOST_HALVES = 100
_NEWEST_KEPT = 8
_MOST_UNLISTED = 40
_GRACE = 1000
"""Sentences by which an overturned item outlasts a doubtful one, to catch late prose about it."""


class Pick(NamedTuple):
    """An item as a model saw it."""

    kind: ExcerptKind
    text: str
    cites: tuple[str, ...]
    first_ts: float


class RunningNotes(BaseModel):
    notes: list[Note] = []
    """As they now stand, in the order of speech. The items among them are made from `threads`."""
    threads: list[Thread] = []
    paragraphs: list[Paragraph] = []
    held: list[str] = []
    """Approvals with prose that joins `paragraphs` if a reviewer accepts it."""
    masked_late: dict[str, bool] = {}
    """For a line that ends in half of something personal: whether a model could see the half."""
    topics: dict[str, int] = {}
    mood: dict[str, int] = {}
    attendance: Attendance = Field(default_factory=Attendance)

    def absorb(self, extract: Extract, span: BatchRange) -> None:
        for mention in extract.mentions:
            placed = replace(mention, place=self.mood.get("sentences", 0) + mention.place)
            follow(self.threads, placed.changed(lambda said: replace(said, span=span)))
        overturned = (each.said for t in self.threads if t.is_overturned for each in t.mentions)
        gone = {(said.id, said.text) for said in overturned}
        for thread in self.threads:
            thread.stop_quoting(gone)
        self.add(replace(note, span=span) for note in extract.notes)
        # New topics go first, so that among equals it is the old that are forgotten.
        self.topics = dict((extract.topics + Counter(self.topics)).most_common(_MOST_TOPICS))
        self.mood = dict(extract.mood + Counter(self.mood))

    def mask_endings(self, endings: Mapping[str, str], fresh: Collection[str]) -> None:
        """Mask what lines, given by their keys, have turned out to end with."""

        def masked(note: Note) -> Note:
            ending = endings.get(note.line_key)
            if ending and (note.text.endswith(ending) or note.text in ending):
                return replace(note, text=note.text[: -len(ending)] + MASK)
            return note

        for thread in self.threads:
            for at, mention in enumerate(thread.mentions):
                if (hidden := mention.changed(masked)) != mention:
                    trace = replace(mention.trace, figures=frozenset())
                    thread.mentions[at], thread.wording = replace(hidden, trace=trace), None
        for key in endings:
            self.masked_late.setdefault(key, key not in fresh)
        self.masked_late = dict([*self.masked_late.items()][-_MOST_HALVES:])
        self.paragraphs = [each for each in self.paragraphs if not self.may_hold_a_half(each)]
        self.add([masked(note) for note in self.notes if not note.quote])

    def may_hold_a_half(self, paragraph: Paragraph) -> bool:
        return any(map(self.masked_late.get, paragraph.line_keys))

    def revise(self, picks: Iterable[Pick], span: BatchRange) -> None:
        """Take a model's items. It confirms and words ours, but cannot add its own."""
        for pick in picks:
            alike = [thread for thread in self.threads if thread.kind == pick.kind]
            cited = [thread for thread in alike if thread.sentences.intersection(pick.cites)]
            if len(cited) == 1:
                cited[0].confirm(Wording(pick.text, pick.cites, span, pick.first_ts))
        self.add([])

    def add(self, notes: Iterable[Note]) -> None:
        """Add sentences, and bring everything up to date with `threads`."""
        outdated = self._outdated()
        self.paragraphs = [each for each in self.paragraphs if outdated.isdisjoint(each.cites)]
        items = [(thread, thread.note()) for thread in self.threads if thread.stands]
        taken = outdated.union(*(thread.sentences for thread, _ in items))
        others = {n.id: n for n in (*self.notes, *notes) if not n.quote and n.id not in taken}
        distinct = {(note.kind, fold(note.text), note.owner): note for note in others.values()}
        self.notes = self._best([*distinct.values(), *(note for _, note in items)])
        ids = {note.id for note in self.notes}
        listed = {id(thread) for thread, note in items if note.id in ids}
        unlisted = [thread for thread in self.threads if not thread.stands]
        unlisted.sort(key=lambda thread: thread.mentions[-1].place + _GRACE * thread.is_overturned)
        kept = listed.union(map(id, unlisted[-_MOST_UNLISTED:]))
        self.threads = [thread for thread in self.threads if id(thread) in kept]

    def shown(self) -> list[Note]:
        return self.notes

    def write(self, paragraph: Paragraph) -> None:
        """Unless its lines were overturned or masked while it waited for a model or a person."""
        if self._outdated().isdisjoint(paragraph.cites) and not self.may_hold_a_half(paragraph):
            replaced = {paragraph.id, *paragraph.condenses}
            others = [other for other in self.paragraphs if other.id not in replaced]
            ordered = sorted([*others, paragraph], key=lambda p: (p.span.last, p.first_ts))
            self.paragraphs = ordered[-MOST_PARAGRAPHS:]

    def forget(self, speaker: str) -> None:
        """Prose and topics mix everyone's words, so they go too. What was overturned stays so."""
        for thread in self.threads:
            left = (mention.without([speaker]) for mention in thread.mentions)
            thread.mentions, thread.wording = [each for each in left if each], None
        self.threads = [thread for thread in self.threads if thread.mentions]
        self.notes = [note for note in self.notes if note.speaker != speaker]
        self.paragraphs, self.held, self.topics = [], [], {}
        self.add([])

    def _outdated(self) -> set[str]:
        return {sentence for thread in self.threads for sentence in thread.outdated()}

    def _best(self, notes: list[Note]) -> list[Note]:
        ranked = sorted(notes, key=best_first)
        # Someone who has just joined may be shown only the latest batch, however dull it was.
        newest = [note for note in ranked if note.span.last == self.attendance.batch]
        kept = {note.id for note in newest[:_NEWEST_KEPT]}
        for kind, most in MOST.items():
            kept.update([note.id for note in ranked if note.kind == kind][:most])
        spoken = sorted(notes, key=lambda note: (note.ts, note.id))
        return [note for note in spoken if note.id in kept]
