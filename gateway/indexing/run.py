"""A sync of many sources: first everybody's rights, then the slow reading."""

import logging
import time
from collections.abc import Callable, Collection, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

from gateway.config import Settings, required_secret
from gateway.config.people import LdapSettings
from gateway.config.sources import SourceSettings
from gateway.errors import GatewayError
from gateway.indexing import reports, sources
from gateway.indexing.lease import SyncLease
from gateway.indexing.pushed import Pushed
from gateway.indexing.reports import Key
from gateway.people import ldap, snapshots
from gateway.runtime import Clock, Deadline
from gateway.storage import Database
from rag_index import Index
from rag_index.errors import RagError
from rag_index.formats.isolation import Reader
from rag_index.sources.accounts import Account
from rag_index.sources.confluence import Confluence
from rag_index.sync import Sync
from rag_index.sync_report import SyncReport

log = logging.getLogger(__name__)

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
    with lease.held(db, lambda: progress(WAITING, 0, None)), ExitStack() as stack:
        run = _Run(settings, index, db, clock, progress, lease, stack, reread, allow_empty)
        return run.sync(only, reading_seconds)


@dataclass
class _Run:
    settings: Settings
    index: Index
    db: Database
    clock: Clock
    progress: Progress
    lease: SyncLease
    stack: ExitStack
    reread: bool
    allow_empty: bool

    def __post_init__(self) -> None:
        self._timetables = reports.timetables(self.settings)
        with self.db.read() as conn:
            self._previous = {(r.collection, r.source): r for r in reports.last_reports(conn)}
        self._syncs: list[Sync] = []
        self._queues: list[tuple[SyncReport, Generator[None, None, None]]] = []

    def sync(self, only: Collection[Key] | None, seconds: float | None) -> list[SyncReport]:
        done = [self._survey(key) for key in self._timetables if only is None or key in only]
        self.index.rebuild(
            lambda count: self.progress("Embedding for the new encoder", count, None)
        )
        deadline = None if seconds is None else Deadline.after(seconds)
        # The short queues go first, so that a large import does not hold up a small edit.
        for report, queue in sorted(self._queues, key=lambda pair: pair[0].pending):
            with self._step(report), closing(queue):
                self._work_through(report, queue, deadline)
        for sync in self._syncs:  # Last, for a file may have moved from one source to another.
            with self._step(sync.report):
                sync.finish()
        self._drop_unconfigured()
        for report in done:
            self._save(report, final=True)
        return done

    def _survey(self, key: Key) -> SyncReport:
        report = SyncReport(*key, started_at=self.clock())
        if previous := self._previous.get(key):
            report.listed_at, report.documents = previous.listed_at, previous.documents
        tenant = self.settings.tenants[report.collection]
        source = next((source for source in tenant.sources if source.key == report.source), None)
        self.progress(f"Listing {'/'.join(key)}", 0, None)
        with self._step(report):
            if source and source.push:
                pushed = Pushed(self.db, self.index, report.collection, source)
                self._queues.append((report, pushed.restore(report)))
            elif source:
                self._survey_source(source, report, previous)
            elif tenant.ldap:
                self._read_ldap(tenant.ldap, report)
        return report

    def _survey_source(
        self, settings: SourceSettings, report: SyncReport, previous: SyncReport | None
    ) -> None:
        source = self.stack.enter_context(sources.opened(self.settings, settings))
        reader = self.stack.enter_context(Reader(sources.limits(settings)))
        options = {"reread": self.reread, "allow_empty": self.allow_empty}
        sync = Sync(self.index, source, reader, report, previous, **options)
        sync.survey()
        sync.apply_rights()
        self._syncs.append(sync)
        self._queues.append((report, sync.read()))
        if isinstance(source, Confluence) and source.was_reached:
            self._read_members(source, report)

    def _read_members(self, wiki: Confluence, report: SyncReport) -> None:
        earlier = []
        if report.failures:  # Pages that were not listed keep their rights, and need their groups.
            with self.db.read() as conn:
                earlier = snapshots.load(conn, report.collection, report.source)
        configured = (
            principal
            for source in self.settings.tenants[report.collection].sources
            for audience in (source.audience, *source.narrow.values())
            for principal in audience
        )
        self._store(wiki.rights.accounts(configured, earlier, report.failures), report)

    def _read_ldap(self, settings: LdapSettings, report: SyncReport) -> None:
        password = required_secret(settings.password)
        accounts = ldap.read(settings, password, self.settings.outbound.tls(), report)
        self._store(accounts, report)
        report.documents, report.listed_at = len(accounts), report.started_at

    def _store(self, accounts: list[Account], report: SyncReport) -> None:
        with self.db.write() as conn:
            snapshots.save(conn, report.collection, report.source, accounts, report.started_at)

    def _work_through(
        self, report: SyncReport, queue: Iterator[None], deadline: Deadline | None
    ) -> None:
        for done, _ in enumerate(queue, 1):
            self.lease.check()
            self.progress(f"{report.collection}/{report.source}", done, done + report.pending)
            if deadline and not deadline.remaining:
                break

    @contextmanager
    def _step(self, report: SyncReport) -> Iterator[None]:
        """Times the step, turns its error into a failure, and stores the report so far."""
        self.lease.check()
        began = time.monotonic()
        try:
            yield
        except (GatewayError, RagError) as error:
            report.failures.append(str(error))
        except Exception as error:  # The other sources must still get their new rights.
            log.exception("sync crashed", extra={"tenant": report.collection})
            report.failures.append(f"an unexpected {type(error).__name__}: see the log")
        self.lease.check()
        report.seconds += time.monotonic() - began
        self._save(report, final=False)

    def _save(self, report: SyncReport, *, final: bool) -> None:
        timetable = self._timetables[report.collection, report.source]
        with self.db.write(durable=final) as conn:
            reports.save(conn, report, timetable, self.clock(), final=final)

    def _drop_unconfigured(self) -> None:
        """Only what a sync can rebuild: pushed documents stay in the state."""
        for tenant, source in self.index.counts().keys() - self._timetables.keys():
            self.index.delete(tenant, [known.id for known in self.index.listing(tenant, source)])
        with self.db.write() as conn:
            for key in self._previous.keys() - self._timetables.keys():
                reports.forget(conn, *key)
                snapshots.forget(conn, *key)
