"""The index, as one tenant's asker may see it."""

from collections.abc import Collection

from gateway.config import Settings
from gateway.drafts import Asker, Found, Passage, Standing
from rag_index import Index, SearchResult
from rag_index.access import Scope
from rag_index.documents import DocumentInfo


class Library:
    """Applies the configured sources on top of the rights that the index holds.

    So a source that is removed or narrowed in `gateway.toml` is hidden at once, not at its
    next sync.
    """

    def __init__(self, settings: Settings, index: Index) -> None:
        self.index = index
        self._sources = {
            tenant: {source.key: source for source in section.sources}
            for tenant, section in settings.tenants.items()
        }

    def scope(self, tenant: str, asker: Asker) -> Scope:
        permitted = frozenset(
            key
            for key, source in self._sources[tenant].items()
            if not asker.principals.isdisjoint(source.audience)
        )
        return Scope(tenant, permitted, asker.principals)

    def search(
        self, tenant: str, asker: Asker, text: str, *, limit: int = 5, depth: int | None = None
    ) -> SearchResult:
        return self.index.search(self.scope(tenant, asker), text, limit=limit, depth=depth)

    def found(self, result: SearchResult) -> Found:
        """A search result in review's terms."""
        passages = tuple(
            Passage(self._standing(hit.document), tuple(hit.headings), hit.text, hit.url, hit.score)
            for hit in (result.hits if result.relevant else ())
        )
        return Found(passages, result.confidence, result.vector)

    def standing(self, tenant: str, document_ids: Collection[str]) -> dict[str, Standing]:
        """Those of the documents that still exist, as they are now."""
        sources = self._sources.get(tenant, {})
        return {
            document_id: self._standing(document)
            for document_id, document in self.index.lookup(tenant, document_ids).items()
            if document.source in sources
        }

    def _standing(self, document: DocumentInfo) -> Standing:
        source = self._sources[document.collection][document.source]
        return Standing(
            document_id=document.id,
            version=document.version,
            namespace=source.namespace,
            review=source.review,
            audience=document.audience.narrowed(source.audience),
            path=document.path,
            title=document.title,
            url=document.url,
        )
