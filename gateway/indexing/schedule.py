"""Syncs inside `serve`, each in a process of low priority that ends with the server."""

import asyncio
import logging
import pickle
import sys
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from sqlalchemy import Connection

from gateway.config import Settings
from gateway.indexing import reports
from gateway.indexing.in_force import in_force
from gateway.indexing.lease import SyncLease
from gateway.indexing.timetables import Key, due, timetables
from gateway.runtime import Clock, Job
from gateway.storage import Database
from rag_index import Index
from rag_index.sync_report import SyncReport

log = logging.getLogger(__name__)

READING_SECONDS = 600
"""A long import goes in turns of this length, and between them rights are refreshed."""

_CHECK_EVERY = 5


@dataclass(frozen=True, slots=True)
class Order:
    """What the process is to do. It gets the settings in force, not a file that is half edited."""

    settings: Settings
    sources: list[Key]
    holder: str
    issued_at: float


def jobs(settings: Settings, db: Database, index: Index, clock: Clock) -> list[Job]:
    return [Job("sync", _CHECK_EVERY, _Scheduler(settings, db, index, clock).run)]


@dataclass(frozen=True, slots=True)
class _Scheduler:
    settings: Settings
    db: Database
    index: Index
    clock: Clock

    async def run(self) -> None:
        lease = SyncLease(self.clock)
        order_due = partial(self._order, lease.holder)
        if not await self.db.query(order_due):
            return
        # Asked again under the lease: another replica may have just finished.
        order = await self.db.run(lambda conn: order_due(conn) if lease.acquire(conn) else None)
        try:
            if order:
                status = await _carry_out(order)
                await self.db.run(lambda conn: self._conclude(conn, order, status))
        finally:
            await self.db.run(lease.release)

    def _order(self, holder: str, conn: Connection) -> Order | None:
        settings, now = in_force(conn, self.settings), self.clock()
        sources = due(conn, timetables(settings), self.index.sources(), now)
        return Order(settings, sources, holder, now) if sources else None

    def _conclude(self, conn: Connection, order: Order, status: int) -> None:
        """A crash is recorded as a failure, which also keeps it from repeating at every check."""
        last = {(r.collection, r.source): r for r in reports.last_reports(conn)}
        for key in order.sources:
            report = last.get(key) or SyncReport(*key, started_at=order.issued_at)
            if status:
                cause = f"the sync process ended with status {status}: run `index` to see why"
                failures = list(dict.fromkeys([*report.failures, cause]))
                report = replace(report, failures=failures, crashed=True)
                reports.save(conn, report, timetables(order.settings)[key], self.clock())
            counts = ("added", "updated", "removed", "rights_changed", "pending")
            log.log(
                logging.WARNING if report.failures else logging.INFO,
                "sync failed" if report.failures else "sync",
                extra={"tenant": key[0], "source": key[1], "left_out": len(report.problems)}
                | {name: getattr(report, name) for name in counts},
            )


async def _carry_out(order: Order) -> int:
    packages = str(Path(__file__).parents[2])
    # The working folder stays ours, since paths in variables may be relative to it.
    code = f"import sys; sys.path[0] = {packages!r}; import gateway.cli.scheduled as s; s.main()"
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-c", code, stdin=asyncio.subprocess.PIPE
    )
    try:
        await process.communicate(pickle.dumps(order))
        return await process.wait()
    finally:
        with suppress(ProcessLookupError):
            process.kill()  # Safe at any moment: the next sync resumes.
        await process.wait()
