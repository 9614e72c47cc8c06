"""Reading a call's transcript while it lasts, and handing AGIL the finished notes.

It is read all along, because an admin, a time limit or a restart deletes it without warning.
"""

import asyncio
import logging
import uuid
from dataclasses import dataclass, replace
from functools import partial

from sqlalchemy import Connection

from gateway import origins
from gateway.analysis import Analysis, participants, store
from gateway.analysis.model import queue
from gateway.analysis.room_memory import RoomMemory
from gateway.calls import schedule
from gateway.calls.consent import ConsentWatch
from gateway.calls.schedule import Call
from gateway.calls.tenant import AgilTenant, AnalysisConfig
from gateway.calls.unread import unread
from gateway.contract import AnalysisRequest, Participant, Segment
from gateway.contract.admin import ENCRYPTED, GONE, RATE_LIMITED, AdminError
from gateway.runtime import DAY, Clock
from gateway.storage import Database
from gateway.storage.leases import Attempt, Lease, work_off

log = logging.getLogger(__name__)

_SECONDS_FOR_A_REQUEST = 0.75
"""So a tenant makes at most 80 of AGIL's 120 a minute, and leaves the rest to its admins."""
_LONGEST_PAUSE = 300
_RETRY_SECONDS = 15
_MODEL_PATIENCE = 300
_MOST_RERUNS = 3
"""Each one makes AGIL append the same findings again."""


