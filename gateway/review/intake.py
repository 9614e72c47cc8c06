"""The asker's side of review: a question comes in, and a verdict goes out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection

from gateway.drafts import (
    LOCAL_PROVIDER,
    Draft,
    Engine,
    Found,
    Outcome,
    Question,
    Standing,
    Verdict,
)
from gateway.review import audit, items, keys, links, locks, rejections
from gateway.review.audit import Action, Words
from gateway.review.context import Context
from gateway.review.gaps import Gaps
from gateway.review.gate import Facts, Reason, Record, hold_reasons
from gateway.review.holds import Hold, Holds
from gateway.review.intents import Intents
from gateway.review.items import Item, Kind, Status, Texts
from gateway.review.keys import Origin
from gateway.review.progress import Progress, Stage, progress
from gateway.review.screening import Screen, injected
from gateway.review.sources import sources_of
from gateway.review.trust import IntentTrust, Trust
from gateway.review.verified import Verified, VerifiedAnswers
from rag_index.documents import digest

VERIFIED = Engine.local("verified answer")

_UNAVAILABLE = Verdict(Outcome.UNAVAILABLE)
_NO_INTENT = Record(first_interaction=False, autonomous=False, sampling_rate=0, roll=0)


@dataclass(frozen=True, slots=True)
class Judgement:
    """The gate's decision on a draft, with all that it rested on."""

    reasons: tuple[Reason, ...]
    facts: Facts
    trust: IntentTrust | None = None


