"""Bringing a database to the schema of this version."""

from gateway.storage.database import Database, lock
from gateway.storage.tables import schema
from gateway.storage.tables.review import APPEND_ONLY


def migrate(db: Database) -> None:
    """Safe when several workers start at once: one migrates while the others wait."""
    with db.write() as conn:
        lock(conn, "migrate")
        schema().create_all(conn)
        for statement in APPEND_ONLY[conn.dialect.name]:
            conn.exec_driver_sql(statement)
