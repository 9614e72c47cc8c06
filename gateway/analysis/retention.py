"""Erasure and retention."""

from collections.abc import Iterable

import sqlalchemy as sa
from sqlalchemy import Connection

from gateway import origins
from gateway.analysis import store
from gateway.analysis.model import queue
from gateway.storage.tables.meetings import (
    meeting_findings,
    meeting_rooms,
    meeting_speakers,
    meetings,
)

_AT_ONCE = 200


def erase(conn: Connection, tenant: str, users: Iterable[str], rooms: Iterable[str]) -> int:
    """Erase people's words and rooms' meetings, under the erasure lock. Counts the meetings."""
    changed = 0
    for room in rooms:
        key = store.room_key(tenant, room)
        changed += conn.execute(meetings.delete().where(meetings.c.room == key)).rowcount
        _seal(conn, key, None)
    for user in users:
        person = origins.person(tenant, user)
        spoke = sa.select(meeting_speakers.c.meeting).filter_by(speaker=person)
        for row in conn.execute(meetings.select().where(meetings.c.id.in_(spoke))).all():
            record = store.StoredMeeting.of(row)
            record.notes.forget(user)
            store.save_meeting(conn, record)
            queue.forget(conn, row.id, user)
            for table in (meeting_findings, meeting_speakers):
                conn.execute(table.delete().filter_by(meeting=row.id, speaker=person))
            _seal(conn, row.room, user)
            changed += 1
    return changed


def _seal(conn: Connection, key: str, speaker: str | None) -> None:
    """Keep only digests of what the room has heard, to know it if AGIL sends it again."""
    this = meeting_rooms.c.room == key
    if expires_at := conn.scalar(sa.select(meeting_rooms.c.expires_at).where(this)):
        room = store.load_room(conn, key)
        room.seal(room.heard)
        room.tail = [line for line in room.tail if speaker not in (None, line.speaker)]
        store.save_room(conn, key, room, expires_at)


def expire(conn: Connection, now: float) -> bool:
    """Delete a batch of what has outlived its retention. True if more is due."""
    counts = []
    for key in (meetings.c.id, meeting_rooms.c.room):
        due = sa.select(key).where(key.table.c.expires_at <= now).limit(_AT_ONCE)
        unused = due.with_for_update(skip_locked=True)
        counts.append(conn.execute(sa.delete(key.table).where(key.in_(unused))).rowcount)
    return max(counts) == _AT_ONCE