@dataclass(frozen=True, slots=True)
class Intake:
    context: Context
    screen: Screen
    trust: Trust
    intents: Intents
    verified: VerifiedAnswers
    gaps: Gaps
    holds: Holds
    random: Callable[[], float]

    def remembers(self, conn: Connection, question: Question, found: Found) -> bool:
        """Whether `recall` would have a verdict, so that no draft need be made. Writes nothing."""
        return self._remembered(conn, question, found) is not None

    def recall(self, conn: Connection, question: Question, found: Found) -> Verdict | None:
        """The asker's own earlier item, or a verified answer."""
        locks.delay_erasure(conn, question.tenant)
        remembered = self._remembered(conn, question, found)
        if remembered is None:
            return None
        if self._erased(conn, question):
            return _UNAVAILABLE
        if isinstance(remembered, Progress):
            return self._again(conn, question, remembered)
        answer = replace(remembered.answer.as_draft(), engine=VERIFIED)
        sources = remembered.answer.sources
        return self._send(conn, question, answer, sources, verifiedAnswerId=remembered.id)

    def judge(
        self, conn: Connection, question: Question, draft: Draft | None, found: Found
    ) -> Judgement:
        """The gate alone. Writes nothing, so the playground can show it."""
        facts, trust = self.screen.facts(question, draft), None
        if draft and (sources := sources_of(draft)):
            intent = self.intents.classify(conn, question.tenant, sources[0], found.vector)
            trust = self.trust.of(conn, intent)
            facts = replace(facts, previously_rejected=rejections.repeats_rejected(conn, draft))
            if any(source.review == "full" for source in sources):
                first = self.trust.is_first_interaction(conn, question, intent)
                record = Record(first, trust.is_autonomous, trust.sampling_rate, self.random())
                facts = replace(facts, record=record)
        elif draft:
            facts = replace(facts, record=_NO_INTENT)
        return Judgement(hold_reasons(facts, self.context.rules.min_confidence), facts, trust)

    def submit(
        self, conn: Connection, question: Question, draft: Draft | None, found: Found
    ) -> Verdict:
        """Send a company question's draft, or hold it. No draft means that nothing was found."""
        if self._erased(conn, question) or not (draft or found.is_whole):
            return _UNAVAILABLE
        judgement = self.judge(conn, question, draft, found)
        intent = judgement.trust.intent if judgement.trust else None
        if judgement.reasons:
            hold = Hold(Kind.ANSWER, question, draft, judgement.reasons, _repeat_key(question))
            return self._hold(conn, replace(hold, intent=intent, top_document=_top(found)))
        if draft is None:
            self.gaps.record(conn, question, found.vector)
            return Verdict(Outcome.NOT_FOUND)
        name = intent.name if intent else None
        return self._send(conn, question, draft, sources_of(draft), intent=name)

    def record_injection(self, conn: Connection, question: Question) -> None:
        """Note a call command that got no action because it carried an injection."""
        words = None if self._erased(conn, question) else Words(question.text)
        self._audit(conn, question, Action.INJECTION_BLOCKED, words)

    def _remembered(
        self, conn: Connection, question: Question, found: Found
    ) -> Progress | Verified | None:
        earlier = self._earlier(conn, question)
        if earlier and earlier.stage is not Stage.WAITING:
            return earlier
        verified = self.verified.match(conn, question, _top(found))
        return verified if verified and not injected(question, found.passages) else earlier

    def _earlier(self, conn: Connection, question: Question) -> Progress | None:
        """The asker's own item for this question, while it is open or its decision stands."""
        item = self.holds.latest(conn, _repeat_key(question))
        if not item or not (texts := items.texts(conn, item)):
            return None
        now = progress(self.context, conn, item, texts, question.asker)
        if now is None or now.stage in (Stage.EXPIRED, Stage.OUTDATED):
            return None
        if now.answer and question.asker.id is None and _is_personal(item, texts):
            return replace(now, stage=Stage.WAITING, answer=None)
        return now

    def _again(self, conn: Connection, question: Question, earlier: Progress) -> Verdict:
        item = earlier.item
        if earlier.answer:
            return Verdict(Outcome.ANSWERED, earlier.answer, item.id, item.reference)
        if earlier.stage is Stage.DECLINED:
            return Verdict(Outcome.REJECTED, None, item.id, item.reference)
        # Anyone can claim a stranger's id, so their link is given out only once.
        link = links.new_link(self.context, conn, item) if question.asker.id else None
        return Verdict(Outcome.HELD, None, item.id, item.reference, link)

    def _hold(self, conn: Connection, hold: Hold) -> Verdict:
        question = hold.question
        locks.lock_queue(conn, question.tenant)
        # The same question may have been held by another worker while we waited for the lock.
        if earlier := self._earlier(conn, question):
            return self._again(conn, question, earlier)
        if not (item := self.holds.add(conn, hold)):
            return replace(_UNAVAILABLE, queue_is_full=True)
        link = links.new_link(self.context, conn, item)
        return Verdict(Outcome.HELD, None, item.id, item.reference, link, item.reasons)

    def _send(
        self,
        conn: Connection,
        question: Question,
        draft: Draft,
        sources: Sequence[Standing],
        **entry: object,
    ) -> Verdict:
        entry |= {
            "namespace": sources[0].namespace if sources else None,
            "namespaces": sorted({source.namespace for source in sources}),
            "documents": [source.document_id for source in sources],
            "confidence": round(draft.confidence, 3),
            "engine": f"{draft.engine.provider}/{draft.engine.model}",
        }
        self._audit(conn, question, Action.SENT, Words(question.text, draft.text), **entry)
        return Verdict(Outcome.ANSWERED, draft)

    def _audit(
        self,
        conn: Connection,
        question: Question,
        action: Action,
        words: Words | None,
        **entry: Any,
    ) -> None:
        entry |= {"words": words, "origin": Origin.of(question), "route": question.route}
        audit.record(conn, question.tenant, self.context.clock(), action, **entry)

    def _erased(self, conn: Connection, question: Question) -> bool:
        subjects = Origin.of(question).columns.values()
        return locks.erased_since(conn, question.tenant, question.arrived_at, subjects)


def _repeat_key(question: Question) -> str:
    asker = question.asker
    who = ["known", asker.id] if asker.id else ["stranger", asker.claimed_id]
    return digest(who, keys.wording(question.tenant, question.text))


def _top(found: Found) -> str | None:
    return found.passages[0].document.document_id if found.passages else None


def _is_personal(item: Item, texts: Texts) -> bool:
    """Whether the answer may hold more than anyone could get by asking the same thing."""
    by_model = texts.draft is not None and texts.draft.engine.provider != LOCAL_PROVIDER
    return item.status is Status.EDITED or (by_model and bool(texts.question.transcript_tail))
