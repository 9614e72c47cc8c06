"""One HTTP exchange with the model server."""

import asyncio
import json
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

import httpx
from pydantic_core import from_json

from gateway.config.base import OutboundSettings, secret
from gateway.config.llm import LlmSettings
from gateway.errors import ConfigError
from gateway.llm.errors import LlmError, http_error, translated
from gateway.llm.messages import Call, Completion
from gateway.llm.providers import DIALECTS, Json

_MAX_REPLY_BYTES = 2 * 2**20


class Server:
    def __init__(
        self,
        settings: LlmSettings,
        outbound: OutboundSettings,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        self._dialect = DIALECTS[settings.provider](settings)
        self._extra = settings.extra_body
        self._key = secret(settings.key_env)
        if self._key and not (self._key.isascii() and self._key.isprintable()):
            raise ConfigError(f"{settings.key_env} has a character that a header cannot carry")
        # Redirects stay off: following one would post the prompt to a server nobody configured.
        self._http = httpx.AsyncClient(
            headers={"content-type": "application/json", **self._dialect.headers(self._key)},
            timeout=None,
            limits=httpx.Limits(max_connections=None),
            transport=transport,
            **outbound.httpx_options(),
        )

    async def complete(self, call: Call, seconds: float) -> Completion:
        body = _merged(self._dialect.body(call), self._extra)
        with translated(self._dialect.url):
            # httpx's own timeout restarts with every chunk.
            async with asyncio.timeout(seconds):
                content = await self._post(body)
        try:
            return self._dialect.read(from_json(content))
        except ValueError:
            message = "the server's reply is not a chat completion: check llm.provider and llm.url"
            raise LlmError("invalid_response", message, detail=self._shown(content)) from None

    async def aclose(self) -> None:
        await self._http.aclose()

    async def _post(self, body: Json) -> bytes:
        payload = json.dumps(body, ensure_ascii=False).encode(errors="replace")
        content = bytearray()
        async with self._http.stream("POST", self._dialect.url, content=payload) as response:
            async for chunk in response.aiter_bytes():
                content += chunk
                if len(content) > _MAX_REPLY_BYTES:
                    raise LlmError("invalid_response", "the server's reply is over 2 MiB")
        if not response.is_success:
            pause = _retry_after(response.headers.get("retry-after", ""))
            raise http_error(response.status_code, pause, self._shown(bytes(content)))
        return bytes(content)

    def _shown(self, content: bytes) -> str:
        text = content.decode(errors="replace")
        return (text.replace(self._key, "[redacted]") if self._key else text)[:300]


def _merged(body: Json, extra: Json) -> Json:
    """`extra` laid over `body`. Tables merge, so that an extra option keeps `num_ctx`."""
    return body | {
        key: _merged(body[key], value)
        if isinstance(value, dict) and isinstance(body.get(key), dict)
        else value
        for key, value in extra.items()
    }


def _retry_after(header: str) -> float | None:
    """The header holds either seconds or a date."""
    with suppress(ValueError):
        return max(0.0, float(header))
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    return None
