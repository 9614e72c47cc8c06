"""One sheet of any workbook: what its file holds, and the rows that a person sees of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from rag_index.formats import links, ticks
from rag_index.formats.content import MAX_SHEET_CHARS, check_length, tidy
from rag_index.formats.number_formats import display, display_text, general
from rag_index.formats.tables import Cell, Row
from rag_index.text import language

_CHARS_AROUND_VALUE = 6
"""About the least that a column's name and the separators add."""


class Range(NamedTuple):
    """Rows and columns are counted from 0, and both ends are included."""

    top: int
    left: int
    bottom: int
    right: int

    def holds(self, row: int, column: int) -> bool:
        return self.top <= row <= self.bottom and self.left <= column <= self.right


@dataclass(frozen=True, slots=True)
class Style:
    code: str = ""
    """The number format."""
    struck: bool = False
    white: bool = False
    """White letters in a cell that has no colour of its own."""
    font: str = ""


class Shown(NamedTuple):
    """A number, with the text that its file has stored for it."""

    number: float
    text: str


Run = tuple[str, bool | None]
"""A part of a cell's text, and whether it is struck out. None leaves that to the cell's style."""
Value = str | float | Shown | tuple[Run, ...]


class Sheet:
    """Values are kept as they come, which takes far less memory than a grid of cells."""

    def __init__(self, name: str = "", *, from_1904: bool = False) -> None:
        self.name = name
        self.hidden_rows: set[int] = set()
        self.hidden_columns: set[int] = set()
        self.merged: list[Range] = []
        self.coloured: list[Range] = []
        """Where a table's style or a condition may fill the cells."""
        self.links: dict[tuple[int, int], str] = {}
        self.unsaved = 0
        """How many formulas have no saved result."""
        self._from_1904 = from_1904
        self._rows: defaultdict[int, dict[int, tuple[Value, Style]]] = defaultdict(dict)
        self._chars = 0

    def put(self, row: int, column: int, value: Value, style: Style) -> None:
        self._chars += _CHARS_AROUND_VALUE + (len(value) if isinstance(value, str) else 1)
        check_length(self._chars, MAX_SHEET_CHARS)
        self._rows[row][column] = value, style

    def rows(self) -> Iterator[Row]:
        """Each row is forgotten once it is given."""
        if not self._rows:
            return
        tongue, columns = self._language(), self._columns()
        starting = defaultdict(list)
        for merged in self.merged:
            starting[merged.top].append(merged)
        spanning: dict[int, tuple[int, Cell]] = {}
        """By column, the merged cell that stands in it, and its last row."""
        for row in range(min(self._rows), max(self._rows) + 1):
            values = self._rows.pop(row, {})
            cells = {at: self._cell(row, at, *held, tongue) for at, held in values.items()}
            in_view = [cell for at, cell in cells.items() if at not in self.hidden_columns]
            is_wiped = bool(in_view) and not any(in_view)
            for merged in starting.get(row, ()):
                covered = (at for at in columns if merged.left <= at <= merged.right)
                spanning |= dict.fromkeys(
                    covered, (merged.bottom, cells.get(merged.left) or Cell())
                )
            spanning = {at: held for at, held in spanning.items() if held[0] >= row}
            if row in self.hidden_rows or is_wiped:
                continue
            cells |= {at: cell for at, (_, cell) in spanning.items()}
            yield [cells.get(at) or Cell() for at in columns] if cells else []

    def _language(self) -> str:
        values = (value for row in self._rows.values() for value, _ in row.values())
        texts = (value[:100] for value in islice(values, 1000) if isinstance(value, str))
        return language(" ".join(texts))

    def _columns(self) -> list[int]:
        used = {column for row in self._rows.values() for column in row}
        first, last = min(used), max(used)
        for left, right in {(merged.left, merged.right) for merged in self.merged}:
            used.update(range(max(left, first), min(right, last) + 1))
        return sorted(used - self.hidden_columns)

    def _cell(self, row: int, column: int, value: Value, style: Style, tongue: str) -> Cell | None:
        """None for a cell whose value cannot be seen, or is struck out."""
        if style.white and not any(area.holds(row, column) for area in self.coloured):
            return None
        if isinstance(value, tuple) and not isinstance(value, Shown):
            if not (value := _unstruck(value, style)).strip():
                return None
        elif style.struck:
            return None
        if isinstance(value, Shown):
            return Cell(tidy(value.text), bare=general(value.number) if value.text else "")
        if isinstance(value, str):
            text = tidy(ticks.in_font(display_text(value, style.code), style.font))
            return Cell(text + links.address_after(text, self.links.get((row, column), "")))
        text = tidy(display(value, style.code, tongue, from_1904=self._from_1904))
        return Cell(text, bare=general(value) if text else "")


def _unstruck(runs: Iterable[Run], style: Style) -> str:
    return "".join(
        text for text, struck in runs if not (style.struck if struck is None else struck)
    )
