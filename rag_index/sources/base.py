"""What a sync needs from a source: a cheap listing with rights, and the text on demand."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Protocol

from rag_index.access import Audience
from rag_index.errors import RagError
from rag_index.formats import Content
from rag_index.formats.isolation import Reader

RIGHTS_LAST = 24 * 3600
"""Seconds for which a listing, with its rights, is believed when it cannot be refreshed."""


class SourceError(RagError):
    """The source could not be asked. That says nothing about what it holds."""


@dataclass(frozen=True, slots=True)
class ListedDocument:
    """A document in a listing."""

    path: str
    suffix: str
    stamp: str
    """Changes whenever the text or the URL may have."""
    audience: Audience
    title: str
    """Used if the text names none."""
    url: str = ""
    locator: str = ""
    """For the source's own use in `load`."""
    hidden: str = ""
    """Why its rights are unknown, if they are."""


@dataclass(frozen=True, slots=True)
class Unlisted:
    """Documents at or under the path `prefix` may be missing from the listing."""

    prefix: str
    cause: str
    audience: Audience | None = None
    """If known, the most that their audience can now be."""


@dataclass(frozen=True, slots=True)
class Empty:
    """A folder with no documents in it. A disk that is not mounted looks the same."""

    prefix: str


@dataclass(frozen=True, slots=True)
class Stray:
    """A narrowed path that is not there. If it was renamed, any new document may be from it."""

    cause: str


@dataclass(frozen=True, slots=True)
class Skipped:
    """Something that is no document, such as a picture."""

    kind: str


@dataclass(frozen=True, slots=True)
class Withheld:
    """Some who may read the documents under `prefix` at the source are not in their audience."""

    prefix: str
    cause: str


Listed = ListedDocument | Unlisted | Empty | Stray | Skipped | Withheld


class Source(Protocol):
    @property
    def parts(self) -> Iterable[str]:
        """Paths that are listed apart, so that one can fail alone."""

    @property
    def rules(self) -> "Rules": ...

    def entries(self, part: str) -> Iterator[Listed]:
        """Raises `SourceError` if the listing cannot be finished."""

    def load(self, entry: ListedDocument, reader: Reader) -> Content:
        """Raises `Unreadable` or `SourceError`. A permalink in the result is absolute."""


class Rules:
    """A source's audience, and the narrower ones of paths inside it."""

    def __init__(
        self, audience: Iterable[str], narrow: Mapping[str, Iterable[str]] | None = None
    ) -> None:
        self._whole = Audience.of(audience)
        self._narrow: dict[tuple[str, ...], list[Iterable[str]]] = {}
        self._names: dict[tuple[str, ...], str] = {}
        for path, principals in (narrow or {}).items():
            self._narrow.setdefault(_steps(path), []).append(principals)
            self._names[_steps(path)] = path

    def audience(self, *paths: str) -> Audience:
        """Who may read what lies at all of these paths."""
        lists = [
            principals
            for steps in map(_steps, paths)
            for depth in range(len(steps) + 1)
            for principals in self._narrow.get(steps[:depth], ())
        ]
        return self._whole.narrowed(*lists) if lists else self._whole

    def strays(self, paths: Iterable[str]) -> list[str]:
        """The narrowed paths that are not among `paths`: a typo, or a folder that was renamed."""
        missing = dict(self._names)
        for path in paths if missing else ():
            missing.pop(_steps(path), None)
        return list(missing.values())


def matches(path: str, patterns: Iterable[str]) -> bool:
    """Whether it, or a folder around it, ends as a pattern does. `/` first means the root."""
    for pattern in patterns:
        own, wanted = _steps(path), _steps(pattern)
        starts = range(len(own) - len(wanted) + 1)
        for start in starts[:1] if pattern.startswith("/") else starts:
            if all(map(fnmatchcase, own[start:], wanted)):
                return True
    return False


def _steps(path: str) -> tuple[str, ...]:
    """Letter case and macOS's decomposed «й» must not let a file slip past its rule."""
    folded = unicodedata.normalize("NFC", path).casefold()
    return tuple(step for step in re.split(r"[/\\]", folded) if step not in ("", "."))
