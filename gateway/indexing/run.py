"""A sync of many sources: first everybody's rights, then the slow reading."""

import logging
import time
from collections.abc import Callable, Collection, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import date

from gateway.config import Settings, required_secret
from gateway.config.people import LdapSettings
from gateway.config.sources import SourceSettings
from gateway.errors import GatewayError
from gateway.indexing import editions, reports, sources
from gateway.indexing.in_force import adopt
from gateway.indexing.pushed import Pushed
from gateway.indexing.timetables import Key, timetables
from gateway.people import snapshots
from gateway.runtime import Clock, Deadline
from gateway.storage import Database, rights
from gateway.storage.leases import Lease
from rag_index import Index
from rag_index.errors import RagError
from rag_index.formats.isolation import Reader
from rag_index.sources.accounts import Account
from rag_index.sources.base import RIGHTS_LAST
from rag_index.sources.confluence import Confluence
from rag_index.stores.base import SourceState
from rag_index.sync import Sync
from rag_index.sync_report import SyncReport

log = logging.getLogger(__name__)

Progress = Callable[[str, int, int | None], None]
"""Called with the name of a step, how much of it is done, and its size if that is known."""

LEASE = "sync"
"""One sync runs at a time, across commands, workers and replicas."""
WAITING = "Waiting for another sync to end"

_IN_PART = "in part"
"""Stands for the applied settings while no settings fully decide a source's rights."""
_CAUTIONS_LAST = 7 * 86_400
_MOST_CAUTIONS = 20
_PATHS_NAMED = 10
_COMPARE_EVERY = 30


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
    holder: str | None = None,
) -> list[SyncReport]:
    """Waits for any other sync to end. What fails is in the reports; it stops nothing else.

    After `reading_seconds`, the documents not yet read are left `pending`. Raises
    `OutdatedSettings` rather than undo newer ones. `holder` is of a lease that is already taken.
    """
    lease = Lease(LEASE, clock, holder=holder) if holder else Lease(LEASE, clock)
    progress = progress or (lambda step, done, total: None)
    adopt(settings, db, index)  # What they close is not served while we wait.
    while not db.transact(lease.acquire, durable=False):
        progress(WAITING, 0, None)
        time.sleep(0.5)
    with ExitStack() as stack:
        stack.callback(db.transact, lease.release, durable=False)
        stack.enter_context(lease.renewed(db))
        adopt(settings, db, index)  # Newer ones may have come meanwhile.
        run = _Run(settings, index, db, clock, progress, lease, stack, reread, allow_empty)
        return run.sync(only, reading_seconds)


