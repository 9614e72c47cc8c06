"""Tables, as rows that read on their own: `City: Kazan; Per diem: 700`."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby, pairwise, zip_longest

from rag_index.formats.content import Outline, tidy

_AMOUNT = re.compile(r"(?!(?:19|20)\d\d$)[-+$€₽]? ?\d[\d .,:/-]*[%$€₽]?")
"""A number or a date. A year is left out, since it often names a column."""
_MAX_NAME = 150


@dataclass(eq=False, slots=True)
class Cell:
    """A merged cell is one object that stands in several places of the grid."""

    text: str = ""
    is_header: bool = False
    tables: list["Grid"] = field(default_factory=list)
    bare: str = ""
    """The number that a cell displays with a currency, or in some other dress."""


Row = list[Cell]
Grid = list[Row]


def grid_of(rows: Iterable[Iterable[str]]) -> Grid:
    return [[Cell(tidy(text)) for text in row] for row in rows]


def merge(grid: Grid, top: int, left: int, bottom: int, right: int) -> None:
    """Make the cell at the top left stand in the whole of a range, ends included."""
    if 0 <= top < len(grid) and 0 <= left < len(grid[top]):
        for row in grid[top : bottom + 1]:
            row[left : right + 1] = [grid[top][left]] * len(row[left : right + 1])


def add_table(
    outline: Outline, grid: Grid, *, headed: bool = False, lead: str = "", more: Iterable[Row] = ()
) -> None:
    """`headed` says that tables of this kind name their columns unless they plainly do not.

    `more` is the rest of a table that is too long to hold, of which `grid` is the top.
    """
    rows = [row for row in grid if filled(row)]
    start = preamble(grid)
    for row in rows[:start]:
        _add_row(outline, row, [], lead)
    rows = rows[start:]
    depth = _header_depth(rows, headed)
    names = [
        " / ".join(dict.fromkeys(cell.text for cell in column if cell.text))
        for column in zip_longest(*rows[:depth], fillvalue=Cell())
    ]
    section = lead
    for row in chain(rows[depth:], more):
        if _is_section(row):
            _add_row(outline, row, [], lead)
            section = f"{lead}{row[0].text} — "
        else:
            _add_row(outline, row, names, section)


def _add_row(outline: Outline, row: Row, names: Sequence[str], lead: str) -> None:
    parts = []
    for cell, places in groupby(enumerate(row), lambda place: place[1]):
        if cell.text:
            spanned = (names[at] for at, _ in places if at < len(names) and names[at])
            name = ", ".join(dict.fromkeys(spanned)).rstrip(":")
            parts.append(f"{name}: {cell.text}" if name else cell.text)
    if len(parts) == 2 and not names:
        parts = [f"{parts[0].rstrip(':')}: {parts[1]}"]
    if parts:
        outline.add(lead + "; ".join(parts), "table_row")
    for cell in filled(row):
        inner_lead = f"{lead}{parts[0][:_MAX_NAME]} — " if parts else lead
        while cell.tables:  # Taken out, so that a cell that spans rows gives them once.
            add_table(outline, cell.tables.pop(0), lead=inner_lead)


def filled(row: Row) -> list[Cell]:
    return [cell for cell in dict.fromkeys(row) if cell.text or cell.tables]


def _is_section(row: Row) -> bool:
    """One short cell across the table, which says what the rows below are about."""
    return len(row) > 1 and row[0] is row[-1] and 0 < len(row[0].text) <= _MAX_NAME


def preamble(grid: Grid) -> int:
    """How many rows with text stand above the table proper: a title, a date, an author."""
    places = [at for at, row in enumerate(grid[:40]) if filled(row)][:12]
    widths = [sum(bool(cell.text or cell.tables) for cell in grid[at]) for at in places]
    widest = max(widths, default=0)
    for count, (at, below) in enumerate(pairwise(places)):
        row, cells, width = grid[at], filled(grid[at]), widths[count]
        labelled, apart = cells[0].text.endswith(":"), below > at + 1
        is_note = apart and (labelled or has_amount(row)) and not has_amount(grid[below])
        if is_note or (len(cells) == 1 and width > 1):
            continue
        is_full = width >= widest or (not row[0].text and width == widest - 1)
        nearly_full = width * 2 > widest and not (apart or labelled)
        if is_full or (width > 1 and (nearly_full or _is_marked(row))):
            return count
    return max(len(places) - 1, 0)


def _header_depth(rows: Grid, headed: bool) -> int:
    """How many of the first rows name the columns."""
    if len(rows) < 2 or not names_columns(rows, headed):
        return 0
    depth = 1
    # Under a name that spans columns, the next row tells those columns apart.
    while depth < min(3, len(rows) - 1) and not _is_section(rows[depth]):
        above, below = rows[depth - 1], rows[depth]
        spans = any(a is b and a.text for a, b in pairwise(above))
        continues = any(a is b for a, b in zip(above, below, strict=False))
        tells_apart = spans and (continues or _is_marked(below) or not has_amount(below))
        if not (tells_apart or _gives_units(below, rows[depth + 1])):
            break
        depth += 1
    return depth


def names_columns(rows: Grid, headed: bool = False) -> bool:
    """Whether the first row is a header."""
    first, cells = rows[0], filled(rows[0])
    if any(cell.tables or len(cell.text) > _MAX_NAME for cell in cells):
        return False
    if _is_marked(first):
        return True
    if has_amount(first) or max(map(len, rows)) < 2:
        return False
    if headed or len(first) > 2:
        return True
    # Two plain columns are as often a list of properties, which has no header.
    values = [row[-1].text for row in rows]
    numeric = [any(map(str.isdigit, value)) for value in values]
    return not numeric[0] and all(numeric[1:]) and not first[0].is_header


def _gives_units(row: Row, below: Row) -> bool:
    """A row such as `, , days, RUB`: words that stand only above numbers."""
    named = [under for cell, under in zip(row, below, strict=False) if cell.text]
    is_wordy = bool(named) and not row[0].text and not has_amount(row)
    return is_wordy and bool(below[0].text) and all(has_amount([cell]) for cell in named)


def _is_marked(row: Row) -> bool:
    return all(cell.is_header for cell in filled(row))


def has_amount(row: Row) -> bool:
    return any(_AMOUNT.fullmatch(cell.bare or cell.text) for cell in row)
