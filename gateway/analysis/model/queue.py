"""Model work that missed its request's budget. Any replica may take it up."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa
from pydantic import TypeAdapter
from sqlalchemy import Connection

from gateway.analysis.model.tasks import Task
from gateway.storage.tables.meetings import meeting_tasks as tasks
from gateway.storage.tables.meetings import meetings

MOST_TASKS = 100
"""Of one meeting."""

_TASK: TypeAdapter[Task] = TypeAdapter(Task)
_URGENT_FIRST = (tasks.c.kind != "judging", tasks.c.seq)


@dataclass(frozen=True, slots=True)
class Queued:
    seq: int
    tenant: str
    room: str
    meeting_id: str
    stored: str
    attempts: int

    @property
    def task(self) -> Task:
        return _TASK.validate_json(self.stored)


def add(conn: Connection, meeting_id: str, work: Sequence[Task], now: float) -> list[Task]:
    """Returns the tasks that a full queue drops: notes go before compliance does."""
    if not work:
        return []
    shared = {"meeting": meeting_id, "attempts": 0, "due_at": now}
    conn.execute(tasks.insert(), [shared | _stored(task) for task in work])
    mine = sa.select(tasks.c.seq).where(tasks.c.meeting == meeting_id)
    surplus = tasks.c.seq.in_(mine.order_by(*_URGENT_FIRST).offset(MOST_TASKS))
    dropped = conn.scalars(tasks.delete().where(surplus).returning(tasks.c.task))
    return [_TASK.validate_json(text) for text in dropped]


def count(conn: Connection, meeting_id: str, kind: str | None = None) -> int:
    query = sa.select(sa.func.count()).where(tasks.c.meeting == meeting_id)
    return conn.scalar(query.where(tasks.c.kind == kind) if kind else query) or 0


def due(conn: Connection, now: float, most: int) -> list[Queued]:
    """The most urgent first."""
    columns = (
        tasks.c.seq,
        meetings.c.tenant,
        meetings.c.room,
        *tasks.c["meeting", "task", "attempts"],
    )
    query = sa.select(*columns).join_from(tasks, meetings).where(tasks.c.due_at <= now)
    return [Queued(*row) for row in conn.execute(query.order_by(*_URGENT_FIRST).limit(most))]


def finish(conn: Connection, queued: Queued) -> bool:
    """False if the task was erased or finished meanwhile: its result must then be dropped."""
    return conn.execute(tasks.delete().where(_unchanged(queued))).rowcount > 0


def postpone(conn: Connection, queued: Queued, until: float) -> None:
    changes = {"attempts": queued.attempts + 1, "due_at": until}
    conn.execute(tasks.update().where(_unchanged(queued)), changes)


def drop(conn: Connection, meeting_id: str, kind: str) -> None:
    conn.execute(tasks.delete().filter_by(meeting=meeting_id, kind=kind))


def forget(conn: Connection, meeting_id: str, speaker: str) -> None:
    """Take a speaker out of the meeting's tasks."""
    for row in conn.execute(tasks.select().where(tasks.c.meeting == meeting_id)).all():
        this = tasks.c.seq == row.seq
        if rest := _TASK.validate_json(row.task).without(speaker):
            conn.execute(tasks.update().where(this), _stored(rest) | {"due_at": 0})
        else:
            conn.execute(tasks.delete().where(this))


def _unchanged(queued: Queued) -> sa.ColumnElement[bool]:
    return (tasks.c.seq == queued.seq) & (tasks.c.task == queued.stored)


def _stored(task: Task) -> dict[str, object]:
    return {"kind": task.kind, "task": _TASK.dump_json(task).decode()}