@dataclass(frozen=True, slots=True)
class Follower:
    agil: AgilTenant
    db: Database
    analysis: Analysis
    consent: ConsentWatch
    clock: Clock
    pace: float
    """Seconds between two reads of a room in which people speak."""

    async def run(self) -> None:
        """Read the room that has been due for longest."""
        tenant, now = self.agil.name, self.clock()
        for room_id, at in await self.db.query(lambda c: schedule.unfollowed(c, tenant, now)):
            follow = partial(schedule.expect_speech, tenant=tenant, room_id=room_id, at=at)
            await self.db.run(partial(follow, read_at=at + self.pace), durable=False)
        await work_off(self.db, self._due, self._paced, durable=False)

    def _due(self, conn: Connection) -> list[tuple[Lease, Call]]:
        call = schedule.first_due(conn, self.agil.name, self.clock())
        return [(Lease(f"calls:{self.agil.name}", self.clock), call)] if call else []

    async def _paced(self, call: Call, _: Lease) -> Attempt:
        before = self.agil.admin.keyed_requests
        attempt = await self._try(call)
        pause = _SECONDS_FOR_A_REQUEST * (self.agil.admin.keyed_requests - before)
        return replace(attempt, goes_on=False, pause=max(attempt.pause, pause))

    async def _try(self, call: Call) -> Attempt:
        try:
            return await self._follow(call)
        except AdminError as error:
            log.warning(
                "transcript not read", extra={"tenant": self.agil.name, "cause": str(error)}
            )
            return self._later(call, _RETRY_SECONDS, pause=error.retry_after)
        except Exception:  # Left due, this room would hold up all the others.
            log.exception("transcript not read", extra={"tenant": self.agil.name})
            return self._later(call, _LONGEST_PAUSE)

    async def _follow(self, call: Call) -> Attempt:
        config = await self.agil.config()
        try:
            if config.sends_speech:
                await self._read(call, config)
            return await self._after_reading(call, config)
        except AdminError as error:
            if error.status not in (GONE, ENCRYPTED):
                raise
        return self._ended(call)

    async def _read(self, call: Call, config: AnalysisConfig) -> None:
        room, options = await self._room(call), self.agil.options
        may_be_new = not room.meeting or room.has_ended
        if may_be_new and await self.agil.admin.is_encrypted(call.room_id):
            return
        transcript = await self.agil.admin.transcript(call.room_id)
        room = await self._room(call)  # The call may have ended meanwhile.
        oldest_ts = 1000 * (self.clock() - min(options.retention_seconds, DAY))
        batches = unread(transcript, room, oldest_ts, options.idle_seconds)
        for batch in await asyncio.to_thread(list, batches):
            request = AnalysisRequest(
                request_id=uuid.uuid4().hex,
                tenant_id=self.agil.name,
                room_id=call.room_id,
                locale=config.locale,
                participants=await self._roster(call, room, transcript, batch[-1].ts),
                segments=batch,
                policy=config.policy,
            )
            await self.analysis.read_ahead(request)

    async def _roster(
        self, call: Call, room: RoomMemory, transcript: list[Segment], until: float
    ) -> list[Participant]:
        """Those to whom a task can be given: whoever has joined this call, or spoken in it."""
        after = max((end for end in room.ends if end < until), default=room.began_after)
        joined = await self.db.query(lambda c: participants.arrivals(c, call.room, after, until))
        names = {person.id: person.name for person in joined} | {
            each.participant_id: each.participant_name for each in transcript if each.ts > after
        }
        return [Participant(id=id_, name=name, role="guest") for id_, name in names.items()]

    async def _after_reading(self, call: Call, config: AnalysisConfig) -> Attempt:
        room, now = await self._room(call), self.clock()
        quiet = now - max(call.captioned_at, room.last_batch_at)
        if not room.has_ended and (left := self.agil.options.idle_seconds - quiet) > 0:
            return self._later(call, min(max(self.pace, quiet / 2), _LONGEST_PAUSE, left))
        if not (meeting := room.meeting) or room.is_handed_over or not config.sends_speech:
            return self._ended(call)
        unfinished = await self.db.query(lambda conn: queue.count(conn, meeting))
        if unfinished and quiet < _MODEL_PATIENCE:
            return self._later(call, 5)

        await self.db.run(partial(self._record_end, call))
        await self.consent.check()  # Or AGIL would be handed words that it has just erased.
        await self._rerun(call)
        # AGIL answers 200 also when it could not reach us, and then keeps its own notes.
        if (await self._room(call)).is_handed_over or call.reruns + 1 >= _MOST_RERUNS:
            return self._ended(call)
        return self._later(call, _RETRY_SECONDS, reruns=call.reruns + 1)

    async def _rerun(self, call: Call) -> None:
        """One that fails counts as a try too, or the minutes would wait for it."""
        try:
            await self.agil.admin.rerun(call.room_id)
        except AdminError as error:
            if error.status in (GONE, ENCRYPTED, RATE_LIMITED):
                raise
            log.warning("rerun failed", extra={"tenant": self.agil.name, "cause": str(error)})

    def _ended(self, call: Call) -> Attempt:
        def conclude(conn: Connection) -> None:
            if meeting := self._record_end(call, conn).meeting:
                store.schedule_notice(conn, meeting, self.clock())
            schedule.finish(conn, call)

        return Attempt(conclude)

    def _record_end(self, call: Call, conn: Connection) -> RoomMemory:
        """Of a meeting that ended with no event, so that what is said next begins another."""
        origins.delay_erasure(conn, self.agil.name)
        store.lock_room(conn, call.room)
        room = store.load_room(conn, call.room)
        if not room.has_ended and (expires_at := store.room_expiry(conn, call.room)):
            room.end_at(room.last_ts)
            store.save_room(conn, call.room, room, expires_at)
        return room

    def _later(
        self, call: Call, seconds: float, *, pause: float = 0, reruns: int | None = None
    ) -> Attempt:
        now = self.clock()
        record = partial(
            schedule.postpone,
            call=call,
            until=now + seconds,
            soon=now + self.pace,
            reruns=call.reruns if reruns is None else reruns,
        )
        return Attempt(record, pause=pause)

    async def _room(self, call: Call) -> RoomMemory:
        return await self.db.query(lambda conn: store.load_room(conn, call.room))
