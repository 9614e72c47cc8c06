"""The analysis route: a batch in, findings and the whole meeting's notes out."""

import asyncio
import logging
from dataclasses import replace
from functools import partial

from sqlalchemy.exc import SQLAlchemyError

from gateway import metrics
from gateway.analysis import retention, store
from gateway.analysis.commit import Settlement, local_engine, response, selected
from gateway.analysis.compliance.findings import unchecked
from gateway.analysis.late_batches import LateBatch, LateBatches
from gateway.analysis.model.analyst import Analyst
from gateway.analysis.model.worker import ModelWorker
from gateway.analysis.notes import rendering
from gateway.analysis.notes.extraction import Extract
from gateway.analysis.notes.note import UNPLACED
from gateway.analysis.notes.running import RunningNotes
from gateway.analysis.notes.tagger import Tagger
from gateway.analysis.prepare import Work, consult, draft
from gateway.analysis.queries import MeetingQueries
from gateway.analysis.room_memory import RoomMemory
from gateway.analysis.speech import spoken
from gateway.config import Settings
from gateway.contract import AnalysisRequest, Finding, Route
from gateway.delivery import Outbox
from gateway.drafts import Reply
from gateway.i18n import say
from gateway.llm import Llm
from gateway.origins import ERASURE_MARKS_LAST
from gateway.review import Review
from gateway.runtime import Clock, Deadline, Job
from gateway.storage import Database
from gateway.workers import Sender, Workers
from prompts import Prompts
from rag_index.encoders import SpeechEncoder

log = logging.getLogger(__name__)

FALLBACK_SECONDS = 2.5
"""It may start when the budget is spent, so AGIL's timeout must cover both."""


