"""The job that works through the backlog. Its results join each room's next reply."""

import asyncio
import logging
from functools import partial

from sqlalchemy import Connection

from gateway import metrics
from gateway.analysis import backlog, store
from gateway.analysis.backlog import Claim
from gateway.analysis.minutes import Minutes
from gateway.analysis.model.analyst import Analyst
from gateway.analysis.model.tasks import Result, Written
from gateway.config.llm import LlmSettings
from gateway.llm import LlmError
from gateway.review import Review
from gateway.review.delivery import Outbox
from gateway.runtime import Clock
from gateway.storage import Database

log = logging.getLogger(__name__)

_PAUSES = (5, 15, 30, 60, 120, 300, 600)
"""Seconds before each further attempt, while the model is away."""
_TRIES_AT_NONSENSE = 2
_NONSENSE = ("invalid_request", "invalid_response", "empty_response")


class Background:
    def __init__(
        self,
        settings: LlmSettings,
        db: Database,
        analyst: Analyst,
        review: Review,
        outbox: Outbox,
        clock: Clock,
    ) -> None:
        self._db = db
        self._analyst = analyst
        self._review = review
        self._outbox = outbox
        self._clock = clock
        self._claim_seconds = settings.timeout * (settings.retries + 3)
        self._lanes = max(1, settings.concurrency // 2)

    async def run(self) -> None:
        """Until nothing is due, or the model fails."""
        async with asyncio.TaskGroup() as lanes:
            for _ in range(self._lanes):
                lanes.create_task(self._lane())

    async def _lane(self) -> None:
        # Looking first keeps an idle gateway from taking the write lock every second.
        while await self._db.query(lambda conn: backlog.has_due(conn, self._clock())):
            taken = await self._db.run(self._claim, durable=False)
            if not taken or not await self._work(taken):
                return

    def _claim(self, conn: Connection) -> Claim | None:
        return backlog.claim(conn, self._clock(), self._claim_seconds)

    async def _work(self, taken: Claim) -> bool:
        try:
            result = await self._analyst.do(taken.task, None)
        except LlmError as error:
            nonsense = error.code in _NONSENSE
            if taken.attempts >= (_TRIES_AT_NONSENSE if nonsense else len(_PAUSES) + 1):
                log.warning(
                    "model task dropped", extra={"tenant": taken.tenant, "cause": error.cause}
                )
                await self._db.run(partial(self._finish, taken, None))
            else:
                until = self._clock() + _PAUSES[taken.attempts - 1]
                await self._db.run(lambda conn: backlog.postpone(conn, taken, until))
            return nonsense
        metrics.count_hold(await self._db.run(partial(self._finish, taken, result)))
        return True

    def _finish(self, taken: Claim, result: Result | None, conn: Connection) -> list[str]:
        """Returns the reasons of the holds that it made."""
        now = self._clock()
        self._review.erased_since(conn, taken.tenant, now)  # For its lock: `erase` voids claims.
        store.lock_room(conn, taken.room)
        if not backlog.finish(conn, taken) or not (
            record := store.load_meeting(conn, taken.meeting_id)
        ):
            return []
        minutes = Minutes(conn, record, self._review, self._outbox, now)
        if result:
            minutes.accept(result, self._analyst.engine)
        else:
            minutes.give_up([taken.task])
        minutes.close(notes_changed=isinstance(result, Written))
        return list(minutes.reasons)
