"""Giving a verified answer to those who asked the same before it existed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import sqlalchemy as sa
from sqlalchemy import Connection

from gateway.audit import AuditAction, Words
from gateway.drafts import Question, Similar
from gateway.review.answers.verified import VerifiedAnswers
from gateway.review.approvals import items
from gateway.review.approvals.asker_status import asker_today
from gateway.review.approvals.holds import Holds
from gateway.review.approvals.items import Item, Status, Texts
from gateway.review.context import Context
from gateway.review.precedents.matches import Asked, Matches
from gateway.review.questions import known_from
from gateway.review.sources import Answer
from gateway.runtime import DAY
from gateway.storage.tables.review import (
    HELD_FOR,
    approval_texts,
    approvals,
    held_questions,
    verified_questions,
)
from rag_index.likeness import Known, is_same

_UNANSWERED = (Status.REJECTED, Status.DISMISSED, Status.EXPIRED, Status.RELEASED)
_REVISITED = (*_UNANSWERED, Status.APPROVED)
_LEAST_COSINE = 0.5
_MOST_REFUSED = 10
_CORRECTED_BY = "corrected_by"
"""In an item's data: the verified answer for which its approved draft was withdrawn."""
_HELD = sa.select(held_questions, approvals).join(approvals).where(~HELD_FOR["injection"])


