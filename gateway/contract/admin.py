"""A client for the few routes of AGIL's admin API that the gateway uses."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from itertools import count
from typing import Any, Self, TypeVar
from urllib.parse import quote

import httpx

from gateway.contract.analysis import Segment
from gateway.contract.codec import ContractError, parse
from gateway.contract.fields import EpochMs, Wire

W = TypeVar("W", bound=Wire)
Json = dict[str, Any]

GONE, ENCRYPTED = 404, 409
"""The statuses with which AGIL says so of a room."""
RATE_LIMITED = 429

_TIMEOUT = 15
_RERUN_TIMEOUT = 70  # AGIL waits for the gateway twice, for up to 30 s.
_AUDIT_PAGE = 1000
_ADVICE = {
    401: "check the admin key",
    403: "the key is another tenant's, or AGIL_ADMIN_ALLOW_IPS lacks this machine",
}


class AdminError(Exception):
    """AGIL did not do what was asked. The message holds no key."""

    def __init__(self, message: str, status: int | None = None, retry_after: float = 0) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after


class ConsentDetails(Wire):
    granted: bool | None = None


class ConsentEntry(Wire):
    """An entry of AGIL's audit: somebody gave or withdrew consent to be transcribed."""

    id: str
    ts: EpochMs
    room_id: str | None = None
    participant_id: str | None = None
    details: ConsentDetails = ConsentDetails()


class _AuditPage(Wire):
    entries: list[ConsentEntry]


class _Transcript(Wire):
    segments: list[Segment]


class _Configuration(Wire):
    config: Json


class _Problem(Wire):
    message: str


class _Refusal(Wire):
    error: _Problem


class AdminClient:
    """Use as `async with AdminClient(url, tenant, key) as agil`. Raises `AdminError`."""

    def __init__(self, url: str, tenant: str, key: str | None = None, **options: Any) -> None:
        """`options` go to httpx. Redirects are not followed, since they would carry the key."""
        self._url = url
        self._config_path = f"/v1/tenants/{_escaped(tenant)}/config"
        self._key = key or ""
        self.keyed_requests = 0
        """How many it has made. They count towards the tenant's rate limit."""
        self._http = httpx.AsyncClient(base_url=url, timeout=_TIMEOUT, **options)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._http.aclose()

    async def config(self) -> Json:
        """The tenant's configuration, which AGIL shows to anyone."""
        return (await self._call(_Configuration, "GET", self._config_path, keyed=False)).config

    async def patch_config(self, patch: Mapping[str, Any]) -> None:
        """AGIL merges objects, but replaces arrays whole."""
        await self._call(_Configuration, "PATCH", self._config_path, json=patch)

    async def transcript(self, room_id: str) -> list[Segment]:
        """The final segments among the room's newest 5000, oldest first."""
        path = f"/v1/admin/rooms/{_escaped(room_id)}/transcript"
        segments = (await self._call(_Transcript, "GET", path)).segments
        return [segment for segment in segments if segment.is_final]

    async def is_encrypted(self, room_id: str) -> bool:
        """AGIL shows the transcript of such a room, but refuses to show its notes."""
        try:
            await self._call(Wire, "GET", f"/v1/admin/rooms/{_escaped(room_id)}/notes")
        except AdminError as error:
            if error.status not in (GONE, ENCRYPTED):
                raise
            return error.status == ENCRYPTED
        return False

    async def rerun(self, room_id: str) -> None:
        """Have AGIL send the newest 200 segments for analysis, and keep the reply's notes."""
        path = f"/v1/admin/rooms/{_escaped(room_id)}/analysis/run"
        await self._call(Wire, "POST", path, timeout=_RERUN_TIMEOUT)

    async def consent_entries(self, since_ms: float) -> AsyncIterator[ConsentEntry]:
        """Newest first. An entry may come twice if the audit grows meanwhile."""
        for offset in count(0, _AUDIT_PAGE):
            query = {"type": "transcript.consent", "limit": _AUDIT_PAGE, "offset": offset}
            page = await self._call(_AuditPage, "GET", "/v1/admin/audit", params=query)
            recent = [entry for entry in page.entries if entry.ts >= since_ms]
            for entry in recent:
                yield entry
            if len(recent) < _AUDIT_PAGE:
                return

    async def _call(
        self, model: type[W], method: str, path: str, *, keyed: bool = True, **request: Any
    ) -> W:
        self.keyed_requests += keyed
        headers = {b"x-api-key": self._key.encode()} if keyed else {}
        try:
            reply = await self._http.request(method, path, headers=headers, **request)
        except httpx.LocalProtocolError:  # Its message would quote the header.
            raise AdminError("the admin key has a character that no header may have") from None
        except httpx.HTTPError as error:
            cause = str(error) or type(error).__name__
            raise AdminError(f"AGIL does not answer at {self._url}: {cause}") from error
        if not reply.is_success:
            raise _refused(reply)
        try:
            return await asyncio.to_thread(parse, model, reply.content)  # It may be megabytes.
        except ContractError as error:
            raise AdminError(f"{self._url} does not answer as AGIL does: {error}") from error


def _refused(reply: httpx.Response) -> AdminError:
    status, pause = reply.status_code, reply.headers.get("retry-after", "")
    try:
        words = parse(_Refusal, reply.content).error.message[:300]
    except ContractError:
        words = reply.reason_phrase
    advice = f": {_ADVICE[status]}" if status in _ADVICE else ""
    message = f"AGIL answered {status} ({words}){advice}"
    return AdminError(message, status, min(float(pause), 3600) if pause.isdecimal() else 0)


def _escaped(name: str) -> str:
    """One step of a path, even if the name is `..`."""
    return quote(name, safe="") if name.strip(".") else "%2E" * len(name)


def setting(config: Mapping[str, Any], path: str) -> Any:
    """The value at a dotted path of a tenant's configuration, or `None`."""
    value: Any = config
    for key in path.split("."):
        value = value.get(key) if isinstance(value, Mapping) else None
    return value
