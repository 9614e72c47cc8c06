"""Locks that outlast a transaction, and free themselves when their holder dies."""

from sqlalchemy import Connection

from gateway.storage.database import insert
from gateway.storage.tables.receiver import leases

CLOCKS_DIFFER_BY = 60
"""The seconds by which one replica may be ahead of another."""


def acquire(conn: Connection, name: str, holder: str, now: float, seconds: float) -> bool:
    """Take the lease, or renew one's own. False if it is someone else's."""
    terms = {"holder": holder, "renewed_at": now, "ends_at": now + seconds}
    # One from the future was taken before the clock was set back.
    has_ended = (leases.c.ends_at <= now) | (leases.c.renewed_at > now + CLOCKS_DIFFER_BY)
    statement = (
        insert(conn, leases)
        .values(name=name, **terms)
        .on_conflict_do_update(
            index_elements=[leases.c.name],
            set_=terms,
            where=has_ended | (leases.c.holder == holder),
        )
    )
    return conn.scalar(statement.returning(leases.c.name)) is not None


def release(conn: Connection, name: str, holder: str) -> None:
    conn.execute(leases.delete().where(leases.c.name == name, leases.c.holder == holder))
