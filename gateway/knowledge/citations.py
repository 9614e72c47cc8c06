"""How a passage is named to a reader."""

from gateway.drafts import Citation, Passage


def topic(passage: Passage) -> str:
    return " › ".join((passage.document.title, *passage.headings))


def cite(passage: Passage, snippet: str) -> Citation:
    """Only the title is shown in a call, so it names the innermost section too."""
    title = " › ".join((passage.document.title, *passage.headings[-1:]))
    return Citation(title, passage.url, snippet)
