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
    # No address shows a request to be local: a proxy on this machine may leave no trace.
    if not (token := secret(variable)):
        raise Refusal(403, f"to scrape, set {variable} and send it as a Bearer token")
    if not verify_bearer([token], request.headers.get("authorization")):
        raise Refusal(401, f"send the token in {variable} as a Bearer token")
    return Response(metrics.render(gauges(gateway)), media_type=CONTENT_TYPE_LATEST)
