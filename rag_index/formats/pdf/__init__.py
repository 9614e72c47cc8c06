"""PDF: the text layer of each page where there is one, and OCR where there is not."""

import io
import re
import time
from bisect import bisect, bisect_left
from itertools import pairwise
from typing import Any

import pdfplumber
import pypdfium2
from pdfplumber.page import Page
from pdfplumber.table import Table

from rag_index.formats import ocr, ticks
from rag_index.formats.content import Content, Outline, Unreadable, tidy
from rag_index.formats.hyphens import unwrapped
from rag_index.formats.pdf.annotations import Annotations
from rag_index.formats.pdf.layout import Item, Line, PlacedTable, Span, add_pages
from rag_index.formats.pdf.page import PaintedPage, is_inside
from rag_index.formats.pdf.strikes import STRUCK, strikes
from rag_index.formats.pdf.visibility import is_mostly_picture, unseen
from rag_index.formats.tables import Cell, Grid

_OCR_DPI = 300
_OCR_MAX_PIXELS = 5000
_STAMP_CHARS = 200
"""Scanners and signing services add a line or two of real text to a scan."""
_BOLD_FONT = re.compile(r"(?i:bold|black)|Medi\b|BX\d")
_UNMAPPED = re.compile(r"\(cid:\d+\)")
_NO_TITLE = re.compile(r"(?i)untitled|unknown|без имени|^microsoft |presentation$|\.\w{2,4}$|^\S*$")


def read(data: bytes, seconds: float) -> Content:
    deadline = time.monotonic() + seconds
    try:
        drawing = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower() or "security" in str(error).lower():
            raise Unreadable("encrypted: save a copy without a password") from error
        raise
    pages: dict[int, list[Item]] = {}
    unread = ocr.UnreadPages()
    with drawing, pdfplumber.open(io.BytesIO(data)) as document:
        for number, page in enumerate(map(PaintedPage, document.pages), 1):
            try:
                if time.monotonic() > deadline:
                    raise ocr.UnreadPage(ocr.OUT_OF_TIME)
                _keep_what_is_shown(page, drawing[number - 1])
                pages[number] = _items(page)
                if _is_scan(page, pages[number]):
                    pages[number] = [_recognized(drawing[number - 1], deadline)]
                elif _loses_letters(page):
                    unread.add(number, "some words are in a font that does not name its letters")
            except ocr.UnreadPage as error:
                unread.add(number, str(error))
            page.close()  # Or every character of the book stays in memory.
        title = tidy(drawing.get_metadata_dict().get("Title", ""))
    outline = Outline()
    add_pages(outline, pages)
    # The properties often keep the name of the template that the document was made from.
    named = outline.content().title or ("" if _NO_TITLE.search(title) else title)
    return unread.content(outline, named)


def _keep_what_is_shown(page: PaintedPage, drawing: Any) -> None:
    annotations = Annotations(page)
    gone = {mark["order"] for mark in unseen(page, drawing, annotated=annotations.may_cover_text)}
    seen = [char for char in page.chars if char["order"] not in gone]
    for line, struck in strikes(seen, [*page.lines, *page.rects, *page.curves]):
        gone.add(line["order"])  # Or it would part the rows of a table.
        for char in struck:
            char["text"] = STRUCK
    for marks in page.objects.values():
        marks[:] = [mark for mark in marks if mark["order"] not in gone]
    annotations.apply(page.chars)


def _items(page: Page) -> list[Item]:
    """Words come in the order in which they were drawn, which is nearly always reading order."""
    words = page.extract_words(use_text_flow=True, x_tolerance_ratio=0.15, return_chars=True)
    # Text that is turned on its side comes letter by letter: a stamp, or a page for OCR.
    words = [word for word in words if word["upright"]]
    tables = _tables(page)
    placed: dict[int, list[dict[str, Any]]] = {}
    items: list[Line | int] = []
    for word in words:
        if _UNMAPPED.search(word["text"]):
            continue
        home = next((at for at, table in enumerate(tables) if is_inside(word, table.bbox)), None)
        if home is not None:
            if home not in placed:
                items.append(home)
            placed.setdefault(home, []).append(word)
            continue
        span = _span(word)
        if not (items and isinstance(items[-1], Line) and items[-1].extend(span)) and span.text:
            margin = not 0.08 < (word["top"] - page.bbox[1]) / page.height < 0.91
            items.append(Line([span], margin))
    return [
        item if isinstance(item, Line) else PlacedTable(_grid(tables[item], placed[item]))
        for item in items
    ]


def _span(word: dict[str, Any]) -> Span:
    first = word["chars"][0]
    bold = _BOLD_FONT.search(str(first["fontname"])) is not None
    text = word["text"]
    if marks := [at for at, pair in enumerate(pairwise(word["chars"]), 1) if _is_raised(*pair)]:
        letters = (char["text"] for char in word["chars"])
        text = "".join("^" * (at in marks) + letter for at, letter in enumerate(letters))
    text = ticks.in_font(text.replace(STRUCK, ""), str(first["fontname"]))
    return Span(text, word["x0"], word["x1"], word["bottom"], round(first["size"], 1), bold)


