"""One item: the draft beside its sources, and the decision. Each decision opens the next item."""

from dataclasses import replace
from functools import partial

from starlette.responses import Response

from gateway.errors import GatewayError
from gateway.review.approvals.decisions import Choice, Decision
from gateway.review.approvals.items import Item, Kind
from gateway.review.approvals.queue import Detail, QueueFilter
from gateway.review.sources import MAX_ANSWER_CHARS
from gateway.web.console import reuse
from gateway.web.console.marks import difference, marked
from gateway.web.console.pages.queue import as_query, chosen
from gateway.web.console.serving import Page, View
from gateway.web.console.visit import Visit


def show(visit: Visit, redrafted: str | None = None) -> Response:
    detail = _detail(visit)
    # What was typed survives a refusal, such as when a colleague decided first.
    typed = visit.form.get("text") if visit.form.get("do") in ("edit", "redraft") else None
    return visit.show(
        "item",
        detail=detail,
        carried=as_query(_filter(visit, detail.item)),
        edited=redrafted or typed,
        can_redraft=_can_redraft(visit, detail),
        marked=partial(marked, triggers=visit.review.triggers),
        difference=difference,
        max_chars=MAX_ANSWER_CHARS,
    )


def approve(visit: Visit, *, with_edit: bool = False) -> Response:
    edited = visit.form.get("text", "") if with_edit else None
    terms = reuse.terms(visit) if "reusable" in visit.form else None
    return _decide(visit, Decision(visit.part("id"), Choice.APPROVE, edited, terms))


def use_suggestion(visit: Visit) -> Response:
    verified_id = visit.form.text("verified")
    if not verified_id:
        raise visit.refusal(400, "problem.not_served")
    return _decide(visit, Decision(visit.part("id"), Choice.APPROVE, verified_id=verified_id))


def decline(choice: Choice, visit: Visit) -> Response:
    return _decide(visit, Decision(visit.part("id"), choice, comment=visit.form.text("comment")))


def escalate(visit: Visit) -> Response:
    to, comment = visit.form.text("to"), visit.form.text("comment")
    return _done(
        visit, visit.review.decisions.escalate(visit.reviewer, visit.part("id"), to, comment).item
    )


def skip(visit: Visit) -> Response:
    return _onwards(visit, _detail(visit).item)


def compare(visit: Visit) -> Response:
    """The difference alone, which the script asks for as the reviewer types."""
    texts = _detail(visit).texts
    draft = texts.draft.text if texts and texts.draft else ""
    return visit.show(
        "difference", pieces=difference(draft, visit.form.text("text")[:MAX_ANSWER_CHARS])
    )


async def redraft(visit: Visit) -> Response:
    detail = await visit.call(partial(_detail, visit))
    if detail.obstacle:
        raise detail.obstacle
    if not (_can_redraft(visit, detail) and detail.texts and detail.texts.question):
        raise visit.refusal(409, "item.cannot_redraft")
    try:
        draft = await visit.gateway.knowledge.redraft(detail.texts.question, detail.texts.passages)
    except GatewayError as error:
        raise visit.refusal(502, "item.redraft_failed") from error
    visit.tell("item.redrafted", model=draft.engine.model)
    return await visit.call(partial(show, visit, draft.text))


def _detail(visit: Visit) -> Detail:
    return visit.review.queue.detail(visit.reviewer, visit.part("id"))


def _can_redraft(visit: Visit, detail: Detail) -> bool:
    # From the passages of a changed source the model would only repeat the old facts.
    has_passages = bool(detail.item.sources) and not detail.changed_sources
    return visit.gateway.knowledge.can_redraft and detail.item.kind is Kind.ANSWER and has_passages


def _decide(visit: Visit, decision: Decision) -> Response:
    return _done(visit, visit.review.decisions.decide(visit.reviewer, decision).item)


def _done(visit: Visit, item: Item) -> Response:
    visit.tell(f"item.now_{item.status}", reference=item.reference, assignee=item.assignee)
    return _onwards(visit, item)


def _onwards(visit: Visit, after: Item) -> Response:
    which = _filter(visit, after)
    following = visit.review.queue.next_to_decide(visit.reviewer, which, after)
    path = f"/items/{following.id}" if following else "/"
    return visit.redirect(visit.url(path, **as_query(which)))


def _filter(visit: Visit, item: Item) -> QueueFilter:
    return replace(chosen(visit), queue=item.kind.queue)


_ACTIONS: dict[str, View] = {
    "approve": approve,
    "edit": partial(approve, with_edit=True),
    "suggestion": use_suggestion,
    "reject": partial(decline, Choice.REJECT),
    "dismiss": partial(decline, Choice.DISMISS),
    "escalate": escalate,
    "compare": compare,
    "redraft": redraft,
}

PAGES = [Page("/items/{id}", show, _ACTIONS), Page("/items/{id}/next", skip)]
