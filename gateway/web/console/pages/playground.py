"""The playground: a real request on any route, explained, and then undone."""

import time
from dataclasses import dataclass, replace
from functools import partial

from starlette.responses import Response

from gateway import audit, contract, origins
from gateway.accounts.reviewers import Permission
from gateway.analysis.personal import mask
from gateway.assistant.route import PreparedTurn
from gateway.audit import AuditAction, Words
from gateway.checker import samples
from gateway.contract import AnyRequest, Route
from gateway.drafts import Inquiry, Prepared, Reply
from gateway.knowledge.route import PreparedAnswer
from gateway.origins import Origin
from gateway.random_names import random_name
from gateway.review.gate import Reason
from gateway.review.submission import Judgement
from gateway.runtime import Deadline
from gateway.web.console.marks import marked
from gateway.web.console.serving import Page
from gateway.web.console.visit import Visit
from rag_index.text import language


@dataclass(frozen=True, slots=True)
class Trial:
    route: Route
    reply: Reply
    seconds: float
    inquiry: Inquiry | None
    judgement: Judgement | None
    remembered: bool
    """An earlier item or a verified answer settled it, so the gate had no say."""


def show(visit: Visit, trial: Trial | None = None) -> Response:
    return visit.show(
        "playground",
        trial=trial,
        routes=[Route.KNOWLEDGE, Route.ASSISTANT, Route.ANALYSIS],
        reasons=list(Reason),
        trusts_ids=visit.gateway.settings.tenants[visit.reviewer.tenant].trust_user_ids,
        marked=partial(marked, triggers=visit.review.triggers),
    )


async def ask(visit: Visit) -> Response:
    gateway, route = visit.gateway, visit.form.choice("route", Route) or Route.KNOWLEDGE
    request, started = _request(visit, route), time.monotonic()
    deadline = Deadline.after(getattr(gateway.settings.budgets, route))
    prepared = await gateway.use_cases[route].prepare(request, deadline)
    return await visit.call(lambda: show(visit, _rehearse(visit, route, prepared, started)))


def _rehearse(visit: Visit, route: Route, prepared: Prepared, started: float) -> Trial:
    """All that the commit writes is rolled back. Only the fact of asking as someone stays."""
    submissions, judgement, remembered = visit.review.submissions, None, False
    inquiry = prepared.inquiry if isinstance(prepared, PreparedAnswer | PreparedTurn) else None
    tenant, user = visit.reviewer.tenant, visit.form.text("user")
    # A pasted meeting is not kept: those who read the log may have no access to meetings.
    kept = "" if route is Route.ANALYSIS else mask(visit.form.text("text"))
    with visit.gateway.db.write() as conn:
        with conn.begin_nested() as rehearsal:
            if inquiry:
                judgement = submissions.judge(conn, inquiry)
                remembered = bool(submissions.remembered(conn, inquiry))
            reply = prepared.commit(conn)
            rehearsal.rollback()
        audit.record(
            conn,
            tenant,
            visit.gateway.clock(),
            AuditAction.PLAYGROUND_USED,
            actor=visit.reviewer.name,
            words=Words(kept, comment=user),
            origin=Origin(origins.person(tenant, user) if user else None),
            route=route,
        )
    if judgement:
        # Sampling rolls the dice each time, and the roll that counts is the reply's.
        judged, rolled = judgement.reasons, reply.reasons
        reasons = tuple(r for r in Reason if r in (rolled if r is Reason.SAMPLED else judged))
        judgement = replace(judgement, reasons=reasons)
    return Trial(route, reply, time.monotonic() - started, inquiry, judgement, remembered)


def _request(visit: Visit, route: Route) -> AnyRequest:
    tenant, text = visit.reviewer.tenant, visit.form.text("text")
    # A new room and, for a guest, a new id: nothing of a real meeting or stranger is recalled.
    room = f"playground-{random_name(8)}"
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