def _is_raised(before: dict[str, Any], char: dict[str, Any]) -> bool:
    """10 with a footnote mark 2 must not read as 102."""
    smaller = char["size"] < before["size"] * 0.85
    higher = before["bottom"] - char["bottom"] > before["size"] * 0.2
    return bool(char["text"].isdigit() and smaller and higher)


def _loses_letters(page: Page) -> bool:
    """Such words are left out. An unnamed sign that opens a line or stands alone is a bullet."""
    return any(
        before["text"].isalnum() and _UNMAPPED.match(char["text"])
        for before, char in pairwise(page.chars)
        if abs(char["x0"] - before["x1"]) < 1
    )


def _tables(page: Page) -> list[Table]:
    """Tables with rules. One without an outer frame is given one, or it would lose its rim."""
    tables = page.find_tables()
    frames = [frame for table in tables if (frame := _frame(page, table.bbox))]
    if frames:
        lines = {"explicit_vertical_lines": frames, "explicit_horizontal_lines": frames}
        tables = page.find_tables(lines)
    # A frame around a note has rules too, but only one column.
    return [t for t in tables if len(t.cells) > 2 and len({cell[0] for cell in t.cells}) > 1]


def _frame(page: Page, box: tuple[float, float, float, float]) -> dict[str, Any] | None:
    """The rectangle that the rules touching `box` reach to, if they stick out of it."""
    left, top, right, bottom = box
    rules = [
        (rule["x0"], rule["top"], rule["x1"], rule["bottom"])
        for rule in page.edges
        if rule["x0"] <= right + 1 and rule["x1"] >= left - 1
        if rule["top"] <= bottom + 1 and rule["bottom"] >= top - 1
    ]
    lefts, tops, rights, bottoms = zip(box, *rules, strict=True)
    reach = (min(lefts), min(tops), max(rights), max(bottoms))
    if all(abs(outer - inner) < 5 for outer, inner in zip(reach, box, strict=True)):
        return None
    x0, top, x1, bottom = reach
    edges = {"x0": x0, "x1": x1, "top": top, "bottom": bottom, "doctop": top}
    size = {"width": x1 - x0, "height": bottom - top, "y0": -bottom, "y1": -top}
    return {"object_type": "rect", **edges, **size}


def _grid(table: Table, words: list[dict[str, Any]]) -> Grid:
    lefts, tops = (sorted({box[side] for box in table.cells}) for side in (0, 1))
    grid = [[Cell() for _ in lefts] for _ in tops]
    for box in table.cells:
        cell = Cell()
        for row in grid[bisect_left(tops, box[1]) : bisect_left(tops, box[3])]:
            for column in range(bisect_left(lefts, box[0]), bisect_left(lefts, box[2])):
                row[column] = cell
    held: dict[Cell, list[Span]] = {}
    for word in words:
        x, y = (word["x0"] + word["x1"]) / 2, (word["top"] + word["bottom"]) / 2
        if (span := _span(word)).text:
            held.setdefault(grid[bisect(tops, y) - 1][bisect(lefts, x) - 1], []).append(span)
    for cell, spans in held.items():
        cell.text = unwrapped(_lines(spans))
        cell.is_header = all(span.bold for span in spans)
    return grid


def _lines(words: list[Span]) -> list[str]:
    lines = [words[0].text]
    for before, word in pairwise(words):
        if word.bottom - before.bottom <= word.size / 2:
            lines[-1] += f" {word.text}"
        elif before.text[-1].isdigit() and word.text[0].isdigit():
            lines.append(f"/ {word.text}")  # 10 above 500 must not read as 10 500.
        else:
            lines.append(word.text)
    return lines


def _is_scan(page: Page, items: list[Item]) -> bool:
    grids = [item.grid for item in items if isinstance(item, PlacedTable)]
    cells = {cell for grid in grids for row in grid for cell in row}
    length = sum(len(item.text) for item in (*items, *cells) if isinstance(item, Line | Cell))
    if any(char["text"] == STRUCK for char in page.chars):
        return False  # OCR would read it again.
    if length < _STAMP_CHARS and is_mostly_picture(page):
        return True
    # No text but marks: a small scan, letters drawn as curves, or a font that names none.
    marks = sum(not char["text"].isspace() for char in page.chars)
    unmapped = length < marks / 2 - _STAMP_CHARS
    return unmapped or (not length and bool(marks or page.images or len(page.curves) > 50))


def _recognized(page: Any, deadline: float) -> str:
    ocr.require()
    scale = min(_OCR_DPI / 72, _OCR_MAX_PIXELS / max(page.get_size()))
    return ocr.recognize(page.render(scale=scale, grayscale=True).to_pil(), deadline)
