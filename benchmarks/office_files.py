"""Markdown saved as the Word, PDF or Excel file that a company would keep."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

import docx
import openpyxl
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from reportlab import platypus
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

_FONT = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf"
_SIZES = {"h1": 18, "h2": 14, "h3": 12}
_STYLES = {"h1": "Heading 1", "h2": "Heading 2", "h3": "Heading 3", "•": "List Bullet"}


class Part(NamedTuple):
    kind: str
    """`h1` to `h6`, `p`, `table`, or the mark of a list item."""
    text: str = ""
    rows: tuple[tuple[str, ...], ...] = ()


def save(markdown: str, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".md":
        path.write_text(markdown)
        return
    tree = SyntaxTreeNode(MarkdownIt("commonmark").enable("table").parse(markdown))
    {".docx": _word, ".pdf": _pdf, ".xlsx": _excel}[path.suffix](list(_parts(tree)), str(path))


def _parts(node: SyntaxTreeNode, mark: str = "p") -> Iterator[Part]:
    for child in node.children:
        if child.type == "table":
            rows = (row for group in child.children for row in group.children)
            yield Part("table", rows=tuple(tuple(map(_text, row.children)) for row in rows))
        elif child.type == "list_item":
            yield from _parts(child, f"{child.info}." if child.info else "•")
        elif child.type in ("heading", "paragraph", "fence"):
            yield Part(child.tag if child.type == "heading" else mark, _text(child))
            mark = "p"
        else:
            yield from _parts(child)


def _text(node: SyntaxTreeNode) -> str:
    leaves = (each for each in node.walk() if not each.children)
    return "".join("\n" if each.type.endswith("break") else each.content for each in leaves)


def _word(parts: list[Part], path: str) -> None:
    document = docx.Document()
    for kind, text, rows in parts:
        if rows:
            table = document.add_table(0, len(rows[0]))
            for row in rows:
                for cell, value in zip(table.add_row().cells, row, strict=True):
                    cell.text = value
        else:
            number = f"{kind} " if kind.endswith(".") else ""
            document.add_paragraph(number + text, _STYLES.get(kind))
    document.save(path)


def _pdf(parts: list[Part], path: str) -> None:
    pdfmetrics.registerFont(TTFont("Text", _FONT))

    def paragraph(text: str, size: int = 10) -> platypus.Paragraph:
        style = ParagraphStyle("", fontName="Text", fontSize=size, leading=1.25 * size)
        return platypus.Paragraph(escape(text).replace("\n", "<br/>"), style)

    story: list[platypus.Flowable] = []
    for kind, text, rows in parts:
        if rows:
            cells = [[paragraph(value) for value in row] for row in rows]
            grid = [("GRID", (0, 0), (-1, -1), 0.5, "black")]
            story.append(platypus.Table(cells, style=grid, repeatRows=1))
        else:
            mark = "" if kind[0] in "hp" else f"{kind} "
            story.append(paragraph(mark + text, _SIZES.get(kind, 10)))
        story.append(platypus.Spacer(0, 9))
    platypus.SimpleDocTemplate(path, title="").build(story)


def _excel(parts: list[Part], path: str) -> None:
    book = openpyxl.Workbook()
    book.remove(book.active)
    for kind, text, rows in parts:
        if kind == "h1":
            book.properties.title = text
        elif kind == "h2":
            book.create_sheet("".join(c for c in text if c not in "/\\?*:[]")[:31])
        elif book.worksheets:
            for row in rows or [(text,)]:
                book.worksheets[-1].append(row)
    book.save(path)
