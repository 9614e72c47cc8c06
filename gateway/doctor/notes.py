"""One line of the doctor's report."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Note:
    level: Literal["ok", "warning", "problem"]
    """A problem stops the gateway or a part of it; with a warning it works, but not at its best."""
    topic: str
    finding: str
    remedy: str | None = None


def ok(topic: str, finding: str) -> Note:
    return Note("ok", topic, finding)


def warning(topic: str, finding: str, remedy: str) -> Note:
    return Note("warning", topic, finding, remedy)


def problem(topic: str, finding: str, remedy: str) -> Note:
    return Note("problem", topic, finding, remedy)
