"""PowerPoint: a section for each slide, with its tables, charts and notes."""

import io
from collections.abc import Iterable
from typing import Any

from pptx import Presentation
from pptx.shapes.group import GroupShape
from pptx.table import Table

from rag_index.documents import BlockKind
from rag_index.formats.content import Content, Outline, tidy
from rag_index.formats.tables import Grid, add_table, grid_of, merge


def read(data: bytes) -> Content:
    outline = Outline()
    deck_title = ""
    for number, slide in enumerate(Presentation(io.BytesIO(data)).slides, 1):
        if slide.element.get("show") in ("0", "false"):
            continue
        outline.anchor = f"slide={number}"
        heading = slide.shapes.title
        title = tidy(heading.text) if heading is not None and heading.has_text_frame else ""
        deck_title = title if number == 1 else deck_title
        if title:
            outline.heading(title, 2, guessed=True)
        else:
            outline.heading(f"#{number}", 2)
        _add_shapes(outline, (shape for shape in slide.shapes if shape != heading))
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None:
            for paragraph in notes.paragraphs:
                outline.add(paragraph.text)
    return outline.content(deck_title)


def _add_shapes(outline: Outline, shapes: Iterable[Any]) -> None:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if isinstance(shape, GroupShape):
            _add_shapes(outline, shape.shapes)
        elif shape.has_text_frame:
            paragraphs = [p for p in shape.text_frame.paragraphs if p.text.strip()]
            kind: BlockKind = "list_item" if len(paragraphs) > 1 else "paragraph"
            for paragraph in paragraphs:
                outline.add(paragraph.text, kind, paragraph.level)
        elif getattr(shape, "has_table", False):
            add_table(outline, _grid(shape.table))
        elif getattr(shape, "has_chart", False):
            _add_chart(outline, shape.chart)


def _grid(table: Table) -> Grid:
    grid = grid_of((cell.text for cell in row.cells) for row in table.rows)
    for top, row in enumerate(table.rows):
        for left, cell in enumerate(row.cells):
            grid[top][left].is_header |= top == 0 and table.first_row
            if cell.is_merge_origin:
                merge(grid, top, left, top + cell.span_height - 1, left + cell.span_width - 1)
    return grid


def _add_chart(outline: Outline, chart: Any) -> None:
    if chart.has_title and chart.chart_title.has_text_frame:
        outline.add(chart.chart_title.text_frame.text)
    for plot in chart.plots:
        columns = [["", *map(str, plot.categories)]]
        for series in plot.series:
            columns.append(
                [series.name, *("" if v is None else f"{v:.12g}" for v in series.values)]
            )
        grid = grid_of(zip(*columns, strict=False))
        for cell in grid[0]:
            cell.is_header = True
        add_table(outline, grid)
