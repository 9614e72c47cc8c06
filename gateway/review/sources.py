"""Whether what a stored text rests on is unchanged, and who may read it today."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from sqlalchemy import Connection

from gateway.denials import Declined, Denial
from gateway.drafts import Citation, DocumentState, Draft, Engine, Passage
from gateway.scoped_index import ScopedIndex
from gateway.storage.rights import LastRights, last_rights
from rag_index.access import EVERYONE, Audience

REVIEWER = Engine.local("reviewer")
"""The engine of a text that a person wrote."""

MAX_ANSWER_CHARS = 20_000
"""The most that AGIL accepts."""

_GONE = ""
"""The version of a source that was already deleted when a person wrote the text."""


def sources_of(draft: Draft | None) -> tuple[DocumentState, ...]:
    """The documents that a draft's writer saw, the main one first."""
    return tuple(dict.fromkeys(passage.document for passage in draft.passages)) if draft else ()


class Current:
    """What has become of some sources. Good for as long as the transaction is."""

    def __init__(
        self,
        conn: Connection,
        scoped_index: ScopedIndex,
        tenant: str,
        sources: Iterable[DocumentState],
    ) -> None:
        self._conn = conn
        self._scoped_index = scoped_index
        self._tenant = tenant
        self._sources = set(sources)
        ids = {source.document_id for source in self._sources}
        self._documents = scoped_index.states(tenant, ids) if ids else {}

    def get(self, source: DocumentState) -> DocumentState | None:
        """The document as it is now, unless it is deleted."""
        return self._documents.get(source.document_id)

    def changed(self, source: DocumentState, passages: Iterable[Passage] = ()) -> bool:
        """Where its passages are known, the rest of the document does not count."""
        now = self.get(source)
        if now and source.is_in_force and not now.is_in_force:
            return True
        if (now.version if now else _GONE) == source.version:
            return False
        own = passages_of(source, passages)
        return not (own and all(map(self.stands, own)))

    def readable(self, sources: Iterable[DocumentState], reader: frozenset[str]) -> bool:
        return all(bound.admits(reader) for bound in self.bounds(sources))

    def bounds(self, sources: Iterable[DocumentState]) -> list[Audience]:
        """A reader of these sources must be in every one."""
        return [bound for source in sources for bound in self._bounds(source)]

    def grounds(
        self, text: str, source: DocumentState, passages: Iterable[Passage]
    ) -> list[Passage]:
        """What a person's text rests on in this source. With none, it is the whole document."""
        own = passages_of(source, passages)
        if not (now := self.get(source)):
            return own  # They may come back, as they do into an index that was lost.
        kept = [passage for passage in own if self.stands(passage)]
        sections = self._scoped_index.sections(self._tenant, now)
        if other := sections.nearest(text, besides=(passage.text for passage in kept)):
            return [*kept, Passage(now, other.headings, other.text, now.url, score=0)]
        return kept if kept == own else []

    def stands(self, passage: Passage) -> bool:
        if not (now := self.get(passage.document)):
            return False
        return self._scoped_index.sections(self._tenant, now).has(passage.headings, passage.text)

    def _is_past(self, source: DocumentState) -> bool:
        return (now := self.get(source)) is None or now.version != source.version

    def _bounds(self, source: DocumentState) -> Iterator[Audience]:
        """Today's rights rule. Text from a version that is no more keeps every right it had."""
        if now := self.get(source):
            yield now.audience
        if not self._is_past(source):
            return
        yield source.audience
        by_id, by_version = self._last_rights
        own = by_id.get(source.document_id, [])
        if not own:  # Format 0001 kept no rights, so only the settings can add to the draft's.
            place = self._scoped_index.source_of(self._tenant, source), source.path
            own = [LastRights(source.document_id, source.version, *place, source.audience, True)]
        rows = [row for row in own if row.version == source.version or (row.is_latest and not now)]
        if not now:  # It may have been moved to a place for fewer readers.
            rows += [copy for row in rows for copy in by_version.get(row.version, ())]
        for row in rows:
            yield row.audience
            if configured := self._scoped_index.configured_audience(
                self._tenant, row.source, row.path
            ):
                yield configured

    @cached_property
    def _last_rights(self) -> tuple[dict[str, list[LastRights]], dict[str, list[LastRights]]]:
        by_id: dict[str, list[LastRights]] = {}
        by_version: dict[str, list[LastRights]] = {}
        past = {source.document_id for source in self._sources if self._is_past(source)}
        for row in last_rights(self._conn, self._tenant, past):
            by_id.setdefault(row.document_id, []).append(row)
            if row.is_latest:
                by_version.setdefault(row.version, []).append(row)
        return by_id, by_version


