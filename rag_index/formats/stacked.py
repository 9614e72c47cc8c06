"""A sheet may hold several tables, one under another. Empty rows also part the rows of one."""

from collections.abc import Iterator
from itertools import zip_longest

from rag_index.formats.content import Outline
from rag_index.formats.tables import (
    Cell,
    Grid,
    Row,
    add_table,
    filled,
    has_amount,
    names_columns,
    preamble,
)

_SAMPLE_ROWS = 40


def add_sheet(outline: Outline, grid: Grid) -> None:
    for table in _tables(grid):
        add_table(outline, table, headed=True)


def _tables(grid: Grid) -> Iterator[Grid]:
    """Lone cells after a gap go with the table below as its title, or stand alone as notes."""
    top, gap, has_columns = 0, None, False
    for at, row in enumerate(grid):
        width = len(filled(row))
        if not width and has_columns and gap is None:
            gap = at
        elif width > 1:
            if gap is not None:
                above = grid[top : min(gap, top + _SAMPLE_ROWS)]
                if _is_new(above, grid[gap:at], grid[at : at + 3]):
                    yield grid[top:gap]
                    top = gap
            gap, has_columns = None, True
    yield grid[top:gap]
    if gap is not None:
        yield from ([row] for row in grid[gap:])


def _is_new(above: Grid, between: Grid, below: Grid) -> bool:
    """Whether `below` opens with a header of its own."""
    first, *rest = below
    rest = [row for row in rest if filled(row)]
    if not rest or has_amount(first) or not names_columns(below, headed=True):
        return False
    rows = [row for row in above if filled(row)]
    table = rows[preamble(above) :]
    if len(table) < 2 or any(cell.text.endswith(":") for cell in filled(table[-1])):
        return False
    if preamble(above + between + below) >= len(rows) and not names_columns(table):
        return False  # An author and a department, above the only table.
    header, *body = table
    if _is_lower(first) and not _is_lower(header):
        return False  # "Minsk, by agreement"
    columns = zip_longest(header, first, rest[0], *body, fillvalue=Cell())
    if any(_differs(*column) for column in columns):
        return True
    # Words under words in the same columns: only the width of the gap can tell.
    return sum(not filled(row) for row in between) > 1


def _differs(old_name: Cell, name: Cell, value: Cell, *old_values: Cell) -> bool:
    """Whether `name` and `value` cannot go on with this column."""
    if not name.text:
        return bool(old_name.text) and not value.text and all(cell.text for cell in old_values)
    figures = {_is_figure(cell) for cell in old_values if cell.text}
    if name.text == old_name.text or not (old_name.text or figures):
        return True
    if _is_figure(name) or not any(map(str.isalnum, name.text)):
        return False
    return figures == {True} or (figures == {False} and _is_figure(value))


def _is_figure(cell: Cell) -> bool:
    return has_amount([cell]) or cell.text[:1].isdigit() or "@" in cell.text


def _is_lower(row: Row) -> bool:
    return any(cell.text[:1].islower() for cell in row)
