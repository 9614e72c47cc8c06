"""Reading a request's body within limits of size, time and memory."""

import asyncio
from contextlib import AsyncExitStack

from starlette.requests import ClientDisconnect, Request

from gateway.errors import Refusal

_SMALL = 2**20
_LARGE_AT_ONCE = 8


class BodyReader:
    """A body is read before its sender is known, so few large ones are buffered at a time."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._large = asyncio.Semaphore(_LARGE_AT_ONCE)

    async def read(self, request: Request, limit: int) -> bytes:
        too_large = Refusal(413, f"the body is larger than the limit of {limit} bytes")
        if int(request.headers.get("content-length", 0)) > limit:
            raise too_large
        body = bytearray()
        try:
            async with asyncio.timeout(self._timeout), AsyncExitStack() as held:
                async for chunk in request.stream():
                    if len(body) <= _SMALL < len(body) + len(chunk):
                        await held.enter_async_context(self._large)
                    body += chunk
                    if len(body) > limit:
                        raise too_large
        except TimeoutError:
            raise Refusal(408, f"the body did not arrive within {self._timeout:g} s") from None
        except ClientDisconnect:
            raise Refusal(400, "the connection closed before the body ended") from None
        return bytes(body)
