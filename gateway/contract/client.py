"""Calls the three routes as AGIL does, so that what works here works there."""

import asyncio
import ssl
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Literal, Self, TypeVar

import httpx
from pydantic import BaseModel

from gateway.contract import signing
from gateway.contract.analysis import AnalysisRequest, AnalysisResponse
from gateway.contract.assistant import AssistantRequest, AssistantResponse
from gateway.contract.caller import HABITS, kept_of_assistant, kept_of_knowledge
from gateway.contract.codec import ContractError, Violation, encode, parse
from gateway.contract.knowledge import KnowledgeRequest, KnowledgeResponse
from gateway.contract.routes import AnyRequest, Route

R = TypeVar("R", bound=BaseModel, covariant=True)

Failure = Literal["network", "timeout", "http", "too_large", "not_json", "contract", "wrong_id"]

# AGIL reads two of the routes without a cap. The largest valid reply is under 2 MiB.
_SANE_REPLY_BYTES = 16 * 2**20


@dataclass(frozen=True)
class Result(Generic[R]):
    """How a call ended. A failed call is a value, not an exception."""

    reply: R | None = None
    failure: Failure | None = None
    error: str | None = None
    """The failure in words, with credentials redacted."""
    retryable: bool = False
    """Whether AGIL retries this failure on this route."""
    violations: tuple[Violation, ...] = ()
    status: int | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes = field(default=b"", repr=False)
    """The reply as it was sent, before AGIL's cuts."""
    attempts: int = 1
    seconds: float = 0

    @property
    def ok(self) -> bool:
        return self.failure is None

    @property
    def outcome(self) -> str | None:
        """This gateway's `x-gateway-outcome` header."""
        return self.headers.get("x-gateway-outcome")

    @property
    def approval_id(self) -> str | None:
        """This gateway's `x-gateway-approval` header."""
        return self.headers.get("x-gateway-approval")


