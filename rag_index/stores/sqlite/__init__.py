"""The embedded store: one SQLite file, with FTS5 over stems and vectors as blobs."""

from rag_index.stores.sqlite.store import SqliteStore

__all__ = ["SqliteStore"]
