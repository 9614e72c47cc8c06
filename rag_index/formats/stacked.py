"""A sheet may hold several tables, one under another. Empty rows also part the rows of one."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice, zip_longest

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

SAMPLE_ROWS = 40
"""No more rows than this are looked at together, so a longer gap says nothing new."""
_TOP_ROWS = 200


def add_sheet(outline: Outline, rows: Iterable[Row]) -> None:
    """Rows are taken as they come, and few are held at a time."""
    for _, numbered in groupby(_numbered(rows), lambda pair: pair[0]):
        table = (row for _, row in numbered)
        add_table(outline, list(islice(table, _TOP_ROWS)), headed=True, more=table)


def _numbered(rows: Iterable[Row]) -> Iterator[tuple[int, Row]]:
    """Each row with the number of its table.

    Lone cells after a gap go with the table below as its title, or stand alone as notes.
    """
    number, has_columns = 0, False
    top: Grid = []
    gap: Grid = []
    for row, *following in _with_next_two(rows):
        width = len(filled(row))
        if width < 2 and (gap or (has_columns and not width)):
            gap.append(row)
            continue
        if gap and _is_new(top, gap, [row, *following]):
            number, top = number + 1, []
        for taken in (*gap, row):
            if len(top) < SAMPLE_ROWS:
                top.append(taken)
            yield number, taken
        gap, has_columns = [], has_columns or width > 1
    yield from enumerate(gap, number + 1)


def _with_next_two(rows: Iterable[Row]) -> Iterator[Grid]:
    """Of a long run of empty rows, only the start is given."""
    window: Grid = []
    for has_text, run in groupby(rows, lambda row: any(cell.text for cell in row)):
        for row in run if has_text else islice(run, SAMPLE_ROWS):
            window = [*window[-2:], row]
            if len(window) == 3:
                yield window
    yield from (window[at:] for at in range(len(window) == 3, len(window)))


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
