"""Bringing the index in line with one source.

The index is the only record of progress: each document carries the stamp under which it was
read, so a sync that is killed loses one batch and the next one goes on from there.
"""

from collections import Counter
from collections.abc import Generator
from dataclasses import astuple

from rag_index import formats
from rag_index.access import MISSING, NOBODY, Audience
from rag_index.documents import Document, DocumentInfo
from rag_index.formats import Unreadable
from rag_index.formats.isolation import Reader
from rag_index.hashing import digest
from rag_index.index import Index
from rag_index.sources.base import RIGHTS_LAST, ListedDocument, Source, SourceError
from rag_index.sources.folder import Folder
from rag_index.survey import Survey
from rag_index.sync_report import FileProblem, SyncReport

_DAY = 24 * 3600
_RETRY_AFTER = _DAY
_EMPTIED_KEPT_DAYS = 30
_BATCH_DOCUMENTS = 32
_BATCH_CHARS = 100_000
_MAX_ERRORS_IN_A_ROW = 5


class Sync:
    """Call `survey` and `apply_rights`, run through `read` while there is time, then `finish`."""

    def __init__(
        self,
        index: Index,
        source: Source,
        reader: Reader,
        report: SyncReport,
        previous: SyncReport | None = None,
        *,
        reread: bool = False,
        allow_empty: bool = False,
        new_rules: bool = False,
    ) -> None:
        """`new_rules` says that the indexed rights come from settings that no longer hold."""
        self.report = report
        self._index = index
        self._source = source
        self._reader = reader
        self._reread = reread
        self._allow_empty = allow_empty
        self._new_rules = new_rules
        self._previous = previous
        self._abilities = formats.abilities()
        self._verdicts = {p.path: p for p in previous.problems} if previous else {}
        self._failed = {path: p for path, p in self._verdicts.items() if p.found_at and not p.stamp}
        """What the source did not give when it was last asked."""
        self._known = {
            document.path: document for document in index.listing(report.collection, report.source)
        }
        self._to_read: list[ListedDocument] = []
        self._missing: list[DocumentInfo] = []
        self._gone: list[str] = []
        """Those of the missing that are to be deleted."""
        self._returned = 0
        self._rights: dict[str, Audience] = {}
        report.listed_at = previous.listed_at if previous else None

    def survey(self) -> Survey:
        """List the source, and compare it with the index."""
        survey = Survey(self._source, self.report, self._previous)
        for path, entry in survey.entries.items():
            if not survey.has_strays or path in self._known:
                self._compare(entry)
        for path in sorted(self._known.keys() - survey.entries.keys()):
            known = self._known[path]
            if survey.gaps_around(path) and known.audience != MISSING:
                self._keep_unlisted(known, survey)
            else:
                self._missing.append(known)
        self._choose_deletions(survey)
        self._to_read.sort(key=self._turn)
        self.report.pending = len(self._to_read)
        return survey

    def apply_rights(self) -> None:
        """All at once, and ahead of the slow reading."""
        # What is gone is only hidden for now: if a file was moved, its vectors serve again.
        vanished = [known.id for known in self._missing if known.audience != MISSING]
        if changes := dict.fromkeys(vanished, MISSING) | self._rights:
            self._index.restrict(self.report.collection, changes)
        self.report.removed += len(vanished)

    def read(self) -> Generator[None, None, None]:
        """Index what changed, what is new, then what failed before. Yields after each document."""
        batch: list[Document] = []
        chars = errors = 0
        queue = iter(self._to_read)
        try:
            for entry in queue:
                try:
                    document = self._load(entry)
                except SourceError as error:
                    self._note_failure(entry, str(error), self.report.started_at)
                    document, errors = None, errors + 1
                else:
                    errors = 0
                self.report.pending -= 1
                if errors == _MAX_ERRORS_IN_A_ROW and self.report.pending:
                    self.report.failures.append("stopped: the source no longer gives documents")
                    break
                if document:
                    batch.append(document)
                    chars += sum(len(block.text) for block in document.blocks)
                if len(batch) >= _BATCH_DOCUMENTS or chars >= _BATCH_CHARS:
                    self._put(batch)
                    batch, chars = [], 0
                yield
        except GeneratorExit:
            pass  # The caller is out of time; what has been read is still worth keeping.
        for entry in queue:
            if failure := self._failed.get(entry.path):  # It keeps its place in the queue.
                self._note_failure(entry, failure.cause, failure.found_at)
        self._put(batch)
        self._reader.close()

    def finish(self) -> SyncReport:
        if self._gone:
            self._index.delete(self.report.collection, self._gone)
        self.report.added += self._returned
        served = sum(known.audience != MISSING for known in self._known.values())
        self.report.documents = served + self.report.added - self.report.removed
        self.report.problems.sort(key=lambda problem: problem.path)
        return self.report

    def _choose_deletions(self, survey: Survey) -> None:
        """An unmounted disk and a token without rights both list nothing, and both come back."""
        report, now = self.report, self.report.started_at
        since = self._previous.emptied if self._previous else {}
        kept: Counter[str] = Counter()
        for known in self._missing:
            place = survey.emptied(known.path)
            if place is None and survey.gaps_around(known.path):
                report.emptied |= since
            elif (
                place is None
                or self._allow_empty
                or now - since.get(place, now) >= _EMPTIED_KEPT_DAYS * _DAY
            ):
                self._gone.append(known.id)
            else:
                report.emptied[place] = since.get(place, now)
                kept[place] += known.audience != MISSING
        for place, count in kept.items() if not survey.has_strays else ():
            text = (
                f"{place or 'the source'} lists no documents, so its old ones are not served. They"
                f" are deleted after {_EMPTIED_KEPT_DAYS} days, or by `index --allow-empty`"
            )
            if place in self._source.parts:
                report.failures.append(text)
            elif count:
                report.warn(text)

    def _compare(self, entry: ListedDocument) -> None:
        known = self._known.get(entry.path)
        self._returned += known is not None and known.audience == MISSING
        if entry.hidden:
            self._hide(entry.path, entry.title, entry.hidden)
        elif self._reread or not self._is_current(entry, known):
            self._to_read.append(entry)
            if known:  # The old text must not reach the readers of the new.
                self._set_rights(known, known.audience.narrowed(*entry.audience.lists))
        elif known and entry.suffix not in formats.SELF_RESTRICTING:
            self._set_rights(known, entry.audience)

    def _is_current(self, entry: ListedDocument, known: DocumentInfo | None) -> bool:
        if known and known.fingerprint == self._fingerprint(entry, known.audience, whole=True):
            return True
        verdict = self._verdicts.get(entry.path)
        if not verdict or verdict.stamp != self._stamp(entry):
            return False
        if self.report.started_at - verdict.found_at > _RETRY_AFTER:
            return False
        if known:
            stands = known.fingerprint == self._fingerprint(entry, known.audience, whole=False)
        else:
            stands = verdict.kind == "unread"
        if stands:
            self.report.problems.append(verdict)
        return stands

    def _turn(self, entry: ListedDocument) -> tuple[float, bool]:
        """Failures go last, the oldest first, so that those that last hold up no other document."""
        failure = self._failed.get(entry.path)
        return failure.found_at if failure else 0, entry.path not in self._known

    def _note_failure(self, entry: ListedDocument, cause: str, when: float) -> None:
        old = entry.path in self._known
        problem = FileProblem(entry.path, "outdated" if old else "unread", cause, found_at=when)
        self.report.problems.append(problem)

    def _stamp(self, entry: ListedDocument) -> str:
        limits = astuple(self._reader.limits)
        return digest(entry.stamp, self._abilities.get(entry.suffix), limits)

    def _fingerprint(self, entry: ListedDocument, audience: Audience, *, whole: bool) -> str:
        """Front matter is known only from the text, so any change of rights means a new read."""
        in_text = entry.suffix in formats.SELF_RESTRICTING
        rights = (entry.audience.lists, audience.lists) if in_text else None
        return digest(entry.stamp, self._abilities.get(entry.suffix), whole, rights)

    def _keep_unlisted(self, known: DocumentInfo, survey: Survey) -> None:
        if self._new_rules:
            self._hide(known.path, known.title, "it has not been listed under the new settings")
        elif survey.unlisted_for(known.path) >= RIGHTS_LAST:
            self._hide(known.path, known.title, "it has not been listed for a day")
        else:
            gaps = survey.gaps_around(known.path)
            bounds = [self._source.rules.audience(known.path), *(gap.audience for gap in gaps)]
            lists = (names for bound in bounds if bound for names in bound.lists)
            self._set_rights(known, known.audience.narrowed(*lists))

    def _hide(self, path: str, title: str, cause: str) -> None:
        self.report.problems.append(FileProblem(path, "hidden", cause, title=title))
        if path in self._known:
            self._set_rights(self._known[path], NOBODY)

    def _set_rights(self, known: DocumentInfo, audience: Audience) -> None:
        if audience != known.audience:
            self._rights[known.id] = audience
            self.report.rights_changed += known.audience != MISSING

    def _load(self, entry: ListedDocument) -> Document | None:
        report, verdict = self.report, (self._stamp(entry), self.report.started_at)
        try:
            content = self._source.load(entry, self._reader)
        except Unreadable as error:
            report.problems.append(FileProblem(entry.path, "unread", str(error), *verdict))
            if entry.path in self._known:  # Its old text and rights no longer hold.
                self._index.delete(report.collection, [self._known[entry.path].id])
                report.removed += 1
            return None
        if content.unread:
            report.problems.append(FileProblem(entry.path, "partial", content.unread, *verdict))
        audience = entry.audience.narrowed(content.readers) if content.readers else entry.audience
        return Document(
            collection=report.collection,
            source=report.source,
            path=entry.path,
            title=content.title or entry.title,
            audience=audience,
            blocks=content.blocks,
            url=content.permalink or entry.url,
            fingerprint=self._fingerprint(entry, audience, whole=not content.unread),
            is_file=isinstance(self._source, Folder),
        )

    def _put(self, batch: list[Document]) -> None:
        if batch:
            self.report.embedded += self._index.put(batch)
        for document in batch:
            known = self._known.get(document.path)
            self.report.added += known is None
            self.report.updated += known is not None and known.version != document.info.version
