"""Where the index is kept."""

from pathlib import Path

from rag_index.stores.base import EmbedderMismatch, Store, StoreError

__all__ = ["EmbedderMismatch", "Store", "StoreError", "open_store"]


def open_store(location: Path | str) -> Store:
    """A path is a SQLite file, made if need be. A string is a PostgreSQL URL."""
    if isinstance(location, Path):
        from rag_index.stores.sqlite import SqliteStore

        return SqliteStore(location)
    from rag_index.stores.postgres import PostgresStore

    return PostgresStore(location)
