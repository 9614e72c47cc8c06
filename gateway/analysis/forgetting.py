"""Erasure and retention."""

import sqlalchemy as sa
from sqlalchemy import Connection

from gateway.analysis import backlog, store
from gateway.storage.tables.meetings import (
    meeting_findings,
    meeting_rooms,
    meeting_speakers,
    meetings,
)

_AT_ONCE = 200


def erase(
    conn: Connection, tenant: str, *, user: str | None = None, room: str | None = None
) -> int:
    """Erase a person's words, or a room's meetings, under review's erasure lock.

    Returns the number of meetings changed.
    """
    changed = 0
    if room is not None:
        key = store.room_key(tenant, room)
        changed += conn.execute(meetings.delete().where(meetings.c.room == key)).rowcount
        _seal(conn, key, None)
    if user is not None:
        theirs = meeting_speakers.c.speaker == user
        spoke = meetings.c.id.in_(sa.select(meeting_speakers.c.meeting).where(theirs))
        for row in conn.execute(meetings.select().where(meetings.c.tenant == tenant, spoke)).all():
            record = store.Record.of(row)
            record.notes.forget(user)
            store.save_meeting(conn, record)
            backlog.forget(conn, row.id, user)
            for table in (meeting_findings, meeting_speakers):
                conn.execute(
                    table.delete().where(table.c.meeting == row.id, table.c.speaker == user)
                )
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
