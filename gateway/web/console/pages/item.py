"""One item: the draft beside its sources, and the decision. Each decision opens the next item."""

from dataclasses import replace
from functools import partial

from starlette.responses import Response

from gateway.audit import AuditAction
from gateway.errors import GatewayError
from gateway.review.approvals.decisions import Choice, Decision
from gateway.review.approvals.items import Item, Kind
from gateway.review.approvals.queue import Detail, QueueFilter
from gateway.review.audit_log import LogEntry
from gateway.review.sources import MAX_ANSWER_CHARS
from gateway.web.console import passage_choice, reuse
from gateway.web.console.marks import added, difference, marked
from gateway.web.console.pages.queue import as_query, chosen
from gateway.web.console.passage_choice import PassageChoice
from gateway.web.console.rendering import fingerprint
from gateway.web.console.request import ConsoleRequest, Fields
from gateway.web.console.serving import Page, View
from rag_index.hashing import digest


def show(
    request: ConsoleRequest, offered: str | None = None, quoted: str | None = None
) -> Response:
    """`offered` goes into the edit box, and does not count as typed until it is changed.

    The passage with the id `quoted` becomes the only chosen one.
    """
    detail = _detail(request)
    if not detail.item.status.is_open:
        request.form = Fields()  # It was for the open item.
    return request.show(
        "item",
        detail=detail,
        version=detail.item.version,
        handover=_handover(detail),
        carried=as_query(_filter(request, detail.item)),
        # What was typed survives a refusal, such as when a colleague decided first.
        edited=offered or _typed(request, detail),
        offered=offered,
        choice=_choice(request, detail, quoted),
        added=added,
        can_redraft=_can_redraft(request, detail),
        marked=partial(marked, triggers=request.review.triggers),
        difference=difference,
        digest=digest,
        max_chars=MAX_ANSWER_CHARS,
    )


def approve_draft(request: ConsoleRequest) -> Response:
    detail = _detail(request)
    if detail.obstacle:
        raise detail.obstacle
    # The box is folded: its text is not on screen, and the draft is what the reviewer corrected.
    if _typed(request, detail) is not None:
        raise request.refusal(409, "item.hidden_edit")
    own = _own_passages(detail)
    is_moved = not detail.changed_sources and set(passage_choice.chosen(request) or ()) != own
    return _approve(request, _draft(detail) if is_moved and "choosing" in request.form else None)


def approve_edit(request: ConsoleRequest) -> Response:
    return _approve(request, request.form.get("text", ""))


def use_suggestion(request: ConsoleRequest) -> Response:
    detail, verified_id = _detail(request), request.form.text("verified")
    if detail.obstacle:
        raise detail.obstacle
    if not (verified := detail.suggestion) or verified.id != verified_id:
        raise request.refusal(400, "problem.not_served")
    if digest(verified.answer.text) != request.form.text("shown"):
        raise request.refusal(409, "item.similar_changed")
    return _decide(request, Decision(request.part("id"), Choice.APPROVE, verified_id=verified_id))


def decline(choice: Choice, request: ConsoleRequest) -> Response:
    comment = request.form.text("comment") if choice is Choice.REJECT else ""
    return _decide(request, Decision(request.part("id"), choice, comment=comment))


def escalate(request: ConsoleRequest) -> Response:
    detail = _detail(request)
    if detail.obstacle:
        raise detail.obstacle
    proposal = (_typed(request, detail) or "").strip()
    # All who see the item read what is handed over, and some of them may not read that source.
    if proposal and not _own_passages(detail).issuperset(request.form.getlist("passage")):
        raise request.refusal(409, "item.foreign_proposal")
    handed = request.form.text("to"), request.form.text("handover"), proposal
    escalated = request.review.decisions.escalate(request.reviewer, detail.item.id, *handed)
    return _done(request, escalated.item)


def withdraw(request: ConsoleRequest) -> Response:
    item_id, comment = request.part("id"), request.form.text("comment")
    request.review.withdrawals.withdraw(request.reviewer, item_id, comment, request.seen)
    request.tell("item.withdrawn")
    return request.redirect(request.here())


def adopt(request: ConsoleRequest) -> Response:
    """Put the text that was handed over, or withdrawn, into the edit box."""
    entry = _handover(_detail(request))
    return show(request, entry.words.answer if entry and entry.words else None)


def skip(request: ConsoleRequest) -> Response:
    return _onwards(request, _detail(request).item)


def quote(request: ConsoleRequest) -> Response:
    """Choose a passage, and put it into the edit box, unless the reviewer has typed there."""
    wanted = [request.query.get("passage", "")]
    if not (
        found := request.review.queue.search_for(request.reviewer, request.part("id"), "", wanted)
    ):
        raise request.refusal(409, "problem.bad_passage")
    # A text that was only offered must go, or it would pass under the rights of this passage.
    return show(request, None if "text" in request.typed else found[0].text, found[0].id)


