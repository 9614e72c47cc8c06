"""Slang, abbreviations and everyday words, with what documents call them."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from importlib import resources

from rag_index.text import terms
from rag_index.text.phrases import Phrases

Meanings = Mapping[str, tuple[str, ...]]
"""For words as they stand in a question, other ways to say them, the likeliest first."""

_SEPARATOR = re.compile(r"[,;\n]| / ")  # A slash with no spaces is a part of «з/п».


class Glossary:
    def __init__(self, entries: Mapping[str, str]) -> None:
        self._meanings: dict[str, tuple[str, ...]] = {}
        for said, meant in entries.items():
            for phrase in listed(said):
                self._meanings[phrase] = self._meanings.get(phrase, ()) + listed(meant)
        self._phrases = Phrases(self._meanings)

    def find(self, text: str) -> Meanings:
        """Of phrases that overlap, the first and longest counts."""
        found, reached = {}, 0
        for match in sorted(self._phrases.find(text), key=lambda match: (match.start, -match.end)):
            said = text[match.start : match.end]
            # An entry for «ПО» or "IT" is not for «по» or "it".
            if match.start >= reached and (terms(said) or not terms(match.phrase)):
                found[said] = self._meanings[match.phrase]
                reached = match.end
        return found


@cache
def built_in() -> Glossary:
    file = resources.files(__package__).joinpath("glossary.toml")
    return Glossary(tomllib.loads(file.read_text("utf-8")))


def listed(text: str) -> tuple[str, ...]:
    """The phrases on one side of an entry."""
    return tuple(filter(None, map(str.strip, _SEPARATOR.split(text))))
