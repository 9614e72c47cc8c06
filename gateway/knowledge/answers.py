"""From a question to a draft: a quote, which the model may read again or shorten."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from gateway import metrics
from gateway.config import Settings
from gateway.drafts import EXTRACTIVE, Draft, Engine, Inquiry, Passage, Question
from gateway.errors import GatewayError, Overloaded
from gateway.knowledge.quoting import Quoter
from gateway.knowledge.second_reading import SecondReading
from gateway.knowledge.writing import NO_ANSWER, Unusable, Writer
from gateway.llm import LlmError
from gateway.review import Review
from gateway.review.gate import Reason
from gateway.review.screening import with_draft
from gateway.runtime import Deadline, Job
from gateway.scoped_index import ScopedIndex
from gateway.storage import Database
from gateway.workers import Workers
from rag_index.likeness import NEAR, SAME, is_plain
from rag_index.text import language
from rag_index.understanding import is_follow_up

_CHECK_SECONDS = 0.2  # Kept back from the model, to check what it wrote.
_DOUBTED = 0.5  # The most confidence left when the model finds no answer in the passages.
_SHORT_QUOTE = 400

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
        second_reading: SecondReading | None,
    ) -> None:
        self._min_confidence = settings.review.min_confidence
        self._min_likeness = settings.review.min_likeness
        self._db = db
        self._workers = workers
        self._quoter = Quoter(scoped_index, review.triggers)
        self._review = review
        self._writer = writer
        self._second_reading = second_reading
        self._reads_quotes = bool(second_reading and second_reading.of_quotes)

    async def inquire(self, question: Question, deadline: Deadline) -> Inquiry:
        """Stores nothing."""
        submissions, earlier = self._review.submissions, []
        if question.room_id and is_follow_up(question.text):
            earlier = await self._db.query(lambda conn: submissions.earlier_turns(conn, question))
        inquiry = await self._settled(await self._quote(question, earlier, deadline), deadline)
        if not (self._writer and (quote := inquiry.draft)):
            return inquiry
        is_sure = quote.confidence >= self._min_confidence
        is_for_model = self._is_worth_writing(inquiry) if is_sure else self._reads_quotes
        if not is_for_model:
            return inquiry
        if await self._db.query(lambda conn: submissions.remembered(conn, inquiry)):
            return inquiry
        if is_sure:
            return await self._write(self._writer, inquiry, quote, deadline)
        # The model lifts no other reason, so then the asker is not kept waiting for it.
        judgement = await self._db.query(lambda conn: submissions.judge(conn, inquiry))
        if judgement.reasons != (Reason.LOW_CONFIDENCE,):
            return inquiry
        try:
            if self._workers.is_strained(question.sender):
                raise Overloaded("the model is shed first")
            return await self._read_again(inquiry, deadline.earlier(_CHECK_SECONDS))
        except (LlmError, Overloaded):
            return replace(inquiry, awaits_model=True)

    def jobs(self) -> list[Job]:
        return [Job("second reading", 1, self._read_late)] if self._reads_quotes else []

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

    async def _quote(
        self, question: Question, earlier: Sequence[str], deadline: Deadline | None
    ) -> Inquiry:
        sender = question.sender
        depth = 2 if deadline and self._workers.wait(sender) > _SHED_DEPTH else None
        return await self._workers.infer(
            lambda: self._review.precedents.applied(self._quoter.quote(question, earlier, depth)),
            sender=sender,
            deadline=deadline,
        )

    def _is_worth_writing(self, inquiry: Inquiry) -> bool:
        """The model writes from one passage in force. Nobody waits for it to shorten the short."""
        question, quote = inquiry.question, inquiry.draft
        if not (self._writer and quote) or inquiry.edition_in_doubt or len(quote.citations) > 1:
            return False
        source, text = quote.passages[0], quote.citations[0].snippet
        reads_well = len(text) <= _SHORT_QUOTE and language(text) == question.language
        is_needless = reads_well and self._writer.is_slow(question, source)
        return source.document.is_in_force and not is_needless

    async def _write(
        self, writer: Writer, inquiry: Inquiry, quote: Draft, deadline: Deadline
    ) -> Inquiry:
        question = inquiry.question
        try:
            if self._workers.is_strained(question.sender):
                raise Overloaded("the model is shed first")
            shown, sooner = _for_the_model(inquiry), deadline.earlier(_CHECK_SECONDS)
            written = await writer.write(question, shown, quote.confidence, sooner)
            return await self._workers.infer(
                lambda: with_draft(self._review.triggers, inquiry, written),
                sender=question.sender,
                deadline=deadline,
            )
        except (LlmError, Unusable, Overloaded) as error:
            cause = "overload" if isinstance(error, Overloaded) else error.cause
            metrics.count_fallback(question.route, cause)
            confidence = min(quote.confidence, _DOUBTED if cause == NO_ANSWER else 1)
            engine = Engine.local(EXTRACTIVE, cause)
            return replace(inquiry, draft=replace(quote, engine=engine, confidence=confidence))

    async def _settled(self, inquiry: Inquiry, deadline: Deadline) -> Inquiry:
        """The model says whether a doubtful verified answer fits, if a person would have to."""
        similar, question, model = inquiry.similar, inquiry.question, self._second_reading
        if not (model and model.of_matches and similar) or similar.needs_person:
            return inquiry
        if not NEAR <= similar.likeness < self._min_likeness < SAME:
            return inquiry
        if not (is_plain(question.text) and is_plain(similar.question)):
            return inquiry
        submissions = self._review.submissions
        is_moot = await self._db.query(
            lambda conn: (
                submissions.remembered(conn, inquiry)
                or not submissions.judge(conn, inquiry).reasons
            )
        )
        if is_moot or self._workers.is_strained(question.sender):
            return inquiry
        sooner = deadline.earlier(_CHECK_SECONDS)
        try:
            opinion = await model.reader.opinion_of_match(
                question.text, similar.question, similar.text, question.language, sooner
            )
        except (LlmError, Overloaded):  # It is logged, and a person gets the suggestion.
            return inquiry
        likeness = model.of_matches.confidence(similar.likeness, opinion)
        return replace(inquiry, similar=replace(similar, likeness=likeness))

    async def _read_again(self, inquiry: Inquiry, deadline: Deadline | None) -> Inquiry:
        quote, model = inquiry.draft, self._second_reading
        if not (model and model.of_quotes and quote) or quote.confidence >= self._min_confidence:
            return inquiry
        opinion = await model.reader.opinion(
            inquiry.found.understood,
            [line for each in quote.citations for line in (each.title, each.snippet)],
            inquiry.question.language,
            deadline,
        )
        confidence = model.of_quotes.confidence(quote.confidence, opinion)
        return replace(inquiry, draft=replace(quote, confidence=confidence))

    async def _read_late(self) -> None:
        releases = self._review.releases
        while waiting := await self._db.call_aside(releases.take):
            *earlier, last = waiting.turns
            inquiry = await self._quote(replace(waiting.question, text=last), earlier, None)
            if inquiry.is_injected(inquiry.draft.passages if inquiry.draft else ()):
                continue
            with suppress(LlmError):  # It is logged, and the item waits for a person.
                inquiry = await self._read_again(inquiry, None)
                await self._db.call_aside(partial(releases.release, waiting, inquiry))


def _for_the_model(inquiry: Inquiry) -> list[Passage]:
    """The best passages. A model never sees an injection that we can see."""
    best, *others = inquiry.found.passages
    if inquiry.is_injected([best]):
        raise Unusable("injection")
    in_force = (other for other in others if other.document.is_in_force)
    close = [other for other in in_force if best.score - other.score <= _SCORE_GAP]
    return [best, *(other for other in close[:_RUNNERS_UP] if other not in inquiry.poisoned)]
