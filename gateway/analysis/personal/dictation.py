"""Runs of digits in folded text, whether written as figures or dictated as words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rag_index.text.numerals import CARDINALS, by_name

_DIGITS = "oh|o единица двойка тройка четверка пятерка шестерка семерка восьмерка девятка"
_PLURALS = (
    "ноля|нуля|нолей|нулей|zeros|zeroes единицы|единиц|ones двойки|двоек|twos тройки|троек|threes "
    "четверки|четверок|fours пятерки|пятерок|fives шестерки|шестерок|sixes семерки|семерок|sevens "
    "восьмерки|восьмерок|eights девятки|девяток|nines"
)


def _table(row: str) -> dict[str, int]:
    return {word: value for value, cell in enumerate(row.split()) for word in cell.split("|")}


_VALUES = by_name(CARDINALS) | _table(_DIGITS)
_REPEATED = _table(_PLURALS)  # «три семёрки» is 777.
_TIMES = {"double": 2, "triple": 3}
_SCALES = {"hundred": 100, "thousand": 1000, "тысяча": 1000, "тысячи": 1000, "тысяч": 1000}

_WORDS = sorted({*_VALUES, *_REPEATED, *_TIMES, *_SCALES})
_FIRST_LETTERS = "".join(sorted({word[0] for word in _WORDS}))
_TOKEN = rf"(?:[0-9]++|(?:{'|'.join(_WORDS)})\b)"
_FILLER = r"(?:э+м?|м+|так|дальше|потом|тире|дефис|u+[hm]+|er|dash|hyphen|then|(?<=hundred )and)\b"
_GAP = rf"[\s,.…()-]{{1,6}}+(?:{_FILLER}[\s,.…-]{{1,4}}+){{0,2}}"
_RUN = re.compile(rf"(?:(?<![0-9])(?=[0-9])|\b(?=[{_FIRST_LETTERS}])){_TOKEN}(?:{_GAP}{_TOKEN})*+")
_PART = re.compile(r"[0-9]+|[^\W\d]+|[,…\n]|\.(?=\s)")

SHORTEST = 7
"""Digits in the shortest personal number, a local phone."""
LONGEST = 400
"""Characters of a run that are worth reading: several dictated numbers in a row."""


@dataclass(slots=True)
class Piece:
    """Digits said in one breath: between commas, full stops or the seams of segments."""

    start: int
    end: int
    digits: str


def runs(text: str) -> Iterator[tuple[int, int]]:
    """Where numbers follow each other with nothing but pauses between them."""
    return (run.span() for run in _RUN.finditer(text) if run.end() - run.start() >= SHORTEST)


def closing_run(text: str) -> tuple[int, int] | None:
    """The run, however short, with which the text ends."""
    end = len(text.rstrip(" .,…-"))
    spans = (run.span() for run in _RUN.finditer(text, max(0, end - LONGEST), end))
    return next((span for span in spans if span[1] == end), None)


def read(text: str, start: int, end: int) -> list[Piece]:
    """The digits of a run: «девятьсот шестнадцать, сорок пять» is 916, then 45."""
    pieces: list[Piece] = []
    reader = _Reader()
    for part in _PART.finditer(text, start, end):
        word = part[0]
        if not word.isalnum():
            reader = _Reader()
            continue
        fresh = not reader.started
        if reader.hear(word):
            if fresh:
                pieces.append(Piece(part.start(), part.end(), ""))
            pieces[-1].end, pieces[-1].digits = part.end(), reader.digits
    return pieces


class _Reader:
    """Adds each word to the number before it if it fits there, or else starts the next one."""

    def __init__(self) -> None:
        self.started = False
        self._done = ""
        self._value: int | None = None
        self._room = 0  # Words for less than this still belong to `_value`.
        self._times = 1

    @property
    def digits(self) -> str:
        return self._done if self._value is None else f"{self._done}{self._value}"

    def hear(self, word: str) -> bool:
        """False for a filler."""
        if word.isdigit() and word[0] != "0" and len(word) < len(str(self._room)):
            self._add(int(word))  # «девятьсот 15»
        elif word.isdigit():
            self._append(word)
        elif word in _VALUES:
            self._add(_VALUES[word])
        elif word in _TIMES:
            self._times = _TIMES[word]
        elif word == "тысяча" and self._value != 1:
            self._add(1000)
        elif word in _SCALES:
            self._scale(_SCALES[word])
        elif word in _REPEATED:
            before, count = self.digits[:-1], int(self.digits[-1:] or 1)
            self._done, self._value, self._room = before + str(_REPEATED[word]) * count, None, 0
        else:
            return False
        self.started = True
        return True

    def _append(self, digits: str) -> None:
        self._done = self.digits + digits * self._times
        self._value, self._room, self._times = None, 0, 1

    def _add(self, value: int) -> None:
        if self._times > 1:
            self._append(str(value))
            return
        if self._value is not None and 0 < value < self._room:
            self._value += value
        else:
            self._done, self._value = self.digits, value
        self._room = 10 ** (len(str(value)) - 1) if value >= 20 else 0

    def _scale(self, scale: int) -> None:
        if self._value is None:
            self._value = scale
        elif self._value > 1000 and scale == 100:  # "four thousand one hundred"
            self._value += self._value % 10 * 99
        else:
            # Only the last word is scaled: «сорок четыре тысячи» in a card is 40, then 4000.
            head, last = divmod(self._value, 10)
            if head and last:
                self._done += str(head * 10)
                self._value = last
            self._value *= scale
        self._room = scale
