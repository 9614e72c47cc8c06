"""Documents that are sent to us. The state holds them, and the index follows the state."""

from collections.abc import Generator
from dataclasses import asdict, dataclass

import sqlalchemy as sa
from sqlalchemy import Connection

from gateway.config import Settings
from gateway.indexing import reports
from gateway.indexing.in_force import in_force
from gateway.storage import Database, insert, rights
from gateway.storage.tables.documents import pushed_documents as table
from rag_index import Index
from rag_index.access import NOBODY
from rag_index.documents import Document, document_id
from rag_index.formats import REVISION, Content
from rag_index.formats.isolation import content_from_json
from rag_index.hashing import digest
from rag_index.sources import Rules
from rag_index.sync_report import SyncReport


@dataclass(frozen=True)
class Pushed:
    """The documents of one source. They get the rights of the settings in force."""

    db: Database
    index: Index
    settings: Settings
    tenant: str
    source: str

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
            if document := self._document(conn, path):
                rights.record(conn, self.tenant, [document.info])
        self._changed(path)

    def delete(self, path: str) -> bool:
        with self.db.write() as conn:
            existed = conn.execute(table.delete().filter_by(**self._own, path=path)).rowcount > 0
        self._changed(path)
        return existed

    def revisions(self) -> dict[str, str]:
        """By path."""
        query = sa.select(table.c.path, table.c.revision).filter_by(**self._own)
        with self.db.read() as conn:
            return {row.path: row.revision for row in conn.execute(query)}

    def request_sync(self) -> None:
        with self.db.write(durable=False) as conn:
            reports.make_due(conn, self.tenant, self.source)

    def survey(self, report: SyncReport) -> Generator[None, None, None]:
        """Hide what the index has wrong. Returns the mending, which yields as it goes."""
        known = {each.path: each for each in self.index.listing(self.tenant, self.source)}
        with self.db.read() as conn:
            rules = self._rules(conn)
        revisions = self.revisions().items()
        held = {path: _fingerprint(rules, path, revision) for path, revision in revisions if rules}
        wrong = [path for path, each in known.items() if each.fingerprint != held.get(path)]
        hidden = [path for path, each in known.items() if each.audience.is_hidden]
        stale = list(dict.fromkeys([*wrong, *hidden, *(held.keys() - known.keys())]))
        self.index.restrict(self.tenant, {known[path].id: NOBODY for path in wrong})
        report.documents, report.listed_at, report.pending = (
            len(held),
            report.started_at,
            len(stale),
        )

        def mend() -> Generator[None, None, None]:
            for path in stale:
                report.embedded += self._follow(path)
                report.pending -= 1
                report.added += path not in known
                report.removed += path not in held
                report.updated += path in known and path in held
                yield

        return mend()

    def _changed(self, path: str) -> None:
        """It is served at once. A sync follows, to compare it with other editions."""
        self._follow(path)
        self.request_sync()

    def _follow(self, path: str) -> int:
        """No transaction spans the state and the index. So whoever writes the index looks at the
        state again afterwards, and the last of several writers leaves the two alike.
        """
        embedded, written = 0, object()
        while True:
            with self.db.read() as conn:
                wanted = self._document(conn, path)
            if wanted == written:
                return embedded
            if wanted:
                embedded += self.index.put([wanted])
            else:
                self.index.delete(self.tenant, [document_id(self.tenant, self.source, path)])
            written = wanted

    def _document(self, conn: Connection, path: str) -> Document | None:
        row = conn.execute(table.select().filter_by(**self._own, path=path)).first()
        if row is None or (rules := self._rules(conn)) is None:
            return None
        content = content_from_json(row.content["content"])
        own_lists = filter(None, (content.readers, row.content["audience"]))
        return Document(
            collection=self.tenant,
            source=self.source,
            path=path,
            title=content.title,
            audience=rules.audience(path).narrowed(*own_lists),
            blocks=content.blocks,
            url=content.permalink,
            fingerprint=_fingerprint(rules, path, row.revision),
            is_file=True,
        )

    def _rules(self, conn: Connection) -> Rules | None:
        source = in_force(conn, self.settings).source(self.tenant, self.source)
        return Rules(source.audience, source.narrow) if source and source.push else None

    @property
    def _own(self) -> dict[str, str]:
        return {"tenant": self.tenant, "source": self.source}


def _fingerprint(rules: Rules, path: str, revision: str) -> str:
    return digest(REVISION, revision, rules.audience(path).lists)
