"""OpenDocument spreadsheets, which store beside each value the text that it shows."""

import re
from collections.abc import Iterator
from itertools import product

from rag_index.formats import links, ticks
from rag_index.formats.number_formats import general
from rag_index.formats.opendocument.styles import Look, Styles
from rag_index.formats.packages import Element, Package, attributes, name_of
from rag_index.formats.sheets.sheet import Range, Sheet, Shown, Style, Value

_MAX_ROWS, _MAX_COLUMNS = 2**20, 2**14
_LINK_FORMULA = re.compile(r'\w+:=HYPERLINK\("([^"]+)"\s*;')
_STORED = ("string-value", "date-value", "time-value", "boolean-value")
_PLAIN, _WIPED = Style(), Style(struck=True)


def sheets(package: Package) -> Iterator[Sheet]:
    styles = Styles()
    styles.add(package.xml("styles.xml").find("{*}styles"))
    table = _Table(styles)
    names = ("automatic-styles", "table-column", "table-row", "table")
    for node in package.stream("content.xml", *names):
        match name_of(node):
            case "automatic-styles":
                styles.add(node)
            case "table-column":
                table.add_columns(attributes(node))
            case "table-row":
                table.add_rows(node)
            case "table":
                if not styles.look(Look(), node).hidden:
                    table.sheet.name = attributes(node).get("name", "")
                    yield table.sheet
                table = _Table(styles)


class _Table:
    """Equal columns, rows and cells are stored once, with their number."""

    def __init__(self, styles: Styles) -> None:
        self.sheet = Sheet()
        self._styles = styles
        self._column_styles: list[str] = []
        self._row = 0

    def add_columns(self, own: dict[str, str]) -> None:
        columns = _repeated(own, "columns", len(self._column_styles))
        self._column_styles += [own.get("default-cell-style-name", "")] * len(columns)
        if own.get("visibility", "visible") != "visible":
            self.sheet.hidden_columns.update(columns)

    def add_rows(self, node: Element) -> None:
        own = attributes(node)
        rows = _repeated(own, "rows", self._row)
        self._row = rows.stop
        if own.get("visibility", "visible") != "visible":
            self.sheet.hidden_rows.update(rows)
        columns = range(0)
        for cell in node:
            columns = _repeated(attributes(cell), "columns", columns.stop)
            if name_of(cell) == "table-cell" and rows and columns:
                self._add_cells(cell, rows, columns, own.get("default-cell-style-name"))

    def _add_cells(self, cell: Element, rows: range, columns: range, style: str | None) -> None:
        own = attributes(cell)
        height, width = (int(own.get(f"number-{of}-spanned", 1)) for of in ("rows", "columns"))
        if height > 1 or width > 1:
            top, left = rows.start, columns.start
            self.sheet.merged.append(Range(top, left, top + height - 1, left + width - 1))
        if not len(cell) and "value-type" not in own:
            return
        style = style or "".join(self._column_styles[columns.start : columns.start + 1])
        look = self._styles.look(Look(), cell, style)
        paragraphs = [list(self._runs(p, look, "")) for p in cell.iterchildren("{*}p")]
        text = " ".join(links.joined(run[:2] for run in runs if run[2]) for runs in paragraphs)
        is_wiped = not text.strip() and any(run[0] for runs in paragraphs for run in runs)
        is_wiped = is_wiped or not (paragraphs or look.is_seen)
        value = _value(own, text if paragraphs else None)
        for row, column in product(rows, columns) if is_wiped or value != "" else ():
            self.sheet.put(row, column, value, _WIPED if is_wiped else _PLAIN)

    def _runs(self, node: Element, outer: Look, link: str) -> Iterator[tuple[str, str, bool]]:
        """Text, the link that it is in, and whether it is seen."""
        look, link = self._styles.look(outer, node), attributes(node).get("href", link)
        is_space = name_of(node) in ("s", "tab", "line-break")
        yield " " if is_space else ticks.in_font(node.text or "", look.font), link, look.is_seen
        for child in node:
            yield from self._runs(child, look, link)
            yield child.tail or "", link, look.is_seen


def _repeated(own: dict[str, str], kind: str, start: int) -> range:
    end = start + int(own.get(f"number-{kind}-repeated", 1))
    return range(start, min(end, _MAX_ROWS if kind == "rows" else _MAX_COLUMNS))


def _value(own: dict[str, str], text: str | None) -> Value:
    """`text` is None in a file whose maker has left the display to others."""
    if own.get("value-type") == "error":
        return ""
    if "value" in own:
        number = float(own["value"])
        # A plain number reads the same whatever the author's decimal mark.
        is_plain = text is None or text.replace(",", ".") == general(number)
        return number if is_plain else Shown(number, text or "")
    if text is None:
        return next((own[key] for key in _STORED if key in own), "")
    if "date-value" in own or "time-value" in own:
        return Shown(0, text)
    link = _LINK_FORMULA.match(own.get("formula", ""))
    return text + links.address_after(text, link[1]) if link else text
