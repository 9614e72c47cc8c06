"""Looking for trigger words and injections in a question, its context and its draft."""

from collections.abc import Iterable
from functools import lru_cache

from gateway.config.review import ReviewSettings
from gateway.drafts import Draft, Passage, Question
from gateway.review import injection
from gateway.review.gate import Facts, Reason, hold_reasons
from gateway.review.triggers import Triggers


class Screen:
    def __init__(self, rules: ReviewSettings) -> None:
        self.triggers = Triggers(rules.trigger_words)
        self._min_confidence = rules.min_confidence

    def __call__(
        self,
        *,
        texts: Iterable[str] = (),
        context: Iterable[str] = (),
        confidence: float | None = None,
    ) -> tuple[Reason, ...]:
        """The three checks that always apply.

        `texts` are searched for trigger words, and `context`, which the model read, for injections.
        """
        facts = Facts(confidence, self._triggered(texts), any(map(injection.find, context)))
        return hold_reasons(facts, self._min_confidence)

    def facts(self, question: Question, draft: Draft | None) -> Facts:
        if draft is None:
            return Facts(None, self._triggered([question.text]), injected(question, ()))
        triggered = self._triggered([question.text, draft.text])
        return Facts(draft.confidence, triggered, injected(question, draft.passages))

    def _triggered(self, texts: Iterable[str]) -> bool:
        return any(map(self.triggers.find, texts))


def injected(question: Question, passages: Iterable[Passage]) -> bool:
    if injection.find(question.text) or injection.find(question.transcript_tail):
        return True
    return any(map(poisoned, passages))


def poisoned(passage: Passage) -> bool:
    """A model reads the title and the headings too."""
    return _poisoned("\n".join([passage.document.title, *passage.headings, passage.text]))


@lru_cache(maxsize=4096)
def _poisoned(passage: str) -> bool:
    """Popular passages come back again and again, and this runs inside a transaction."""
    return injection.find(passage) is not None
