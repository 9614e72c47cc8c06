"""The two locks of a tenant, always taken in this order.

1. *Erasure.* Whoever stores people's words shares it, and `erase` takes it alone. So no
   transaction can check that nothing was erased, and then commit after an erasure.
2. *Queue.* Holds, decisions and trust changes take it alone, and so happen one after another on
   PostgreSQL as they do on SQLite. Answers that go out by themselves never wait for it.
"""

from collections.abc import Iterable

import sqlalchemy as sa
from sqlalchemy import Connection

from gateway.storage import lock
from gateway.storage.tables.review import erasures

_ERASED = sa.select(erasures.c.subject).where(erasures.c.at >= sa.bindparam("since"))


def delay_erasure(conn: Connection, tenant: str) -> None:
    lock(conn, "erasure", tenant, shared=True)


def lock_queue(conn: Connection, tenant: str) -> None:
    delay_erasure(conn, tenant)
    lock(conn, "queue", tenant)


def lock_for_erasure(conn: Connection, tenant: str) -> None:
    lock(conn, "erasure", tenant)


def erased_since(
    conn: Connection, tenant: str, since: float, subjects: Iterable[str | None]
) -> bool:
    """Whether any of these people or rooms was erased. If not, none is until this commits."""
    delay_erasure(conn, tenant)
    return not set(conn.scalars(_ERASED, {"since": since})).isdisjoint(subjects)
