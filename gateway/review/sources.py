"""Whether the sources of a stored text are unchanged, and who may read them today."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from gateway.drafts import Citation, Draft, Engine, Standing
from gateway.review.problems import Declined, Problem
from rag_index.access import Audience

Current = Mapping[str, Standing]
"""Documents as they are now, by id. A deleted one is absent."""

REVIEWER = Engine.local("reviewer")
"""The engine of a text that a person wrote."""

MAX_ANSWER_CHARS = 20_000
"""The most that AGIL accepts."""

_GONE = ""
"""The version of a source that was already deleted when a person wrote the text."""


def sources_of(draft: Draft | None) -> tuple[Standing, ...]:
    """The documents that a draft's writer saw, the main one first."""
    return tuple(dict.fromkeys(passage.document for passage in draft.passages)) if draft else ()


def changed(source: Standing, current: Current) -> bool:
    now = current.get(source.document_id)
    return (now.version if now else _GONE) != source.version


def readable(sources: Iterable[Standing], current: Current, reader: frozenset[str]) -> bool:
    """Today's rights rule. Text from a version that is no more also keeps the rights it had."""
    for source in sources:
        now = current.get(source.document_id)
        if now and not now.audience.admits(reader):
            return False
        if (not now or now.version != source.version) and not source.audience.admits(reader):
            return False
    return True


def rebased(sources: Iterable[Standing], current: Current) -> tuple[Standing, ...]:
    """The sources of a text that a person has just checked against today's documents."""
    return tuple(
        replace(source, version=now.version)
        if (now := current.get(source.document_id))
        else replace(source, version=_GONE)
        for source in sources
    )


@dataclass(frozen=True, slots=True)
class Answer:
    """A text that a reviewer vouches for, for as long as its sources stay as they were."""

    text: str
    engine: Engine
    sources: tuple[Standing, ...] = ()
    citations: tuple[Citation, ...] = ()
    audience: Audience | None = None
    """A limit of its own, on top of its sources'."""

    def is_stale(self, current: Current) -> bool:
        return any(changed(source, current) for source in self.sources)

    def admits(self, reader: frozenset[str], current: Current) -> bool:
        own = self.audience is None or self.audience.admits(reader)
        return own and readable(self.sources, current, reader)

    def serves(self, reader: frozenset[str], current: Current) -> bool:
        return not self.is_stale(current) and self.admits(reader, current)

    def as_draft(self) -> Draft:
        # Confidence estimates whether a text is right; a person has settled that.
        return Draft(self.text, 1.0, self.engine, citations=self.citations)

    def rewritten(self, text: str, current: Current) -> "Answer":
        """This answer in a reviewer's words."""
        gone = any(source.document_id not in current for source in self.sources)
        # Snippets would bring back what the reviewer took out.
        citations = () if gone else tuple(Citation(c.title, c.url) for c in self.citations)
        return Answer(text, REVIEWER, rebased(self.sources, current), citations, self.audience)


def written(text: str) -> str:
    """A reviewer's text without what a browser's edit box adds to it."""
    if not (text := text.replace("\r\n", "\n").strip()):
        raise Declined(Problem.EMPTY_ANSWER)
    if len(text) > MAX_ANSWER_CHARS:
        raise Declined(Problem.LONG_ANSWER, most=MAX_ANSWER_CHARS)
    return text
