"""One listing of a source, and what it says of the documents that are not in it."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

from rag_index.sources.base import (
    Empty,
    Listed,
    ListedDocument,
    Skipped,
    Source,
    SourceError,
    Stray,
    Unlisted,
)
from rag_index.sync_report import FileProblem, SyncReport

log = logging.getLogger(__name__)

T = TypeVar("T")


class Survey:
    """Lists the source, and writes into `report` whatever is not a document."""

    def __init__(self, source: Source, report: SyncReport, previous: SyncReport | None) -> None:
        self.entries: dict[str, ListedDocument] = {}
        self.has_strays = False
        self._report = report
        self._gaps: dict[str, Unlisted] = {}
        self._empty: set[str] = set()
        for part in source.parts:
            before = len(self.entries)
            for item in _listing(source, part):
                self._take(item)
            if len(self.entries) == before and part not in self._gaps:
                self._empty.add(part)
        report.failures += dict.fromkeys(gap.cause for gap in self._gaps.values())
        report.unlisted = self._last_listings(previous)
        if not self._gaps:
            report.listed_at = report.started_at

    def gaps_around(self, path: str) -> list[Unlisted]:
        """If there are any, nothing is known of the document."""
        return _around(self._gaps, path)

    def unlisted_for(self, path: str) -> float:
        """Seconds since a document in a gap was last listed."""
        return self._report.started_at - min(_around(self._report.unlisted, path))

    def emptied(self, path: str) -> str | None:
        """The outermost place around a missing document that may only seem to have lost it."""
        if self.has_strays:
            return ""
        return next((prefix for prefix in _prefixes(path) if prefix in self._empty), None)

    def _take(self, item: Listed) -> None:
        report = self._report
        if isinstance(item, ListedDocument):
            self.entries.setdefault(item.path, item)
        elif isinstance(item, Unlisted):
            self._gaps[item.prefix] = item
        elif isinstance(item, Empty):
            self._empty.add(item.prefix)
        elif isinstance(item, Stray):
            self.has_strays = True
            report.failures.append(f"{item.cause}: nothing is added until that is mended")
        elif isinstance(item, Skipped):
            report.skipped[item.kind] = report.skipped.get(item.kind, 0) + 1
        else:
            report.problems.append(FileProblem(item.prefix, "hidden", item.cause))

    def _last_listings(self, previous: SyncReport | None) -> dict[str, float]:
        """Each gap has a time of its own, so that one that lasts costs no other its grace."""
        if previous is None:
            return dict.fromkeys(self._gaps, 0)
        earlier = previous.unlisted
        if not earlier and previous.listed_at != previous.started_at:
            earlier = {"": previous.listed_at or 0}
        inner = {prefix: at for prefix, at in earlier.items() if self.gaps_around(prefix)}
        return inner | {
            prefix: min(_around(earlier, prefix), default=previous.started_at)
            for prefix in self._gaps
        }


def _listing(source: Source, part: str) -> Iterator[Listed]:
    try:
        yield from source.entries(part)
    except SourceError as error:
        yield Unlisted(part, str(error))
    except Exception as error:  # Whatever the cause, old rights must still run out.
        log.exception("listing crashed")
        yield Unlisted(part, f"an unexpected {type(error).__name__}: see the log")


def _around(by_prefix: Mapping[str, T], path: str) -> list[T]:
    return [by_prefix[prefix] for prefix in _prefixes(path) if prefix in by_prefix]


def _prefixes(path: str) -> Iterable[str]:
    steps = path.split("/")
    return ("/".join(steps[:depth]) for depth in range(len(steps) + 1))
