"""Whose turn it is at the model. The server would queue without limit, so we queue instead."""

import asyncio
import time
from bisect import insort
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from enum import IntEnum

from gateway.llm.errors import Declined


class Priority(IntEnum):
    """Lower goes first: a person is watching for the answer to a question."""

    QUESTION = 0
    ANALYSIS = 1
    BACKGROUND = 2


@dataclass(eq=False, slots=True)
class _Ticket:
    priority: Priority
    seconds: float
    started_at: float = 0
    called: asyncio.Event = field(default_factory=asyncio.Event)


class Queue:
    """A semaphore with priorities, which refuses at once a wait that would be too long."""

    def __init__(self, slots: int) -> None:
        self._slots = slots
        self._running: list[_Ticket] = []
        self._waiting: list[_Ticket] = []

    @asynccontextmanager
    async def turn(
        self, priority: Priority, seconds: float, patience: float
    ) -> AsyncIterator[None]:
        """Hold a slot for about `seconds`, having waited no more than `patience` for it."""
        if self._expected_wait(priority) > patience:
            raise Declined("its queue is longer than the deadline")
        ticket = _Ticket(priority, seconds)
        insort(self._waiting, ticket, key=lambda waiting: waiting.priority)
        self._call_next()
        try:
            try:
                async with asyncio.timeout(patience):
                    await ticket.called.wait()
            except TimeoutError:
                raise Declined("it stayed busy") from None
            yield
        finally:
            (self._running if ticket.called.is_set() else self._waiting).remove(ticket)
            self._call_next()

    def _expected_wait(self, priority: Priority) -> float:
        if len(self._running) < self._slots:
            return 0
        now = time.monotonic()
        first_free = min(max(0, call.started_at + call.seconds - now) for call in self._running)
        ahead = sum(call.seconds for call in self._waiting if call.priority <= priority)
        return first_free + ahead / self._slots

    def _call_next(self) -> None:
        while self._waiting and len(self._running) < self._slots:
            ticket = self._waiting.pop(0)
            ticket.started_at = time.monotonic()
            self._running.append(ticket)
            ticket.called.set()
