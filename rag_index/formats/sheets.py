"""Spreadsheets: the saved values of the visible sheets, as a person would read them."""

import datetime as dt
import io
import re
import zipfile
from decimal import Decimal

from python_calamine import (
    CalamineWorkbook,
    MergedCellsNotSupported,
    PasswordError,
    SheetVisibleEnum,
)

from rag_index.formats.content import Content, Outline, Unreadable
from rag_index.formats.stacked import add_sheet
from rag_index.formats.tables import Grid, grid_of, merge

_PERCENT_STYLE = re.compile(rb'<(?:\w+:)?xf [^>]*numFmtId="(?:9|10)"|formatCode="[^"]*%')
_UNSAVED_FORMULA = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_DEFAULT_NAME = re.compile(r"(?:Sheet|Лист|TDSheet) ?\d*")

Place = tuple[str, int, int]
"""A sheet, and a row and a column counted from 0."""


def read(data: bytes) -> Content:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError as error:
        raise Unreadable("encrypted: save a copy without a password") from error
    percents, unsaved = _beyond_values(data)
    names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    outline = Outline()
    for name in names:
        grid = _grid(book, name, percents)
        if grid and (len(names) > 1 or not _DEFAULT_NAME.fullmatch(name)):
            outline.heading(name, 2)
        add_sheet(outline, grid)
    unread = f"{unsaved} formulas have no saved result: open it and save it" if unsaved else ""
    return Content(outline.content().blocks, unread=unread)  # A sheet's name is no title.


def _grid(book: CalamineWorkbook, name: str, percents: set[Place]) -> Grid:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges or []
    except MergedCellsNotSupported:  # In OpenDocument.
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    if sheet.start is None:
        return []
    first_row, first_column = sheet.start
    grid = grid_of(
        [
            _shown(value, (sheet.name, row, column) in percents)
            for column, value in enumerate(values, first_column)
        ]
        for row, values in enumerate(sheet.to_python(), first_row)
    )
    for (top, left), (bottom, right) in merged:
        merge(grid, top - first_row, left - first_column, bottom - first_row, right - first_column)
    return grid


def _shown(value: object, is_percent: bool) -> str:
    match value:
        case bool():
            return str(value).upper()
        case int() | float():
            number = format(Decimal(f"{value * 100 if is_percent else value:.15g}"), "f")
            return f"{number}%" if is_percent else number
        case dt.datetime() | dt.time():
            return str(value).removesuffix(" 00:00:00").removesuffix(":00")
    return str(value)


def _beyond_values(data: bytes) -> tuple[set[Place], int]:
    """In an `.xlsx`: the cells that show 0.15 as 15%, and how many formulas have no result."""
    if not data.startswith(b"PK"):
        return set(), 0
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        parts = package.namelist()
        sheets = (part for part in parts if re.fullmatch(r"xl/worksheets/[^/]+\.xml", part))
        unsaved = sum(len(_UNSAVED_FORMULA.findall(package.read(part))) for part in sheets)
        styles = package.read("xl/styles.xml") if "xl/styles.xml" in parts else b""
    return _percent_cells(data) if _PERCENT_STYLE.search(styles) else set(), unsaved


def _percent_cells(data: bytes) -> set[Place]:
    import openpyxl  # Ten times slower than calamine, which knows no number formats.

    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    return {
        (sheet.title, cell.row - 1, cell.column - 1)
        for sheet in book.worksheets
        for row in sheet.iter_rows()
        for cell in row
        if cell.value is not None and "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format)
    }
