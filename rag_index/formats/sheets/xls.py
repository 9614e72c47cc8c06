"""The binary workbooks of Excel 97 to 2003."""

import io
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import xlrd

from rag_index.formats.content import Unreadable
from rag_index.formats.number_formats import BUILT_IN
from rag_index.formats.sheets.sheet import Range, Sheet, Style, Value

_WHITE = (255, 255, 255)
_LOCAL_DATES = (14, 22)


def sheets(data: bytes) -> Iterator[Sheet]:
    try:
        book = xlrd.open_workbook(
            file_contents=data,
            logfile=io.StringIO(),
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,  # Excel opens such files, and exporters write them.
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise Unreadable("encrypted: save a copy without a password") from error
        raise
    styles = {number: _style(book, style) for number, style in enumerate(book.xf_list)}
    for number in range(book.nsheets):
        if not (stored := book.sheet_by_index(number)).visibility:
            yield _sheet(book, stored, styles)
        book.unload_sheet(number)


def _sheet(book: Any, stored: Any, styles: dict[int, Style]) -> Sheet:
    sheet = Sheet(stored.name, from_1904=bool(book.datemode))
    sheet.hidden_rows = {at for at, row in stored.rowinfo_map.items() if row.hidden}
    columns = stored.colinfo_map.items()
    sheet.hidden_columns = {at for at, column in columns if column.hidden or not column.width}
    for top, below, left, beyond in stored.merged_cells:
        sheet.merged.append(Range(top, left, below - 1, beyond - 1))
    for link in stored.hyperlink_list:
        if link.type in ("url", "unc"):
            fragment = f"#{link.textmark}" if link.textmark else ""
            sheet.links[link.frowx, link.fcolx] = link.url_or_path + fragment
    for row in range(stored.nrows):
        for column, cell in enumerate(stored.row(row)):
            runs = stored.rich_text_runlist_map.get((row, column))
            if (value := _value(book, cell, runs)) != "":
                sheet.put(row, column, value, styles.get(cell.xf_index, Style()))
    return sheet


def _value(book: Any, cell: Any, runs: list[tuple[int, int]] | None) -> Value:
    """A run is the place where it starts, and its font."""
    if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
        return float(cell.value)
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return "TRUE" if cell.value else "FALSE"
    text = str(cell.value) if cell.ctype == xlrd.XL_CELL_TEXT else ""
    if not runs:
        return text
    starts = [(at, bool(_font(book, font).struck_out)) for at, font in runs]
    edges = pairwise([(0, None), *starts, (len(text), None)])
    return tuple((text[start:end], struck) for (start, struck), (end, _) in edges)


def _font(book: Any, number: int) -> Any:
    return book.font_list[number if number < len(book.font_list) else 0]


def _style(book: Any, style: Any) -> Style:
    font, fill, key = _font(book, style.font_index), style.background, style.format_key
    own = None if key in _LOCAL_DATES else book.format_map.get(key)
    is_plain = not fill.fill_pattern or book.colour_map.get(fill.pattern_colour_index) == _WHITE
    return Style(
        code=(own and own.format_str) or BUILT_IN.get(key, ""),
        struck=bool(font.struck_out),
        white=is_plain and book.colour_map.get(font.colour_index) == _WHITE,
        font=font.name,
    )
