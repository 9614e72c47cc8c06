"""Bringing a database to the schema of this version."""

from importlib import resources
from typing import TYPE_CHECKING

import sqlalchemy as sa
from sqlalchemy import Connection

from gateway.errors import GatewayError
from gateway.storage.database import Database, lock

if TYPE_CHECKING:
    from alembic.config import Config


def migrate(db: Database) -> None:
    """All or nothing. When several workers start at once, one migrates while the others wait."""
    with db.read() as conn:
        if is_current(conn):
            return  # The usual case, which need not wait for Alembic to be imported.
    from alembic import command

    with db.write() as conn:
        lock(conn, "migrate")
        command.upgrade(alembic_config(conn), "head")


def alembic_config(conn: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": conn})
    config.set_main_option("script_location", "gateway.storage:migrations")
    return config


def is_current(conn: Connection) -> bool:
    if not sa.inspect(conn).has_table("alembic_version"):
        return False
    stored = conn.scalar(sa.text("SELECT version_num FROM alembic_version"))
    files = (resources.files(__name__) / "versions").iterdir()
    latest = max(file.name[:4] for file in files if file.name[:4].isdigit())
    if stored and stored > latest:
        raise GatewayError(
            f"the database has format {stored}, from a newer gateway; this one reads up to {latest}"
        )
    return bool(stored == latest)
