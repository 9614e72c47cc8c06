"""Who could last read each version of a document.

Drafts and answers quote documents that have since changed or gone. The index knows nothing of
those, and may itself be lost, so their rights are kept in the state.
"""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy import Connection

from gateway.storage.database import insert, lock
from gateway.storage.tables.documents import document_rights as table
from rag_index.access import Audience
from rag_index.documents import DocumentInfo
from rag_index.stores.rows import audience_from

_AT_ONCE = 500


@dataclass(frozen=True, slots=True)
class LastRights:
    document_id: str
    version: str
    source: str
    path: str
    audience: Audience
    is_latest: bool
    """No later version of the document is known."""


def last_rights(conn: Connection, tenant: str, ids: Collection[str]) -> list[LastRights]:
    """Of these documents, and of any other that has had one of their texts."""
    own = table.alias()
    texts = sa.select(own.c.version).where(own.c.tenant == tenant, own.c.document.in_(ids))
    return _read(conn, tenant, table.c.version.in_(texts))


def unrecorded(
    conn: Connection, tenant: str, source: str, documents: Iterable[DocumentInfo]
) -> list[list[DocumentInfo]]:
    """Those of a source's documents that `record` has yet to hear of, in batches."""
    rows = _read(conn, tenant, table.c.is_latest & (table.c.source == source))
    known = {(row.document_id, row.version, row.audience) for row in rows}
    new = [
        each
        for each in documents
        if not each.audience.is_hidden and (each.id, each.version, each.audience) not in known
    ]
    return [new[start : start + _AT_ONCE] for start in range(0, len(new), _AT_ONCE)]


def record(conn: Connection, tenant: str, documents: Collection[DocumentInfo]) -> list[str]:
    """Store their rights. Returns the paths of those that more people may now read."""
    lock(conn, "rights", tenant)
    ids = [each.id for each in documents]
    earlier = _read(conn, tenant, table.c.document.in_(ids))
    earlier += _read(conn, tenant, table.c.version.in_([each.version for each in documents]))
    theirs = (table.c.tenant == tenant) & table.c.document.in_(ids)
    conn.execute(table.update().where(theirs), {"is_latest": False})
    statement = insert(conn, table)
    changes = {"audience": statement.excluded.audience, "is_latest": True}
    conn.execute(
        statement.on_conflict_do_update(index_elements=table.primary_key, set_=changes),
        [_row(each) for each in documents],
    )
    return _widened(documents, [row for row in earlier if row.is_latest])


def _widened(documents: Iterable[DocumentInfo], latest: list[LastRights]) -> list[str]:
    """A new document is compared with those that had its text: it may have been moved."""
    by_id = {row.document_id: [row.audience] for row in latest}
    by_text: dict[str, list[Audience]] = {}
    for row in latest:
        by_text.setdefault(row.version, []).append(row.audience)
    return [
        each.path
        for each in documents
        if (before := by_id.get(each.id) or by_text.get(each.version))
        and not any(map(each.audience.is_within, before))
    ]


def _row(document: DocumentInfo) -> dict[str, object]:
    return {
        "tenant": document.collection,
        "document": document.id,
        "version": document.version,
        "source": document.source,
        "path": document.path,
        "audience": json.dumps(document.audience.lists),
        "is_latest": True,
    }


def _read(conn: Connection, tenant: str, which: sa.ColumnElement[bool]) -> list[LastRights]:
    rows = conn.execute(table.select().where(table.c.tenant == tenant, which))
    return [
        LastRights(document, version, source, path, audience_from(audience), is_latest)
        for _, document, version, source, path, audience, is_latest in rows
    ]
