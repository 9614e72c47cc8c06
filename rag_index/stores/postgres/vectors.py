"""Windows' vectors in pgvector, and the permitted passages nearest to a question."""

import json
from typing import Any

import numpy as np
from psycopg import sql

from rag_index.encoders import Floats
from rag_index.hashing import digest
from rag_index.stores.base import Query
from rag_index.stores.postgres.access_groups import Permitted
from rag_index.stores.postgres.schema import Connection

# HNSW walks towards the question and drops what the reader may not see, so it loses recall when
# little is visible. That is also when comparing with every visible window is cheap.
EXACT_PASSAGES = 1500
EXACT_SHARE = 0.05

_WINDOWS_PER_PASSAGE = 5
_MOST_DIMENSIONS = 4000  # that pgvector can index


def literal(vector: Floats) -> str:
    return json.dumps(vector.astype(float).round(6).tolist())


def unpack(sent: list[bytes]) -> Floats:
    """Unit rows from `halfvec_send`: two words of header, then big-endian halves."""
    rows = np.frombuffer(b"".join(sent), ">f2").reshape(len(sent), -1)[:, 2:].astype(np.float32)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    return rows


def create_index(conn: Connection, embedder: str, dimension: int) -> None:
    if dimension <= _MOST_DIMENSIONS:
        conn.execute(
            sql.SQL(
                "CREATE INDEX IF NOT EXISTS {} ON rag_index.windows"
                " USING hnsw ((vector::halfvec({})) halfvec_ip_ops) WHERE embedder = {}"
            ).format(sql.Identifier(_index_name(embedder)), dimension, embedder)
        )


def drop_index(conn: Connection, embedder: str) -> None:
    name = sql.Identifier("rag_index", _index_name(embedder))
    conn.execute(sql.SQL("DROP INDEX IF EXISTS {}").format(name))


def _index_name(embedder: str) -> str:
    return f"windows_hnsw_{digest(embedder)}"


def nearest(conn: Connection, permitted: Permitted, query: Query) -> list[int]:
    values = {
        "embedder": query.embedder,
        "vector": literal(query.vector),
        "groups": permitted.groups,
    }
    plenty = permitted.passages > EXACT_PASSAGES and permitted.share > EXACT_SHARE
    if plenty and len(query.vector) <= _MOST_DIMENSIONS:
        keys = _by_graph(conn, values, query)
        if len(keys) == query.limit:
            return keys
    rows = conn.execute(
        """
        SELECT key FROM rag_index.passages WHERE access_group = ANY(%(groups)s::text[])
        ORDER BY (
            SELECT min(vector <#> %(vector)s::halfvec) FROM rag_index.windows
            WHERE passage = passages.key AND embedder = %(embedder)s
        ), key
        LIMIT %(limit)s
        """,
        values | {"limit": query.limit},
    )
    return [key for (key,) in rows]


def _by_graph(conn: Connection, values: dict[str, Any], query: Query) -> list[int]:
    """Fewer than the limit if the walk gave up among passages that the reader may not see."""
    windows = query.limit * _WINDOWS_PER_PASSAGE
    # With sorting off, the planner takes the graph even when its statistics are stale.
    conn.execute(
        "SET LOCAL hnsw.iterative_scan = relaxed_order; SET LOCAL enable_sort = off;"
        f" SET LOCAL hnsw.ef_search = {min(2 * windows, 1000)}"
    )
    rows = conn.execute(
        f"""
        SELECT vector::halfvec({len(query.vector)}) <#> %(vector)s::halfvec, passage
        FROM rag_index.windows
        WHERE embedder = %(embedder)s
          AND (SELECT access_group FROM rag_index.passages WHERE key = passage)
              = ANY(%(groups)s::text[])
        ORDER BY 1 LIMIT %(windows)s
        """,
        values | {"windows": windows},
    ).fetchall()
    conn.execute("SET LOCAL enable_sort = on")
    if len(rows) < windows:
        return []
    return list(dict.fromkeys(key for _, key in sorted(rows)))[: query.limit]
