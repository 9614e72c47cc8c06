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
        poisoned=frozenset(p for p in (*found.passages, *found.nearby) if _injects(_as_read(p))),
    )
    return with_draft(triggers, inquiry, draft) if draft else inquiry


def with_draft(triggers: Triggers, inquiry: Inquiry, draft: Draft) -> Inquiry:
    """The draft is made of passages that the inquiry found."""
    return replace(inquiry, draft=draft, draft_triggers=bool(triggers.find(draft.text)))


def _as_read(passage: Passage) -> str:
    """A model reads the title and the headings too."""
    return "\n".join([passage.document.title, *passage.headings, passage.text])


@lru_cache(maxsize=4096)
def _injects(passage: str) -> bool:
    """Popular passages come back again and again."""
    return injection.find(passage) is not None
