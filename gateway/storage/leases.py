"""Locks that outlast a transaction, and free themselves when their holder dies."""

from sqlalchemy import Connection

from gateway.storage.database import insert
from gateway.storage.tables.receiver import leases


def acquire(conn: Connection, name: str, holder: str, now: float, seconds: float) -> bool:
    """Take the lease, or renew one's own. False if it is someone else's."""
    terms = {"holder": holder, "ends_at": now + seconds}
    statement = (
        insert(conn, leases)
        .values(name=name, **terms)
        .on_conflict_do_update(
            index_elements=[leases.c.name],
            set_=terms,
            where=(leases.c.ends_at <= now) | (leases.c.holder == holder),
        )
    )
    return conn.scalar(statement.returning(leases.c.name)) is not None


def release(conn: Connection, name: str, holder: str) -> None:
    conn.execute(leases.delete().where(leases.c.name == name, leases.c.holder == holder))
