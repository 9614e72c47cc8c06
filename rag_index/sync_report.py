"""What a sync did, and what it left out."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True, slots=True)
class Problem:
    path: str
    kind: Literal["unread", "partial", "hidden", "outdated"]
    """Not indexed; indexed in part; kept from its readers; or indexed as it was before a change."""
    cause: str
    stamp: str = ""
    """While the file keeps this stamp, a sync repeats the verdict and spares itself the file."""
    found_at: float = 0
    title: str = ""
    """For a wiki page, whose path is a number."""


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
    problems: list[Problem] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        """Whether nothing was left out."""
        return not (self.failures or self.problems or self.pending)
