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
from rag_index.documents import digest


def show(visit: Visit, redrafted: str | None = None) -> Response:
    detail = _detail(visit)
    return visit.show(
        "item",
        detail=detail,
        carried=as_query(_filter(visit, detail.item)),
        # What was typed survives a refusal, such as when a colleague decided first.
        edited=redrafted or _typed(visit, detail),
        can_redraft=_can_redraft(visit, detail),
        marked=partial(marked, triggers=visit.review.triggers),
        difference=difference,
        digest=digest,
        max_chars=MAX_ANSWER_CHARS,
    )


def approve_draft(visit: Visit) -> Response:
    detail = _detail(visit)
    if detail.obstacle:
        raise detail.obstacle
    # The box is folded: its text is not on screen, and the draft is what the reviewer corrected.
    if _typed(visit, detail) is not None:
        raise visit.refusal(409, "item.hidden_edit")
    return _approve(visit, None)


def approve_edit(visit: Visit) -> Response:
    return _approve(visit, visit.form.get("text", ""))


def use_suggestion(visit: Visit) -> Response:
    verified_id = visit.form.text("verified")
    if not verified_id:
        raise visit.refusal(400, "problem.not_served")
    verified = visit.review.verified.get(visit.reviewer, verified_id)
    if digest(verified.answer.text) != visit.form.text("shown"):
        raise visit.refusal(409, "item.similar_changed")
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
    typed = visit.form.text("text")[:MAX_ANSWER_CHARS]
    return visit.show("difference", pieces=difference(_draft(_detail(visit)), typed))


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


def _draft(detail: Detail) -> str:
    return detail.texts.draft.text if detail.texts and detail.texts.draft else ""


def _typed(visit: Visit, detail: Detail) -> str | None:
    """The text of the edit box, unless plain Approve has sent the box along untouched."""
    text = visit.form.get("text")
    if text is None or visit.form.get("do") != "approve":
        return text
    # By lines, because a browser rewrites line breaks.
    return None if text.strip().splitlines() == _draft(detail).strip().splitlines() else text


def _can_redraft(visit: Visit, detail: Detail) -> bool:
    # From the passages of a changed source the model would only repeat the old facts.
    has_passages = bool(detail.item.sources) and not detail.changed_sources
    return visit.gateway.knowledge.can_redraft and detail.item.kind is Kind.ANSWER and has_passages


def _approve(visit: Visit, edited: str | None) -> Response:
    terms = reuse.terms(visit) if "reusable" in visit.form else None
    return _decide(visit, Decision(visit.part("id"), Choice.APPROVE, edited, terms))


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
    "approve": approve_draft,
    "edit": approve_edit,
    "suggestion": use_suggestion,
    "reject": partial(decline, Choice.REJECT),
    "dismiss": partial(decline, Choice.DISMISS),
    "escalate": escalate,
    "compare": compare,
    "redraft": redraft,
}

PAGES = [Page("/items/{id}", show, _ACTIONS), Page("/items/{id}/next", skip)]
