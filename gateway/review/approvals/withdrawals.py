"""Taking a decision back: the item waits again, and all that the decision taught is undone."""

from dataclasses import dataclass

from sqlalchemy import Connection

from gateway.accounts.reviewers import Reviewer
from gateway.audit import Words
from gateway.denials import require_version
from gateway.drafts import Draft, Question
from gateway.review.answers import phrasings, records
from gateway.review.answers.verified import State, VerifiedAnswers
from gateway.review.approvals import items
from gateway.review.approvals.followers import Followers
from gateway.review.approvals.holds import Holds
from gateway.review.approvals.items import Item, Listed, Status, Texts
from gateway.review.autonomy import rejections
from gateway.review.autonomy.trust import Intent, Trust
from gateway.review.context import Context
from gateway.review.precedents.catalog import announce_change
from gateway.review.visibility import Visibility
from gateway.storage.tables.review import approvals

_ANSWERED = (Status.APPROVED, Status.EDITED)


@dataclass(frozen=True, slots=True)
class Withdrawals:
    """Search needs no undoing: its lessons are the items that stand decided."""

    context: Context
    holds: Holds
    trust: Trust
    verified: VerifiedAnswers
    followers: Followers

    def withdraw(
        self, reviewer: Reviewer, item_id: str, comment: str = "", seen: str | None = None
    ) -> Listed:
        visibility = Visibility(self.context, reviewer)
        with self.context.changing(reviewer.tenant) as conn:
            decided, _ = visibility.item(conn, item_id)
            if obstacle := visibility.withdrawal_obstacle(conn, decided):
                raise obstacle
            require_version(seen, decided.version)
            texts = items.texts_of(conn, [decided])[decided.seq]
            answer = texts.answer
            is_open_text = answer and not answer.has_other_rights(decided.sources)
            words = Words(texts.about.text, answer.text if answer and is_open_text else "", comment)
            item = self.holds.reopen(conn, decided, actor=reviewer.name, words=words)

            if question := texts.question:
                self._undo_trust(conn, decided, texts, question)
                self._undo_reuse(conn, reviewer, decided, question)
                if texts.draft and decided.status is Status.REJECTED:
                    rejections.unblock(conn, texts.draft)
                announce_change(conn, item.tenant)
            reopened = Listed(item, items.texts(conn, item))
        if decided.verified_id and not decided.published_id:
            # The wording that it had added may have led others to that answer.
            self.followers.recall(item.tenant, decided.verified_id)
        return reopened

    def _undo_trust(self, conn: Connection, item: Item, texts: Texts, question: Question) -> None:
        if not (intent := item.intent) or item.decided_by is None:
            return
        if item.ended_generation is not None:
            generation = self.trust.undo_start_over(conn, intent, item.ended_generation)
            if generation == item.ended_generation:
                for draft in _approved_drafts(self._standing(conn, intent), generation):
                    self.trust.add_success(conn, intent, generation, draft)
        if item.status not in _ANSWERED:
            return
        standing = self._standing(conn, intent)
        others = (each.question for _, each in standing if each.question)
        self.trust.forget_asker(conn, question, intent, unless_among=others)
        if texts.draft and item.status is Status.APPROVED and item.trust_generation is not None:
            drafts = _approved_drafts(standing, item.trust_generation)
            self.trust.remove_success(conn, intent, item.trust_generation, texts.draft, drafts)

    def _standing(self, conn: Connection, intent: Intent) -> list[tuple[Item, Texts]]:
        """The answers that people have let out in this intent. Erased ones count for nothing."""
        found = items.find(
            conn,
            self.context.clock(),
            *(approvals.c[name] == value for name, value in intent.columns.items()),
            approvals.c.status.in_(_ANSWERED),
            approvals.c.decided_by.is_not(None),
            ~approvals.c.forgotten,
        )
        texts = items.texts_of(conn, found)
        return [(item, texts[item.seq]) for item in found if item.seq in texts]

    def _undo_reuse(self, conn: Connection, by: Reviewer, item: Item, question: Question) -> None:
        if not (item.verified_id and item.status in _ANSWERED):
            return
        for verified in self.verified.find(conn, item.tenant, item.verified_id)[0]:
            is_its_own = verified.id == item.published_id and verified.author == item.decided_by
            if is_its_own and verified.state is not State.RETIRED:
                self.followers.recall_all(conn, item.tenant, verified.id, by.name)
                records.retire(self.context, conn, item.tenant, verified, actor=by.name)
            elif item.published_id is None:
                phrasings.take_back(conn, item.tenant, verified.id, question.text, item.origin)


def _approved_drafts(standing: list[tuple[Item, Texts]], generation: int) -> list[Draft]:
    return [
        texts.draft
        for item, texts in standing
        if texts.draft and item.status is Status.APPROVED and item.trust_generation == generation
    ]
