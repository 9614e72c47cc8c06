"""Documents and sources as table rows, the same in every engine."""

import json
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import Any

from rag_index.access import Audience
from rag_index.documents import DocumentInfo
from rag_index.stores.base import SourceState

INFO = "id, version, collection, source, path, title, url, audience, fingerprint"
"""The columns, in the order of a row."""
SOURCE = "collection, source, wanted, applied, complete"


@lru_cache(maxsize=1024)
def audience_from(text: str) -> Audience:
    return Audience.of(*json.loads(text))


def to_row(info: DocumentInfo) -> tuple[str, ...]:
    place = (info.collection, info.source, info.path, info.title, info.url)
    return (info.id, info.version, *place, json.dumps(info.audience.lists), info.fingerprint)


def from_row(row: Sequence[Any]) -> DocumentInfo:
    id_, version, collection, source, path, title, url, audience, fingerprint = row
    return DocumentInfo(
        id_, version, collection, source, path, title, url, audience_from(audience), fingerprint
    )


def source_states(rows: Iterable[Sequence[Any]]) -> dict[tuple[str, str], SourceState]:
    return {
        (collection, source): SourceState(wanted, applied, bool(complete))
        for collection, source, wanted, applied, complete in rows
    }


def marking(table: str, fields: Collection[str], placeholder: str) -> str:
    """A statement that takes a collection, a source and the values of these fields."""
    values = ", ".join([placeholder] * (len(fields) + 2))
    changes = ", ".join(f"{name} = excluded.{name}" for name in fields)
    return (
        f"INSERT INTO {table} (collection, source, {', '.join(fields)}) VALUES ({values})"
        f" ON CONFLICT (collection, source) DO UPDATE SET {changes}"
    )
