"""Time, and the exit from the event loop for work that needs the processor."""

import asyncio
import bisect
import contextvars
import logging
import math
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime
from operator import itemgetter
from typing import NoReturn, Self, TypeVar

from gateway.errors import Overloaded

T = TypeVar("T")

Clock = Callable[[], float]
"""Seconds since the epoch."""

log = logging.getLogger(__name__)

_STRAINED_SECONDS = 0.5
_UNHURRIED_SECONDS = 10  # Where work with no deadline stands in the queue.
_DUE = itemgetter(0)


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


class Workers:
    """A few threads for inference, which tenants get in turn.

    Within a tenant the earliest deadline goes first, so a request's second step does not queue
    all over again. Work that would not start before its deadline is refused at once, so
    under overload the threads are spent only on requests that can still be answered.
    """

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._idle = threads
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="inference")
        self._waiting: dict[str, list[tuple[float, asyncio.Future[None]]]] = {}
        self._typical = 0.02  # Seconds a task takes: a moving average.

    def wait(self, tenant: str = "", due: float = math.inf) -> float:
        """The seconds that a new task of this tenant can expect to queue."""
        own = bisect.bisect(self._waiting.get(tenant, []), due, key=_DUE)
        others = (queue for name, queue in self._waiting.items() if name != tenant)
        ahead = own + sum(min(len(queue), own + 1) for queue in others)
        return ahead * self._typical / self._threads

    def is_strained(self, tenant: str) -> bool:
        """Whether the queue is so long that optional work, such as a model's, should be shed."""
        return self.wait(tenant) > _STRAINED_SECONDS

    async def infer(
        self, work: Callable[[], T], *, tenant: str = "", deadline: Deadline | None = None
    ) -> T:
        """Run `work` on a thread, or raise `Overloaded`."""
        await self._take_turn(tenant, deadline)
        started = time.monotonic()
        running = asyncio.get_running_loop().run_in_executor(
            self._pool, contextvars.copy_context().run, work
        )

        def finished(_: object) -> None:
            self._typical += 0.05 * (time.monotonic() - started - self._typical)
            self._pass_turn()

        # A thread cannot be cancelled, so its turn ends with the work, not with the caller.
        running.add_done_callback(finished)
        return await asyncio.shield(running)

    def close(self) -> None:
        self._pool.shutdown()

    async def _take_turn(self, tenant: str, deadline: Deadline | None) -> None:
        if self._idle:
            self._idle -= 1
            return
        # Half is kept back: the estimate is rough, and the work itself must still run.
        if deadline and self.wait(tenant, deadline.at) > deadline.remaining / 2:
            raise Overloaded("the inference queue is longer than the deadline")
        turn = asyncio.get_running_loop().create_future()
        due = (deadline or Deadline.after(_UNHURRIED_SECONDS)).at
        bisect.insort(self._waiting.setdefault(tenant, []), (due, turn), key=_DUE)
        try:
            async with asyncio.timeout(deadline.remaining if deadline else None):
                await turn
        except BaseException as error:
            if turn.done() and not turn.cancelled():
                self._pass_turn()
            if isinstance(error, TimeoutError):
                raise Overloaded("the deadline passed in the inference queue") from error
            raise

    def _pass_turn(self) -> None:
        while self._waiting:
            tenant = next(iter(self._waiting))
            queue = self._waiting.pop(tenant)
            _, turn = queue.pop(0)
            if queue:
                self._waiting[tenant] = queue  # To the back of the line.
            if not turn.done():
                turn.set_result(None)
                return
        self._idle += 1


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
