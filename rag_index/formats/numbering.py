"""Automatic numbers of clauses, which files do not store: programs count them as they draw."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

_ALPHABETS = {"a": "abcdefghijklmnopqrstuvwxyz", "а": "абвгдежзиклмнопрстуфхцчшщыэюя"}
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
_MAX_LETTERED = 3999


def numeral(number: int, style: str) -> str:
    """A style is named by its first numeral: `1`, `01`, `a`, `I`, the Russian `а`; or is ""."""
    if style.isdecimal():
        return str(number).zfill(len(style))
    if style.lower() not in (*_ALPHABETS, "i") or not 0 < number <= _MAX_LETTERED:
        return style and str(number)
    if letters := _ALPHABETS.get(style.lower()):
        rounds, at = divmod(number - 1, len(letters))
        text = letters[at] * (rounds + 1)
    else:
        text = ""
        for sign, worth in _ROMAN.items():
            times, number = divmod(number, worth)
            text += sign * times
    return text.upper() if style.isupper() else text


@dataclass(frozen=True, slots=True)
class Level:
    """How the items at one depth of a list are numbered."""

    template: str = ""
    """Such as `%1.%2.`, in which `%1` is the number of the outermost item. Empty for bullets."""
    style: str = "1"
    start: int = 1
    arabic: bool = False
    """Whether the outer numbers are written in digits too: 2.1 under II."""
    restarts_after: int = 9
    """How many of the outer levels make this one start again."""


class Count:
    """The place that one list has reached."""

    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}

    def next(self, levels: Mapping[int, Level], depth: int, start: int | None = None) -> str:
        """The label of the next item at `depth`, counted from 0. `start` sets its number."""

        def level(at: int) -> Level:
            return levels.get(at, Level())

        def written(place: re.Match[str]) -> str:
            at = int(place[1]) - 1
            style = "1" if level(depth).arabic else level(at).style
            return numeral(numbers.get(at, level(at).start), style)

        numbers = {at: level(at).start for at in range(min(depth, 9))} | {
            at: number
            for at, number in self._numbers.items()
            if at <= depth or depth >= level(at).restarts_after
        }
        numbers[depth] = numbers.get(depth, level(depth).start - 1) + 1 if start is None else start
        self._numbers = numbers
        return re.sub(r"%([1-9])", written, level(depth).template).strip()
