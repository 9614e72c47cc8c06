"""Comparing a tenant's documents under the operator's rulings, and reporting what is set aside."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date

from gateway.config import Settings
from rag_index import Index
from rag_index.documents import DocumentInfo
from rag_index.editions.status import Cause
from rag_index.sources.base import matches
from rag_index.sync_report import SetAside


def compare(
    settings: Settings, index: Index, tenant: str, today: date
) -> dict[str, list[SetAside]]:
    """By source."""

    def ruling(document: DocumentInfo) -> bool | None:
        if not (source := settings.source(tenant, document.source)):
            return False  # It is about to be dropped, and must displace nothing.
        if matches(document.path, source.out_of_force):
            return False
        return matches(document.path, source.in_force) or None

    documents = {each.id: each for each in index.compare_editions(tenant, ruling)}
    found: dict[str, list[SetAside]] = defaultdict(list)
    for each in sorted(documents.values(), key=lambda each: each.path):
        if aside := _set_aside(each, documents, today):
            found[each.source].append(aside)
    return found


def _set_aside(
    document: DocumentInfo, documents: Mapping[str, DocumentInfo], today: date
) -> SetAside | None:
    status = document.status

    def beside(cause: Cause, ids: Iterable[str]) -> SetAside:
        others = [documents[each] for each in ids if documents[each].status.is_in_force(today)]
        paths, sources = tuple(o.path for o in others), tuple(o.source for o in others)
        return SetAside(document.path, document.title, cause, paths, sources=sources)

    if status.has_ended(today):
        return beside(status.cause, status.instead)
    if status.is_future(today):
        return SetAside(document.path, document.title, "future", (), status.starts)
    disputed = beside("disagrees", status.rivals)
    return disputed if disputed.others else None
