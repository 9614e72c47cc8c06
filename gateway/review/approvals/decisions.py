"""Deciding items. A decision, its effect on trust, its audit entry and its event commit as one."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from gateway.accounts.reviewers import Reviewer
from gateway.audit import AuditAction, Words
from gateway.denials import Declined, Denial, require_version
from gateway.drafts import Question
from gateway.errors import GatewayError
from gateway.review.answers import phrasings
from gateway.review.answers.phrasings import Phrasing
from gateway.review.answers.publishing import Publishing, Reuse
from gateway.review.approvals import items
from gateway.review.approvals.asker_status import asker_today
from gateway.review.approvals.holds import Holds
from gateway.review.approvals.items import Item, Listed, Status, Texts
from gateway.review.autonomy import rejections
from gateway.review.autonomy.trust import Trust
from gateway.review.context import Context
from gateway.review.gate import rejection_resets_trust
from gateway.review.precedents.catalog import announce_change
from gateway.review.questions import embedded, packed
from gateway.review.sources import REVIEWER, Answer, Current, written
from gateway.review.visibility import Visibility
from gateway.storage.tables.review import approvals
from rag_index.errors import RagError

MAX_BATCH = 50

log = logging.getLogger(__name__)


class Choice(StrEnum):
    APPROVE = "approve"
    REJECT = "reject"
    DISMISS = "dismiss"


@dataclass(frozen=True, slots=True)
class Decision:
    item_id: str
    choice: Choice
    edited: str | None = None
    """Approve this text. If it is the draft's own, that is no edit."""
    reuse: Reuse | None = None
    """Make the approved text a verified answer."""
    verified_id: str | None = None
    """Approve that verified answer, and confirm this phrasing for it."""
    comment: str = ""
    """For other reviewers; the asker never sees it."""
    passage_ids: Sequence[str] | None = None
    """What the answer rests on, in place of the draft's sources. With no text, the first is it."""
    seen: str | None = None
    """The version of the item that was read."""

    @property
    def approves_draft(self) -> bool:
        changes = (self.edited, self.verified_id, self.passage_ids)
        return self.choice is Choice.APPROVE and all(each is None for each in changes)


@dataclass(frozen=True, slots=True)
class _Case:
    """An open item, in the transaction of a reviewer who may decide it."""

    conn: Connection
    visibility: Visibility
    item: Item
    texts: Texts
    current: Current


