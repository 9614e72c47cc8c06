"""When each source is due for a sync."""

import math
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection, Row

from gateway.config import Settings
from gateway.config.sources import SourceSettings
from gateway.people import snapshots
from gateway.storage.leases import CLOCKS_DIFFER_BY
from gateway.storage.tables.documents import sync_reports
from rag_index.hashing import digest
from rag_index.sources.base import RIGHTS_LAST
from rag_index.stores.base import SourceState

Key = tuple[str, str]
"""A tenant, and a source or `snapshots.LDAP`."""

_AFTER_FAILURE = 15 * 60
# Not `audience`, which every search applies by itself.
_RULES = {"path", "narrow", "exclude", "confluence", "mediawiki", "push"}

_LAST_SYNCS = sa.select(
    *(column for column in sync_reports.c if column.name != "report"),
    sync_reports.c.report[("failures", 0)].as_string().label("failure"),
    sync_reports.c.report["crashed"].as_boolean().label("crashed"),
)


@dataclass(frozen=True, slots=True)
class Timetable:
    every: float
    settings_digest: str
    """A source is synced at once when what decides its content has changed."""
    rules: str = ""
    """Names the settings that decide who reads which of its documents. A directory has none."""


def timetables(settings: Settings) -> dict[Key, Timetable]:
    return dict(_timetables(settings))


def due(
    conn: Connection,
    timetables: Mapping[Key, Timetable],
    states: Mapping[tuple[str, str], SourceState],
    now: float,
) -> list[Key]:
    last = {(row.tenant, row.source): row for row in conn.execute(_LAST_SYNCS)}
    return [
        key
        for key, timetable in timetables.items()
        if _is_due(timetable, last.get(key), states.get(key, SourceState()), now)
    ]


def _is_due(
    timetable: Timetable, last: Row[*tuple[Any, ...]] | None, state: SourceState, now: float
) -> bool:
    if last is None:
        return timetable.every < math.inf
    if last.interrupted or last.settings_digest != timetable.settings_digest:
        return True
    if timetable.rules and not last.crashed:
        is_lost = not state.applied
        if is_lost or ((state.is_closed or not state.complete) and not last.failure):
            return True
    every = min(timetable.every, _AFTER_FAILURE) if last.failure else timetable.every
    # A sync that ended in the future means that the clock was set back.
    return every < math.inf and not -CLOCKS_DIFFER_BY < now - last.finished_at < every


def _timetables(settings: Settings) -> Iterator[tuple[Key, Timetable]]:
    for name, tenant in settings.tenants.items():
        if ldap := tenant.ldap:
            every = ldap.sync_minutes * 60
            yield (name, snapshots.LDAP), Timetable(every, digest(settings.portable(ldap)))
        for source in tenant.sources:
            every = source.sync_minutes * 60 or (RIGHTS_LAST / 2 if source.confluence else math.inf)
            inner = claimed_inside(settings, source)
            rules = digest(settings.portable(source, include=_RULES), inner)
            rest = settings.portable(source, exclude={"sync_minutes"})
            inputs = digest(rules, rest, settings.search.embedder)
            yield (name, source.key), Timetable(every, inputs, rules)


def claimed_inside(settings: Settings, source: SourceSettings) -> list[str]:
    """What lies in a folder, but is not part of it."""
    if not source.path:
        return []
    root = Path(os.path.realpath(source.path))
    inner = (path for path in settings.claimed_paths() if root in path.parents)
    return sorted(str(path.relative_to(root)) for path in inner)
