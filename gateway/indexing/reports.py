"""The last report of each source."""

import sqlalchemy as sa
from pydantic import TypeAdapter
from sqlalchemy import Connection

from gateway.indexing.timetables import Timetable
from gateway.storage import insert
from gateway.storage.tables.documents import sync_reports
from rag_index.sync_report import SyncReport

_REPORT = TypeAdapter(SyncReport)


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


def make_due(conn: Connection, tenant: str, source: str) -> None:
    conn.execute(
        sync_reports.update().filter_by(tenant=tenant, source=source), {"interrupted": True}
    )


def forget(conn: Connection, tenant: str, source: str) -> None:
    conn.execute(sync_reports.delete().filter_by(tenant=tenant, source=source))
