"""Trigger words: subjects on which a person checks every answer."""

from collections.abc import Iterable
from typing import NamedTuple

from gateway.review.subjects import default_subjects
from rag_index.text.phrases import Phrases


class Span(NamedTuple):
    """`text[start:end]`."""

    start: int
    end: int


class Triggers:
    """A list of words or phrases, found whole in any inflection and letter case.

    With no list, the default subjects.
    """

    def __init__(self, words: Iterable[str] | None = None) -> None:
        self._phrases = default_subjects() if words is None else Phrases(words)

    def find(self, text: str) -> list[Span]:
        """Where the text has them: in order and never overlapping, so that a page can mark them."""
        spans: list[Span] = []
        for match in self._phrases.find(text):
            if spans and match.start < spans[-1].end:
                spans[-1] = Span(spans[-1].start, max(spans[-1].end, match.end))
            else:
                spans.append(Span(match.start, match.end))
        return spans
