"""Making, changing and retiring verified answers."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from gateway.accounts.reviewers import Reviewer
from gateway.audit import AuditAction, Words
from gateway.denials import Declined, Denial, require_version
from gateway.origins import Origin
from gateway.random_names import random_name
from gateway.review.answers import phrasings, records
from gateway.review.answers.audiences import typed_audience
from gateway.review.answers.source_choice import SourceChoice
from gateway.review.answers.twins import Twins
from gateway.review.answers.verified import State, Verified, VerifiedAnswers
from gateway.review.approvals.followers import Followers
from gateway.review.approvals.items import ANSWER
from gateway.review.context import Context
from gateway.review.precedents.catalog import announce_change
from gateway.review.sources import REVIEWER, Answer, written
from gateway.review.visibility import Visibility
from gateway.runtime import DAY
from gateway.storage.tables.review import verified_answers
from rag_index.access import EVERYONE, STAFF, Audience
from rag_index.errors import RagError

MAX_DAYS = 3650

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Reuse:
    """The terms on which an answer is given to others. In an edit, `None` keeps what was."""

    audience: Sequence[str] | None = None
    """Principals. By default an unedited draft's sources decide, and a person's text is staff's."""
    days: float | None = None


@dataclass(frozen=True, slots=True)
class Edit:
    """`None` keeps what was."""

    text: str
    reuse: Reuse = Reuse()
    passage_ids: Sequence[str] | None = None
    questions: Sequence[str] | None = None
    excluded: Sequence[str] | None = None


@dataclass(frozen=True, slots=True)
class Publishing:
    context: Context
    verified: VerifiedAnswers
    choice: SourceChoice
    twins: Twins
    followers: Followers

    def add(
        self, conn: Connection, author: Reviewer, answer: Answer, reuse: Reuse, origin: Origin
    ) -> str:
        """The caller adds its phrasings, and calls `spread` after the commit."""
        usual = [STAFF if answer.engine == REVIEWER else EVERYONE]
        audience = answer.audience.narrowed(usual) if answer.audience else Audience.of(usual)
        answer = self._addressed(author, replace(answer, audience=audience), reuse)
        row = {
            **origin.columns,
            "id": (answer_id := random_name()),
            "tenant": author.tenant,
            **self._signed(author, answer),
            "expires_at": self._end(reuse),
        }
        conn.execute(verified_answers.insert(), row)
        return answer_id

    def edit(
        self, reviewer: Reviewer, answer_id: str, edit: Edit, seen: str | None = None
    ) -> Verified:
        """Vouch for the text as of today's sources, which puts the answer back into service."""
        tenant, text, reuse = reviewer.tenant, written(edit.text), edit.reuse
        lists = {
            is_excluded: phrasings.typed(self.context.embedder, texts, least=not is_excluded)
            for is_excluded, texts in ((False, edit.questions), (True, edit.excluded))
            if texts is not None
        }
        with self.context.changing(tenant) as conn:
            old, current = self.verified.require(conn, reviewer, answer_id)
            require_version(seen, old.version)
            answer = old.answer
            visibility = Visibility(self.context, reviewer)
            chosen = self.choice.chosen(conn, visibility, edit.passage_ids, answer, current)
            if chosen is not None:
                answer = answer.resting_on(text, chosen, current)
            elif text != answer.text or answer.is_stale(current):
                answer = answer.rewritten(text, current)
            answer = self._addressed(reviewer, answer, reuse)
            has_ended = old.state in (State.EXPIRED, State.RETIRED)
            end = self._end(reuse) if has_ended or reuse.days is not None else old.expires_at
            signed = self._signed(reviewer, answer)
            records.change(conn, old, retired=False, expires_at=end, **signed)
            if answer != old.answer or old.state is State.RETIRED:
                records.hand_over(conn, old, old.id, answer)
            phrasings.keep_only(conn, tenant, old.id, lists)
            announce_change(conn, tenant)
            entry = {"words": Words(answer=text), "audience": reuse.audience}
            action, new = AuditAction.ANSWER_EDITED, replace(old, answer=answer)
            records.audit(self.context, conn, tenant, new, action, actor=reviewer.name, **entry)
        if lists:
            self.followers.recall(tenant, answer_id)
        self.spread(reviewer, answer_id)
        return self.verified.get(reviewer, answer_id)

    def retire(self, reviewer: Reviewer, answer_id: str, seen: str | None = None) -> None:
        with self.context.changing(tenant := reviewer.tenant) as conn:
            old, _ = self.verified.require(conn, reviewer, answer_id)
            require_version(seen, old.version)
            records.retire(self.context, conn, tenant, old, actor=reviewer.name)
            announce_change(conn, tenant)

    def spread(self, reviewer: Reviewer, answer_id: str) -> None:
        """Let it replace its twins, and give it to those who asked the same before."""
        try:
            self.twins.merge_into(reviewer, answer_id)
            self.followers.serve(reviewer.tenant, answer_id)
        except (SQLAlchemyError, RagError):  # It is published, and they get it by asking again.
            log.exception("a verified answer could not be given to earlier askers")

    def _addressed(self, author: Reviewer, answer: Answer, reuse: Reuse) -> Answer:
        if reuse.audience is None:
            return answer
        return replace(answer, audience=typed_audience(self.context, author.tenant, reuse.audience))

    def _signed(self, author: Reviewer, answer: Answer) -> dict[str, object]:
        stored = ANSWER.dump_json(answer).decode()
        return {"answer": stored, "author": author.name, "verified_at": self.context.clock()}

    def _end(self, reuse: Reuse) -> float:
        days = self.context.rules.verified_days if reuse.days is None else reuse.days
        if not 0 < days <= MAX_DAYS:
            raise Declined(Denial.BAD_DAYS, most=MAX_DAYS)
        return self.context.clock() + days * DAY
