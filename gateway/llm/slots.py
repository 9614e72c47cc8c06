"""The concurrency limit over all workers and replicas, kept as leases in the database."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from gateway.llm.admission import Priority
from gateway.llm.errors import Declined
from gateway.runtime import Clock
from gateway.storage import Database
from gateway.storage.leases import Lease

# Workers share no queue, so questions get ahead by asking more often.
_POLL_SECONDS = {Priority.QUESTION: 0.03, Priority.ANALYSIS: 0.2, Priority.BACKGROUND: 0.5}


class Slots:
    def __init__(self, db: Database, clock: Clock, count: int) -> None:
        self._db = db
        self._clock = clock
        self._names = [f"llm:{number}" for number in range(count)]
        self._releases: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def hold(
        self, priority: Priority, seconds: float, patience: float
    ) -> AsyncIterator[None]:
        """Hold a slot for at most `seconds`, after which a dead holder's slot frees itself."""
        taking = None

        def take(conn: Connection) -> Lease | None:
            slots = (Lease(name, self._clock, seconds) for name in self._names)
            return next((slot for slot in slots if slot.acquire(conn)), None)

        try:
            try:
                async with asyncio.timeout(patience):
                    while True:
                        # Shielded: the transaction runs on even if we stop waiting for it.
                        taking = asyncio.create_task(self._db.run(take, durable=False))
                        if await asyncio.shield(taking):
                            break
                        await asyncio.sleep(_POLL_SECONDS[priority])
            except TimeoutError:
                raise Declined("other workers kept it busy") from None
            except SQLAlchemyError as error:
                raise Declined("the database could not grant a turn") from error
            yield
        finally:
            if taking:
                # The reply need not wait for this.
                release = asyncio.create_task(self._release(taking))
                self._releases.add(release)
                release.add_done_callback(self._releases.discard)

    async def aclose(self) -> None:
        await asyncio.gather(*self._releases)

    async def _release(self, taking: asyncio.Task[Lease | None]) -> None:
        with suppress(SQLAlchemyError):  # Then the lease runs out by itself.
            if slot := await taking:
                await self._db.run(slot.release, durable=False)