def passages_of(source: DocumentState, passages: Iterable[Passage]) -> list[Passage]:
    return [each for each in passages if each.document.document_id == source.document_id]


@dataclass(frozen=True, slots=True)
class Answer:
    """A text that a reviewer vouches for, for as long as what it rests on stays as it was."""

    text: str
    engine: Engine
    sources: tuple[DocumentState, ...] = ()
    citations: tuple[Citation, ...] = ()
    audience: Audience | None = None
    """A limit of its own, on top of its sources'."""
    passages: tuple[Passage, ...] = ()

    @classmethod
    def of(cls, draft: Draft) -> "Answer":
        return cls(
            draft.text, draft.engine, sources_of(draft), draft.citations, None, draft.passages
        )

    @property
    def readers(self) -> Audience:
        """Its own limit and its sources', as those were when it was written."""
        return _within_all(self.audience, *(source.audience for source in self.sources))

    def has_other_rights(self, sources: Iterable[DocumentState]) -> bool:
        """Whether somebody who may read those sources might not be allowed to read this."""
        known = {source.document_id for source in sources}
        return bool(self.audience) or any(s.document_id not in known for s in self.sources)

    def is_stale(self, current: Current) -> bool:
        return any(current.changed(source, self.passages) for source in self.sources)

    def admits(self, reader: frozenset[str], current: Current) -> bool:
        own = self.audience is None or self.audience.admits(reader)
        return own and current.readable(self.sources, reader)

    def serves(self, reader: frozenset[str], current: Current) -> bool:
        return not self.is_stale(current) and self.admits(reader, current)

    def as_draft(self) -> Draft:
        # Confidence estimates whether a text is right; a person has settled that.
        return Draft(self.text, 1.0, self.engine, citations=self.citations)

    def resting_on(self, text: str, passages: Sequence[Passage], current: Current) -> "Answer":
        """A reviewer's text with the passages that they chose. Unless it quotes those, it may
        still be drawn from a source that it has lost, and so keeps that source's rights as its own.
        """
        sources = tuple(dict.fromkeys(passage.document for passage in passages))
        links = tuple(dict.fromkeys(Citation(each.title, each.url) for each in passages))
        ids, is_quote = {s.document_id for s in sources}, any(text in p.text for p in passages)
        lost = current.bounds(source for source in self.sources if source.document_id not in ids)
        audience = _within_all(self.audience, *lost) if lost and not is_quote else self.audience
        return Answer(text, REVIEWER, sources, links, audience, tuple(passages))

    def rewritten(self, text: str, current: Current) -> "Answer":
        """This answer in the words of a reviewer, who has checked it against today's documents."""
        today = {source: current.get(source) for source in self.sources}
        sources = tuple(
            replace(source, version=now.version, is_in_force=now.is_in_force)
            if now
            else replace(source, version=_GONE)
            for source, now in today.items()
        )
        passages = tuple(p for s in self.sources for p in current.grounds(text, s, self.passages))
        # Snippets would bring back what the reviewer took out.
        links = tuple(Citation(c.title, c.url) for c in self.citations)
        citations = links if all(today.values()) else ()
        return Answer(text, REVIEWER, sources, citations, self.audience, passages)


def _within_all(*limits: Audience | None) -> Audience:
    lists = [names for each in limits if each for names in each.lists if EVERYONE not in names]
    return Audience.of(*lists or [(EVERYONE,)])


def written(text: str) -> str:
    """A reviewer's text without what a browser's edit box adds to it."""
    if not (text := text.replace("\r\n", "\n").strip()):
        raise Declined(Denial.EMPTY_ANSWER)
    if len(text) > MAX_ANSWER_CHARS:
        raise Declined(Denial.LONG_ANSWER, most=MAX_ANSWER_CHARS)
    return text
