"""Model work that missed its request's budget. Any replica may take it up."""

import uuid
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
class Claim:
    token: str
    tenant: str
    room: str
    meeting_id: str
    task: Task
    attempts: int


def add(conn: Connection, meeting_id: str, work: Sequence[Task], now: float) -> list[Task]:
    """Returns the tasks that a full backlog drops: notes go before compliance does."""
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


def has_due(conn: Connection, now: float) -> bool:
    return conn.scalar(sa.select(tasks.c.seq).where(tasks.c.due_at <= now).limit(1)) is not None


def claim(conn: Connection, now: float, seconds: float) -> Claim | None:
    """Take the most urgent task. If its taker dies, it falls due again after `seconds`."""
    due = sa.select(tasks).where(tasks.c.due_at <= now).order_by(*_URGENT_FIRST).limit(1)
    if (row := conn.execute(due.with_for_update(skip_locked=True)).first()) is None:
        return None
    token, attempts = uuid.uuid4().hex, row.attempts + 1
    taken = {"claim": token, "attempts": attempts, "due_at": now + seconds}
    conn.execute(tasks.update().where(tasks.c.seq == row.seq), taken)
    where = sa.select(meetings.c.tenant, meetings.c.room).where(meetings.c.id == row.meeting)
    tenant, room = conn.execute(where).one()
    return Claim(token, tenant, room, row.meeting, _TASK.validate_json(row.task), attempts)


def finish(conn: Connection, taken: Claim) -> bool:
    """False if the task was erased, or taken over, meanwhile: its result must then be dropped."""
    return conn.execute(tasks.delete().where(_held(taken))).rowcount > 0


def postpone(conn: Connection, taken: Claim, until: float) -> None:
    conn.execute(tasks.update().where(_held(taken)), {"claim": None, "due_at": until})


def forget(conn: Connection, meeting_id: str, speaker: str) -> None:
    """Take a speaker out of the meeting's tasks, and void the claims on them."""
    for row in conn.execute(tasks.select().where(tasks.c.meeting == meeting_id)).all():
        this = tasks.c.seq == row.seq
        if rest := _TASK.validate_json(row.task).without(speaker):
            conn.execute(tasks.update().where(this), _stored(rest) | {"claim": None, "due_at": 0})
        else:
            conn.execute(tasks.delete().where(this))


def _held(taken: Claim) -> sa.ColumnElement[bool]:
    return (tasks.c.meeting == taken.meeting_id) & (tasks.c.claim == taken.token)


def _stored(task: Task) -> dict[str, object]:
    return {"kind": task.kind, "task": _TASK.dump_json(task).decode()}
