"""What a search for personal data finds."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["email", "phone", "card", "inn", "snils"]


@dataclass(frozen=True, slots=True)
class Detail:
    """A stretch of text to mask."""

    start: int
    end: int
    kind: Kind | None
    """None when it only may be personal, as a misheard card number is: masked, not reported."""
