"""Documents that are sent to us. The state holds them, and the index follows the state."""

from collections.abc import Generator
from dataclasses import asdict, dataclass
from functools import cached_property

import sqlalchemy as sa

from gateway.config.sources import SourceSettings
from gateway.storage import Database, insert
from gateway.storage.tables.documents import pushed_documents as table
from rag_index import Index
from rag_index.documents import Document, digest, document_id
from rag_index.formats import Content
from rag_index.formats.isolation import content_from_json
from rag_index.sources import Rules
from rag_index.sync_report import SyncReport


@dataclass(frozen=True)
class Pushed:
    """The documents of one source."""

    db: Database
    index: Index
    tenant: str
    source: SourceSettings

    def put(self, path: str, content: Content, audience: list[str] | None, now: float) -> None:
        """The content's permalink is its URL."""
        stored = {"content": asdict(content), "audience": audience}
        values = {"revision": digest(stored), "content": stored, "pushed_at": now}
        with self.db.write() as conn:
            conn.execute(
                insert(conn, table)
                .values(**self._own, path=path, **values)
                .on_conflict_do_update(index_elements=["tenant", "source", "path"], set_=values)
            )
        self._follow(path)

    def delete(self, path: str) -> bool:
        with self.db.write() as conn:
            existed = conn.execute(table.delete().filter_by(**self._own, path=path)).rowcount > 0
        self._follow(path)
        return existed

    def restore(self, report: SyncReport) -> Generator[None, None, None]:
        """Mend an index that was lost or has rights from older settings. Yields as it goes."""
        known = {d.path: d.fingerprint for d in self.index.listing(self.tenant, self.source.key)}
        with self.db.read() as conn:
            rows = conn.execute(sa.select(table.c.path, table.c.revision).filter_by(**self._own))
            held = {path: self._fingerprint(path, revision) for path, revision in rows}
        report.documents, report.listed_at = len(held), report.started_at
        stale = [path for path in known | held if known.get(path) != held.get(path)]
        report.pending = len(stale)
        for path in stale:
            report.embedded += self._follow(path)
            report.pending -= 1
            report.added += path not in known
            report.removed += path not in held
            report.updated += path in known and path in held
            yield

    def _follow(self, path: str) -> int:
        """No transaction spans the state and the index. So whoever writes the index looks at the
        state again afterwards, and the last of several writers leaves the two alike.
        """
        embedded, written, wanted = 0, object(), self._document(path)
        while wanted != written:
            if wanted:
                embedded += self.index.put([wanted])
            else:
                self.index.delete(self.tenant, [document_id(self.tenant, self.source.key, path)])
            written, wanted = wanted, self._document(path)
        return embedded

    def _document(self, path: str) -> Document | None:
        with self.db.read() as conn:
            row = conn.execute(table.select().filter_by(**self._own, path=path)).first()
        if row is None:
            return None
        content = content_from_json(row.content["content"])
        own_lists = filter(None, (content.readers, row.content["audience"]))
        return Document(
            collection=self.tenant,
            source=self.source.key,
            path=path,
            title=content.title,
            audience=self._rules.audience(path).narrowed(*own_lists),
            blocks=content.blocks,
            url=content.permalink,
            fingerprint=self._fingerprint(path, row.revision),
        )

    def _fingerprint(self, path: str, revision: str) -> str:
        return digest(revision, self._rules.audience(path).lists)

    @property
    def _own(self) -> dict[str, str]:
        return {"tenant": self.tenant, "source": self.source.key}

    @cached_property
    def _rules(self) -> Rules:
        return Rules(self.source.audience, self.source.narrow)
