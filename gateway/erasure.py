"""Erasing people and rooms from everything that the gateway stores."""

import time
from collections.abc import Collection

import sqlalchemy as sa

from gateway import analysis, audit, origins
from gateway.audit import OPERATOR, AuditAction
from gateway.config import Settings
from gateway.delivery import Outbox, queue
from gateway.errors import GatewayError
from gateway.people import People
from gateway.review import retention
from gateway.runtime import Clock
from gateway.storage import Database, replays
from gateway.storage.tables import schema
from rag_index.hashing import digest

_SCRUB_TRIES = 20
_SCRUB_PAUSE = 0.25


def ids_in_use(db: Database, people: People, tenant: str, users: Collection[str]) -> set[str]:
    """These people's ids, in every spelling under which something of theirs is stored.

    Rows hold only digests of ids, so each spelling has to be tried.
    """
    columns = (c for t in schema().tables.values() for c in t.c if c.name in ("person", "speaker"))
    with db.read() as conn:
        stored = set(conn.scalars(sa.union(*map(sa.select, columns))))

    def is_stored(spelling: str) -> bool:
        return origins.person(tenant, spelling) in stored

    return {each for user in users for each in people.spellings(tenant, user, is_stored)}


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
    subjects = [origins.person(tenant, user) for user in users]
    subjects += [origins.room(tenant, room) for room in rooms]
    # Messages that were queued in format 0001 name them thus, and a digest cannot be migrated.
    earlier = [digest("user", user) for user in users] + [digest("room", room) for room in rooms]
    with db.write() as conn:
        origins.lock_for_erasure(conn, tenant)
        counts = {
            "meetings": analysis.erase(conn, tenant, users, rooms),
            "messages": queue.erase(conn, tenant, subjects + earlier),
        }
        counts |= retention.erase(conn, Outbox(settings, clock), tenant, subjects, clock())
        replays.erase(conn, tenant)
        # The entry says what went, but not whose it was.
        audit.record(conn, tenant, clock(), AuditAction.ERASED, actor=OPERATOR, counts=counts)
    return counts


def scrub(db: Database) -> None:
    """Take the erased rows out of SQLite's log. Between tries, a serving gateway can write."""
    for _ in range(_SCRUB_TRIES):
        if db.empty_log():
            return
        time.sleep(_SCRUB_PAUSE)
    raise GatewayError(
        "the rows are erased, but a long read kept their old pages in state.db-wal;"
        " run the same command again"
    )
