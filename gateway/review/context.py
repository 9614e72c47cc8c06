"""What the parts of review share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import Connection

from gateway.config import Settings
from gateway.config.review import ReviewSettings
from gateway.delivery import Outbox
from gateway.drafts import DocumentState
from gateway.origins import delay_erasure
from gateway.people import People
from gateway.review.sources import Current
from gateway.runtime import Clock
from gateway.scoped_index import ScopedIndex
from gateway.storage import Database, lock
from rag_index.encoders.base import Embedder


@dataclass(frozen=True, slots=True)
class Context:
    settings: Settings
    db: Database
    scoped_index: ScopedIndex
    people: People
    embedder: Embedder
    outbox: Outbox
    clock: Clock

    @property
    def rules(self) -> ReviewSettings:
        return self.settings.review

    @contextmanager
    def changing(self, tenant: str) -> Iterator[Connection]:
        """A transaction in which nobody else holds, decides or erases for this tenant."""
        with self.db.write() as conn:
            lock_queue(conn, tenant)
            yield conn

    def current(self, conn: Connection, tenant: str, sources: Iterable[DocumentState]) -> Current:
        return Current(conn, self.scoped_index, tenant, sources)


def lock_queue(conn: Connection, tenant: str) -> None:
    """Holds, decisions and trust changes then happen one after another, on PostgreSQL as they do
    on SQLite. Answers that go out by themselves never wait for it.
    """
    delay_erasure(conn, tenant)
    lock(conn, "queue", tenant)
