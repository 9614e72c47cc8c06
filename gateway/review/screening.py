"""Looking for trigger words and injections, before the transaction that judges a draft."""

from dataclasses import replace
from functools import lru_cache

from gateway import injection
from gateway.drafts import Draft, Found, Inquiry, Passage, Question
from gateway.review.triggers import Triggers


def screened(triggers: Triggers, question: Question, found: Found, draft: Draft | None) -> Inquiry:
    asked = {question.text, found.understood}
    inquiry = Inquiry(
        question,
        found,
        question_triggers=any(map(triggers.find, asked)),
        question_injects=any(map(injection.find, (*asked, question.transcript_tail))),
        poisoned=_poisoned(*found.passages, *found.nearby),
    )
    return with_draft(triggers, inquiry, draft) if draft else inquiry


def with_draft(triggers: Triggers, inquiry: Inquiry, draft: Draft) -> Inquiry:
    """Its passages need not be among those found: a decision may have taught them."""
    has_trigger, poisoned = bool(triggers.find(draft.text)), _poisoned(*draft.passages)
    return replace(
        inquiry, draft=draft, draft_triggers=has_trigger, poisoned=inquiry.poisoned | poisoned
    )


def _poisoned(*passages: Passage) -> frozenset[Passage]:
    return frozenset(passage for passage in passages if _injects(_as_read(passage)))


def _as_read(passage: Passage) -> str:
    """A model reads the title and the headings too."""
    return "\n".join([passage.document.title, *passage.headings, passage.text])


@lru_cache(maxsize=4096)
def _injects(passage: str) -> bool:
    """Popular passages come back again and again."""
    return injection.find(passage) is not None
