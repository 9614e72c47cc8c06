"""PowerPoint: a section for each slide, with what its audience sees of it."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

from pptx import Presentation
from pptx.shapes.group import GroupShape
from pptx.table import Table

from rag_index.documents import BlockKind
from rag_index.formats import links, ticks
from rag_index.formats.content import Content, Outline, tidy
from rag_index.formats.number_formats import display
from rag_index.formats.numbering import Count, Level
from rag_index.formats.packages import Element, attributes, is_on, name_of
from rag_index.formats.tables import Grid, add_table, grid_of, merge
from rag_index.text import language

_NUMERALS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
_TEMPLATES = {"ParenBoth": "(%1)", "ParenR": "%1)", "Plain": "%1"}


def read(data: bytes) -> Content:
    """Speaker notes are not read: they are written for the speaker alone."""
    outline = Outline()
    deck, deck_title = Presentation(io.BytesIO(data)), ""
    for number, slide in enumerate(deck.slides, 1):
        if not is_on(slide.element.get("show", "1")):
            continue
        outline.anchor = f"slide={number}"
        shapes = [shape for shape in slide.shapes if _is_on_slide(shape, deck)]
        heading = slide.shapes.title
        is_shown = heading in shapes and not _is_hidden(heading) and heading.has_text_frame
        title = tidy(_text(heading.text_frame)) if is_shown else ""
        deck_title = title if number == 1 else deck_title
        if title:
            outline.heading(title, 2, guessed=True)
        else:
            outline.heading(f"#{number}", 2)
        _add_shapes(outline, (shape for shape in shapes if shape != heading))
    return outline.content(deck_title)


def _is_on_slide(shape: Any, deck: Any) -> bool:
    """Authors park what they may need later beside the slide."""
    place = (shape.left, shape.top, shape.width, shape.height, deck.slide_width, deck.slide_height)
    if None in place or getattr(shape, "rotation", None):
        return True
    left, top, width, height, right, bottom = place
    return bool(-width <= left < right and -height <= top < bottom)


def _is_hidden(shape: Any) -> bool:
    return is_on(attributes(shape.element.find("*/{*}cNvPr")).get("hidden"))


def _add_shapes(outline: Outline, shapes: Iterable[Any]) -> None:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if _is_hidden(shape):
            continue
        if isinstance(shape, GroupShape):
            _add_shapes(outline, shape.shapes)
        elif shape.has_text_frame:
            paragraphs = list(_paragraphs(shape.text_frame))
            kind: BlockKind = "list_item" if len(paragraphs) > 1 else "paragraph"
            for text, level in paragraphs:
                outline.add(text, kind, level)
        elif getattr(shape, "has_table", False):
            add_table(outline, _grid(shape.table))
        elif getattr(shape, "has_chart", False):
            _add_chart(outline, shape.chart)


def _text(frame: Any) -> str:
    return "\n".join(text for text, _ in _paragraphs(frame))


def _paragraphs(frame: Any) -> Iterator[tuple[str, int]]:
    """The text and the depth of each paragraph that shows something."""
    counts: dict[int, Count] = {}
    for paragraph in frame.paragraphs:
        if not paragraph.text.strip():
            continue
        node, depth = paragraph._p, paragraph.level
        default = node.find(f"../{{*}}lstStyle/{{*}}lvl{depth + 1}pPr/{{*}}defRPr")
        text = links.joined(_runs(node, attributes(default), frame))
        scheme = attributes(node.find("{*}pPr/{*}buAutoNum"))
        counts = {at: count for at, count in counts.items() if at < depth + bool(scheme)}
        label = counts.setdefault(depth, Count()).next({0: _level(scheme)}, 0) if scheme else ""
        if text.strip():
            yield f"{label} {text}", depth


def _runs(paragraph: Element, default: dict[str, str], frame: Any) -> Iterator[tuple[str, str]]:
    for run in paragraph.iterchildren("{*}r", "{*}fld", "{*}br"):
        strike = (default | attributes(run.find("{*}rPr"))).get("strike", "noStrike")
        is_clear = run.find("{*}rPr/{*}noFill") is not None and run.find("{*}rPr/{*}ln") is None
        if name_of(run) == "br":
            yield " ", ""
        elif strike == "noStrike" and not is_clear:
            link = attributes(run.find("{*}rPr/{*}hlinkClick")).get("id")
            target = frame.part.rels[link].target_ref if link and link in frame.part.rels else ""
            font = attributes(run.find("{*}rPr/{*}sym")).get("typeface", "")
            text = run.findtext("{*}t") or ""
            yield text if text.isascii() else ticks.in_font(text, font), target


def _level(scheme: dict[str, str]) -> Level:
    """A scheme has a name such as `alphaLcParenR`."""
    name = scheme.get("type", "")
    template = next((text for end, text in _TEMPLATES.items() if name.endswith(end)), "%1.")
    return Level(template, _NUMERALS.get(name[:7], "1"), int(scheme.get("startAt", 1)))


def _grid(table: Table) -> Grid:
    grid = grid_of((_text(cell.text_frame) for cell in row.cells) for row in table.rows)
    for top, row in enumerate(table.rows):
        for left, cell in enumerate(row.cells):
            grid[top][left].is_header |= top == 0 and table.first_row
            if cell.is_merge_origin:
                merge(grid, top, left, top + cell.span_height - 1, left + cell.span_width - 1)
    return grid


def _add_chart(outline: Outline, chart: Any) -> None:
    if chart.has_title and chart.chart_title.has_text_frame:
        outline.add(_text(chart.chart_title.text_frame))
    for plot in chart.plots:
        categories = list(map(str, plot.categories))
        tongue = language(" ".join([*categories, *(series.name for series in plot.series)]))
        columns = [["", *categories]]
        for series in plot.series:
            code = series._element.findtext("{*}val//{*}formatCode") or "General"
            columns.append([series.name, *(_shown(v, code, tongue) for v in series.values)])
        grid = grid_of(zip(*columns, strict=False))
        for cell in grid[0]:
            cell.is_header = True
        add_table(outline, grid)


def _shown(value: float | None, code: str, tongue: str) -> str:
    return "" if value is None else display(float(f"{value:.12g}"), code, tongue)
