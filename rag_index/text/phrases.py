"""Finding listed words and phrases in a text, as whole words in any inflection."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

import regex

from rag_index.text.forms import normalize
from rag_index.text.inflection import inflect
from rag_index.text.lookalikes import INVISIBLE, mixes_alphabets, skeleton

# A word, or a sign that carries meaning ("100%") or ends a sentence. Other punctuation is
# skipped, so a comma or a dash inside a phrase does not hide it. An apostrophe, the Ukrainian
# letter included, splits words on both sides of the comparison.
_LETTER = r"[\p{L}\p{N}--\u02bc]"
_TOKEN = regex.compile(
    rf"(?V1)[{_LETTER}--[{INVISIBLE}]](?:[\p{{M}}{INVISIBLE}]*+{_LETTER}\p{{M}}*+)*+"
    r"|[%+#&\p{Sc}]|[.!?;](?=\s)"
)
_UKRAINIAN = regex.compile(r"(?i)[іїєґ]|\b(?:як|що|щодо|чи|це|або|мене|треба|немає)\b")
_DISGUISED = "~"


@dataclass(frozen=True, slots=True)
class Match:
    """A listed phrase, and where the text has it: `text[start:end]`."""

    phrase: str
    start: int
    end: int


class _Node:
    """The phrases that share their first words, as a tree."""

    def __init__(self) -> None:
        self.phrases: list[str] = []
        self.children: dict[str, _Node] = defaultdict(_Node)

    @cached_property
    def steps(self) -> dict[str, list[tuple["_Node", bool]]]:
        """For each form of a next word: where it leads, and whether only in Ukrainian text.

        Inflecting is slow, and no text ever reaches most words of a long phrase.
        """
        steps: dict[str, list[tuple[_Node, bool]]] = {}
        for word, child in self.children.items():
            for key, ukrainian in _keys(word).items():
                steps.setdefault(key, []).append((child, ukrainian))
        return steps


class Phrases:
    """A list of Russian, Ukrainian or English phrases, compiled once and safe to share.

    Letter case, «ё», stress marks, invisible characters and letters swapped for their twins
    from another alphabet make no difference. A search takes time linear in the text, however
    long the list is.
    """

    def __init__(self, phrases: Iterable[str]) -> None:
        self._root = _Node()
        for phrase in dict.fromkeys(phrases):
            tokens = _TOKEN.findall(phrase.strip())
            if not any(token[0].isalnum() for token in tokens):
                raise ValueError(f"the phrase {phrase!r} has no letter or digit to look for")
            node = self._root
            for token in tokens:
                node = node.children[token]
            node.phrases.append(phrase)
        self._first = self._root.steps

    def find(self, text: str) -> list[Match]:
        """Every occurrence, in the order of the text. Matches of different phrases may overlap."""
        keys = [
            _known_key(token) if len(token) < 32 else _key(token) for token in _TOKEN.findall(text)
        ]
        if self._first.keys().isdisjoint(keys):
            return []
        spans = [token.span() for token in _TOKEN.finditer(text)]
        ukrainian = _UKRAINIAN.search(text) is not None
        return [
            Match(phrase, spans[first][0], spans[last][1])
            for first, key in enumerate(keys)
            if key in self._first
            for phrase, last in self._starting_at(keys, first, ukrainian)
        ]

    def _starting_at(self, keys: list[str], at: int, ukrainian: bool) -> Iterator[tuple[str, int]]:
        nodes = [self._root]
        while nodes and at < len(keys):
            nodes = [
                child
                for node in nodes
                for child, only_ukrainian in node.steps.get(keys[at], ())
                if ukrainian or not only_ukrainian
            ]
            yield from ((phrase, at) for node in nodes for phrase in node.phrases)
            at += 1


def _key(token: str) -> str:
    plain = normalize(token)
    return _DISGUISED + skeleton(token) if mixes_alphabets(plain) else plain


_known_key = lru_cache(maxsize=1 << 16)(_key)  # For short words only, to bound its memory.


@lru_cache(maxsize=4096)
def _keys(word: str) -> dict[str, bool]:
    """The keys of a word's forms, each with whether it counts only in Ukrainian text."""
    forms = inflect(normalize(word))
    disguises = {_DISGUISED + skeleton(form) for form in forms.certain | forms.ukrainian}
    always = {_key(word), *forms.certain, *disguises}
    return dict.fromkeys(forms.ukrainian, True) | dict.fromkeys(always, False)
