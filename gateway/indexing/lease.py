"""One sync at a time, across commands, workers and replicas."""

import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from gateway.errors import GatewayError
from gateway.runtime import Clock
from gateway.storage import Database, leases

_NAME = "sync"
_SECONDS = 15
_RENEW_EVERY = 3


class SyncLease:
    """It is short and often renewed, so that a killed sync keeps the next waiting only briefly."""

    def __init__(self, clock: Clock, holder: str | None = None) -> None:
        self.holder = holder or uuid.uuid4().hex
        self._clock = clock
        self._lost = False

    def acquire(self, conn: Connection) -> bool:
        return leases.acquire(conn, _NAME, self.holder, self._clock(), _SECONDS)

    def release(self, conn: Connection) -> None:
        leases.release(conn, _NAME, self.holder)

    def check(self) -> None:
        if self._lost:
            raise GatewayError("this sync stalled, and another has taken over")

    @contextmanager
    def held(self, db: Database, waiting: Callable[[], None]) -> Iterator[None]:
        while not self._renew(db):
            waiting()
            time.sleep(0.5)
        done = threading.Event()
        keeper = threading.Thread(target=self._keep, args=(db, done), daemon=True)
        keeper.start()
        try:
            yield
        finally:
            done.set()
            keeper.join()
            with db.write(durable=False) as conn:
                self.release(conn)

    def _renew(self, db: Database) -> bool:
        with db.write(durable=False) as conn:
            return self.acquire(conn)

    def _keep(self, db: Database, done: threading.Event) -> None:
        while not self._lost and not done.wait(_RENEW_EVERY):
            with suppress(SQLAlchemyError):  # The next renewal shows whether it is still ours.
                self._lost = not self._renew(db)
