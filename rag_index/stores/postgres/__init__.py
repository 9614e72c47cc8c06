"""The shared store: PostgreSQL, with full-text search over stems and pgvector's HNSW."""

from rag_index.stores.postgres.store import PostgresStore

__all__ = ["PostgresStore"]
