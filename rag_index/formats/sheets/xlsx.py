"""Excel's XML workbooks, read row by row."""

import datetime as dt
import re
from collections.abc import Iterator
from functools import lru_cache

from rag_index.formats.number_formats import BUILT_IN
from rag_index.formats.packages import Element, Package, attributes, is_on, name_of, value
from rag_index.formats.sheets.sheet import Range, Run, Sheet, Style, Value

_LAST_ROW, _LAST_COLUMN = 2**20 - 1, 2**14 - 1
_EVERYWHERE = Range(0, 0, _LAST_ROW, _LAST_COLUMN)
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_LINK_FORMULA = re.compile(r'HYPERLINK\("([^"]+)"\s*[,;]')
_PLAIN = Style()
_LOCAL_DATES = {"m/d/yyyy": BUILT_IN[14], r"m/d/yyyy\ h:mm": BUILT_IN[22]}
"""LibreOffice writes "the computer's own order" as the American one."""


def sheets(package: Package, *, converted: bool = False) -> Iterator[Sheet]:
    """`converted` is for a file that LibreOffice has just made of another."""
    main = package.related("", "officeDocument", "xl/workbook.xml")
    book, parts = package.xml(main), package.relationships(main)
    styles = _styles(package.xml(package.related(main, "styles", "xl/styles.xml")), converted)
    shared = package.related(main, "sharedStrings", "xl/sharedStrings.xml")
    strings = list(map(_string, package.stream(shared, "si"))) if package.has(shared) else []
    from_1904 = is_on(attributes(book.find("{*}workbookPr")).get("date1904"))
    [listed] = book.iterfind("{*}sheets")
    for own in map(attributes, listed):
        if own.get("state", "visible") == "visible":
            sheet = Sheet(own["name"], from_1904=from_1904)
            _fill(sheet, package, parts[own["id"]].target, strings, styles)
            yield sheet


def _fill(
    sheet: Sheet, package: Package, part: str, strings: list[Value], styles: dict[str, Style]
) -> None:
    related = package.relationships(part)
    row = -1
    names = ("col", "row", "mergeCell", "hyperlink", "conditionalFormatting", "picture")
    for node in package.stream(part, *names):
        own = attributes(node)
        match name_of(node):
            case "col" if _is_hidden(own, "width"):
                last = min(int(own["max"]), _LAST_COLUMN + 1)
                sheet.hidden_columns.update(range(int(own["min"]) - 1, last))
            case "row":
                row = min(int(own.get("r", row + 2)) - 1, _LAST_ROW)
                if _is_hidden(own, "ht"):
                    sheet.hidden_rows.add(row)
                _add_cells(sheet, row, node, strings, styles)
            case "mergeCell":
                sheet.merged.append(_range(own["ref"]))
            case "hyperlink" if link := related.get(own.get("id", "")):
                fragment = f"#{own['location']}" if own.get("location") else ""
                sheet.links[_range(own["ref"])[:2]] = link.target + fragment
            case "conditionalFormatting":
                sheet.coloured += map(_range, own.get("sqref", "A:XFD").split())
            case "picture":
                sheet.coloured.append(_EVERYWHERE)
    tables = (package.xml(to.target) for to in related.values() if to.kind == "table")
    sheet.coloured += (_range(table.get("ref", "A1")) for table in tables)


def _is_hidden(own: dict[str, str], size: str) -> bool:
    """A row or column may also be dragged shut."""
    return is_on(own.get("hidden")) or float(own.get(size) or 9) < 0.5


def _add_cells(
    sheet: Sheet, row: int, cells: Element, strings: list[Value], styles: dict[str, Style]
) -> None:
    column = -1
    for cell in cells:
        place = cell.get("r")
        column = _column(place.rstrip("0123456789")) if place else column + 1
        parts = {name_of(part): part for part in cell}
        kind, saved = cell.get("t", "n"), parts["v"].text if "v" in parts else None
        if "f" in parts:
            sheet.unsaved += not saved and kind != "str"
            if link := _LINK_FORMULA.match(parts["f"].text or ""):
                sheet.links[row, column] = link[1]
        held = _string(parts["is"]) if "is" in parts else saved and _value(saved, kind, strings)
        if held is not None and held != "":
            sheet.put(row, column, held, styles.get(cell.get("s", "0"), _PLAIN))


def _value(saved: str, kind: str, strings: list[Value]) -> Value:
    match kind:
        case "s":
            return strings[int(saved)]
        case "b":
            return "TRUE" if is_on(saved) else "FALSE"
        case "e":  # Such as #DIV/0!
            return ""
        case "d" if "-" in saved:
            moment = dt.datetime.fromisoformat(saved).replace(tzinfo=None)
            return (moment - dt.datetime(1899, 12, 30)) / dt.timedelta(1)
    try:
        return float(saved) if kind == "n" else _unescaped(saved)
    except ValueError:  # Some exporters leave text unmarked.
        return saved


def _string(node: Element) -> Value:
    runs: list[Run] = []
    for part in node:
        if name_of(part) == "t":
            runs.append((_unescaped(part.text or ""), None))
        elif name_of(part) == "r":
            font = part.find("{*}rPr")
            struck = None if font is None else is_on(value(font, "strike"))
            runs.append((_unescaped(part.findtext("{*}t") or ""), struck))
    if all(struck is None for _, struck in runs):
        return "".join(text for text, _ in runs)
    return tuple(runs)


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text


def _styles(root: Element, converted: bool) -> dict[str, Style]:
    """By the number with which a cell names its style."""
    own = root.iterfind("{*}numFmts/{*}numFmt")
    codes = BUILT_IN | {int(n.get("numFmtId", 0)): n.get("formatCode", "") for n in own}
    if converted:
        codes = {number: _LOCAL_DATES.get(code, code) for number, code in codes.items()}
    fonts = dict(enumerate(root.xpath("*[local-name()='fonts']/*")))
    fills = dict(enumerate(root.iterfind("{*}fills/{*}fill")))
    styles = {}
    for number, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
        font, fill = fonts.get(int(style.get("fontId", 0))), fills.get(int(style.get("fillId", 0)))
        styles[str(number)] = Style(
            code=codes.get(int(style.get("numFmtId", 0)), ""),
            struck=is_on(value(font, "strike")),
            white=font is not None and _is_white(font.find("{*}color")) and not _paints(fill),
            font=value(font, "name") or "",
        )
    return styles


def _paints(fill: Element | None) -> bool:
    if fill is None or (pattern := fill.find("{*}patternFill")) is None:
        return fill is not None and len(fill) > 0
    kind = pattern.get("patternType", "none")
    return kind != "none" and not (kind == "solid" and _is_white(pattern.find("{*}fgColor")))


def _is_white(colour: Element | None) -> bool:
    own = attributes(colour)
    is_named = own.get("theme") == "0" or own.get("indexed") in ("1", "9")
    return (is_named or own.get("rgb", "").upper().endswith("FFFFFF")) and (
        float(own.get("tint", 0)) >= 0
    )


@lru_cache(maxsize=_LAST_COLUMN)
def _column(letters: str) -> int:
    number = 0
    for letter in letters.upper()[:3]:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def _range(reference: str) -> Range:
    """`B2:C9`, `B2`, or whole columns or rows."""
    corners = re.findall(r"(?=\w)([A-Za-z]*)(\d*)", reference.replace("$", ""))
    (left, top), (right, bottom) = corners[0], corners[-1]
    rows = int(top or 1) - 1, int(bottom) - 1 if bottom else _LAST_ROW
    return Range(rows[0], _column(left or "A"), rows[1], _column(right or "XFD"))
