"""The queue of meeting items: model-written prose and findings that wait for a person."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from gateway.config.analysis import AnalysisSettings
from gateway.drafts import Asker, Draft, Question
from gateway.review import items, keys, locks
from gateway.review.context import Context
from gateway.review.forgetting import forget_items
from gateway.review.gate import Reason
from gateway.review.holds import Hold, Holds
from gateway.review.items import Item, Kind, Status
from gateway.storage.tables.meetings import meetings
from gateway.storage.tables.review import approval_speakers, approvals
from rag_index.documents import digest
from rag_index.text import language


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
    """Whose speech that is. Erasing any of them erases the item."""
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


class Meetings:
    def __init__(self, context: Context, holds: Holds) -> None:
        self._context = context
        self._holds = holds

    def hold_prose(
        self, conn: Connection, meeting: Meeting, speech_id: str, prose: MeetingText
    ) -> str | None:
        """Queue it in place of open prose on the same speech. `None` past a cap, else its id."""
        key = digest(meeting.key, "prose", speech_id)
        locks.lock_queue(conn, meeting.tenant)
        earlier = self._holds.latest(conn, key)
        texts = items.texts(conn, earlier) if earlier else None
        if earlier and texts and texts.draft and texts.draft.text == prose.draft.text:
            return earlier.id
        replaces = earlier is not None and earlier.status.is_open
        if earlier and replaces:
            self._holds.close(conn, earlier, Status.SUPERSEDED)
            forget_items(conn, [earlier.seq])
        return self._add(conn, Kind.MEETING_PROSE, meeting, key, prose, notify=not replaces)

    def hold_finding(
        self, conn: Connection, meeting: Meeting, rule_id: str, segment_id: str, found: MeetingText
    ) -> str | None:
        """Queue it once for each rule and segment. Returns its id, or `None` past a cap."""
        key = digest(meeting.key, rule_id, segment_id)
        locks.lock_queue(conn, meeting.tenant)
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

    def forget_ended(self) -> None:
        """Items quote their meeting, so closed ones lose their text once it is deleted."""
        now, column = self._context.clock(), approvals.c
        kept = sa.select(meetings.c.tenant, meetings.c.room_id, meetings.c.id).where(
            meetings.c.expires_at > now
        )
        closed = sa.select(column.seq, column.tenant, column.meeting, column.created_at).where(
            column.meeting > "",  # A range, so that SQLite uses the index.
            column.closed_at.is_not(None),
        )
        with self._context.db.read() as conn:
            # In this order, or a meeting that began in between would seem to be gone.
            candidates = conn.execute(closed).all()
            live = {Meeting(*row).key for row in conn.execute(kept)}
        for seq, tenant, key, held_at in candidates:
            if key not in live and held_at + self._retention(tenant) <= now:
                with self._context.changing(tenant) as conn:
                    forget_items(conn, [seq])

    def _retention(self, tenant: str) -> float:
        section = self._context.settings.tenants.get(tenant)
        return (section.analysis if section else AnalysisSettings()).retention_hours * 3600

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
        question = Question(
            tenant=meeting.tenant,
            route="analysis",
            request_id="",
            asker=Asker(),
            text=text.heading,
            language=language(text.draft.text),
            arrived_at=self._context.clock(),
            room_id=meeting.room_id,
            room_name=meeting.room_name,
            transcript_tail=text.transcript,
        )
        data = dict(text.data or {})
        hold = Hold(kind, question, text.draft, text.reasons, key, meeting=meeting.key, data=data)
        if not (item := self._holds.add(conn, hold, notify=notify)):
            return None
        people = {keys.person(meeting.tenant, speaker) for speaker in text.speakers}
        if rows := [{"approval": item.seq, "person": person} for person in people]:
            conn.execute(approval_speakers.insert(), rows)
        return item.id


def _described(item: Item, texts: items.Texts) -> MeetingItem:
    text = texts.answer.text if texts.answer else None
    return MeetingItem(item.id, item.kind, item.status, text, texts.data, item.closed_at)
