"""`/healthz`, `/readyz` and `/metrics`."""

from prometheus_client import CONTENT_TYPE_LATEST
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from gateway import metrics
from gateway.bootstrap import Gateway
from gateway.config import secret
from gateway.contract import verify_bearer
from gateway.errors import Refusal
from gateway.monitoring import Readiness, gauges

_LOOPBACK = {"127.0.0.1", "::1", "localhost"}
_PROXY_HEADERS = {"forwarded", "via", "x-forwarded-for", "x-forwarded-proto", "x-real-ip"}


def routes() -> list[BaseRoute]:
    readiness = Readiness()

    async def ready(request: Request) -> Response:
        if obstacle := await readiness.obstacle(request.app.state.gateway):
            return JSONResponse({"error": obstacle}, 503)
        return JSONResponse({"status": "ready"})

    return [Route("/healthz", alive), Route("/readyz", ready), Route("/metrics", scrape)]


async def alive(_: Request) -> Response:
    return JSONResponse({"status": "ok"})


def scrape(request: Request) -> Response:
    """Synchronous, so it has a thread of its own even when the database's are all busy."""
    gateway: Gateway = request.app.state.gateway
    variable = gateway.settings.metrics.token_env
    if token := secret(variable):
        if not verify_bearer([token], request.headers.get("authorization")):
            raise Refusal(401, f"send the token in {variable} as a Bearer token")
    elif not _is_direct_and_local(request):
        raise Refusal(403, f"to scrape from another machine, set {variable}")
    return Response(metrics.render(gauges(gateway)), media_type=CONTENT_TYPE_LATEST)


def _is_direct_and_local(request: Request) -> bool:
    """A proxy on this machine connects from loopback too, but leaves one of these traces."""
    return (
        request.client is not None
        and request.client.host in _LOOPBACK
        and request.url.hostname in _LOOPBACK
        and request.scope["http_version"] != "1.0"
        and _PROXY_HEADERS.isdisjoint(request.headers)
    )
