"""Clocks, deadlines and periodic jobs."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NoReturn, Self

Clock = Callable[[], float]
"""Seconds since the epoch."""

DAY = 86_400

log = logging.getLogger(__name__)


def iso_time(seconds: float) -> str:
    """A reading of the clock in ISO 8601, in UTC, to the millisecond."""
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")


@dataclass(frozen=True, slots=True)
class Deadline:
    """A moment on the monotonic clock."""

    at: float

    @classmethod
    def after(cls, seconds: float) -> Self:
        return cls(time.monotonic() + seconds)

    @property
    def remaining(self) -> float:
        return max(0.0, self.at - time.monotonic())

    def earlier(self, seconds: float) -> Self:
        return type(self)(self.at - seconds)


@dataclass(frozen=True, slots=True)
class Job:
    """Periodic work inside `serve`. Every worker runs it, so it coordinates in the database."""

    name: str
    every: float
    run: Callable[[], Awaitable[object]]

    async def repeat(self) -> NoReturn:
        while True:
            try:
                await self.run()
            except Exception:
                log.exception("job failed", extra={"job": self.name})
            await asyncio.sleep(self.every)
