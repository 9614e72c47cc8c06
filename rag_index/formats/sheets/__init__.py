"""Spreadsheets: the visible cells of the visible sheets, as they are displayed."""

import re
from collections.abc import Iterator
from itertools import chain, dropwhile

from rag_index.formats.content import MAX_SHEET_CHARS, Content, Outline
from rag_index.formats.legacy import converted
from rag_index.formats.packages import Package
from rag_index.formats.sheets import ods, xls, xlsx
from rag_index.formats.sheets.sheet import Sheet
from rag_index.formats.stacked import add_sheet
from rag_index.formats.tables import filled

_DEFAULT_NAME = re.compile(r"(?:Sheet|Лист|TDSheet) ?\d*")


def read(data: bytes) -> Content:
    outline = Outline(MAX_SHEET_CHARS)
    names, unsaved = [], 0
    for sheet in _sheets(data):
        names.append(sheet.name)
        unsaved += sheet.unsaved
        rows = dropwhile(lambda row: not filled(row), sheet.rows())
        if first := next(rows, None):
            outline.heading(sheet.name, 2)
            add_sheet(outline, chain([first], rows))
    blocks = outline.content().blocks  # A sheet's name is no title.
    if len(names) == 1 and _DEFAULT_NAME.fullmatch(names[0]):
        blocks = blocks[1:]
    unread = f"{unsaved} formulas have no saved result: open it and save it" if unsaved else ""
    return Content(blocks, unread=unread)


def _sheets(data: bytes) -> Iterator[Sheet]:
    """By what the file is, whatever its name says."""
    if not data.startswith(b"PK"):
        yield from xls.sheets(data)
        return
    with Package(data) as package:
        if package.has("content.xml"):
            yield from ods.sheets(package)
        elif package.has("xl/workbook.bin"):
            # No library tells which cells of an `.xlsb` are hidden.
            with Package(converted(data, "xlsx")) as copy:
                yield from xlsx.sheets(copy, converted=True)
        else:
            yield from xlsx.sheets(package)
