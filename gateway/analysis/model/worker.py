"""The job that works through the model's queue. Its results join each room's next reply."""

import asyncio
import logging
from dataclasses import dataclass
from functools import partial

from sqlalchemy import Connection

from gateway import metrics
from gateway.analysis import store
from gateway.analysis.meeting_state import MeetingState
from gateway.analysis.model import queue
from gateway.analysis.model.analyst import Analyst
from gateway.analysis.model.queue import Queued
from gateway.analysis.model.tasks import Result, Written
from gateway.config.llm import LlmSettings
from gateway.delivery import Outbox
from gateway.llm import LlmError
from gateway.origins import delay_erasure
from gateway.review import Review
from gateway.runtime import Clock
from gateway.storage import Database
from gateway.storage.leases import Attempt, Lease, work_off

log = logging.getLogger(__name__)

_PAUSES = (5, 15, 30, 60, 120, 300, 600)
"""Seconds before each further attempt, while the model is away."""
_RETRIES_AT_NONSENSE = 1
_NONSENSE = ("invalid_request", "invalid_response", "empty_response")


@dataclass(frozen=True, slots=True)
class ModelWorker:
    settings: LlmSettings
    db: Database
    analyst: Analyst
    review: Review
    outbox: Outbox
    clock: Clock

    async def run(self) -> None:
        """Until nothing is due, or the model fails."""
        async with asyncio.TaskGroup() as lanes:
            for _ in range(max(1, self.settings.concurrency // 2)):
                lanes.create_task(work_off(self.db, self._due, self._try))

    def _due(self, conn: Connection) -> list[tuple[Lease, Queued]]:
        # The model takes no more calls than this at once, from all replicas together.
        tasks = queue.due(conn, self.clock(), self.settings.concurrency)
        return [(Lease(f"model task:{each.seq}", self.clock), each) for each in tasks]

    async def _try(self, queued: Queued, _: Lease) -> Attempt:
        try:
            result = await self.analyst.do(queued.task, None)
        except LlmError as error:
            nonsense = error.code in _NONSENSE
            if queued.attempts < (_RETRIES_AT_NONSENSE if nonsense else len(_PAUSES)):
                until = self.clock() + _PAUSES[queued.attempts]
                return Attempt(lambda conn: queue.postpone(conn, queued, until), nonsense)
            log.warning("model task dropped", extra={"tenant": queued.tenant, "cause": error.cause})
            return Attempt(partial(self._finish, queued, None), nonsense)
        return Attempt(partial(self._finish, queued, result))

    def _finish(self, queued: Queued, result: Result | None, conn: Connection) -> None:
        delay_erasure(conn, queued.tenant)
        store.lock_room(conn, queued.room)
        if queue.finish(conn, queued) and (record := store.load_meeting(conn, queued.meeting_id)):
            meeting = MeetingState(conn, record, self.review, self.outbox, self.clock())
            if result:
                meeting.accept(result, self.analyst.engine)
            else:
                meeting.give_up([queued.task])
            meeting.close(notes_changed=isinstance(result, Written))
            metrics.count_hold(meeting.reasons)
