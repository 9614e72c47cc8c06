"""The settings that syncs and pushes follow: the newest that any command or replica has brought.

A process keeps the `gateway.toml` that it started with. Were it to sync by that, it would undo
what a newer file has closed, and delete what that has added.
"""

from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from gateway.config import Settings
from gateway.errors import ConfigError
from gateway.indexing.timetables import claimed_inside, timetables
from gateway.storage import Database, lock
from gateway.storage.tables.documents import sync_settings
from rag_index import Index
from rag_index.hashing import digest
from rag_index.sources import Rules

_FOLLOWED = {
    "tenants": {"__all__": {"sources", "directory", "ldap"}},
    "search": {"embedder"},
    "outbound": True,
}
_DROPPED = "dropped"
_LATEST = sync_settings.select().order_by(sync_settings.c.seq.desc()).limit(1)


class OutdatedSettings(ConfigError):
    def __init__(self) -> None:
        super().__init__(
            "this gateway.toml has sources that a newer one has replaced: copy the newer file"
            " here or, to go back to this one, save it again"
        )


def adopt(settings: Settings, db: Database, index: Index) -> None:
    """Put them in force, or raise `OutdatedSettings`.

    A source whose rights they change is closed until a sync has applied them.
    """
    followed = _followed(settings)
    with db.write() as conn:
        lock(conn, "settings")
        if is_outdated(conn, settings):
            raise OutdatedSettings
        if (latest := conn.execute(_LATEST).first()) is None or latest.digest != digest(followed):
            row = {"digest": digest(followed), "saved_at": settings.saved_at, "settings": followed}
            conn.execute(sync_settings.insert(), row)
        states = index.sources()
        wanted = {key: _DROPPED for key, state in states.items() if state.applied}
        wanted |= {key: each.rules for key, each in timetables(settings).items() if each.rules}
        for key, rules in wanted.items():
            if key not in states or states[key].wanted != rules:
                index.mark(*key, wanted=rules)


def is_outdated(conn: Connection, settings: Settings) -> bool:
    """They were replaced, and have not been saved since. Unseen ones are new on any clock."""
    latest, own = conn.execute(_LATEST).first(), digest(_followed(settings))
    if latest is None or latest.digest == own or settings.saved_at >= latest.saved_at:
        return False
    return bool(conn.scalar(sa.select(sa.exists().where(sync_settings.c.digest == own))))


def refuse_if_overruled(conn: Connection, own: Settings) -> None:
    """Raise if these settings close something that newer ones keep open.

    A backup that is moved into place keeps its old date, and would seem to have closed it again.
    """
    if not is_outdated(conn, own):
        return
    newer = in_force(conn, own)
    for name, tenant in own.tenants.items():
        for source in tenant.sources:
            if not (other := newer.source(name, source.key)):
                continue
            wanted, given = (Rules(other.audience, each.narrow) for each in (source, other))
            left_out = {*source.exclude, *claimed_inside(own, source)}
            if left_out - {*other.exclude, *claimed_inside(newer, other)} or not all(
                given.audience(path).is_within(wanted.audience(path)) for path in source.narrow
            ):
                raise OutdatedSettings


def in_force(conn: Connection, own: Settings) -> Settings:
    """For syncing only: of a tenant, they have just its sources and directories."""
    latest = conn.execute(_LATEST).first()
    stored = latest.settings if latest else _followed(own)
    # Dated to the beginning of time, so that they can never replace others.
    found = Settings.model_validate(stored, context={"folder": own.folder, "saved_at": 0})
    search = own.search.model_copy(update={"embedder": found.search.embedder})
    local = {"data_dir": own.data_dir, "prompts_dir": own.prompts_dir, "server": own.server}
    return found.model_copy(update={**local, "search": search})


def _followed(settings: Settings) -> dict[str, Any]:
    return settings.portable(settings, include=_FOLLOWED)
