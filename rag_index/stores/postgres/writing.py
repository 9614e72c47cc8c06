"""Changing the rows of documents. The caller holds the writers' lock."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence

from rag_index.access import Audience
from rag_index.documents import DocumentInfo
from rag_index.stores.base import IndexedPassage, Windows
from rag_index.stores.postgres.access_groups import access_group
from rag_index.stores.postgres.lexemes import tsvector
from rag_index.stores.postgres.schema import Connection
from rag_index.stores.postgres.vectors import literal
from rag_index.stores.rows import INFO, to_row

NAMED = "collection = %s AND id = ANY(%s::text[])"


def put(
    conn: Connection, embedder: str, documents: Mapping[DocumentInfo, Sequence[IndexedPassage]]
) -> None:
    latest = {(info.collection, info.id): info for info in documents}
    for collection in {collection for collection, _ in latest}:
        delete(conn, collection, [id_ for own, id_ in latest if own == collection])

    # Keys are drawn first, so that each table is filled by one COPY.
    infos = dict(zip(_draw_keys(conn, "documents", len(latest)), latest.values(), strict=True))
    groups = {key: access_group(i.collection, i.source, i.audience) for key, i in infos.items()}
    owned = [(owner, entry) for owner, info in infos.items() for entry in documents[info]]
    entries = dict(zip(_draw_keys(conn, "passages", len(owned)), owned, strict=True))

    rows = ((key, groups[key], *to_row(info)) for key, info in infos.items())
    _copy(conn, f"documents (key, access_group, {INFO})", rows)
    _copy(
        conn,
        "passages (key, document, access_group, length, lexemes)",
        (
            (key, owner, groups[owner], len(entry.terms), tsvector(entry.terms))
            for key, (owner, entry) in entries.items()
        ),
    )
    _copy(
        conn,
        "texts (passage, terms, content)",
        ((key, " ".join(e.terms), e.passage.to_json()) for key, (_, e) in entries.items()),
    )
    add_windows(conn, embedder, {key: entry.windows for key, (_, entry) in entries.items()})


def add_windows(conn: Connection, embedder: str, windows: Mapping[int, Windows]) -> None:
    rows = (
        (passage, embedder, position, key, literal(own.vectors[position]))
        for passage, own in windows.items()
        for position, key in enumerate(own.keys)
    )
    _copy(conn, "windows (passage, embedder, position, key, vector)", rows)


def restrict(conn: Connection, audiences: Mapping[DocumentInfo, Audience]) -> None:
    conn.cursor().executemany(
        """
        WITH moved AS (
            UPDATE rag_index.documents SET audience = %s, access_group = %s
            WHERE collection = %s AND id = %s RETURNING key, access_group
        )
        UPDATE rag_index.passages SET access_group = moved.access_group
        FROM moved WHERE document = moved.key
        """,
        [
            (
                json.dumps(new.lists),
                access_group(old.collection, old.source, new),
                old.collection,
                old.id,
            )
            for old, new in audiences.items()
            if new != old.audience
        ],
    )


def delete(conn: Connection, collection: str, ids: Collection[str]) -> None:
    conn.execute(f"DELETE FROM rag_index.documents WHERE {NAMED}", (collection, list(ids)))


def _draw_keys(conn: Connection, table: str, count: int) -> list[int]:
    rows = conn.execute(
        "SELECT nextval(pg_get_serial_sequence(%s, 'key')) FROM generate_series(1, %s) ORDER BY 1",
        (f"rag_index.{table}", count),
    )
    return [key for (key,) in rows]


def _copy(conn: Connection, target: str, rows: Iterable[Sequence[object]]) -> None:
    with conn.cursor().copy(f"COPY rag_index.{target} FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)
