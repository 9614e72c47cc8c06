"""What the asker reads: the answer with its sources, or why there is none."""

from datetime import date

from gateway.drafts import Citation, Outcome, Passage, Question, Verdict
from gateway.i18n import say
from rag_index import SearchResult
from rag_index.text import Language, language


def verdict_text(verdict: Verdict, question: Question) -> str:
    """The caller adds the sources or the status link."""
    if verdict.answer:
        return verdict.answer.text
    keys = ["queue_full" if verdict.queue_is_full else verdict.outcome]
    if verdict.outcome is Outcome.HELD:
        keys.append("link" if verdict.status_url else "no_link")
    return " ".join(say(f"reply.{k}", question.language, reference=verdict.reference) for k in keys)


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


def cite(passage: Passage, snippet: str) -> Citation:
    """Only the title is shown in a call, so it names the innermost section too."""
    title = " › ".join((passage.document.title, *passage.headings[-1:]))
    return Citation(title, passage.url, snippet)
