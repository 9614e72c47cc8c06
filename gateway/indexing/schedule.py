"""Syncs inside `serve`, each in a process of low priority that ends with the server."""

import asyncio
import logging
import pickle
import sys
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from sqlalchemy import Connection

from gateway.config import Settings
from gateway.indexing import reports
from gateway.indexing.lease import SyncLease
from gateway.indexing.reports import Key
from gateway.runtime import Clock, Job
from gateway.storage import Database
from rag_index.sync_report import SyncReport

log = logging.getLogger(__name__)

READING_SECONDS = 600
"""A long import goes in turns of this length, and between them rights are refreshed."""

_CHECK_EVERY = 5


@dataclass(frozen=True, slots=True)
class Order:
    """What the process is to do. It gets the server's settings, not a file edited since."""

    settings: Settings
    sources: list[Key]
    holder: str
    issued_at: float


def jobs(settings: Settings, db: Database, clock: Clock) -> list[Job]:
    return [Job("sync", _CHECK_EVERY, _Scheduler(settings, db, clock).run)]


class _Scheduler:
    def __init__(self, settings: Settings, db: Database, clock: Clock) -> None:
        self._settings = settings
        self._db = db
        self._clock = clock
        self._timetables = reports.timetables(settings)

    async def run(self) -> None:
        lease = SyncLease(self._clock)
        if not await self._db.query(self._due):
            return
        # Asked again under the lease: another replica may have just finished.
        due = await self._db.run(lambda conn: self._due(conn) if lease.acquire(conn) else [])
        try:
            if due:
                order = Order(self._settings, due, lease.holder, self._clock())
                status = await _carry_out(order)
                await self._db.run(lambda conn: self._conclude(conn, order, status))
        finally:
            await self._db.run(lease.release)

    def _due(self, conn: Connection) -> list[Key]:
        return reports.due(conn, self._timetables, self._clock())

    def _conclude(self, conn: Connection, order: Order, status: int) -> None:
        """A crash is recorded as a failure, which also keeps it from repeating at every check."""
        last = {(r.collection, r.source): r for r in reports.last_reports(conn)}
        for key in order.sources:
            report = last.get(key) or SyncReport(*key, started_at=order.issued_at)
            if status:
                cause = f"the sync process ended with status {status}: run `index` to see why"
                report = replace(report, failures=list(dict.fromkeys([*report.failures, cause])))
                reports.save(conn, report, self._timetables[key], self._clock())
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
