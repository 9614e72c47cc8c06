"""A document as a table row, the same in every engine."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from rag_index.access import Audience
from rag_index.documents import DocumentInfo

INFO = "id, version, collection, source, path, title, url, audience, fingerprint"
"""The columns, in the order of a row."""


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
