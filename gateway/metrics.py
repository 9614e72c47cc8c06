"""Prometheus instruments. Label values come from our code or the configuration, never a request."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest, multiprocess
from prometheus_client.metrics_core import Metric

_SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"

# 4, 6 and 8 s are the default budgets; AGIL gives up at 8 or 10 s.
_SECONDS = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 2, 4, 6, 8, 10, 30)

REGISTRY = CollectorRegistry()

_requests = Counter(
    "gateway_requests",
    "Calls from AGIL, by how they ended.",
    ["route", "tenant", "outcome"],
    registry=REGISTRY,
)
_request_seconds = Histogram(
    "gateway_request_seconds",
    "Time from arrival to reply.",
    ["route"],
    buckets=_SECONDS,
    registry=REGISTRY,
)
_refusals = Counter(
    "gateway_refusals",
    "Calls refused with a 4xx status.",
    ["route", "status"],
    registry=REGISTRY,
)
_stage_seconds = Histogram(
    "gateway_stage_seconds",
    "Time in one stage of a request.",
    ["stage"],
    buckets=_SECONDS,
    registry=REGISTRY,
)
_fallbacks = Counter(
    "gateway_fallbacks",
    "Replies made without the LLM, or without a draft, by cause.",
    ["route", "cause"],
    registry=REGISTRY,
)
_holds = Counter(
    "gateway_hold_reasons",
    "Reasons for holding a draft; one draft may have several.",
    ["reason"],
    registry=REGISTRY,
)
_llm_calls = Counter(
    "gateway_llm_calls",
    "Calls to the LLM: ok, declined, or the error code.",
    ["result"],
    registry=REGISTRY,
)
_llm_tokens = Counter(
    "gateway_llm_tokens",
    "Tokens as the LLM's server counted them.",
    ["kind"],
    registry=REGISTRY,
)


def observe_request(route: str, tenant: str, outcome: str, seconds: float) -> None:
    """Record a call that got a reply. `tenant` must be a configured one."""
    _requests.labels(route, tenant, outcome).inc()
    _request_seconds.labels(route).observe(seconds)


def count_refusal(route: str, status: int) -> None:
    """Record a call that was turned away."""
    _refusals.labels(route, status).inc()


def stage(name: str) -> AbstractContextManager[object]:
    """Time a block."""
    return _stage_seconds.labels(name).time()


def count_fallback(route: str, cause: str) -> None:
    """Record a reply that is less than the route could have given."""
    _fallbacks.labels(route, cause).inc()


def count_hold(reasons: Iterable[str]) -> None:
    """Record why a draft was held."""
    for reason in reasons:
        _holds.labels(reason).inc()


def count_llm_call(result: str) -> None:
    """Record how a call to the LLM ended."""
    _llm_calls.labels(result).inc()


def count_tokens(prompt: int, completion: int) -> None:
    """Record what a call to the LLM used."""
    _llm_tokens.labels("prompt").inc(prompt)
    _llm_tokens.labels("completion").inc(completion)


@contextmanager
def shared_between_workers() -> Iterator[None]:
    """Make the worker processes started inside this block add up their figures."""
    with tempfile.TemporaryDirectory(prefix="agil-gateway-metrics-") as folder:
        os.environ[_SHARED_FOLDER] = folder
        try:
            yield
        finally:
            del os.environ[_SHARED_FOLDER]


def render(state: Iterable[Metric] = ()) -> bytes:
    """The text for a scrape: the instruments of all workers, then gauges read just now."""
    source = REGISTRY
    if _SHARED_FOLDER in os.environ:
        source = CollectorRegistry()
        multiprocess.MultiProcessCollector(source)  # type: ignore[no-untyped-call]
    return generate_latest(_Scrape([*source.collect(), *state]))


class _Scrape:
    def __init__(self, metrics: list[Metric]) -> None:
        self._metrics = metrics

    def collect(self) -> Iterable[Metric]:
        return self._metrics
