"""The three endpoints that AGIL calls."""

import logging
import time
from functools import partial

from starlette import routing
from starlette.requests import Request
from starlette.responses import Response

from gateway import metrics
from gateway.contract import MAX_REQUEST_BYTES, Route
from gateway.errors import Refusal

log = logging.getLogger(__name__)

OUTCOME_HEADER = "x-gateway-outcome"
APPROVAL_HEADER = "x-gateway-approval"


async def receive(route: Route, request: Request) -> Response:
    arrived = time.monotonic()
    state = request.app.state
    try:
        body = await state.bodies.read(request, MAX_REQUEST_BYTES[route])
        sent = await state.pipeline.handle(route, request.headers, body, arrived)
    except Refusal as refusal:
        metrics.count_refusal(route, refusal.status)
        log.warning("refused", extra={"route": route, "problem": str(refusal)})
        raise
    headers = {OUTCOME_HEADER: sent.outcome}
    if sent.approval_id:
        headers[APPROVAL_HEADER] = sent.approval_id
    return Response(sent.reply, headers=headers, media_type="application/json")


def routes() -> list[routing.BaseRoute]:
    return [
        routing.Route(route.path, partial(receive, route), methods=["POST"], name=route)
        for route in Route
    ]
