"""The exit from the event loop for work that needs the processor."""

import asyncio
import bisect
import contextvars
import math
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from operator import itemgetter
from typing import NamedTuple, TypeVar

from gateway.errors import Overloaded
from gateway.runtime import Deadline

T = TypeVar("T")

_STRAINED_SECONDS = 0.5
_UNHURRIED_SECONDS = 10  # Where work with no deadline stands in the queue.
_RANKS = 3
_PLACE = itemgetter(0)


class Sender(NamedTuple):
    """Whose work it is."""

    tenant: str = ""
    name: str | None = None
    """The asker's id as given, or a meeting's room."""


_GATEWAY = Sender()


class Workers:
    """A few threads for inference, which tenants get in turn.

    Within a tenant, work ranks by how much more its sender has under way, so one who floods
    delays only themselves. Within a rank the earliest deadline goes first, so a request's second
    step does not queue all over again. Work that would not start before its deadline is refused
    at once, so under overload the threads are spent only on requests that can still be answered.
    """

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._idle = threads
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="inference")
        self._waiting: dict[str, list[tuple[tuple[int, float], asyncio.Future[None]]]] = {}
        self._under_way: Counter[Sender] = Counter()
        # Seconds a task takes: a moving average for each rank, since a flood's may be far longer.
        self._typical = [0.02] * _RANKS

    def wait(self, sender: Sender, due: float = math.inf) -> float:
        """The seconds that a new task of this sender can expect to queue."""
        rank = self._rank(sender)
        own = bisect.bisect(self._waiting.get(sender.tenant, []), (rank, due), key=_PLACE)
        others = (queue for name, queue in self._waiting.items() if name != sender.tenant)
        ahead = own + sum(min(len(queue), own + 1) for queue in others)
        return ahead * self._typical[rank] / self._threads

    def is_strained(self, sender: Sender) -> bool:
        """Whether the queue is so long that optional work, such as a model's, should be shed."""
        return self.wait(sender) > _STRAINED_SECONDS

    async def infer(
        self, work: Callable[[], T], *, sender: Sender = _GATEWAY, deadline: Deadline | None = None
    ) -> T:
        """Run `work` on a thread, or raise `Overloaded`."""
        # Half is kept back: the estimate is rough, and the work itself must still run.
        if deadline and self.wait(sender, deadline.at) > deadline.remaining / 2:
            raise Overloaded("the inference queue is longer than the deadline")
        rank = self._rank(sender)
        self._under_way[sender] += 1
        try:
            await self._take_turn(sender.tenant, rank, deadline)
            return await self._run(work, rank)
        finally:
            self._under_way[sender] -= 1
            if not self._under_way[sender]:
                del self._under_way[sender]

    def close(self) -> None:
        self._pool.shutdown()

    def _rank(self, sender: Sender) -> int:
        return min(self._under_way[sender], _RANKS - 1)

    async def _run(self, work: Callable[[], T], rank: int) -> T:
        started = time.monotonic()
        running = asyncio.get_running_loop().run_in_executor(
            self._pool, contextvars.copy_context().run, work
        )

        def finished(_: object) -> None:
            self._typical[rank] += 0.05 * (time.monotonic() - started - self._typical[rank])
            self._pass_turn()

        # A thread cannot be cancelled, so its turn ends with the work, not with the caller.
        running.add_done_callback(finished)
        return await asyncio.shield(running)

    async def _take_turn(self, tenant: str, rank: int, deadline: Deadline | None) -> None:
        if self._idle:
            self._idle -= 1
            return
        turn = asyncio.get_running_loop().create_future()
        due = (deadline or Deadline.after(_UNHURRIED_SECONDS)).at
        bisect.insort(self._waiting.setdefault(tenant, []), ((rank, due), turn), key=_PLACE)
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
