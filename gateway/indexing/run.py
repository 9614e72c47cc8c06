"""A sync of many sources: first everybody's rights, then the slow reading."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial

from gateway.config import Settings
from gateway.config.sources import SourceSettings
from gateway.errors import GatewayError
from gateway.indexing import reports, sources
from gateway.indexing.lease import SyncLease
from gateway.indexing.reports import Key
from gateway.people import snapshots
from gateway.runtime import Clock, Deadline
from gateway.storage import Database
from rag_index import Index
from rag_index.errors import RagError
from rag_index.formats.isolation import Reader
from rag_index.sources.accounts import Account
from rag_index.sync import Sync
from rag_index.sync_report import SyncReport

Progress = Callable[[str, int, int | None], None]
"""Called with the name of a step, how much of it is done, and its size if that is known."""

WAITING = "Waiting for another sync to end"


def sync_all(
    settings: Settings,
    index: Index,
    db: Database,
    *,
    progress: Progress | None = None,
    clock: Clock = time.time,
    only: Collection[Key] | None = None,
    reread: bool = False,
    allow_empty: bool = False,
    reading_seconds: float | None = None,
    lease: SyncLease | None = None,
) -> list[SyncReport]:
    """Waits for any other sync to end. What fails is in the reports; it stops nothing else.

    After `reading_seconds`, the documents not yet read are left `pending`.
    """
    lease = lease or SyncLease(clock)
    progress = progress or (lambda step, done, total: None)
    with lease.held(db, lambda: progress(WAITING, 0, None)):
        run = _Run(settings, index, db, clock, progress, lease, reread, allow_empty)
        return run.sync(only, reading_seconds)


@dataclass
class _Run:
    settings: Settings
    index: Index
    db: Database
    clock: Clock
    progress: Progress
    lease: SyncLease
    reread: bool
    allow_empty: bool

    def __post_init__(self) -> None:
        self._timetables = reports.timetables(self.settings)
        with self.db.read() as conn:
            self._previous = {(r.collection, r.source): r for r in reports.last_reports(conn)}

    def sync(self, only: Collection[Key] | None, seconds: float | None) -> list[SyncReport]:
        started = {
            key: self._new_report(key) for key in self._timetables if only is None or key in only
        }
        configured = {
            (name, source.key): source
            for name, tenant in self.settings.tenants.items()
            for source in tenant.sources
        }
        with ExitStack() as stack:
            syncs: list[Sync] = []
            for key, report in started.items():
                self.progress(f"Listing {'/'.join(key)}", 0, None)
                with self._step(report):
                    if key not in configured:
                        self._read_ldap(report)
                    elif not configured[key].push:
                        syncs.append(self._plan(stack, configured[key], report))
            self.index.rebuild(lambda done: self.progress("Embedding anew", done, None))
            for key, report in started.items():
                if key in configured and configured[key].push:
                    with self._step(report):
                        self._restore_pushed(configured[key], report)
            deadline = None if seconds is None else Deadline.after(seconds)
            # The short queues first, so that a large import does not hold up a small edit.
            for sync in sorted(syncs, key=lambda sync: sync.report.pending):
                with self._step(sync.report):
                    self._read(sync, deadline)
                with self._step(sync.report):
                    sync.finish()
        self._drop_unconfigured()
        return list(started.values())

    def _new_report(self, key: Key) -> SyncReport:
        report = SyncReport(*key, started_at=self.clock())
        if previous := self._previous.get(key):
            report.listed_at, report.documents = previous.listed_at, previous.documents
        return report

    @contextmanager
    def _step(self, report: SyncReport) -> Iterator[None]:
        """Times the step, turns its error into a failure, and stores the report so far."""
        self.lease.check()
        began = time.monotonic()
        try:
            yield
        except (GatewayError, RagError) as error:
            report.failures.append(str(error))
        self.lease.check()
        report.seconds += time.monotonic() - began
        with self.db.write() as conn:
            timetable = self._timetables[report.collection, report.source]
            reports.save(conn, report, timetable, self.clock())

    def _plan(self, stack: ExitStack, source: SourceSettings, report: SyncReport) -> Sync:
        keep_accounts = partial(self._keep_accounts, report)
        sync = Sync(
            self.index,
            stack.enter_context(sources.opened(self.settings, source, keep_accounts)),
            stack.enter_context(Reader(sources.limits(source))),
            report,
            self._previous.get((report.collection, report.source)),
            reread=self.reread,
            allow_empty=self.allow_empty,
        )
        sync.plan()
        return sync

    def _read(self, sync: Sync, deadline: Deadline | None) -> None:
        name, total = f"{sync.report.collection}/{sync.report.source}", sync.report.pending
        with closing(sync.read()) as steps:
            for done, _ in enumerate(steps, 1):
                self.lease.check()
                self.progress(name, done, total)
                if deadline and not deadline.remaining:
                    break

    def _read_ldap(self, report: SyncReport) -> None:
        raise NotImplementedError

    def _restore_pushed(self, source: SourceSettings, report: SyncReport) -> None:
        raise NotImplementedError

    def _keep_accounts(self, report: SyncReport, accounts: list[Account]) -> None:
        with self.db.write() as conn:
            snapshots.save(conn, report.collection, report.source, accounts, report.started_at)

    def _drop_unconfigured(self) -> None:
        """Only what a sync can rebuild: pushed documents stay in the state."""
        for tenant, source in self.index.counts().keys() - self._timetables.keys():
            self.index.delete(tenant, [known.id for known in self.index.listing(tenant, source)])
        with self.db.write() as conn:
            for key in self._previous.keys() - self._timetables.keys():
                reports.forget(conn, *key)
                snapshots.forget(conn, *key)
