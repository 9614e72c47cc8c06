"""From a question to a draft: search, then quote or write."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from gateway import metrics
from gateway.config import Settings
from gateway.contract import clamp
from gateway.drafts import Draft, Engine, Inquiry, Passage, Question
from gateway.errors import GatewayError, Overloaded
from gateway.knowledge.wording import cite, edition_note, introduced
from gateway.knowledge.writing import NO_ANSWER, Unusable, Writer
from gateway.llm import LlmError
from gateway.review import Review
from gateway.review.screening import screened, with_draft
from gateway.runtime import Deadline
from gateway.scoped_index import ScopedIndex
from gateway.storage import Database
from gateway.workers import Workers
from rag_index import excerpt

EXTRACTIVE = "extractive"

_INTRODUCTION_CHARS = 32
_CHECK_SECONDS = 0.2  # Kept back from the model, to check what it wrote.
_DOUBTED = 0.5  # The most confidence left when the model finds no answer in the passages.

# The model also sees runners-up this close to the best. Each one that it sees is a source of the
# draft, and may narrow its audience or tighten its review.
_RUNNERS_UP = 2
_SCORE_GAP = 2.0

_SHED_DEPTH = 1.0  # Seconds of queueing for inference at which fewer candidates are reranked.


class Knowledge:
    def __init__(
        self,
        settings: Settings,
        db: Database,
        workers: Workers,
        scoped_index: ScopedIndex,
        review: Review,
        writer: Writer | None,
    ) -> None:
        self._min_confidence = settings.review.min_confidence
        self._db = db
        self._workers = workers
        self._scoped_index = scoped_index
        self._review = review
        self._writer = writer

    async def inquire(self, question: Question, deadline: Deadline) -> Inquiry:
        """Search, and quote or write. Stores nothing."""
        infer = partial(self._workers.infer, sender=question.sender, deadline=deadline)
        depth = 2 if self._workers.wait(question.sender) > _SHED_DEPTH else None
        inquiry = await infer(lambda: self._quote(question, depth))
        # An unsure draft is held whoever words it, so the asker is not kept waiting.
        quote = inquiry.draft
        if not self._writer or not quote or quote.confidence < self._min_confidence:
            return inquiry
        if inquiry.edition_in_doubt or not quote.passages[0].document.is_in_force:
            return inquiry
        if await self._db.query(lambda conn: self._review.submissions.remembered(conn, inquiry)):
            return inquiry
        try:
            if self._workers.is_strained(question.sender):
                raise Overloaded("the model is shed first")
            written = await self._writer.write(
                question,
                _for_the_model(inquiry),
                quote.confidence,
                deadline.earlier(_CHECK_SECONDS),
            )
            return await infer(lambda: with_draft(self._review.triggers, inquiry, written))
        except (LlmError, Unusable, Overloaded) as error:
            cause = "overload" if isinstance(error, Overloaded) else error.cause
            metrics.count_fallback(question.route, cause)
            confidence = min(quote.confidence, _DOUBTED if cause == NO_ANSWER else 1)
            engine = Engine.local(EXTRACTIVE, cause)
            return replace(inquiry, draft=replace(quote, engine=engine, confidence=confidence))

    @property
    def can_redraft(self) -> bool:
        return self._writer is not None

    async def redraft(self, question: Question, passages: Sequence[Passage]) -> Draft:
        """The model's checked answer for a reviewer, with no deadline, or `GatewayError`."""
        if not self._writer or not passages:
            raise GatewayError("a redraft needs a model and at least one source")
        try:
            return await self._writer.write(question, passages, confidence=0, deadline=None)
        except (LlmError, Unusable) as error:
            raise GatewayError(f"the model gave no usable answer: {error.cause}") from error

    def _quote(self, question: Question, depth: int | None) -> Inquiry:
        with metrics.stage("search"):
            # Asked first: a sync that ends during the search was too late for it.
            is_whole = self._scoped_index.is_whole(question.tenant, question.asker)
            result = self._scoped_index.search(
                question.tenant, question.asker, question.text, depth=depth
            )
            found = replace(self._scoped_index.found(result), is_whole=is_whole)
            if not found.passages:
                return screened(self._review.triggers, question, found, None)
            opening = edition_note(result, question.language, self._scoped_index.today())
            quoted = excerpt(result, question.max_chars - _INTRODUCTION_CHARS - len(opening))
        source = found.passages[0]
        # The reviewer is shown the other side too.
        rivals = [hit for hit in result.rivals if not all(s in hit.text for s in quoted.sentences)]
        contrary = tuple(map(self._scoped_index.passage, rivals))
        draft = Draft(
            clamp(opening + introduced(quoted.text, question.language), question.max_chars),
            found.confidence,
            Engine.local(EXTRACTIVE),
            passages=(source, *contrary),
            support=quoted.sentences,
            citations=(cite(source, quoted.text),),
        )
        inquiry = screened(self._review.triggers, question, found, draft)
        return replace(inquiry, edition_in_doubt=bool(rivals) or result.standing == "doubtful")


def _for_the_model(inquiry: Inquiry) -> list[Passage]:
    """The best passages. A model never sees an injection that we can see."""
    best, *others = inquiry.found.passages
    if inquiry.is_injected([best]):
        raise Unusable("injection")
    in_force = (other for other in others if other.document.is_in_force)
    close = [other for other in in_force if best.score - other.score <= _SCORE_GAP]
    return [best, *(other for other in close[:_RUNNERS_UP] if other not in inquiry.poisoned)]