class AgilClient:
    """Use as `async with AgilClient(url, secret=...) as agil`."""

    def __init__(
        self,
        url: str | Mapping[Route, str],
        *,
        secret: str | None = None,
        key: str | None = None,
        timeout: float | None = None,
        tls: ssl.SSLContext | None = None,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        """`url` is a gateway's address, or each route's exact URL. `secret` signs the body, `key`
        goes as a Bearer token, and `timeout` replaces AGIL's seconds for an attempt."""
        self.urls = route_urls(url) if isinstance(url, str) else dict(url)
        self.secret = secret
        self.key = key
        self._timeout = timeout
        self._http = httpx.AsyncClient(
            verify=tls or ssl.create_default_context(),
            transport=transport,
            trust_env=False,
            timeout=None,
            limits=httpx.Limits(max_connections=None),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._http.aclose()

    async def analyze(self, request: AnalysisRequest) -> Result[AnalysisResponse]:
        return await self.send(Route.ANALYSIS, encode(request))

    async def ask(self, request: KnowledgeRequest) -> Result[KnowledgeResponse]:
        return await self.send(Route.KNOWLEDGE, encode(request))

    async def assist(self, request: AssistantRequest) -> Result[AssistantResponse]:
        return await self.send(Route.ASSISTANT, encode(request))

    async def send(self, route: Route, body: bytes) -> Result[Any]:
        """Send exactly these bytes, with AGIL's retry. Raises `ContractError` if AGIL could not
        have sent them."""
        request: AnyRequest = parse(route.request_model, body)
        headers = self.headers(route, request, body)
        result = await self.attempt(route, request, body, headers)
        if result.retryable and (pause := HABITS[route].retry_pause) is not None:
            await asyncio.sleep(pause)
            again = await self.attempt(route, request, body, headers)
            return replace(again, attempts=2, seconds=result.seconds + pause + again.seconds)
        return result

    def timeout(self, route: Route) -> float:
        return self._timeout or HABITS[route].timeout

    def headers(self, route: Route, request: AnyRequest, body: bytes) -> dict[str, str]:
        headers = {
            "content-type": "application/json",
            signing.REQUEST_ID_HEADER: request.request_id,
            signing.TENANT_HEADER: request.tenant_id,
        }
        if route is Route.ASSISTANT:
            headers[signing.ASSISTANT_HEADER] = "in-call"
        if self.secret:
            headers[signing.SIGNATURE_HEADER] = signing.sign(self.secret, body)
        if self.key:
            headers["authorization"] = f"Bearer {self.key}"
        return headers

    async def attempt(
        self, route: Route, request: AnyRequest, body: bytes, headers: Mapping[str, str]
    ) -> Result[Any]:
        """One try with these very headers and bytes, its reply judged as an answer to `request`."""
        started = time.monotonic()
        try:
            async with asyncio.timeout(self.timeout(route)):
                result = _judged(route, request, await self._post(route, body, headers))
        except TimeoutError:
            result = Result(failure="timeout", error=f"no reply in {self.timeout(route):g} s")
        except httpx.LocalProtocolError:  # Its message would quote the header.
            result = Result(failure="network", error="a key or an id cannot go in a header")
        except httpx.HTTPError as error:
            result = Result(failure="network", error=f"{type(error).__name__}: {error}")
        return replace(
            result,
            error=result.error and self._redacted(result.error)[:400],
            retryable=_is_retried(route, result),
            seconds=time.monotonic() - started,
        )

    async def _post(self, route: Route, body: bytes, headers: Mapping[str, str]) -> Result[Any]:
        habits = HABITS[route]
        cap = habits.max_reply_bytes or _SANE_REPLY_BYTES
        content = bytearray()
        async with self._http.stream(
            "POST",
            self.urls[route],
            content=body,
            headers=[(name.encode(), value.encode()) for name, value in headers.items()],
            follow_redirects=habits.follows_redirects,
        ) as response:
            received: Result[Any] = Result(status=response.status_code, headers=response.headers)
            async for chunk in response.aiter_bytes():
                content += chunk
                if len(content) > cap:
                    return replace(received, failure="too_large", error=f"over {cap} bytes")
        return replace(received, body=bytes(content))

    def _redacted(self, text: str) -> str:
        for hidden in filter(None, (self.secret, self.key)):
            text = text.replace(hidden, "[redacted]")
        return text


def route_urls(base: str) -> dict[Route, str]:
    """Where a gateway at `base` serves each route."""
    return {route: base.rstrip("/") + route.path for route in Route}


def _judged(route: Route, request: AnyRequest, result: Result[Any]) -> Result[Any]:
    if result.status and not 200 <= result.status < 300:
        words = " ".join(result.body.decode(errors="replace").split())
        return replace(result, failure="http", error=f"HTTP {result.status} {words}".strip())
    if result.failure:
        return result
    try:
        reply: BaseModel = parse(route.response_model, result.body)
    except ContractError as error:
        is_json = error.violations[0].kind != "json_invalid"
        failure: Failure = "contract" if is_json else "not_json"
        return replace(result, failure=failure, error=str(error), violations=(*error.violations,))
    match request, reply:
        case KnowledgeRequest() as asked, KnowledgeResponse() as answer:
            reply = kept_of_knowledge(asked, answer)
        case AssistantRequest() as said, AssistantResponse() as help_:
            if help_.request_id != said.request_id:
                return replace(result, failure="wrong_id", error="requestId is not the request's")
            reply = kept_of_assistant(said, help_)
    return replace(result, reply=reply)


def _is_retried(route: Route, result: Result[Any]) -> bool:
    habits = HABITS[route]
    if habits.retry_pause is None:
        return False
    if result.failure in {"network", "timeout"} or (result.status or 0) >= 500:
        return True
    return habits.retries_eagerly and (result.status == 429 or result.failure == "not_json")
