"""The analysis route on a temporary SQLite file, and precision and recall."""

import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from pathlib import Path

from gateway.config.llm import LlmSettings
from gateway.contract import AnalysisRequest, AnalysisResponse
from gateway.runtime import Deadline
from gateway.storage import Database
from gateway.storage.migrations import migrate
from tests.analysis.support import Desk


@asynccontextmanager
async def route(
    llm: LlmSettings | None = None, seconds: float = 3.6
) -> AsyncIterator[Callable[[AnalysisRequest], Awaitable[AnalysisResponse]]]:
    """`seconds` is what the pipeline leaves for a draft out of the default budget."""
    with tempfile.TemporaryDirectory() as folder, closing(Database(Path(folder, "state.db"))) as db:
        migrate(db)
        desk = Desk(db, time.time, llm, events=False)

        async def send(request: AnalysisRequest) -> AnalysisResponse:
            settle = await desk.analysis.prepare(request, Deadline.after(seconds))
            return (await db.run(settle.commit)).body

        try:
            yield send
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
        return self.right / self.expected

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.found + self.expected)
