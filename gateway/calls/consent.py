"""Erasing the speech of those who withdraw their consent. Only AGIL's audit tells of it."""

import logging
from dataclasses import dataclass
from functools import partial

import sqlalchemy as sa
from sqlalchemy import Connection

from gateway import audit, origins
from gateway.analysis import retention, store
from gateway.audit import AuditAction
from gateway.calls.tenant import AgilTenant
from gateway.contract.admin import AdminError, ConsentEntry
from gateway.contract.events import TOLERANCE_SECONDS
from gateway.delivery import Outbox, queue
from gateway.review.retention import erase_meeting_items
from gateway.runtime import DAY, Clock
from gateway.storage import Database, insert, replays
from gateway.storage.leases import Lease
from gateway.storage.tables.meetings import consent_withdrawals as withdrawals
from gateway.storage.tables.meetings import meetings
from rag_index.hashing import digest

log = logging.getLogger(__name__)

_EVERY = 30


@dataclass(slots=True)
class ConsentWatch:
    agil: AgilTenant
    db: Database
    outbox: Outbox
    clock: Clock
    checked_at: float = 0
    is_in_log: bool = False
    """SQLite's write-ahead log may still have speech that this worker erased."""

    async def run(self) -> None:
        """One worker in each half minute."""
        turn = Lease(f"consent:{self.agil.name}", self.clock, _EVERY)
        if await self.db.run(turn.acquire, durable=False):
            try:
                await self.check()
            except AdminError as error:
                log.warning(
                    "consent not checked", extra={"tenant": self.agil.name, "cause": str(error)}
                )
        if self.is_in_log:
            self.is_in_log = False  # Before the wait, in which more may be erased.
            if not await self.db.call_aside(self.db.empty_log):
                self.is_in_log = True

    async def check(self) -> None:
        """If it raises `AdminError`, the next check covers this one's time too."""
        began = self.clock()
        since = max(self.checked_at - TOLERANCE_SECONDS, began - self._memory)
        async for entry in self.agil.admin.consent_entries(1000 * since):
            if entry.details.granted is False and await self._is_new(entry):
                config = await self.agil.config()
                await self.db.run(partial(self._erase, entry, config.room_seconds))
                self.is_in_log = True
        self.checked_at = began

    @property
    def _memory(self) -> float:
        """Seconds for which a withdrawal can bear on anything that is stored."""
        return self.agil.options.retention_seconds + DAY

    async def _is_new(self, entry: ConsentEntry) -> bool:
        known = sa.select(withdrawals.c.entry).filter_by(entry=digest(self.agil.name, entry.id))
        return not await self.db.query(lambda conn: conn.scalar(known))

    def _erase(self, entry: ConsentEntry, room_seconds: float, conn: Connection) -> None:
        tenant, room_id, user = self.agil.name, entry.room_id, entry.participant_id
        if not (room_id and user):
            return
        key, person, at = store.room_key(tenant, room_id), origins.person(tenant, user), entry.ts
        origins.lock_for_erasure(conn, tenant)
        mark = {"entry": digest(tenant, entry.id), "room": key, "person": person, "ts": at}
        statement = insert(conn, withdrawals).values(**mark, expires_at=at / 1000 + self._memory)
        if not conn.scalar(statement.on_conflict_do_nothing().returning(withdrawals.c.entry)):
            return
        # What AGIL erased is in the transcript of one room, which has a limited life.
        affected = retention.erase_speech(
            conn,
            tenant,
            user,
            meetings.c.room == key,
            meetings.c.began_at <= at / 1000,
            meetings.c.updated_at >= at / 1000 - room_seconds,
        )
        if affected:
            keys, now = [meeting.key for meeting in affected], self.clock()
            counts = {
                "meetings": len(affected),
                "messages": queue.erase_speech(conn, tenant, origins.room(tenant, room_id), person),
                "items": erase_meeting_items(conn, self.outbox, tenant, keys, person, now),
            }
            replays.erase(conn, tenant)
            audit.record(conn, tenant, now, AuditAction.ERASED, cause="consent", counts=counts)
