"""What a sync did, and what it left out."""

from dataclasses import dataclass, field
from typing import Literal

from rag_index.editions.status import Cause


@dataclass(frozen=True, slots=True)
class FileProblem:
    path: str
    kind: Literal["unread", "partial", "hidden", "outdated"]
    """Not indexed; indexed in part; kept from its readers; or indexed as it was before a change."""
    cause: str
    stamp: str = ""
    """While the file keeps this stamp, a sync repeats the verdict and spares itself the file."""
    found_at: float = 0
    title: str = ""
    """For a wiki page, whose path is a number."""


@dataclass(frozen=True, slots=True)
class Caution:
    """A change that may be right, but must not pass unnoticed."""

    at: float
    text: str


@dataclass(frozen=True, slots=True)
class SetAside:
    """A document that does not answer by itself, because of its edition."""

    path: str
    title: str
    cause: Cause
    others: tuple[str, ...]
    """The paths of the documents that count instead, or that it disagrees with."""
    day: str = ""
    """When a future one takes force."""
    sources: tuple[str, ...] = ()
    """The source of each of the others."""


@dataclass(slots=True)
class SyncReport:
    collection: str
    source: str
    started_at: float
    seconds: float = 0
    listed_at: float | None = None
    """When the whole source, with its rights, was last listed: by this sync or an earlier one."""
    documents: int = 0
    """How many the index holds now. For a directory, the number of people."""
    added: int = 0
    updated: int = 0
    removed: int = 0
    rights_changed: int = 0
    embedded: int = 0
    """Windows of text that were new to the index."""
    pending: int = 0
    """Documents that are left for the next sync."""
    skipped: dict[str, int] = field(default_factory=dict)
    """Files that are no documents, by kind."""
    failures: list[str] = field(default_factory=list)
    """Why the source, or a part of it, could not be listed."""
    problems: list[FileProblem] = field(default_factory=list)
    set_aside: list[SetAside] = field(default_factory=list)
    cautions: list[Caution] = field(default_factory=list)
    """Of this sync and of recent ones, oldest first."""
    unlisted: dict[str, float] = field(default_factory=dict)
    """When each path that cannot be listed last could be."""
    emptied: dict[str, float] = field(default_factory=dict)
    """When each path whose old documents are kept was first found empty."""
    excluded: list[str] = field(default_factory=list)
    """The patterns that this sync left out on purpose."""
    crashed: bool = False

    def warn(self, text: str) -> None:
        others = [caution for caution in self.cautions if caution.text != text]
        self.cautions = [*others, Caution(self.started_at, text)]

    @property
    def new_cautions(self) -> list[str]:
        return [caution.text for caution in self.cautions if caution.at == self.started_at]

    @property
    def ok(self) -> bool:
        """Whether nothing was left out."""
        return not (self.failures or self.problems or self.pending)
