"""A meeting's notes in words, ready for a page or a file. Findings are no part of them."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo

from babel.dates import format_datetime

from gateway.analysis.notes import rendering
from gateway.analysis.notes.note import Note
from gateway.analysis.store import StoredMeeting
from gateway.i18n import say
from rag_index.text import Language

_SECTIONS = {"decision": "decisions", "action_item": "tasks", "risk": "risks"}


@dataclass(frozen=True, slots=True)
class Entry:
    text: str
    details: str = ""
    """Who said it and when; of a task, also who does it and by when."""


@dataclass(frozen=True, slots=True)
class Section:
    heading: str
    entries: list[Entry]


@dataclass(frozen=True, slots=True)
class Minutes:
    """Every text is one line."""

    language: Language
    title: str
    facts: list[str]
    sections: list[Section]
    file_name: str
    """With no extension."""
    caution: str
    kept_until: str


def compose(
    record: StoredMeeting, speakers: Iterable[str], language: Language, zone: tzinfo | None
) -> Minutes:
    """With no `zone`, times are in this machine's."""

    def text(key: str, **values: object) -> str:
        return _line(say(f"minutes.{key}", language, **values))

    def when(seconds: float, pattern: str) -> str:
        moment = datetime.fromtimestamp(seconds, UTC).astimezone(zone)
        return format_datetime(moment, pattern, locale=language)

    def entry(note: Note) -> Entry:
        is_task = note.kind == "action_item"
        speaker = "" if is_task and note.name == note.owner else _line(note.name)
        details = [
            is_task and note.owner and text("owner", name=note.owner),
            is_task and note.due and text("due", due=note.due),
            ", ".join(filter(None, (speaker, when(note.ts / 1000, "HH:mm")))),
        ]
        return Entry(_line(note.text), " · ".join(each for each in details if each))

    notes, summary = record.notes.shown(), rendering.whole_summary(record.notes)
    listed = {name: [entry(n) for n in notes if n.kind == kind] for kind, name in _SECTIONS.items()}
    # With no model, the summary quotes the items, which are already above it.
    items = [note for note in notes if note.kind in _SECTIONS]
    above = {_line(form) for note in items for form in (note.text, rendering.attributed(note))}
    lines = filter(None, map(_line, summary.splitlines()))
    listed["summary"] = [Entry(line) for line in lines if line not in above]
    began, ended = when(record.began_at, "d MMMM y, HH:mm"), when(record.spoke_until, "HH:mm")
    facts = [f"{began}–{ended} (UTC{when(record.began_at, 'xxx')})"]
    if names := sorted({*speakers, *(note.name for note in notes)} - {""}):
        facts.append(text("speakers", names=", ".join(names)))
    return Minutes(
        language,
        text("title", room=record.meeting.room_name or record.meeting.room_id[:120]),
        facts,
        [Section(text(name), entries) for name, entries in listed.items() if entries],
        f"minutes-{when(record.began_at, 'yyyy-MM-dd-HHmm')}",
        text("caution"),
        text("kept_until", until=when(record.expires_at, "d MMMM, HH:mm")),
    )


def _line(text: str) -> str:
    """Word refuses control characters, and a line break would let a name pose as an item."""
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())
