"""From a question to a verdict: search, quote or write, and ask review."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace

from sqlalchemy import Connection

from gateway import metrics
from gateway.config import Settings
from gateway.contract import clamp
from gateway.drafts import Draft, Engine, Found, Passage, Question, Verdict
from gateway.errors import GatewayError, Overloaded
from gateway.knowledge.citations import cite
from gateway.knowledge.texts import introduced
from gateway.knowledge.writing import NO_ANSWER, Unusable, Writer
from gateway.library import Library
from gateway.llm import LlmError
from gateway.review import Review
from gateway.review.screening import injected, poisoned
from gateway.runtime import Deadline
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

Drafted = tuple[Question, Found, Draft | None]
_watcher: ContextVar[list[Drafted] | None] = ContextVar("watcher", default=None)


class Knowledge:
    def __init__(
        self,
        settings: Settings,
        db: Database,
        workers: Workers,
        library: Library,
        review: Review,
        writer: Writer | None,
    ) -> None:
        self._min_confidence = settings.review.min_confidence
        self._db = db
        self._workers = workers
        self._library = library
        self._review = review
        self._writer = writer

    async def answer(
        self, question: Question, deadline: Deadline
    ) -> Callable[[Connection], Verdict]:
        """Do the slow work, and return the step that judges and stores it."""
        found, draft = await self._draft(question, deadline)
        if (watcher := _watcher.get()) is not None:
            watcher.append((question, found, draft))
        return lambda conn: (
            self._review.recall(conn, question, found)
            or self._review.submit(conn, question, draft, found)
        )

    @contextmanager
    def watching(self) -> Iterator[list[Drafted]]:
        """Collect what this task drafts, through whichever route, so that it can be shown."""
        drafted: list[Drafted] = []
        token = _watcher.set(drafted)
        try:
            yield drafted
        finally:
            _watcher.reset(token)

    async def _draft(self, question: Question, deadline: Deadline) -> tuple[Found, Draft | None]:
        queue = self._workers.wait(question.sender)
        found, quote = await self._workers.infer(
            lambda: self._quote(question, depth=2 if queue > _SHED_DEPTH else None),
            sender=question.sender,
            deadline=deadline,
        )
        # An unsure draft is held whoever words it, so the asker is not kept waiting.
        if not self._writer or not quote or quote.confidence < self._min_confidence:
            return found, quote
        if await self._db.query(lambda conn: self._review.remembers(conn, question, found)):
            return found, quote
        try:
            if self._workers.is_strained(question.sender):
                raise Overloaded("the model is shed first")
            passages = _for_the_model(question, found.passages)
            written = await self._writer.write(
                question, passages, quote.confidence, deadline.earlier(_CHECK_SECONDS)
            )
        except (LlmError, Unusable, Overloaded) as error:
            cause = "overload" if isinstance(error, Overloaded) else error.cause
            metrics.count_fallback(question.route, cause)
            confidence = min(quote.confidence, _DOUBTED if cause == NO_ANSWER else 1)
            return found, replace(
                quote, engine=Engine.local(EXTRACTIVE, cause), confidence=confidence
            )
        return found, written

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

    def _quote(self, question: Question, depth: int | None) -> tuple[Found, Draft | None]:
        with metrics.stage("search"):
            # Asked first: a sync that ends during the search was too late for it.
            is_whole = self._library.is_whole(question.tenant, question.asker)
            result = self._library.search(
                question.tenant, question.asker, question.text, depth=depth
            )
            found = replace(self._library.found(result), is_whole=is_whole)
            if not found.passages:
                return found, None
            quoted = excerpt(result, question.max_chars - _INTRODUCTION_CHARS)
        source = found.passages[0]
        return found, Draft(
            clamp(introduced(quoted.text, question.language), question.max_chars),
            found.confidence,
            Engine.local(EXTRACTIVE),
            passages=(source,),
            support=quoted.sentences,
            citations=(cite(source, quoted.text),),
        )


def _for_the_model(question: Question, passages: Sequence[Passage]) -> list[Passage]:
    """The best passages. A model never sees an injection that we can see."""
    best, *others = passages
    if injected(question, [best]):
        raise Unusable("injection")
    close = [other for other in others if best.score - other.score <= _SCORE_GAP]
    return [best, *(other for other in close[:_RUNNERS_UP] if not poisoned(other))]
