"""Slang, abbreviations and everyday words, with what documents call them."""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib import resources

from rag_index.text.phrases import Phrases

Meanings = Mapping[str, tuple[str, ...]]
"""For words as they stand in a question, other ways to say them, the likeliest first."""


class Glossary:
    def __init__(self, entries: Mapping[str, str]) -> None:
        """Each side of an entry is a list, separated by commas."""
        self._meanings: dict[str, tuple[str, ...]] = {}
        for said, meant in entries.items():
            for phrase in _listed(said):
                self._meanings[phrase] = self._meanings.get(phrase, ()) + _listed(meant)
        self._phrases = Phrases(self._meanings)

    def find(self, text: str) -> Meanings:
        """Of phrases that overlap, the first and longest counts."""
        found, reached = {}, 0
        for match in sorted(self._phrases.find(text), key=lambda match: (match.start, -match.end)):
            if match.start >= reached:
                found[text[match.start : match.end]] = self._meanings[match.phrase]
                reached = match.end
        return found


@cache
def built_in() -> Glossary:
    file = resources.files(__package__).joinpath("glossary.toml")
    return Glossary(tomllib.loads(file.read_text("utf-8")))


def _listed(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))