def compare(request: ConsoleRequest) -> Response:
    """The difference alone, which the script asks for as the reviewer types."""
    typed = request.form.text("text")[:MAX_ANSWER_CHARS]
    return request.show("difference", pieces=difference(_draft(_detail(request)), typed))


async def redraft(request: ConsoleRequest) -> Response:
    detail = await request.call(partial(_detail, request))
    if detail.obstacle:
        raise detail.obstacle
    if not (_can_redraft(request, detail) and detail.texts and detail.texts.question):
        raise request.refusal(409, "item.cannot_redraft")
    try:
        draft = await request.gateway.knowledge.redraft(
            detail.texts.question, detail.texts.passages
        )
    except GatewayError as error:
        raise request.refusal(502, "item.redraft_failed") from error
    request.tell("item.redrafted", model=draft.engine.model)
    return await request.call(partial(show, request, draft.text))


def _detail(request: ConsoleRequest) -> Detail:
    return request.review.queue.detail(request.reviewer, request.part("id"))


def _draft(detail: Detail) -> str:
    return detail.texts.draft.text if detail.texts and detail.texts.draft else ""


def _own_passages(detail: Detail) -> set[str]:
    return {passage.id for passage in detail.texts.passages} if detail.texts else set()


def _handover(detail: Detail) -> LogEntry | None:
    """The entry with which a colleague left the item to whoever decides it now."""
    last = detail.history[-1:] if detail.item.status.is_open else []
    return next(
        (e for e in last if e.action in (AuditAction.ESCALATED, AuditAction.REOPENED)), None
    )


def _typed(request: ConsoleRequest, detail: Detail) -> str | None:
    """The text of the edit box, unless another button has sent the box along untouched."""
    text = request.form.get("text")
    if text is None or request.form.get("do") == "edit":
        return text
    return None if fingerprint(text) == fingerprint(_draft(detail)) else text


def _choice(request: ConsoleRequest, detail: Detail, only: str | None) -> PassageChoice | None:
    if detail.obstacle or not (detail.texts and detail.texts.question):
        return None
    search = partial(request.review.queue.search_for, request.reviewer, detail.item.id)
    own = detail.texts.passages
    return PassageChoice.of(request, own, detail.changes, search, detail.candidates, only)


def _can_redraft(request: ConsoleRequest, detail: Detail) -> bool:
    # From the passages of a changed source the model would only repeat the old facts.
    has_passages = bool(detail.item.sources) and not detail.changed_sources
    return (
        request.gateway.knowledge.can_redraft and detail.item.kind is Kind.ANSWER and has_passages
    )


def _approve(request: ConsoleRequest, edited: str | None) -> Response:
    terms = reuse.terms(request) if "reusable" in request.form else None
    passage_ids = None if edited is None else passage_choice.chosen(request)
    decision = Decision(request.part("id"), Choice.APPROVE, edited, terms, passage_ids=passage_ids)
    return _decide(request, decision)


def _decide(request: ConsoleRequest, decision: Decision) -> Response:
    item = request.review.decisions.decide(
        request.reviewer, replace(decision, seen=request.seen)
    ).item
    if decision.reuse and item.verified_id:
        reuse.report(request, request.review.verified.get(request.reviewer, item.verified_id))
    return _done(request, item, "item.now_suggested" if decision.verified_id else None)


def _done(request: ConsoleRequest, item: Item, key: str | None = None) -> Response:
    key = key or f"item.now_{item.status}"
    undo = "" if item.status.is_open else request.url(f"/items/{item.id}")
    request.tell(key, undo, reference=item.reference, assignee=item.assignee)
    return _onwards(request, item)


def _onwards(request: ConsoleRequest, after: Item) -> Response:
    which = _filter(request, after)
    following = request.review.queue.next_to_decide(request.reviewer, which, after)
    path = f"/items/{following.id}" if following else "/"
    return request.redirect(request.url(path, **as_query(which)))


def _filter(request: ConsoleRequest, item: Item) -> QueueFilter:
    return replace(chosen(request), queue=item.kind.queue)


_ACTIONS: dict[str, View] = {
    "approve": approve_draft,
    "edit": approve_edit,
    "suggestion": use_suggestion,
    "reject": partial(decline, Choice.REJECT),
    "dismiss": partial(decline, Choice.DISMISS),
    "escalate": escalate,
    "withdraw": withdraw,
    "adopt": adopt,
    "compare": compare,
    "search": show,
    "quote": quote,
    "redraft": redraft,
}

PAGES = [Page("/items/{id}", show, _ACTIONS), Page("/items/{id}/next", skip)]
