"""What the parts of review share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import Connection

from gateway.config import Settings
from gateway.config.review import ReviewSettings
from gateway.drafts import Standing
from gateway.library import Library
from gateway.people import People
from gateway.review.delivery import Outbox
from gateway.review.locks import lock_queue
from gateway.review.sources import Current
from gateway.runtime import Clock
from gateway.storage import Database
from rag_index.encoders.base import Embedder


@dataclass(frozen=True, slots=True)
class Context:
    settings: Settings
    db: Database
    library: Library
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

    def current(self, conn: Connection, tenant: str, sources: Iterable[Standing]) -> Current:
        return Current(conn, self.library, tenant, sources)
