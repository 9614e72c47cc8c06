"""A question in a conversation: it may follow up another, and may ask two things."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rag_index.search import SearchResult
from rag_index.understanding import halves, is_follow_up

Search = Callable[[Sequence[str]], SearchResult]
"""Searches for the last of some turns."""

_ALONE_BY = 0.25
"""How much surer a seeming follow-up must be without the earlier turns, to count as new."""


@dataclass(frozen=True, slots=True)
class Lookup:
    turns: tuple[str, ...]
    """The question, after the earlier ones that it was read with."""
    parts: tuple[SearchResult, ...]
    """One for each thing that it asks."""

    @property
    def confidence(self) -> float:
        return min(part.confidence for part in self.parts)


def look_up(search: Search, question: str, earlier: Sequence[str] = ()) -> Lookup:
    def after(turns: Sequence[str]) -> Lookup:
        asked = halves(question)
        parts = (search([*turns, *asked[:count]]) for count in range(1, len(asked) + 1))
        return Lookup((*turns, question), tuple(parts))

    if not (earlier and is_follow_up(question)):
        return after(())
    continued = after(earlier)
    if continued.confidence >= 1 - _ALONE_BY:
        return continued
    alone = after(())
    return alone if alone.confidence > continued.confidence + _ALONE_BY else continued
