"""What the asker reads: the answer with its sources, or why there is none."""

import re
from datetime import date

from gateway.contract import clamp, utf16_length
from gateway.drafts import Citation, Outcome, Passage, Question, Verdict
from gateway.i18n import say
from rag_index import SearchResult
from rag_index.text import Language, language

_TITLE_CHARS = 100
_LAST_WORD = re.compile(r"(?<=\s)\S{1,60}$")


def verdict_text(verdict: Verdict, question: Question) -> str:
    """The caller adds the sources or the status link."""
    if verdict.answer:
        note = say("reply.released", question.language) if verdict.is_released else ""
        # The note goes first, because a long reply is cut from its end.
        return "\n\n".join(filter(None, (note, verdict.answer.text)))
    keys = ["queue_full" if verdict.queue_is_full else verdict.outcome]
    if verdict.outcome is Outcome.NOT_FOUND and verdict.suggestions:
        keys = ["no_sure_answer"]
    if verdict.is_at_link:
        keys = ["at_link"]
    elif verdict.outcome is Outcome.HELD:
        keys.append("link" if verdict.status_url else "no_link")
    return " ".join(say(f"reply.{k}", question.language, reference=verdict.reference) for k in keys)


def shortened(text: str, limit: int, link: str | None = None) -> str:
    """If it is too long: cut after a word, and followed by the link to the whole."""
    if utf16_length(text) <= limit:
        return text
    ending = f"… {link}" if link and len(link) + 2 <= limit else "…"
    kept = clamp(text, max(limit - len(ending), 0))
    words = kept if text[len(kept)].isspace() else _LAST_WORD.sub("", kept)
    return (words.rstrip() or kept) + ending


def introduced(quote: str, reader: Language) -> str:
    """A verbatim quote, after a line that explains it if it is in the other language."""
    return (
        quote if language(quote, reader) == reader else f"{say('reply.foreign', reader)}\n{quote}"
    )


def edition_note(result: SearchResult, reader: Language, today: date) -> str:
    """A line that says what the text after it is, if that is not in force."""
    status = result.hits[0].document.status
    if status.is_in_force(today):
        return ""
    key = "old_edition" if status.has_ended(today) else "future_edition"
    return say(f"reply.{key}", reader, day=status.starts) + "\n"


def topic(passage: Passage) -> str:
    return " › ".join((passage.document.title, *passage.headings))


def suggested(verdict: Verdict, reader: Language) -> list[Citation]:
    """Marked, so that nobody takes them for the sources of an answer."""
    return [
        Citation(say("reply.search_result", reader, title=each.title), each.url)
        for each in verdict.suggestions
    ]


def suggested_in_text(verdict: Verdict, reader: Language) -> str:
    """For where citations are not shown."""
    titles = (f"• {each.title[:_TITLE_CHARS]}" for each in verdict.suggestions)
    lines = (say("reply.search_results", reader), *titles, verdict.suggestions_url or "")
    return "\n".join(lines) if verdict.suggestions else ""
