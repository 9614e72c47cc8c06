"""What comparing a document with all the others found."""

import json
from dataclasses import asdict, dataclass
from datetime import date
from functools import lru_cache
from typing import Literal

Cause = Literal[
    "", "repealed", "marked", "expired", "older", "draft", "future", "operator", "disagrees"
]


@dataclass(frozen=True, slots=True)
class Status:
    """Dates are ISO strings, so that a change of day needs no sync."""

    label: str = ""
    """The part of its path that tells it from others with its title."""
    starts: str = ""
    ends: str = ""
    """The first day on which it is not in force."""
    cause: Cause = ""
    """Why it ends."""
    instead: tuple[str, ...] = ()
    """The ids of the documents that count while it does not."""
    rivals: tuple[str, ...] = ()
    """The ids of those that seem to be editions of it, in an order that nothing shows."""
    marks: tuple[str, ...] = ()
    """The years, versions and names by which a question may ask for it and not for those."""

    def is_future(self, today: date) -> bool:
        return today.isoformat() < self.starts

    def has_ended(self, today: date) -> bool:
        return bool(self.ends) and self.ends <= today.isoformat()

    def is_in_force(self, today: date) -> bool:
        return not (self.is_future(today) or self.has_ended(today))

    def to_json(self) -> str:
        return json.dumps({name: value for name, value in asdict(self).items() if value})


ALREADY = date.min.isoformat()
"""The end of a document that ended on an unknown day."""


@lru_cache(maxsize=4096)
def status_from(text: str) -> Status:
    fields = json.loads(text)
    lists = {name: tuple(value) for name, value in fields.items() if isinstance(value, list)}
    return Status(**fields | lists)
