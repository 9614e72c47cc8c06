"""A small pattern language over words, matched in linear time.

A pattern is a row of steps:

    word      that word                 word*    any word that begins so
    NAME      one of NAME's patterns    a|b|C    any of these
    ~3        up to 3 words of the same sentence
    >20       up to 20 words, across sentences
    !NAME     the word before this point is not one of NAME's
    -NAME     the word after this point is not one of NAME's

All starting places are tried at once. A set of places is an integer with a bit for each word,
so a step is a mask and a shift, and nothing ever backtracks.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, reduce
from operator import or_

from rag_index.text import normalize
from rag_index.text.lookalikes import mixes_alphabets, skeleton

STOP = "."
"""The word that stands for the end of a sentence."""

Places = int
Masks = Mapping[str, Places]
"""For each class of words, the places where the text has one."""
Step = Callable[[Places, Masks], Places]
"""From where a step may begin to where the next one may."""

# A long text is read in overlapping windows, since setting a bit copies the whole mask.
_STRIDE, _LONGEST_MATCH = 2000, 96

_DIGITS_AS_LETTERS = str.maketrans("0134567lзб@$", "oieasбtieбas")


def _looks(word: str) -> str:
    return "~" + skeleton(word).translate(_DIGITS_AS_LETTERS)


@dataclass(frozen=True, slots=True)
class Window:
    """Words are numbered as in the whole text, which has a `STOP` before it and one after."""

    rules: Mapping[str, list[Step]]
    masks: Masks
    starts: Places
    offset: int
    words: range

    def ends(self, rule: str) -> Iterator[int]:
        """The last word of each match, in order."""
        places = self._run(rule, self.starts)
        while places:
            yield self.offset + (places & -places).bit_length() - 2
            places &= places - 1

    def start(self, rule: str, end: int) -> int:
        """The first word of the shortest match that ends at `end`."""
        after = end - self.offset + 1
        first = next(at for at in range(after, -1, -1) if self._run(rule, 1 << at) >> after & 1)
        return self.offset + first

    def _run(self, rule: str, starts: Places) -> Places:
        return reduce(or_, (row(starts, self.masks) for row in self.rules[rule]))


class Grammar:
    def __init__(self, names: Mapping[str, str], rules: Mapping[str, str]) -> None:
        """Both map a name to patterns, separated by commas or line breaks."""
        self._names = names
        self._classes: dict[str, set[str]] = defaultdict(set, {STOP: {STOP}})
        self._choice = cache(self._compile_choice)
        self._remembered = lru_cache(1 << 16)(self._classes_of)  # Short words, to bound memory.
        self._rules = {
            name: [self._compile(pattern) for pattern in _patterns(patterns)]
            for name, patterns in rules.items()
        }

    def windows(self, words: Sequence[str]) -> Iterator["Window"]:
        """The text in stretches that overlap by more than any match is long."""
        padded = [STOP, *words, STOP]
        for offset in range(0, len(words), _STRIDE):
            masks: dict[str, Places] = defaultdict(int)
            stretch = padded[offset : offset + _STRIDE + _LONGEST_MATCH]
            for place, word in enumerate(stretch):
                for name in self._remembered(word) if len(word) < 32 else self._classes_of(word):
                    masks[name] |= 1 << place
            # After the first stretch, the first word is there only for `!NAME` to look at.
            starts = (1 << len(stretch)) - (2 if offset else 1)
            held = range(offset, min(offset - 1 + len(stretch), len(words)))
            yield Window(self._rules, masks, starts, offset - 1, held)

    def _classes_of(self, word: str) -> tuple[str, ...]:
        key = normalize(word)
        if mixes_alphabets(key) or (len(key) > 2 and not key.isalpha() and not key.isdigit()):
            key = _looks(word)
        keys = [key, *(key[:length] + "*" for length in range(2, min(len(key), 20) + 1))]
        return tuple({name for key in keys for name in self._classes.get(key, ())})

    def _compile(self, pattern: str) -> Step:
        steps = [self._compile_step(step) for step in pattern.split()]

        def row(places: Places, masks: Masks) -> Places:
            for step in steps:
                if not (places := step(places, masks)):
                    break
            return places

        return row

    def _compile_step(self, step: str) -> Step:
        sign, rest = step[0], step[1:]
        if sign in "~>":
            return _gap(int(rest), across_sentences=sign == ">")
        if sign in "!-":
            self._choice(rest)
            shift = 1 if sign == "!" else 0
            return lambda places, masks: places & ~(masks[rest] << shift)
        return self._choice(step)

    def _compile_choice(self, choice: str) -> Step:
        """Single words share one mask. Longer patterns are tried only where one may begin."""
        opening = f"{choice} ..."
        rows = []
        for pattern in self._spelled_out(choice):
            first, *more = pattern.split()
            if more:
                rows.append(self._compile(pattern))
            for word in self._first_words(first):
                for key in (word, _looks(word)):
                    self._classes[key].add(opening if more else choice)

        def any_of(places: Places, masks: Masks) -> Places:
            ends = (places & masks[choice]) << 1
            if places := places & masks[opening]:
                for row in rows:
                    ends |= row(places, masks)
            return ends

        return any_of

    def _spelled_out(self, choice: str) -> Iterator[str]:
        for option in choice.split("|"):
            if not option.isupper():
                yield option
                continue
            for pattern in _patterns(self._names[option]):
                yield from [pattern] if " " in pattern else self._spelled_out(pattern)

    def _first_words(self, choice: str) -> Iterator[str]:
        for pattern in self._spelled_out(choice):
            yield from self._first_words(pattern.split()[0]) if " " in pattern else [pattern]


def _patterns(text: str) -> list[str]:
    return [part.strip() for part in text.replace("\n", ",").split(",") if part.strip()]


def _gap(words: int, *, across_sentences: bool) -> Step:
    def skip(places: Places, masks: Masks) -> Places:
        passable = -1 if across_sentences else ~masks[STOP]
        for _ in range(words):
            places |= (places & passable) << 1
        return places

    return skip
