"""Work that one process does at a time, and that another takes up when that one dies."""

import threading
import uuid
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TypeVar

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from gateway.runtime import Clock
from gateway.storage.database import Database, insert
from gateway.storage.tables.receiver import leases

T = TypeVar("T")

CLOCKS_DIFFER_BY = 60
"""The seconds by which one replica may be ahead of another."""


@dataclass(slots=True)
class Lease:
    """A lock that outlasts a transaction. It is short, so a dead holder's soon frees itself."""

    name: str
    clock: Clock
    seconds: float = 15
    holder: str = field(default_factory=lambda: uuid.uuid4().hex)
    is_lost: bool = False
    """Its renewal came so late that another had taken it."""

    def acquire(self, conn: Connection, seconds: float | None = None) -> bool:
        """Take it, or renew one's own. False if it is someone else's."""
        now, column = self.clock(), leases.c
        terms = {
            "holder": self.holder,
            "renewed_at": now,
            "ends_at": now + (seconds or self.seconds),
        }
        # One from the future was taken before the clock was set back.
        has_ended = (column.ends_at <= now) | (column.renewed_at > now + CLOCKS_DIFFER_BY)
        statement = insert(conn, leases).values(name=self.name, **terms)
        statement = statement.on_conflict_do_update(
            index_elements=[column.name],
            set_=terms,
            where=has_ended | (column.holder == self.holder),
        )
        return conn.scalar(statement.returning(column.name)) is not None

    def release(self, conn: Connection) -> None:
        conn.execute(leases.delete().filter_by(name=self.name, holder=self.holder))

    @contextmanager
    def renewed(self, db: Database) -> Iterator[None]:
        done = threading.Event()

        def renew() -> None:
            while not self.is_lost and not done.wait(self.seconds / 4):
                # After a failure, the next renewal shows whether it is still ours.
                with suppress(SQLAlchemyError), db.write(durable=False) as conn:
                    self.is_lost = not (done.is_set() or self.acquire(conn))

        threading.Thread(target=renew, daemon=True).start()
        try:
            yield
        finally:
            done.set()


@dataclass(frozen=True, slots=True)
class Attempt:
    """How a try at a task ended."""

    record: Callable[[Connection], object]
    """Stores the result, or the time of the next try."""
    goes_on: bool = True
    pause: float = 0
    """Seconds for which nobody is to take the lease."""


async def work_off(
    db: Database,
    due: Callable[[Connection], Iterable[tuple[Lease, T]]],
    attempt: Callable[[T, Lease], Awaitable[Attempt]],
    *,
    durable: bool = True,
) -> None:
    """Try the first task that is due and whose lease is free, and so on while there is one."""

    def claim(conn: Connection) -> tuple[Lease, T] | None:
        for lease, _ in list(due(conn)):
            if lease.acquire(conn):
                # Read again under the lease: its last holder may have just finished the task.
                if tasks := [task for own, task in due(conn) if own.name == lease.name]:
                    return lease, tasks[0]
                lease.release(conn)
        return None

    def conclude(conn: Connection) -> None:
        ended.record(conn)
        if ended.pause:
            lease.acquire(conn, ended.pause)
        else:
            lease.release(conn)

    # Looking first keeps an idle gateway from taking the write lock every second.
    while await db.query(lambda conn: list(due(conn))):
        if not (claimed := await db.run(claim, durable=False)):
            return
        lease, task = claimed
        with lease.renewed(db):
            ended = await attempt(task, lease)
        await db.run(conclude, durable=durable)
        if not ended.goes_on:
            return
