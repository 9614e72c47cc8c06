"""Erasing people and rooms from everything that the gateway stores."""

from collections import Counter
from collections.abc import Collection

from gateway import analysis
from gateway.config import Settings
from gateway.errors import GatewayError
from gateway.review import audit, forgetting, keys, locks
from gateway.review.audit import OPERATOR, Action
from gateway.review.delivery import Outbox
from gateway.runtime import Clock
from gateway.storage import Database, replays


def erase(
    settings: Settings,
    db: Database,
    clock: Clock,
    tenant: str,
    *,
    users: Collection[str] = (),
    rooms: Collection[str] = (),
) -> dict[str, int]:
    """In one transaction. Work that began before it finds a mark, and stores nothing of them."""
    outbox = Outbox(settings, clock)
    subjects = [keys.person(tenant, user) for user in users]
    subjects += [keys.room(tenant, room) for room in rooms]
    counts: Counter[str] = Counter()
    with db.write() as conn:
        locks.lock_for_erasure(conn, tenant)
        for whose in [*({"user": user} for user in users), *({"room": room} for room in rooms)]:
            counts["meetings"] += analysis.erase(conn, tenant, **whose)
            counts["messages"] += outbox.erase(conn, tenant, **whose)
        counts.update(forgetting.erase(conn, outbox, tenant, subjects, clock()))
        replays.erase(conn, tenant)
        # The entry says what went, but not whose it was.
        audit.record(conn, tenant, clock(), Action.ERASED, actor=OPERATOR, counts=counts)
    return dict(counts)


def scrub(db: Database) -> None:
    """SQLite overwrites deleted rows, but its write-ahead log still has the pages from before."""
    if db.is_sqlite:
        with db.engine.connect() as conn:
            busy = conn.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
        if busy:
            raise GatewayError(
                "the rows are erased, but a long read kept their old pages in state.db-wal;"
                " run the same command again"
            )
