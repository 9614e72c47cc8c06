"""The queue of meeting items: model-written prose and findings that wait for a person."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from gateway import origins
from gateway.config.analysis import AnalysisSettings
from gateway.drafts import Draft
from gateway.review.approvals import items
from gateway.review.approvals.holds import Hold, Holds
from gateway.review.approvals.items import Item, Kind, Speech, Status
from gateway.review.context import Context, lock_queue
from gateway.review.gate import Facts, Reason, hold_reasons
from gateway.review.retention import forget_items
from gateway.storage.tables.review import approval_speakers, approvals
from rag_index.hashing import digest


@dataclass(frozen=True, slots=True)
class Meeting:
    tenant: str
    room_id: str
    id: str
    """Tells this meeting from earlier and later ones in the room."""
    room_name: str = ""

    @property
    def key(self) -> str:
        return digest(self.tenant, self.room_id, self.id)

    def people(self, speakers: Iterable[str | None]) -> set[str]:
        return {origins.person(self.tenant, speaker) for speaker in speakers if speaker}


@dataclass(frozen=True, slots=True)
class MeetingText:
    """Something that the model wrote about a meeting."""

    draft: Draft
    reasons: tuple[Reason, ...]
    heading: str = ""
    """What the reviewer sees first, such as a rule's name."""
    transcript: str = ""
    """The speech that it rests on, for the reviewer."""
    speakers: Collection[str] = ()
    """Whose speech that is, by `Meeting.people`. Erasing any of them erases the item."""
    data: Mapping[str, Any] | None = None
    """JSON that comes back with the decision."""


@dataclass(frozen=True, slots=True)
class MeetingItem:
    id: str
    kind: Kind
    status: Status
    text: str | None
    """What the reviewer approved or wrote. `None` in any other status."""
    data: dict[str, Any]
    closed_at: float | None
    draft: str
    """What the model wrote."""


class Meetings:
    def __init__(self, context: Context, holds: Holds) -> None:
        self._context = context
        self._holds = holds

    def reasons(self, facts: Facts) -> tuple[Reason, ...]:
        return hold_reasons(facts, self._context.rules.min_confidence)

    def hold_prose(
        self, conn: Connection, meeting: Meeting, speech_id: str, prose: MeetingText
    ) -> str | None:
        """Queue it in place of open prose on the same speech. `None` past a cap, else its id."""
        key = digest(meeting.key, "prose", speech_id)
        lock_queue(conn, meeting.tenant)
        earlier = self._holds.latest(conn, key)
        texts = items.texts(conn, earlier) if earlier else None
        if earlier and texts and texts.draft and texts.draft.text == prose.draft.text:
            return earlier.id
        replaces = earlier is not None and earlier.status.is_open
        if earlier and replaces:
            self._discard(conn, earlier)
        return self._add(conn, Kind.MEETING_PROSE, meeting, key, prose, notify=not replaces)

    def discard(self, conn: Connection, meeting: Meeting, ids: Collection[str]) -> None:
        """Take these items out of the queue, and erase their texts."""
        lock_queue(conn, meeting.tenant)
        for item in items.find(conn, self._context.clock(), approvals.c.id.in_(ids)):
            self._discard(conn, item)

    def hold_finding(
        self, conn: Connection, meeting: Meeting, rule_id: str, segment_id: str, found: MeetingText
    ) -> str | None:
        """Queue it once for each rule and segment. Returns its id, or `None` past a cap."""
        key = digest(meeting.key, rule_id, segment_id)
        lock_queue(conn, meeting.tenant)
        if earlier := self._holds.latest(conn, key):
            return earlier.id
        return self._add(conn, Kind.MEETING_FINDING, meeting, key, found, notify=True)

    def items_of(
        self, conn: Connection, meeting: Meeting, kind: Kind | None = None
    ) -> list[MeetingItem]:
        """This meeting's items, oldest first, with what became of each."""
        kinds = [kind] if kind else list(Kind)
        found = items.find(
            conn,
            self._context.clock(),
            approvals.c.meeting == meeting.key,
            approvals.c.kind.in_(kinds),
        )
        texts = items.texts_of(conn, found) if found else {}
        return [_described(item, texts[item.seq]) for item in found if item.seq in texts]

    def decided(self, conn: Connection, ids: Iterable[str | None]) -> dict[str, MeetingItem]:
        """By id, those that a person has decided. The status outlasts an item's text."""
        if not (wanted := list(filter(None, ids))):
            return {}
        which = approvals.c.id.in_(wanted), approvals.c.decided_by.is_not(None)
        found = items.find(conn, self._context.clock(), *which, ~approvals.c.is_open)
        texts = items.texts_of(conn, found)
        return {item.id: _described(item, texts.get(item.seq)) for item in found}

    def forget_ended(self, living: Callable[[Connection], Iterable[Meeting]]) -> None:
        """Items quote their meeting, so closed ones lose their text once it is deleted."""
        now, column = self._context.clock(), approvals.c
        closed = sa.select(column.seq, column.tenant, column.meeting, column.created_at).where(
            column.meeting > "",  # A range, so that SQLite uses the index.
            column.closed_at.is_not(None),
        )
        with self._context.db.read() as conn:
            # In this order, or a meeting that began in between would seem to be gone.
            candidates = conn.execute(closed).all()
            live = {meeting.key for meeting in living(conn)}
        for seq, tenant, key, held_at in candidates:
            if key not in live and held_at + self._retention(tenant) <= now:
                with self._context.changing(tenant) as conn:
                    forget_items(conn, [seq])

    def _discard(self, conn: Connection, item: Item) -> None:
        if item.status.is_open:
            self._holds.close(conn, item, Status.SUPERSEDED)
        forget_items(conn, [item.seq])

    def _retention(self, tenant: str) -> float:
        section = self._context.settings.tenants.get(tenant)
        return (section.analysis if section else AnalysisSettings()).retention_seconds

    def _add(
        self,
        conn: Connection,
        kind: Kind,
        meeting: Meeting,
        key: str,
        text: MeetingText,
        *,
        notify: bool,
    ) -> str | None:
        speech = Speech(text.heading, text.transcript, meeting.room_id, meeting.room_name)
        data = dict(text.data or {})
        hold = Hold(
            meeting.tenant,
            kind,
            speech,
            text.draft,
            text.reasons,
            key,
            meeting=meeting.key,
            data=data,
        )
        if not (item := self._holds.add(conn, hold, notify=notify)):
            return None
        if rows := [{"approval": item.seq, "person": person} for person in text.speakers]:
            conn.execute(approval_speakers.insert(), rows)
        return item.id


def _described(item: Item, texts: items.Texts | None) -> MeetingItem:
    text = texts.answer.text if texts and texts.answer else None
    data = texts.data if texts else {}
    draft = texts.draft.text if texts and texts.draft else ""
    return MeetingItem(item.id, item.kind, item.status, text, data, item.closed_at, draft)
