"""Syncs inside `serve`, each in a process of low priority that ends with the server."""

import asyncio
import logging
import os
import pickle
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from gateway.config import Settings
from gateway.indexing import reports
from gateway.indexing.in_force import in_force
from gateway.indexing.run import LEASE
from gateway.indexing.timetables import Key, due, timetables
from gateway.runtime import Clock, Job
from gateway.storage import Database
from gateway.storage.leases import Attempt, Lease, work_off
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
    issued_at: float
    holder: str = ""


def jobs(settings: Settings, db: Database, index: Index, clock: Clock) -> list[Job]:
    return [Job("sync", _CHECK_EVERY, _Scheduler(settings, db, index, clock).run)]


@dataclass(frozen=True, slots=True)
class _Scheduler:
    settings: Settings
    db: Database
    index: Index
    clock: Clock

    async def run(self) -> None:
        await work_off(self.db, self._due, self._try)

    def _due(self, conn: Connection) -> list[tuple[Lease, Order]]:
        settings, now = in_force(conn, self.settings), self.clock()
        sources = due(conn, timetables(settings), self.index.sources(), now)
        return [(Lease(LEASE, self.clock), Order(settings, sources, now))] if sources else []

    async def _try(self, order: Order, lease: Lease) -> Attempt:
        status = await _carry_out(replace(order, holder=lease.holder))
        return Attempt(lambda conn: self._conclude(conn, order, status), goes_on=False)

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
    # The working folder stays ours, since paths in variables may be relative to it.
    command = sys.executable, "-P", "-m", "gateway.indexing.worker"
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    process = await asyncio.create_subprocess_exec(*command, stdin=subprocess.PIPE, env=env)
    try:
        await process.communicate(pickle.dumps(order))
        return await process.wait()
    finally:
        with suppress(ProcessLookupError):
            process.kill()  # Safe at any moment: the next sync resumes.
        await process.wait()
