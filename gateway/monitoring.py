"""What the databases say about the service: whether it can work, and what is piling up."""

import asyncio
import logging
from collections.abc import Iterator

import sqlalchemy as sa
from prometheus_client.core import GaugeMetricFamily
from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from gateway import delivery
from gateway.bootstrap import Gateway
from gateway.indexing import last_reports
from gateway.indexing.timetables import due, timetables
from gateway.review.approvals.items import QueueName, still_open
from gateway.runtime import Deadline
from gateway.storage.leases import Lease
from gateway.storage.tables.review import approvals
from rag_index.errors import RagError

log = logging.getLogger(__name__)

_PROBE_SECONDS = 3
_FRESH_SECONDS = 1


class Readiness:
    """Anyone may ask, so one probe answers all who ask while it runs or is fresh.

    The LLM is left out on purpose: every route works without it.
    """

    def __init__(self) -> None:
        self._probe: asyncio.Task[str | None] | None = None
        self._fresh = Deadline(0)

    async def obstacle(self, gateway: Gateway) -> str | None:
        """Why this process should get no requests now."""
        if not self._probe or (self._probe.done() and not self._fresh.remaining):
            self._probe = asyncio.create_task(gateway.db.call(lambda: _obstacle(gateway)))
            self._fresh = Deadline.after(_FRESH_SECONDS)
        done, _ = await asyncio.wait([self._probe], timeout=_PROBE_SECONDS)
        return done.pop().result() if done else "the database does not answer"


def _obstacle(gateway: Gateway) -> str | None:
    try:
        # A write, because a full or read-only disk still reads well.
        with gateway.db.write(durable=False) as conn:
            Lease("readiness", gateway.clock, 0, "any").acquire(conn)
        if gateway.index.needs_rebuild():
            return "the index was built with another embedder and is not yet rebuilt"
        return "the index is empty, and its first sync is running" if _is_empty(gateway) else None
    except SQLAlchemyError:
        return "the database cannot be written"
    except RagError:
        return "the index cannot be read"


def _is_empty(gateway: Gateway) -> bool:
    """Whether it is new or lost, and about to be filled. A failed sync holds nothing up."""
    index = gateway.index
    if any(index.listing(name, limit=1) for name in gateway.settings.tenants):
        return False
    states = index.sources()
    with gateway.db.read() as conn:
        coming = due(conn, timetables(gateway.settings), states, gateway.clock())
    filled = {key for key, state in states.items() if state.complete}
    return any(gateway.settings.source(*key) for key in set(coming) - filled)


def gauges(gateway: Gateway) -> list[GaugeMetricFamily]:
    """Read at each scrape, so every worker and replica reports the same figures."""
    now = gateway.clock()
    up = GaugeMetricFamily("gateway_database_up", "Whether the state could be read just now.")
    try:
        with gateway.db.read() as conn:
            found = [*_queues(gateway, conn, now), *_syncs(gateway, conn, now), *_outbox(conn, now)]
    except SQLAlchemyError:
        log.warning("gauges unavailable", exc_info=True)
        found = []
    up.add_metric([], bool(found))
    broken = _gauge("directory_broken", "1 while the directory file is unreadable.")
    for tenant in gateway.settings.tenants:
        broken.add_metric([tenant], gateway.people.problem(tenant) is not None)
    return [up, broken, *found]


def _gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"gateway_{name}", meaning, labels=["tenant", *labels])


def _queues(gateway: Gateway, conn: Connection, now: float) -> Iterator[GaugeMetricFamily]:
    size = _gauge("queue_items", "Items waiting for a reviewer.", "queue")
    age = _gauge("queue_oldest_seconds", "How long the oldest of them has waited.", "queue")
    key = (approvals.c.tenant, approvals.c.queue)
    query = sa.select(*key, sa.func.count(), sa.func.min(approvals.c.created_at))
    rows = conn.execute(query.where(still_open(now)).group_by(*key))
    waiting = {(tenant, queue): (count, oldest) for tenant, queue, count, oldest in rows}
    for tenant in gateway.settings.tenants:
        for queue in QueueName:
            count, oldest = waiting.get((tenant, queue), (0, now))
            size.add_metric([tenant, queue], count)
            age.add_metric([tenant, queue], now - oldest)
    yield from (size, age)


def _syncs(gateway: Gateway, conn: Connection, now: float) -> Iterator[GaugeMetricFamily]:
    documents = _gauge("source_documents", "Documents in the index.", "source")
    left_out = _gauge("source_left_out", "Files that the last sync did not fully index.", "source")
    failed = _gauge("sync_failed", "1 if the last sync could not list the source.", "source")
    age = _gauge("sync_age_seconds", "Time since the source was last listed whole.", "source")
    every = _gauge("sync_interval_seconds", "How often the source is meant to sync.", "source")
    configured = timetables(gateway.settings)
    for report in last_reports(conn):
        if timetable := configured.get(key := (report.collection, report.source)):
            documents.add_metric(key, report.documents)
            left_out.add_metric(key, len(report.problems))
            failed.add_metric(key, bool(report.failures))
            every.add_metric(key, timetable.every)
            if report.listed_at:
                age.add_metric(key, now - report.listed_at)
    yield from (documents, left_out, failed, age, every)


def _outbox(conn: Connection, now: float) -> Iterator[GaugeMetricFamily]:
    waiting = _gauge("outbox_waiting", "Events and notices not yet delivered.", "destination")
    failed = _gauge("outbox_failed", "Those given up on in the last week.", "destination")
    age = _gauge("outbox_oldest_seconds", "How long the oldest has waited.", "destination")
    for backlog in delivery.backlog(conn):
        key = (backlog.tenant, backlog.destination)
        waiting.add_metric(key, backlog.waiting)
        failed.add_metric(key, backlog.failed)
        age.add_metric(key, now - (backlog.oldest or now))
    yield from (waiting, failed, age)
