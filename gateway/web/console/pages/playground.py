"""The playground: a real request on any route, explained, and then undone."""

import time
from dataclasses import dataclass, replace
from functools import partial

from starlette.responses import Response

from gateway import contract
from gateway.analysis.personal import mask
from gateway.checker import samples
from gateway.contract import AnyRequest, Route
from gateway.drafts import Draft, Found, Question, Reply, Settle
from gateway.review import Permission, Reason, audit, keys
from gateway.review.audit import Action, Words
from gateway.review.intake import Judgement
from gateway.review.keys import Origin
from gateway.runtime import Deadline
from gateway.web.console.marks import marked
from gateway.web.console.serving import Page
from gateway.web.console.visit import Visit
from rag_index.text import language


@dataclass(frozen=True, slots=True)
class Inquiry:
    """How a company question fared."""

    question: Question
    found: Found
    draft: Draft | None
    judgement: Judgement
    remembered: bool
    """An earlier item or a verified answer settled it, so the gate had no say."""


@dataclass(frozen=True, slots=True)
class Trial:
    route: Route
    reply: Reply
    seconds: float
    inquiry: Inquiry | None


def show(visit: Visit, trial: Trial | None = None) -> Response:
    return visit.show(
        "playground",
        trial=trial,
        routes=[Route.KNOWLEDGE, Route.ASSISTANT, Route.ANALYSIS],
        reasons=list(Reason),
        trusts_ids=visit.gateway.settings.tenants[visit.reviewer.tenant].trust_user_ids,
        marked=partial(marked, triggers=visit.review.screen.triggers),
    )


async def ask(visit: Visit) -> Response:
    gateway, route = visit.gateway, visit.form.choice("route", Route) or Route.KNOWLEDGE
    request, started = _request(visit, route), time.monotonic()
    deadline = Deadline.after(getattr(gateway.settings.budgets, route))
    with gateway.knowledge.watching() as drafted:
        settle = await gateway.use_cases[route].prepare(request, deadline)
    reply, inquiry = await visit.call(partial(_rehearse, visit, route, settle, drafted))
    trial = Trial(route, reply, time.monotonic() - started, inquiry)
    return await visit.call(partial(show, visit, trial))


def _rehearse(
    visit: Visit,
    route: Route,
    settle: Settle,
    drafted: list[tuple[Question, Found, Draft | None]],
) -> tuple[Reply, Inquiry | None]:
    """All that settling writes is rolled back. Only the fact of asking as someone stays."""
    with visit.gateway.db.write() as conn:
        review, inquiry = visit.review, None
        with conn.begin_nested() as rehearsal:
            for question, found, draft in drafted:
                judgement = review.judge(conn, question, draft, found)
                inquiry = Inquiry(
                    question, found, draft, judgement, review.remembers(conn, question, found)
                )
            reply = settle(conn)
            rehearsal.rollback()
        if inquiry:
            # Sampling rolls the dice each time, and the roll that counts is the reply's.
            judged, rolled = inquiry.judgement.reasons, reply.reasons
            reasons = tuple(r for r in Reason if r in (rolled if r is Reason.SAMPLED else judged))
            inquiry = replace(inquiry, judgement=replace(inquiry.judgement, reasons=reasons))

        tenant, user = visit.reviewer.tenant, visit.form.text("user")
        # A pasted meeting is not kept: those who read the log may have no access to meetings.
        kept = "" if route is Route.ANALYSIS else mask(visit.form.text("text"))
        audit.record(
            conn,
            tenant,
            visit.gateway.clock(),
            Action.PLAYGROUND_USED,
            actor=visit.reviewer.name,
            words=Words(kept, comment=user),
            origin=Origin(keys.person(tenant, user) if user else None),
            route=route,
        )
    return reply, inquiry


def _request(visit: Visit, route: Route) -> AnyRequest:
    tenant, text = visit.reviewer.tenant, visit.form.text("text")
    # A new room and, for a guest, a new id: nothing of a real meeting or stranger is recalled.
    room = f"playground-{keys.random_name(8)}"
    user, locale = visit.form.text("user") or room, language(text, visit.t.language)
    if not text:
        raise visit.refusal(400, "playground.empty")
    if route is Route.ANALYSIS:
        lines = [line.partition(": ") for line in text.splitlines() if line.strip()]
        speech = [(who, said) if said else (user, who) for who, _, said in lines]
        body = samples.analysis(tenant, room, speech, locale)
    else:
        build = samples.knowledge if route is Route.KNOWLEDGE else samples.assistant
        body = build(tenant, room, text, user, locale=locale)
    try:
        return contract.parse(route.request_model, samples.serialise(body))
    except contract.ContractError as error:
        raise visit.refusal(400, "playground.not_sendable", cause=str(error)) from error


# Asking as anyone reads everything, so an admin of some namespaces may not.
PAGES = [Page("/playground", show, {"ask": ask}, Permission.MANAGE_REVIEWERS)]
