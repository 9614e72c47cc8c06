"""How a call to the model fails."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import httpx

from gateway.errors import GatewayError

Code = Literal[
    "invalid_request", "timeout", "network", "http", "invalid_response", "empty_response"
]

_REMEDIES = {
    400: "the prompt may exceed its context, or it may need another llm.structured_output",
    401: "check AGIL_LLM_KEY",
    403: "check AGIL_LLM_KEY",
    404: "check llm.url and that the server has this model",
    429: "lower llm.concurrency or raise the quota",
}


class LlmError(GatewayError):
    """The message is safe to log. `detail` is the server's own words, and may quote the prompt."""

    def __init__(
        self,
        code: Code,
        message: str,
        *,
        retryable: bool = False,
        status: int | None = None,
        retry_after: float | None = None,
        detail: str = "",
    ) -> None:
        super().__init__(message)
        self.code = code
        self.retryable = retryable
        self.status = status
        self.retry_after = retry_after
        self.detail = detail

    @property
    def cause(self) -> str:
        """One word for a metric's label or a reply's `model` field."""
        return self.code


class Declined(LlmError):
    """The call was never made, because it could not have finished in time."""

    def __init__(self, why: str) -> None:
        super().__init__("timeout", f"the model was not called: {why}")

    @property
    def cause(self) -> str:
        return "declined"


def http_error(status: int, retry_after: float | None, detail: str) -> LlmError:
    """The error for a status other than 2xx."""
    remedy = "give llm.url the final address" if 300 <= status < 400 else _REMEDIES.get(status)
    return LlmError(
        "http",
        f"the model server answered {status}" + (f": {remedy}" if remedy else ""),
        retryable=status in {408, 429} or status >= 500,
        status=status,
        retry_after=retry_after,
        detail=detail,
    )


@contextmanager
def translated(url: httpx.URL) -> Iterator[None]:
    """Turn transport failures into ours. Their own messages can quote headers, so they stay out."""
    host = url.netloc.decode()
    try:
        yield
    except (TimeoutError, httpx.TimeoutException) as error:
        raise LlmError("timeout", f"{host} did not answer in time", retryable=True) from error
    except httpx.HTTPError as error:
        untrusted = "CERTIFICATE_VERIFY_FAILED" in str(error)
        why = "its certificate is not trusted; see outbound.ca_file" if untrusted else None
        message = f"cannot reach the model server {host}: {why or type(error).__name__}"
        raise LlmError("network", message, retryable=not untrusted) from error
