"""The last report of each source, and when its next sync is due."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import sqlalchemy as sa
from pydantic import TypeAdapter
from sqlalchemy import Connection

from gateway.config import Settings
from gateway.people import snapshots
from gateway.storage import insert
from gateway.storage.tables.documents import sync_reports
from rag_index.documents import digest
from rag_index.sources.base import RIGHTS_LAST
from rag_index.sync_report import SyncReport

Key = tuple[str, str]
"""A tenant, and a source or `snapshots.LDAP`."""

_REPORT = TypeAdapter(SyncReport)


@dataclass(frozen=True, slots=True)
class Timetable:
    every: float
    settings_digest: str
    """A source is synced at once when what decides its content has changed."""


def timetables(settings: Settings) -> dict[Key, Timetable]:
    return dict(_timetables(settings))


def _timetables(settings: Settings) -> Iterator[tuple[Key, Timetable]]:
    for name, tenant in settings.tenants.items():
        if ldap := tenant.ldap:
            every = ldap.sync_minutes * 60
            yield (name, snapshots.LDAP), Timetable(every, digest(ldap.model_dump_json()))
        neighbours = [str(source.path) for source in tenant.sources]
        for source in tenant.sources:
            every = source.sync_minutes * 60 or (RIGHTS_LAST / 2 if source.confluence else math.inf)
            inputs = digest(source.model_dump_json(), neighbours, settings.search.embedder)
            yield (name, source.key), Timetable(every, inputs)


def due(conn: Connection, timetables: dict[Key, Timetable], now: float) -> list[Key]:
    columns = [column for column in sync_reports.c if column.name != "report"]
    rows = {(row.tenant, row.source): row for row in conn.execute(sa.select(*columns))}

    def is_due(key: Key, timetable: Timetable) -> bool:
        row = rows.get(key)
        if row is None or row.interrupted or row.settings_digest != timetable.settings_digest:
            return True
        return bool(now - row.finished_at >= timetable.every)

    return [
        key
        for key, timetable in timetables.items()
        if timetable.every < math.inf and is_due(key, timetable)
    ]


def save(
    conn: Connection, report: SyncReport, timetable: Timetable, now: float, *, final: bool = True
) -> None:
    """Until its report is `final` a source stays due, so a killed sync is taken up again."""
    values = {
        "settings_digest": timetable.settings_digest,
        "finished_at": now,
        "interrupted": not final or (report.pending > 0 and not report.failures),
        "report": _REPORT.dump_python(report, mode="json"),
    }
    conn.execute(
        insert(conn, sync_reports)
        .values(tenant=report.collection, source=report.source, **values)
        .on_conflict_do_update(index_elements=["tenant", "source"], set_=values)
    )


def last_reports(conn: Connection, tenant: str | None = None) -> list[SyncReport]:
    """A report's `collection` is its tenant. A source that was never synced has none."""
    query = sa.select(sync_reports.c.report).order_by(sync_reports.c.tenant, sync_reports.c.source)
    stored = conn.scalars(query if tenant is None else query.filter_by(tenant=tenant))
    return [_REPORT.validate_python(report) for report in stored]


def forget(conn: Connection, tenant: str, source: str) -> None:
    conn.execute(sync_reports.delete().filter_by(tenant=tenant, source=source))
