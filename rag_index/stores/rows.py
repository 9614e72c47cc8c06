"""Documents and sources as table rows, the same in every engine."""

import json
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import Any

from rag_index.access import Audience
from rag_index.documents import DocumentInfo
from rag_index.editions.status import status_from
from rag_index.stores.base import SourceState

INFO = "id, version, collection, source, path, title, url, audience, fingerprint, clues, status"
"""The columns, in the order of a row."""
SOURCE = "collection, source, wanted, applied, compared, complete"


@lru_cache(maxsize=1024)
def audience_from(text: str) -> Audience:
    return Audience.of(*json.loads(text))


def to_row(info: DocumentInfo) -> tuple[str, ...]:
    place = (info.collection, info.source, info.path, info.title, info.url)
    rest = (json.dumps(info.audience.lists), info.fingerprint, info.clues, info.status.to_json())
    return (info.id, info.version, *place, *rest)


def from_row(row: Sequence[Any]) -> DocumentInfo:
    id_, version, collection, source, path, title, url, audience, fingerprint, clues, status = row
    place = (collection, source, path, title, url)
    return DocumentInfo(
        id_, version, *place, audience_from(audience), fingerprint, clues, status_from(status)
    )


def source_states(rows: Iterable[Sequence[Any]]) -> dict[tuple[str, str], SourceState]:
    return {
        (collection, source): SourceState(wanted, applied, bool(compared), bool(complete))
        for collection, source, wanted, applied, compared, complete in rows
    }


def marking(table: str, fields: Collection[str], placeholder: str) -> str:
    """A statement that takes a collection, a source and the values of these fields."""
    values = ", ".join([placeholder] * (len(fields) + 2))
    changes = ", ".join(f"{name} = excluded.{name}" for name in fields)
    return (
        f"INSERT INTO {table} (collection, source, {', '.join(fields)}) VALUES ({values})"
        f" ON CONFLICT (collection, source) DO UPDATE SET {changes}"
    )
