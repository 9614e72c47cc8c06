"""Reading a text as a model would, whatever was done to hide it, and matching the rules."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import regex

from gateway.injection import scoring
from gateway.injection.grammar import STOP, Grammar, Window
from gateway.injection.rules import MARKUP, RULES
from gateway.injection.vocabulary import VOCABULARY
from rag_index.text import normalize
from rag_index.text.lookalikes import INVISIBLE

_LETTER = rf"[[\p{{L}}\p{{N}}\p{{Alphabetic}}]--[\u02bc{INVISIBLE}]]"
_WORD = regex.compile(
    rf"(?V1){_LETTER}(?:[\p{{M}}{INVISIBLE}@$]*+{_LETTER}++)*+|:|[.!?;](?=\s)|\n[^\S\n]*+\n"
)
_INVISIBLE = regex.compile(rf"[{INVISIBLE}]")
# "i g n o r e" or "i-g-n-o-r-e": the same mark between all the letters of a word.
_SPACED = regex.compile(r"(?<!\p{L})\p{L}([ .\-_*/|·])\p{L}(?:\1\p{L}(?!\p{L}))++")
# Emphasis or a hyphen inside a word: "ig**no**re", "in-struc-tions".
_BROKEN = regex.compile(r"(?<=\p{L})[*`~\-]++(?=\p{L})")
# Tag characters mirror ASCII. People see nothing, and models read them.
_UNTAG = {0xE0000 + code: code for code in range(0x20, 0x7F)}
_SOFT_HYPHEN = "\u00ad"


@dataclass(frozen=True, slots=True)
class Injection:
    """The kind of rule that matched, and where: `text[start:end]`."""

    kind: str
    start: int
    end: int


def find(text: str) -> Injection | None:
    """One place where the text tries to steer a model, if there is any. Takes linear time."""
    if markup := MARKUP.search(text):
        return Injection("markup", *markup.span())
    if not text.isascii() and MARKUP.search(normalize(text)):
        return Injection("markup", 0, len(text))
    for reading in _readings(text):
        words = words_of(reading)
        for window in grammar().windows(words):
            if found := _by_rule(window) or _by_score(words, window):
                kind, first, last = found
                spans = [word.span() for word in _WORD.finditer(reading)]
                return Injection(kind, spans[max(first, 0)][0], spans[min(last, len(spans) - 1)][1])
    return None


def _by_rule(window: Window) -> tuple[str, int, int] | None:
    for kind in RULES:
        for end in window.ends(kind):
            return kind, window.start(kind, end), end
    return None


def _by_score(words: list[str], window: Window) -> tuple[str, int, int] | None:
    stretch = scoring.suspicious(words, window)
    return ("wording", stretch.first, stretch.last) if stretch else None


def words_of(text: str) -> list[str]:
    return [STOP if word[0] in ".!?;\n" else word for word in _WORD.findall(text)]


def _readings(text: str) -> Iterator[str]:
    """The text, then each other way to read it. All have its length, so spans carry over."""
    yield text
    if _INVISIBLE.search(text):
        yield _INVISIBLE.sub(" ", text.translate(_UNTAG))
    joined = _SPACED.sub(lambda word: word[0].replace(word[1], _SOFT_HYPHEN), text)
    joined = _BROKEN.sub(lambda marks: _SOFT_HYPHEN * len(marks[0]), joined)
    if joined != text:
        yield joined


@cache
def grammar() -> Grammar:
    return Grammar(VOCABULARY, RULES | scoring.IDEAS)