@dataclass(frozen=True, slots=True)
class Followers:
    context: Context
    holds: Holds
    verified: VerifiedAnswers
    matches: Matches

    def serve(self, tenant: str, answer_id: str) -> None:
        """To each item whose asker would get it by asking again. Runs the encoders."""
        embedder, now = self.context.embedder, self.context.clock()
        closed = (
            approvals.c.status.in_(_REVISITED) & approvals.c.verified_id.is_(None) & self._recent()
        )
        own = verified_questions.select().filter_by(answer_id=answer_id, excluded=False)
        with self.context.db.read() as conn:
            phrasings = [
                known_from(row, embedder, each.answer.text)
                for each in self.verified.find(conn, tenant, answer_id)[0]
                for row in conn.execute(own)
            ]
            if not phrasings:
                return
            asked = {
                row.id: known_from(row, embedder)
                for which in (items.still_open(now), closed)
                for row in conn.execute(_HELD.where(approvals.c.tenant == tenant, which)).all()
            }
        for item_id in self._fitting(asked, phrasings):
            self.answer_along(tenant, item_id)

    def answer_along(self, tenant: str, item_id: str) -> None:
        """Give the item the verified answer to its question, if there is one."""
        this = (approvals.c.id == item_id) & (approvals.c.tenant == tenant)
        unserved = this & approvals.c.verified_id.is_(None) & ~approvals.c.withdrawn
        similar = self._nearest(unserved)
        if similar and similar.settles(self.context.rules.min_likeness):
            with self.context.changing(tenant) as conn:
                for item, texts, question in self._read(conn, unserved):
                    if item.status.is_open or item.status in _REVISITED:
                        self._give(conn, item, texts, question, similar.answer_id)

    def recall(self, tenant: str, answer_id: str) -> None:
        """Take it from those who got it with no person's word, and whom it no longer fits."""
        given = _followers_of(tenant, answer_id) & self._recent()
        with self.context.db.read() as conn:
            seqs = conn.scalars(sa.select(approvals.c.seq).where(given)).all()
        for this in (given & (approvals.c.seq == seq) for seq in seqs):
            similar, least = self._nearest(this), self.context.rules.min_likeness
            if not (similar and similar.answer_id == answer_id and similar.likeness >= least):
                with self.context.changing(tenant) as conn:
                    self._take_back(conn, this, None)

    def recall_all(self, conn: Connection, tenant: str, answer_id: str, actor: str) -> None:
        """Take it from all who got it with no person's word."""
        self._take_back(conn, _followers_of(tenant, answer_id), actor)

    def _fitting(self, asked: Mapping[str, Known], phrasings: Sequence[Known]) -> Iterator[str]:
        """The closest come first, and the matcher stops once it has refused many in a row."""
        vectors = np.stack([each.vector for each in phrasings])
        cosines = {item_id: (vectors @ each.vector).max() for item_id, each in asked.items()}
        refused = 0
        for item_id in sorted(cosines, key=cosines.__getitem__, reverse=True):
            question = asked[item_id]
            if cosines[item_id] < _LEAST_COSINE:
                return
            if any(is_same(question.question, each.question) for each in phrasings):
                yield item_id
            elif refused < _MOST_REFUSED and self.matches.may_settle(question, phrasings):
                refused = 0
                yield item_id
            else:
                refused += 1

    def _take_back(
        self, conn: Connection, which: sa.ColumnElement[bool], actor: str | None
    ) -> None:
        """Leave these items as they were before `_give`."""
        for item, texts, _ in self._read(conn, which):
            if item.verified_id is None:
                items.update(conn, item, self.context.clock(), withdrawn=False)
            elif item.status not in _UNANSWERED:
                self.holds.reopen(conn, item, actor=actor)
            else:
                items.take_answer(conn, item)
                if item.status is Status.RELEASED and texts.draft:
                    items.give_answer(conn, Answer.of(texts.draft), approvals.c.seq == item.seq)

    def _recent(self) -> sa.ColumnElement[bool]:
        since = self.context.clock() - self.context.rules.decision_days * DAY
        return ~approvals.c.forgotten & (approvals.c.closed_at > since)

    def _nearest(self, this: sa.ColumnElement[bool]) -> Similar | None:
        with self.context.db.read() as conn:
            if row := conn.execute(_HELD.where(this)).first():
                vector = known_from(row, self.context.embedder).vector
                for _, texts, question in self._read(conn, this):
                    return self.matches.nearest(conn, Asked(question, vector, draft=texts.draft))
        return None

    def _read(
        self, conn: Connection, this: sa.ColumnElement[bool]
    ) -> Iterator[tuple[Item, Texts, Question]]:
        """With its question as from its asker today."""
        for item in items.find(conn, self.context.clock(), this):
            if (texts := items.texts(conn, item)) and texts.question:
                asker = asker_today(self.context, texts.question)
                yield item, texts, replace(texts.question, asker=asker)

    def _give(
        self, conn: Connection, item: Item, texts: Texts, question: Question, answer_id: str
    ) -> None:
        reader, now = question.asker.principals, self.context.clock()
        if not (verified := self.verified.served(conn, item.tenant, answer_id, reader)):
            return
        is_same = texts.draft is not None and texts.draft.text == verified.answer.text
        if is_same and item.status in (Status.RELEASED, Status.APPROVED):
            return
        if item.status is Status.APPROVED:  # Its asker gets the correction by asking again.
            if (item.closed_at or 0) <= verified.verified_at:
                items.update(conn, item, now, withdrawn=True)
                noted = {"data": texts.data | {_CORRECTED_BY: answer_id}}
                conn.execute(approval_texts.update().filter_by(approval=item.seq), noted)
            return
        items.give_answer(conn, verified.answer, approvals.c.seq == item.seq)
        item = items.update(conn, item, now, verified_id=answer_id, told=False)
        if item.status.is_open:
            status = Status.APPROVED if is_same else Status.EDITED
            self.holds.close(
                conn, item, status, words=Words(question.text), verifiedAnswerId=answer_id
            )
        else:
            self.holds.audit(conn, item, AuditAction.SENT, verifiedAnswerId=answer_id)
            self.holds.notices.answered(conn, item, question)


def _followers_of(tenant: str, answer_id: str) -> sa.ColumnElement[bool]:
    """The items that got the answer, or lost their own to it, with no decision on them."""
    item, texts = approvals.c, approval_texts.c
    unconfirmed = item.decided_by.is_(None) | item.status.in_(_UNANSWERED)
    is_noted = texts.data[_CORRECTED_BY].as_string() == answer_id
    corrected = sa.exists().where(texts.approval == item.seq, is_noted)
    return (item.tenant == tenant) & sa.or_(
        (item.verified_id == answer_id) & unconfirmed,
        item.verified_id.is_(None) & item.withdrawn & corrected,
    )