@dataclass
class _Run:
    settings: Settings
    index: Index
    db: Database
    clock: Clock
    progress: Progress
    lease: Lease
    stack: ExitStack
    reread: bool
    allow_empty: bool

    def __post_init__(self) -> None:
        self._timetables = timetables(self.settings)
        self._states = self.index.sources()
        with self.db.read() as conn:
            self._previous = {(r.collection, r.source): r for r in reports.last_reports(conn)}
        self._syncs: list[Sync] = []
        self._pushes: dict[Key, tuple[Pushed, dict[str, str]]] = {}
        self._next_comparison = Deadline.after(_COMPARE_EVERY)
        self._queues: list[tuple[SyncReport, Generator[None, None, None]]] = []

    def sync(self, only: Collection[Key] | None, seconds: float | None) -> list[SyncReport]:
        for key in self._states.keys() - self._timetables.keys():
            self._record_rights(key)  # Before a folder around it takes its files in.
        done = [self._survey(key) for key in self._timetables if only is None or key in only]
        self.index.rebuild(
            lambda count: self.progress("Embedding for the new encoder", count, None)
        )
        deadline = None if seconds is None else Deadline.after(seconds)
        # The short queues go first, so that a large import does not hold up a small edit.
        for report, queue in sorted(self._queues, key=lambda pair: pair[0].pending):
            with self._step(report):
                with closing(queue):
                    self._work_through(report, queue, deadline)
                self._note_widening(report)
        self._compare_editions()
        for sync in self._syncs:  # Last, for a file may have moved from one source to another.
            with self._step(sync.report):
                sync.finish()
        dropped = self._drop_unconfigured()
        for report in done:
            self._conclude(report)
        return done + dropped

    def _survey(self, key: Key) -> SyncReport:
        report = SyncReport(*key, started_at=self.clock())
        if previous := self._previous.get(key):
            report.listed_at, report.documents = previous.listed_at, previous.documents
            recent = (c for c in previous.cautions if 0 < report.started_at - c.at < _CAUTIONS_LAST)
            report.cautions = list(recent)[-_MOST_CAUTIONS:]
        source = self.settings.source(*key)
        self.progress(f"Listing {'/'.join(key)}", 0, None)
        with self._step(report):
            if source:
                self._note_widening(report)  # Whatever a killed sync has left unrecorded.
            if source and source.push:
                pushed = Pushed(self.db, self.index, self.settings, *key)
                self._pushes[key] = pushed, pushed.revisions()
                self._queues.append((report, pushed.survey(report)))
                self.index.mark(*key, applied=self._timetables[key].rules)
            elif source:
                self._survey_source(source, report, previous)
            elif ldap := self.settings.tenants[report.collection].ldap:
                self._read_ldap(ldap, report)
        return report

    def _survey_source(
        self, settings: SourceSettings, report: SyncReport, previous: SyncReport | None
    ) -> None:
        source = self.stack.enter_context(sources.opened(self.settings, settings))
        reader = self.stack.enter_context(Reader(sources.limits(settings)))
        key = report.collection, report.source
        is_closed = self._states.get(key, SourceState()).is_closed
        options = {"reread": self.reread, "allow_empty": self.allow_empty, "new_rules": is_closed}
        sync = Sync(self.index, source, reader, report, previous, **options)
        survey = sync.survey()
        if is_closed:  # Or going back to the old settings would open it with these rights.
            self.index.mark(*key, applied=_IN_PART)
        sync.apply_rights()
        self._note_widening(report)
        # A new rule that matches nothing is mistyped, and leaves open what it was meant to close.
        if is_closed and survey.has_strays:
            report.failures.append("the source is not served until its new `narrow` is mended")
        else:
            self.index.mark(*key, applied=self._timetables[key].rules)
        report.excluded = settings.exclude
        for pattern in sorted(set(previous.excluded if previous else ()) - set(settings.exclude)):
            report.warn(f"{pattern!r} is no longer excluded")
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
        from gateway.people import ldap  # Only sites with LDAP load its library.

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
            self._check_lease()
            self.progress(f"{report.collection}/{report.source}", done, done + report.pending)
            if not self._next_comparison.remaining:
                self._compare_editions()
            if deadline and not deadline.remaining:
                break

    @contextmanager
    def _step(self, report: SyncReport) -> Iterator[None]:
        """Times the step, turns its error into a failure, and stores the report so far."""
        self._check_lease()
        began = time.monotonic()
        try:
            yield
        except (GatewayError, RagError) as error:
            report.failures.append(str(error))
        except Exception as error:  # The other sources must still get their new rights.
            log.exception("sync crashed", extra={"tenant": report.collection})
            report.failures.append(f"an unexpected {type(error).__name__}: see the log")
        self._check_lease()
        report.seconds += time.monotonic() - began
        self._save(report, final=False)

    def _check_lease(self) -> None:
        if self.lease.is_lost:
            raise GatewayError("this sync stalled, and another has taken over")

    def _save(self, report: SyncReport, *, final: bool) -> None:
        timetable = self._timetables[report.collection, report.source]
        with self.db.write(durable=final) as conn:
            reports.save(conn, report, timetable, self.clock(), final=final)

    def _compare_editions(self) -> None:
        """A long import is served meanwhile, so it is compared from time to time."""
        began, today = time.monotonic(), date.fromtimestamp(self.clock())
        reports = [report for report, _ in self._queues]
        for tenant in {report.collection for report in reports}:
            found = editions.compare(self.settings, self.index, tenant, today)
            for report in (report for report in reports if report.collection == tenant):
                report.set_aside = found[report.source]
                if report.added or not report.pending:
                    self.index.mark(tenant, report.source, compared=True)
        self._next_comparison = Deadline.after(max(_COMPARE_EVERY, 20 * (time.monotonic() - began)))

    def _conclude(self, report: SyncReport) -> None:
        key = report.collection, report.source
        state = self.index.sources().get(key, SourceState())
        is_cut_short = report.pending and not report.failures
        # What was listed a moment ago, and cannot be now, is still missing from a lost index.
        is_away = any(report.started_at - at < RIGHTS_LAST for at in report.unlisted.values())
        # Without `applied`, the index was lost while we filled it.
        if state.applied and not (state.complete or is_cut_short or is_away):
            self.index.mark(*key, complete=True)
        self._save(report, final=True)
        if key in self._pushes:
            pushed, surveyed = self._pushes[key]
            if pushed.revisions() != surveyed:  # The report has overwritten that push's request.
                pushed.request_sync()

    def _record_rights(self, key: Key) -> list[str]:
        """Returns the paths of the documents that more people may now read."""
        documents, widened = self.index.listing(*key), []
        with self.db.read() as conn:
            batches = rights.unrecorded(conn, *key, documents)
        for batch in batches:
            with self.db.write() as conn:
                widened += rights.record(conn, key[0], batch)
        return widened

    def _note_widening(self, report: SyncReport) -> None:
        if paths := sorted(self._record_rights((report.collection, report.source))):
            rest = f" and {len(paths) - _PATHS_NAMED} more" * (len(paths) > _PATHS_NAMED)
            report.warn(f"more people may now read {', '.join(paths[:_PATHS_NAMED])}{rest}")

    def _drop_unconfigured(self) -> list[SyncReport]:
        """Only what a sync can rebuild: pushed documents stay in the state."""
        dropped = []
        for key in sorted({*self.index.counts(), *self._previous} - self._timetables.keys()):
            ids = [known.id for known in self.index.listing(*key)]
            self.index.delete(key[0], ids)
            self.index.mark(*key, wanted="", applied="", compared=False, complete=False)
            with self.db.write() as conn:
                reports.forget(conn, *key)
                snapshots.forget(conn, *key)
            dropped.append(SyncReport(*key, started_at=self.clock(), removed=len(ids)))
            dropped[-1].warn("it is no longer in the settings, and was dropped")
        return dropped
