"""What the asker reads: the answer with its sources, or why there is none."""

from gateway.drafts import Citation, Outcome, Passage, Question, Verdict
from gateway.i18n import say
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


def topic(passage: Passage) -> str:
    return " › ".join((passage.document.title, *passage.headings))


def cite(passage: Passage, snippet: str) -> Citation:
    """Only the title is shown in a call, so it names the innermost section too."""
    title = " › ".join((passage.document.title, *passage.headings[-1:]))
    return Citation(title, passage.url, snippet)
