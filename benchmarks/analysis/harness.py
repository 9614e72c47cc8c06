"""The analysis route on a temporary SQLite file, and precision and recall."""

import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from gateway.analysis import store
from gateway.analysis.notes.running import RunningNotes
from gateway.config.llm import LlmSettings
from gateway.contract import AnalysisRequest, AnalysisResponse
from gateway.runtime import Deadline
from gateway.storage import Database
from gateway.storage.migrations import migrate
from rag_index.encoders import Encoders, load
from tests.analysis.support import Desk


@dataclass(frozen=True)
class Route:
    desk: Desk
    seconds: float

    async def __call__(self, request: AnalysisRequest) -> AnalysisResponse:
        settle = await self.desk.analysis.prepare(request, Deadline.after(self.seconds))
        return (await self.desk.db.run(settle.commit)).body

    def stored(self, room: str) -> RunningNotes:
        with self.desk.db.read() as conn:
            return store.load_meeting(conn, self.desk.room(room).meeting_id).notes


@cache
def _encoders() -> Encoders:
    return load(threads=1)


@asynccontextmanager
async def route(
    llm: LlmSettings | None = None, seconds: float = 3.6, *, is_embedded: bool = True
) -> AsyncIterator[Route]:
    """`seconds` is what the pipeline leaves for a draft out of the default budget."""
    with tempfile.TemporaryDirectory() as folder, closing(Database(Path(folder, "state.db"))) as db:
        migrate(db)
        encoders = _encoders() if is_embedded else replace(_encoders(), speech=None)
        desk = Desk(db, time.time, encoders, llm, events=False)
        try:
            yield Route(desk, seconds)
        finally:
            await desk.aclose()


@dataclass
class Tally:
    right: int = 0
    found: int = 0
    expected: int = 0

    def add(self, found: set, expected: set) -> None:
        self.right += len(found & expected)
        self.found += len(found)
        self.expected += len(expected)

    @property
    def precision(self) -> float:
        return self.right / self.found if self.found else 0

    @property
    def recall(self) -> float:
        return self.right / max(1, self.expected)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(1, self.found + self.expected)
