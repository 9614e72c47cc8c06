"""The one place that wires things."""

import asyncio
import logging
import random as randomness
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from gateway import delivery, indexing, injection
from gateway.accounts.management import Accounts
from gateway.accounts.tokens import Tokens
from gateway.analysis import Analysis
from gateway.assistant import Assistant, load_reader
from gateway.calls import Calls
from gateway.config import Settings
from gateway.contract import Route
from gateway.databases import open_database, open_index
from gateway.drafts import Asker
from gateway.errors import ConfigError
from gateway.indexing.in_force import OutdatedSettings, adopt
from gateway.knowledge import Knowledge, KnowledgeRoute
from gateway.knowledge.second_reading import SecondReading
from gateway.knowledge.writing import Writer
from gateway.llm import Llm, Slots
from gateway.minutes import MinutesService
from gateway.people import People
from gateway.pipeline import UseCase
from gateway.review import Review
from gateway.review.context import Context
from gateway.runtime import Clock, Job
from gateway.scoped_index import ScopedIndex
from gateway.storage import Database, replays
from gateway.workers import Workers
from prompts import PromptError, Prompts
from rag_index import Index, heap
from rag_index.encoders import Encoders
from rag_index.encoders.cache import Progress

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Gateway:
    """The services of one process."""

    settings: Settings
    clock: Clock
    db: Database
    workers: Workers
    index: Index
    scoped_index: ScopedIndex
    accounts: Accounts
    tokens: Tokens
    people: People
    llm: Llm | None
    review: Review
    knowledge: Knowledge
    analysis: Analysis
    calls: Calls
    minutes: MinutesService
    use_cases: Mapping[Route, UseCase]

    def jobs(self) -> list[Job]:
        return [
            Job(
                "replays", 10, lambda: self.db.run(lambda conn: replays.expire(conn, self.clock()))
            ),
            Job("memory", 5, lambda: asyncio.to_thread(heap.give_back)),
            *([Job("llm", 60, self.llm.warm_up)] if self.llm else []),
            *self.scoped_index.jobs(),
            *self.review.jobs(),
            *self.knowledge.jobs(),
            *self.analysis.jobs(),
            *self.calls.jobs(),
            *self.minutes.jobs(),
            *self.people.jobs(),
            *delivery.jobs(self.settings, self.db, self.clock),
            *indexing.jobs(self.settings, self.db, self.index, self.clock),
        ]

    def warm_up(self) -> None:
        """Load the vectors and dictionaries that the first request would wait for."""
        sample = "Сколько дней отпуска? How many dasy of leave?"
        self.review.triggers.find(sample)
        injection.find(sample)
        if not self.index.needs_rebuild():
            for tenant in self.settings.tenants:
                self.scoped_index.search(tenant, Asker(), sample, depth=1)

    async def aclose(self) -> None:
        if self.llm:
            await self.llm.aclose()
        await self.calls.aclose()
        self.workers.close()
        self.db.close()
        self.index.close()


def build(
    settings: Settings,
    *,
    clock: Clock = time.time,
    random: Callable[[], float] = randomness.random,
    encoders: Encoders | None = None,
    progress: Progress | None = None,
    only_looks: bool = False,
) -> Gateway:
    """One that `only_looks` does not put its settings in force for the others' syncs."""
    try:
        prompts = Prompts(settings.prompts_dir)
    except PromptError as error:
        raise ConfigError(f"prompts_dir: {error}") from error
    db = open_database(settings)
    index = open_index(settings, progress, encoders=encoders)
    try:
        if not only_looks:
            adopt(settings, db, index)
    except OutdatedSettings as error:  # It still serves, and syncs by the newer ones.
        log.warning("outdated settings", extra={"problem": str(error)})
    embedder = index.encoders.embedder
    workers = Workers(settings.server.inference_threads)
    scoped_index = ScopedIndex(settings, index, clock)
    people = People(settings, db, clock)
    outbox = delivery.Outbox(settings, clock)
    review = Review(Context(settings, db, scoped_index, people, embedder, outbox, clock), random)

    llm = writer = second_reading = None
    if settings.llm.model:
        slots = Slots(db, clock, settings.llm.concurrency)
        llm = Llm(settings.llm, slots, outbound=settings.outbound)
        writer = Writer(llm, prompts, embedder, workers)
        second_reading = SecondReading.load(settings, llm, prompts, index.encoders.identity)

    knowledge = Knowledge(settings, db, workers, scoped_index, review, writer, second_reading)
    speech = index.encoders.speech
    analysis = Analysis(settings, db, workers, speech, llm, prompts, review, outbox, clock)
    reader = load_reader(settings, embedder)
    use_cases: dict[Route, UseCase] = {
        Route.KNOWLEDGE: KnowledgeRoute(settings, knowledge, review, people, clock),
        Route.ANALYSIS: analysis,
        Route.ASSISTANT: Assistant(
            settings, db, workers, reader, llm, prompts, knowledge, review, people, clock
        ),
    }
    accounts, tokens = Accounts(settings, db, clock), Tokens(settings, db, clock)
    stores = db, workers, index, scoped_index, accounts, tokens, people
    calls = Calls(settings, db, analysis, outbox, clock)
    minutes = MinutesService(settings, db, review, people, outbox, clock)
    services = llm, review, knowledge, analysis, calls, minutes
    return Gateway(settings, clock, *stores, *services, use_cases)
