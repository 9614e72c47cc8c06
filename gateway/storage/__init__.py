"""The gateway's own state, on SQLite or PostgreSQL."""

from gateway.storage.database import Database, insert, lock

__all__ = ["Database", "insert", "lock"]
