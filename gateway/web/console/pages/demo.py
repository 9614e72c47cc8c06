"""The demo's asker page. It stands in for AGIL: it signs requests and sends them to the gateway."""

from collections import defaultdict, deque
from dataclasses import dataclass, field
from functools import partial

import httpx
from starlette.responses import Response

from gateway.accounts.reviewers import Permission
from gateway.checker import samples
from gateway.config import required_secret
from gateway.contract import AgilClient, ContractError, KnowledgeResponse, Route
from gateway.web.console.request import ConsoleRequest
from gateway.web.console.serving import Page, missing
from rag_index.text import language

PERSONAS = {"employee": "boris", "hr": "anna", "guest": "guest"}
"""Their ids in the sample company. The guest is not in its directory."""

_REMEMBERED = 30


@dataclass(frozen=True, slots=True)
class Exchange:
    question: str
    reply: KnowledgeResponse
    outcome: str | None
    approval_id: str | None
    seconds: float


@dataclass(frozen=True, slots=True)
class Demo:
    """Put one in `app.state.demo`, or the asker page does not exist."""

    chats: defaultdict[str, deque[Exchange]] = field(
        default_factory=lambda: defaultdict(partial(deque, maxlen=_REMEMBERED))
    )


def show(request: ConsoleRequest) -> Response:
    persona, reviewer = _persona(request), request.reviewer
    manages = reviewer.can(Permission.MANAGE_NAMESPACES)
    return request.show(
        "demo",
        personas=list(PERSONAS),
        persona=persona,
        chat=list(_demo(request).chats[persona]),
        matrix=request.review.trust.matrix(reviewer) if manages else [],
    )


async def ask(request: ConsoleRequest) -> Response:
    demo, persona, settings = _demo(request), _persona(request), request.gateway.settings
    tenant, text = request.reviewer.tenant, request.form.text("question")
    locale = language(text, request.t.language)
    body = samples.knowledge(tenant, "demo", text, PERSONAS[persona], locale=locale)
    secret = required_secret(
        settings.tenants[tenant].auth.for_route(Route.KNOWLEDGE).hmac_secrets[0]
    )
    transport = httpx.ASGITransport(request.http.app)
    try:
        async with AgilClient("http://gateway", secret=secret, transport=transport) as agil:
            result = await agil.send(Route.KNOWLEDGE, samples.serialise(body))
    except ContractError as error:
        raise request.refusal(400, "playground.not_sendable", cause=str(error)) from error
    if not result.reply:
        raise request.refusal(502, "demo.failed", cause=result.error)
    exchange = Exchange(text, result.reply, result.outcome, result.approval_id, result.seconds)
    demo.chats[persona].appendleft(exchange)
    return await request.call(partial(request.redirect, request.here()))


def _demo(request: ConsoleRequest) -> Demo:
    if not isinstance(demo := getattr(request.http.app.state, "demo", None), Demo):
        raise missing()
    return demo


def _persona(request: ConsoleRequest) -> str:
    asked = request.query.text("as")
    return asked if asked in PERSONAS else next(iter(PERSONAS))


PAGES = [Page("/demo", show, {"ask": ask})]
