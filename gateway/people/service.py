"""Looking people up, from memory that follows the directory file and the last syncs."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from gateway.config import Settings, TenantSettings
from gateway.drafts import Asker
from gateway.errors import ConfigError
from gateway.people import directory, snapshots
from gateway.people.roster import Roster
from gateway.runtime import Clock, Job
from gateway.storage import Database
from rag_index.sources.accounts import Account
from rag_index.sources.base import RIGHTS_LAST

log = logging.getLogger(__name__)

_REFRESH_SECONDS = 2


class People:
    """Quick and thread-safe. Raises `ConfigError` at the start if a directory file is wrong."""

    def __init__(
        self, settings: Settings, db: Database | None = None, clock: Clock = time.time
    ) -> None:
        self._db = db
        self._tenants = {name: _Tenant(tenant, clock) for name, tenant in settings.tenants.items()}
        self.refresh()
        for tenant in settings.tenants:
            if problem := self.problem(tenant):
                raise ConfigError(problem)

    def identify(self, tenant: str, user_id: str | None, name: str = "") -> Asker:
        """The sender of a request: a stranger, unless the tenant trusts AGIL's ids."""
        if user_id and self._tenants[tenant].settings.trust_user_ids:
            return self.reader(tenant, user_id, name)
        return Asker(claimed_id=user_id or None, name=name)

    def reader(self, tenant: str, user_id: str, name: str = "") -> Asker:
        """The holder of an id that is known to be true, whether listed or not."""
        roster = self._roster(tenant)
        if roster is None or (account := roster.find(user_id) or Account(user_id)).disabled:
            return Asker(claimed_id=user_id, name=name)
        asker = roster.asker(account, user_id)
        return asker if asker.name else replace(asker, name=name)

    def lookup(self, tenant: str, user_id: str) -> Asker | None:
        """A person who is listed and not disabled, whatever `trust_user_ids` says."""
        roster = self._roster(tenant)
        if roster is None or (account := roster.find(user_id)) is None or account.disabled:
            return None
        return roster.asker(account, user_id)

    def aliases(self, tenant: str, user_id: str) -> set[str]:
        """Every id of this person, disabled or not, under which something may be stored."""
        roster = self._roster(tenant)
        account = roster.find(user_id) if roster is not None else None
        return {user_id, *account.ids} if account else {user_id}

    def ids(self, tenant: str) -> set[str]:
        """The ids of the people whom the tenant's directories list."""
        return set(self._roster(tenant) or ())

    def count(self, tenant: str) -> int:
        return len(self.ids(tenant))

    def problem(self, tenant: str) -> str | None:
        """What is wrong with the directory file. Until it is mended, all askers are strangers."""
        return self._tenants[tenant].view().problem

    def doubts(self, tenant: str) -> list[str]:
        """What in the directory file may not mean what its author meant."""
        return self._tenants[tenant].view().doubts

    def refresh(self) -> None:
        """Take in what syncs have stored since the last call."""
        wanted = [(name, origin) for name, t in self._tenants.items() for origin in t.origins]
        if self._db and wanted:
            with self._db.read() as conn:
                stored = snapshots.revisions(conn)
                for name, origin in filter(stored.__contains__, wanted):
                    load = partial(snapshots.load, conn, name, origin)
                    self._tenants[name].take(origin, *stored[name, origin], load)
        for tenant in self._tenants.values():
            tenant.view()  # Built here, so that a request seldom has to.

    def jobs(self) -> list[Job]:
        if self._db is None:
            return []
        return [Job("people", _REFRESH_SECONDS, partial(self._db.call, self.refresh))]

    def _roster(self, tenant: str) -> Roster | None:
        return self._tenants[tenant].view().roster if tenant in self._tenants else None


@dataclass(frozen=True, slots=True)
class _Snapshot:
    revision: str
    fetched_at: float
    accounts: list[Account] = field(repr=False)


@dataclass(frozen=True, slots=True)
class _View:
    inputs: object
    roster: Roster | None
    problem: str | None = None
    doubts: list[str] = field(default_factory=list)


class _Tenant:
    def __init__(self, settings: TenantSettings, clock: Clock) -> None:
        self.settings = settings
        self.origins = [source.key for source in settings.sources if source.confluence]
        self.origins += [snapshots.LDAP] if settings.ldap else []
        self._clock = clock
        self._snapshots: dict[str, _Snapshot] = {}
        self._view = _View(None, None)
        self._building = threading.Lock()

    def take(
        self, origin: str, revision: str, fetched_at: float, load: Callable[[], list[Account]]
    ) -> None:
        held = self._snapshots.get(origin)
        accounts = held.accounts if held and held.revision == revision else load()
        self._snapshots = self._snapshots | {origin: _Snapshot(revision, fetched_at, accounts)}

    def view(self) -> _View:
        held, oldest = self._snapshots, self._clock() - RIGHTS_LAST
        ages = {origin: (s.revision, s.fetched_at < oldest) for origin, s in held.items()}
        inputs = (self._file_stamp(), ages)
        if self._view.inputs != inputs:
            with self._building:
                if self._view.inputs != inputs:
                    self._view = self._build(inputs, held, oldest)
        return self._view

    def _file_stamp(self) -> object:
        try:
            status = self.settings.directory.stat() if self.settings.directory else None
        except OSError as error:
            return error.errno
        return status and (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)

    def _build(self, inputs: object, held: dict[str, _Snapshot], oldest: float) -> _View:
        try:
            listed = directory.read(self.settings.directory) if self.settings.directory else []
        except ConfigError as error:
            # The last good copy would keep in force the very rights that the edit took away.
            log.error("unreadable directory file", extra={"path": str(self.settings.directory)})
            return _View(inputs, None, str(error))
        believed = {
            origin: [a for a in snapshot.accounts if a.disabled or snapshot.fetched_at >= oldest]
            for origin, snapshot in held.items()
        }
        ldap = believed.pop(snapshots.LDAP, [])
        return _View(
            inputs, Roster([listed, ldap], believed.values()), None, directory.doubts(listed)
        )