class Analysis:
    def __init__(
        self,
        settings: Settings,
        db: Database,
        workers: Workers,
        speech: SpeechEncoder | None,
        llm: Llm | None,
        prompts: Prompts,
        review: Review,
        outbox: Outbox,
        clock: Clock,
    ) -> None:
        self._settings = settings
        self._db = db
        self._workers = workers
        self._tagger = Tagger(speech)
        if not self._tagger.has_encoder:
            log.warning("meeting notes are poorer without the default embedder, newly prepared")
        self._analyst = Analyst(llm, prompts, review.triggers) if llm else None
        self._review = review
        self._outbox = outbox
        self._clock = clock
        self._late = LateBatches(settings.data_dir / "late")
        self.rooms = MeetingQueries(db, review, clock)

    async def prepare(self, request: AnalysisRequest, deadline: Deadline) -> Settlement:
        arrived = self._clock()
        work = await self._draft(request, arrived, deadline)
        if self._analyst:
            await consult(work, self._analyst, self._settings.llm.concurrency, deadline)
        if work.failure:
            metrics.count_fallback(Route.ANALYSIS, work.failure)
        return self._settlement(work, arrived)

    async def fallback(self, request: AnalysisRequest) -> Reply:
        """Rule findings and this batch's notes, with no memory. The batch is stored late."""
        # Dated to the earliest that it can have arrived, so that no erasure since is missed.
        late = LateBatch(request, self._clock() - self._settings.budgets.analysis)
        keeping = asyncio.create_task(asyncio.to_thread(self._keep, late))
        try:
            async with asyncio.timeout(FALLBACK_SECONDS):
                await asyncio.shield(keeping)
                found, extract = await asyncio.to_thread(self._from_scratch, request)
        except TimeoutError:
            names = [rule.name for rule in request.policy.rules if rule.enabled]
            names += [say("analysis.policy", request.locale)] * bool(request.policy.policy_text)
            found = [unchecked("unchecked_rules", names, request.locale)] if names else []
            extract = Extract()
        running = RunningNotes()
        running.absorb(extract, UNPLACED)
        notes = rendering.notes(running, rendering.whole_summary(running), request.locale)
        # These may be resent segments from before a guest came, so guests are shown none.
        return Reply(response(request, found, notes, "", local_engine("unavailable")))

    async def read_ahead(self, request: AnalysisRequest) -> None:
        """Take in speech from AGIL's transcript. A model's share of the work is queued."""
        work = await self._draft(request, None, None)
        # Dated to its first word, so that no erasure since is missed.
        settlement = self._settlement(work, min(self._clock(), work.speech[0].ts / 1000))
        await self._commit_late(replace(settlement, is_read_ahead=True))

    def jobs(self) -> list[Job]:
        jobs = [
            Job("meeting retention", 60, self._expire),
            Job("late batches to disk", 1, partial(asyncio.to_thread, self._late.write_out)),
            Job("late batches", 1, self.store_late),
        ]
        if self._analyst:
            parts = self._db, self._analyst, self._review, self._outbox, self._clock
            jobs.append(Job("model queue", 1, ModelWorker(self._settings.llm, *parts).run))
        return jobs

    async def store_late(self) -> None:
        """One at a time and in order, so that live requests keep the upper hand."""
        await asyncio.to_thread(self._late.delete_abandoned)
        for name in await asyncio.to_thread(self._late.waiting):
            with self._late.taking(name) as data:
                if data is None:
                    return
                tenant = None
                try:
                    late = LateBatch.parse(data)
                    tenant = late.request.tenant_id
                    await self._store(late)
                except SQLAlchemyError:
                    raise
                except Exception:  # It would fail for ever, and hold up all the others.
                    log.exception("batch lost", extra={"tenant": tenant})

    async def _store(self, late: LateBatch) -> None:
        if self._clock() - late.arrived_at < ERASURE_MARKS_LAST:
            work = await self._draft(late.request, late.arrived_at, None)
            await self._commit_late(self._settlement(work, late.arrived_at))
        else:  # Its speakers may have been erased, and it would have expired by now.
            log.error("batch lost", extra={"tenant": late.request.tenant_id})

    async def _commit_late(self, settlement: Settlement) -> None:
        reply = await self._db.run(replace(settlement, is_late=True).commit)
        metrics.count_hold(reply.reasons)

    def _keep(self, late: LateBatch) -> None:
        if not self._late.keep(late):
            log.error("batch lost", extra={"tenant": late.request.tenant_id})

    async def _draft(
        self, request: AnalysisRequest, arrived: float | None, deadline: Deadline | None
    ) -> Work:
        options = self._settings.tenants[request.tenant_id].analysis
        key = store.room_key(request.tenant_id, request.room_id)
        stored = await self._db.query(lambda conn: store.load_room(conn, key))

        def read() -> Work:
            speech = spoken(request)
            room = stored.resumed(request, speech, arrived, options)
            until = deadline or Deadline.after(self._settings.budgets.analysis)
            return draft(request, speech, room, self._tagger, self._analyst, until)

        sender = Sender(request.tenant_id, request.room_id)
        return await self._workers.infer(read, sender=sender, deadline=deadline)

    def _settlement(self, work: Work, arrived: float) -> Settlement:
        options = self._settings.tenants[work.request.tenant_id].analysis
        model = self._analyst.engine if self._analyst else None
        return Settlement(work, arrived, options, model, self._review, self._outbox, self._clock)

    async def _expire(self) -> None:
        while await self._db.run(lambda conn: retention.expire(conn, self._clock())):
            pass
        living = partial(store.living, now=self._clock())
        await self._db.call_aside(lambda: self._review.meetings.forget_ended(living))

    def _from_scratch(self, request: AnalysisRequest) -> tuple[list[Finding], Extract]:
        deadline = Deadline.after(FALLBACK_SECONDS * 0.8)
        work = draft(request, spoken(request), RoomMemory(), Tagger(), None, deadline)
        notices = work.batch.notices + work.unchecked(
            "model_failed" if self._analyst else "no_model"
        )
        options = self._settings.tenants[request.tenant_id].analysis
        found, _ = selected(work.batch.breaches, notices, request.locale, options)
        return found, work.batch.extract