class Decisions:
    def __init__(
        self, context: Context, holds: Holds, trust: Trust, publishing: Publishing
    ) -> None:
        self._context = context
        self._holds = holds
        self._trust = trust
        self._publishing = publishing

    def decide(self, reviewer: Reviewer, decision: Decision) -> Listed:
        """The first decision wins; any other is declined."""
        phrasing = self._phrasing(reviewer, decision)
        if decision.approves_draft:  # Not if a verified answer has superseded it.
            self._publishing.followers.answer_along(reviewer.tenant, decision.item_id)
        with self._context.changing(reviewer.tenant) as conn:
            case = self._open(conn, reviewer, decision.item_id)
            require_version(decision.seen, case.item.version)
            match decision.choice:
                case Choice.APPROVE:
                    item = self._approve(case, decision, phrasing)
                case Choice.REJECT:
                    item = self._reject(case, decision.comment)
                case Choice.DISMISS:
                    item = self._close(case, Status.DISMISSED, "", decision.comment)
            if case.texts.question:
                announce_change(conn, item.tenant)
            decided = Listed(item, items.texts(conn, item))
        if item.verified_id:
            self._publishing.spread(reviewer, item.verified_id)
        return decided

    def attempt(self, reviewer: Reviewer, decision: Decision) -> GatewayError | None:
        """`decide` for one of a batch: it returns its failure, so that the others go ahead."""
        try:
            self.decide(reviewer, decision)
        except Declined as declined:
            is_late = declined.problem is Denial.ALREADY_DECIDED and decision.approves_draft
            return None if is_late and self._was_answered_along(decision.item_id) else declined
        except (SQLAlchemyError, RagError):
            log.exception("a decision in a batch failed")
            return GatewayError("the gateway's storage failed; try this decision again")
        return None

    def escalate(
        self, reviewer: Reviewer, item_id: str, to: str, comment: str = "", proposal: str = ""
    ) -> Listed:
        """`to` is a reviewer's name, or their directory id. `proposal` is a corrected draft."""
        with self._context.changing(reviewer.tenant) as conn:
            case = self._open(conn, reviewer, item_id)
            able = case.visibility.superiors(conn, case.item, case.current)
            named = [r for r in able if r.name == to] or [r for r in able if r.user_id == to]
            if len(named) != 1:
                raise Declined(Denial.BAD_ASSIGNEE)
            item = items.update(
                conn,
                case.item,
                self._context.clock(),
                status=Status.ESCALATED,
                assignee=named[0].name,
                assignee_role=named[0].role,
            )
            words = Words(case.texts.about.text, proposal and written(proposal), comment)
            entry = {"actor": reviewer.name, "words": words, "escalatedToId": item.assignee}
            self._holds.audit(conn, item, AuditAction.ESCALATED, **entry)
            self._holds.notices.call_reviewers(conn, item, "escalated")
            return Listed(item, case.texts)

    def _was_answered_along(self, item_id: str) -> bool:
        with self._context.db.read() as conn:
            found = items.find(conn, self._context.clock(), approvals.c.id == item_id)
        return any(item.was_answered_along for item in found)

    def _open(self, conn: Connection, reviewer: Reviewer, item_id: str) -> _Case:
        visibility = Visibility(self._context, reviewer)
        item, current = visibility.item(conn, item_id)
        if obstacle := visibility.obstacle(conn, item, current):
            raise obstacle
        return _Case(conn, visibility, item, items.texts_of(conn, [item])[item.seq], current)

    def _phrasing(self, reviewer: Reviewer, decision: Decision) -> Phrasing | None:
        """The question that an answer is to be reused for, embedded before the lock is taken."""
        if decision.choice is not Choice.APPROVE or not (decision.reuse or decision.verified_id):
            return None
        with self._context.db.read() as conn:
            case = self._open(conn, reviewer, decision.item_id)
        if not (question := case.texts.question):
            raise Declined(Denial.NOT_REUSABLE)
        embedder, item = self._context.embedder, case.item
        meaning = embedder.identity, packed(embedded(embedder, question.text))
        reader = asker_today(self._context, question).principals
        return Phrasing(question.text, *meaning, item.origin, reader, item.top_document)

    def _approve(self, case: _Case, decision: Decision, phrasing: Phrasing | None) -> Item:
        conn, item, draft, question = case.conn, case.item, case.texts.draft, case.texts.question
        original = Answer.of(draft) if draft else None
        if (verified_id := decision.verified_id) and question:
            answer = self._suggested(case, decision, verified_id, question)
        else:
            answer = self._own_answer(case, original, decision)
            if decision.reuse:
                author = case.visibility.reviewer
                verified_id = self._publishing.add(
                    conn, author, answer, decision.reuse, item.origin
                )
                items.update(conn, item, self._context.clock(), published_id=verified_id)
        if verified_id and phrasing:
            phrasings.add(conn, item.tenant, verified_id, phrasing)
            items.update(conn, item, self._context.clock(), verified_id=verified_id)
        items.give_answer(conn, answer, approvals.c.seq == item.seq)

        if item.intent and question:
            self._trust.remember_asker(conn, question, item.intent)
        details: dict[str, object] = {"verifiedAnswerId": verified_id}
        # All who see the item read its entries, and some of them may not read its answer.
        logged = "" if answer.has_other_rights(item.sources) else answer.text
        is_own = answer.engine == REVIEWER and not decision.verified_id
        is_stale = original is not None and original.is_stale(case.current)
        if not draft or answer.text != draft.text or is_own or is_stale:
            return self._close(case, Status.EDITED, logged, decision.comment, **details)
        rejections.unblock(conn, draft)
        if item.intent and item.trust_generation is not None:
            trust = self._trust.add_success(conn, item.intent, item.trust_generation, draft)
            details |= {
                "successfulCount": trust.successful_count,
                "isAutonomous": trust.is_autonomous,
            }
        return self._close(case, Status.APPROVED, logged, decision.comment, **details)

    def _own_answer(self, case: _Case, original: Answer | None, decision: Decision) -> Answer:
        """The draft as it is, or the reviewer's text or passage in its place."""
        text = None if decision.edited is None else written(decision.edited)
        if question := case.texts.question:
            choice, asker = self._publishing.choice, asker_today(self._context, question)
            ids = decision.passage_ids
            chosen = choice.chosen(case.conn, case.visibility, ids, original, case.current, asker)
            if chosen is not None and (words := text or "".join(each.text for each in chosen[:1])):
                return (original or Answer("", REVIEWER)).resting_on(words, chosen, case.current)
            if chosen is not None:
                raise Declined(Denial.EMPTY_ANSWER)
        if original is None:
            if text is None:
                raise Declined(Denial.NO_DRAFT)
            return Answer(text, REVIEWER)
        if text is not None and text != original.text.replace("\r\n", "\n").strip():
            return original.rewritten(text, case.current)
        if original.is_stale(case.current):
            raise Declined(Denial.SOURCE_CHANGED)
        return original

    def _suggested(
        self, case: _Case, decision: Decision, verified_id: str, question: Question
    ) -> Answer:
        if decision.edited is not None:
            cause = "give editedContent or verifiedAnswerId, not both"
            raise Declined(Denial.INVALID, cause=cause)
        reader = asker_today(self._context, question).principals
        verified = self._publishing.verified.usable(case.conn, case.visibility, verified_id, reader)
        if not verified:
            raise Declined(Denial.NOT_SERVED)
        return verified.answer

    def _reject(self, case: _Case, comment: str) -> Item:
        details = {}
        conn, item = case.conn, case.item
        has_trust = item.trust_generation is not None
        if item.intent and has_trust and rejection_resets_trust(item.reasons):
            ended = self._trust.enter(conn, item.intent).generation
            items.update(conn, item, self._context.clock(), ended_generation=ended)
            self._trust.start_over(conn, item.intent)
            details = {"successfulCount": 0, "isAutonomous": False}
        return self._close(case, Status.REJECTED, "", comment, **details)

    def _close(
        self, case: _Case, status: Status, answer: str, comment: str, **details: object
    ) -> Item:
        words = Words(case.texts.about.text, answer, comment)
        actor = case.visibility.reviewer.name
        return self._holds.close(case.conn, case.item, status, actor=actor, words=words, **details)
