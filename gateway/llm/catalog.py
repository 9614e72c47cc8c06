"""Listing, inspecting and pulling Ollama's models. For commands only: `serve` never imports it."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

import httpx

from gateway.config.base import OutboundSettings, secret
from gateway.config.llm import LlmSettings
from gateway.llm.errors import LlmError, http_error, translated
from gateway.llm.providers import ollama_root

if TYPE_CHECKING:
    import ollama

SUGGESTED_MODEL = "qwen3:4b-instruct-2507-q4_K_M"

# Families that write both Russian and English, best first.
_PREFERRED = ("qwen3", "gemma4", "gemma3", "qwen2.5", "mistral", "llama3")
_LARGEST_PICK_BYTES = 10 * 10**9
_LIST_SECONDS = 3
_PULL_SECONDS = 120


@dataclass(frozen=True, slots=True)
class InstalledModel:
    name: str
    size: int
    capabilities: frozenset[str]
    context_tokens: int | None
    local: bool
    """False for Ollama's cloud models, which send each prompt out of the company."""

    def is_called(self, name: str) -> bool:
        return self.name.lower() in {name.lower(), f"{name.lower()}:latest"}


def installed_models(
    url: str, *, key: str | None = None, outbound: OutboundSettings | None = None
) -> list[InstalledModel]:
    """What the server has. Raises `LlmError` if no Ollama answers there."""
    with _client(url, key, outbound, _LIST_SECONDS) as client:
        return [
            _inspected(client, listed.model, listed.size or 0)
            for listed in client.list().models
            if listed.model
        ]


def pick(models: Iterable[InstalledModel]) -> InstalledModel | None:
    """The local chat model most likely to answer well in both languages, and in time."""

    def merit(model: InstalledModel) -> tuple[bool, bool, int, int]:
        name = model.name.lower()
        family = next((n for n, known in enumerate(_PREFERRED) if known in name), len(_PREFERRED))
        modest = model.size <= _LARGEST_PICK_BYTES
        return modest, "coder" not in name, -family, model.size if modest else -model.size

    usable = (model for model in models if model.local and "completion" in model.capabilities)
    return max(usable, key=merit, default=None)


def best_installed(llm: LlmSettings, outbound: OutboundSettings | None = None) -> str | None:
    """The name to configure, if an Ollama answers at the settings' address with a usable model."""
    if llm.provider != "ollama":
        return None
    try:
        best = pick(installed_models(llm.base_url, key=secret(llm.key_env), outbound=outbound))
    except LlmError:
        return None
    return best.name if best else None


def pull(
    url: str,
    name: str,
    progress: Callable[[str, int, int], object],
    *,
    key: str | None = None,
    outbound: OutboundSettings | None = None,
) -> None:
    """Have the server download a model. `progress` gets a step, bytes done and bytes in all."""
    with _client(url, key, outbound, _PULL_SECONDS) as client:
        status = None
        for step in client.pull(name, stream=True):
            status = step.status
            progress(status or "", step.completed or 0, step.total or 0)
    if status != "success":
        raise LlmError("network", f"the download of {name} stopped early: run it again to resume")


def _inspected(client: "ollama.Client", name: str, size: int) -> InstalledModel:
    shown = client.show(name)
    facts = shown.modelinfo or {}
    context = facts.get(f"{facts.get('general.architecture')}.context_length")
    # Servers older than capabilities list none; there, only the name tells an embedder.
    capabilities = shown.capabilities or ["embedding" if "embed" in name else "completion"]
    local = not name.endswith((":cloud", "-cloud"))
    return InstalledModel(name, size, frozenset(capabilities), context, local)


@contextmanager
def _client(
    url: str, key: str | None, outbound: OutboundSettings | None, seconds: float
) -> Iterator["ollama.Client"]:
    with _without_proxy_variables():
        import ollama

    base = httpx.URL(url)
    client = ollama.Client(
        str(base.copy_with(path=ollama_root(base.path), query=None)),
        timeout=seconds,
        follow_redirects=False,
        # An empty header would make the package send OLLAMA_API_KEY, a key to another service.
        headers={"authorization": f"Bearer {key or 'none'}"},
        **(outbound or OutboundSettings()).httpx_options(),
    )
    try:
        with translated(base), client:
            yield client
    except ConnectionError:
        raise LlmError("network", f"no Ollama answers at {base.netloc.decode()}") from None
    except ollama.ResponseError as error:
        words = str(error.error)[:300]
        if error.status_code < 0:  # Reported inside a stream, which is how a pull fails.
            raise LlmError("http", f"Ollama says: {words}") from None
        raise http_error(error.status_code, None, words) from None
    except (ValueError, TypeError, AttributeError):  # What the package raises on a foreign reply.
        raise LlmError("invalid_response", f"{base.netloc.decode()} is not Ollama") from None


@contextmanager
def _without_proxy_variables() -> Iterator[None]:
    """The package builds a client on import, which a SOCKS proxy variable crashes."""
    names = [name for name in os.environ if name.lower().endswith("_proxy")]
    hidden = {name: os.environ.pop(name) for name in names}
    try:
        yield
    finally:
        os.environ.update(hidden)
