"""The way of a request, from raw bytes to a committed reply.

    signature -> parse -> tenant -> once per requestId -> draft -> gate -> commit -> reply

A request that passes the first four steps always gets a valid reply inside its budget. When
the rest fails or runs late, that reply is the use case's fallback, which holds no draft.
"""

import asyncio
import logging
import time
from collections.abc import Mapping
from typing import Any, Protocol

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from gateway import contract, metrics
from gateway.config import Settings
from gateway.contract import AnyRequest, Route
from gateway.credentials import Credentials
from gateway.drafts import Prepared, Reply
from gateway.errors import Overloaded, Refusal
from gateway.runtime import Clock, Deadline
from gateway.storage import Database, replays
from gateway.storage.replays import Earlier, Key, Sent
from rag_index.stores import StoreError

log = logging.getLogger(__name__)

# Shares of a route's budget.
_TO_BEGIN = 0.25  # A database slower than this to record an arrival counts as down.
_TO_TAKE_OVER = 0.35  # A retry stops waiting for the first attempt with this much left.
_TO_COMMIT = 0.1
_TO_REPLY = 0.03

_CAUSES = {
    Overloaded: "overload",
    TimeoutError: "deadline",
    SQLAlchemyError: "storage",
    StoreError: "storage",
}

_POLL_SECONDS = 0.05
_LARGE_BODY = 2**18  # Hashing and parsing more than this would stall the event loop.


class UseCase(Protocol):
    async def prepare(self, request: Any, deadline: Deadline) -> Prepared:
        """Do the slow work, and store nothing."""

    async def fallback(self, request: Any) -> Reply:
        """A reply that needs neither the database nor a model."""


class Pipeline:
    def __init__(
        self, settings: Settings, db: Database, use_cases: Mapping[Route, UseCase], clock: Clock
    ) -> None:
        self._settings = settings
        self._credentials = Credentials(settings)
        self._db = db
        self._use_cases = use_cases
        self._clock = clock
        self._in_progress = 0

    async def handle(
        self, route: Route, headers: Mapping[str, str], body: bytes, arrived: float
    ) -> Sent:
        """Answer a request that `arrived` at that monotonic time, or raise `Refusal`."""
        if len(body) > _LARGE_BODY:
            request, key = await asyncio.to_thread(self._admit, route, headers, body)
        else:
            request, key = self._admit(route, headers, body)

        budget: float = getattr(self._settings.budgets, route)
        deadline = Deadline(arrived + budget)
        self._in_progress += 1
        try:
            if self._in_progress > self._settings.server.max_requests:
                raise Overloaded("too many requests are in progress")
            async with asyncio.timeout(deadline.earlier(budget * _TO_REPLY).remaining):
                sent = await self._once(route, request, key, deadline, budget)
        except Refusal:
            raise
        except Exception as error:
            _report(route, error)
            sent = _encoded(await self._use_cases[route].fallback(request))
        finally:
            self._in_progress -= 1

        seconds = time.monotonic() - arrived
        metrics.observe_request(route, request.tenant_id, sent.outcome, seconds)
        log.info(
            "request",
            extra={
                "route": route,
                "tenant": request.tenant_id,
                "request_id": request.request_id[:128],
                "outcome": sent.outcome,
                "approval": sent.approval_id,
                "fallback": sent.fallback,
                "ms": round(seconds * 1000, 1),
            },
        )
        return sent

    def _admit(
        self, route: Route, headers: Mapping[str, str], body: bytes
    ) -> tuple[AnyRequest, Key]:
        tenants = self._credentials.tenants_for(
            route, body, headers.get(contract.SIGNATURE_HEADER), headers.get("authorization")
        )
        try:
            request = contract.parse(route.request_model, body)
        except contract.ContractError as error:
            raise Refusal(400, f"not a valid {route} request: {error}") from error
        if request.tenant_id not in tenants:
            raise Refusal(403, "no tenant with this tenantId and these credentials is configured")
        _check_copy(headers, contract.TENANT_HEADER, request.tenant_id)
        _check_copy(headers, contract.REQUEST_ID_HEADER, request.request_id)
        return request, Key.of(request.tenant_id, request.request_id, route, body)

    async def _once(
        self, route: Route, request: AnyRequest, key: Key, deadline: Deadline, budget: float
    ) -> Sent:
        async with asyncio.timeout(budget * _TO_BEGIN):
            earlier = await self._db.run(
                lambda conn: replays.begin(conn, key, self._clock()), durable=False
            )
        if earlier:
            first_ends_in = earlier.arrived_at + budget - self._clock()
            patience = min(first_ends_in, deadline.remaining - budget * _TO_TAKE_OVER)
            if sent := await self._join(key, earlier, Deadline.after(patience)):
                return sent

        with metrics.stage("draft"):
            drafting = deadline.earlier(budget * _TO_COMMIT)
            prepared = await self._use_cases[route].prepare(request, drafting)
        reasons: list[str] = []

        def settled(conn: Connection) -> Sent:
            reply = prepared.commit(conn)
            if not deadline.earlier(2 * budget * _TO_REPLY).remaining:
                raise TimeoutError  # The caller gets the fallback, so none of this may commit.
            reasons.extend(reply.reasons)
            return _encoded(reply)

        with metrics.stage("commit"):
            sent = await self._db.run(
                lambda conn: replays.finish(conn, key, lambda: settled(conn), self._clock())
            )
        metrics.count_hold(reasons)
        return sent

    async def _join(self, key: Key, earlier: Earlier, until: Deadline) -> Sent | None:
        """The earlier attempt's reply, if it comes in time."""
        while not earlier.sent and until.remaining:
            await asyncio.sleep(_POLL_SECONDS)
            earlier = await self._db.query(lambda conn: replays.earlier(conn, key))
        return earlier.sent


def _check_copy(headers: Mapping[str, str], name: str, signed: str) -> None:
    # Header values arrive decoded as Latin-1, whichever of the two encodings the sender used.
    if headers.get(name, signed) not in (signed, signed.encode().decode("latin-1")):
        raise Refusal(400, f"the header {name} disagrees with the signed body")


def _encoded(reply: Reply) -> Sent:
    return Sent(contract.encode(reply.body), reply.outcome, reply.approval_id, reply.is_fallback)


def _report(route: Route, error: Exception) -> None:
    cause = next((name for kind, name in _CAUSES.items() if isinstance(error, kind)), "error")
    metrics.count_fallback(route, cause)
    traced = error if cause in ("storage", "error") else None
    log.warning("fallback reply", extra={"route": route, "cause": cause}, exc_info=traced)
