"""A PDF has only placed words. This finds the paragraphs, headings and tables among them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from rag_index.formats.content import Outline, looks_like_heading
from rag_index.formats.hyphens import unwrapped
from rag_index.formats.tables import Cell, Grid, add_table, names_columns
from rag_index.formats.text import ITEM, add_paragraph, add_text

# Distances are in font sizes.
_CELL_GAP = 1.1
_PARAGRAPH_STEP = 1.3
"""A step to the next line that is this much longer than the usual one starts a paragraph."""
_TITLE_STEP = 1.9
_PROSE_WORDS = 5


@dataclass(frozen=True, slots=True)
class Span:
    text: str
    left: float
    right: float
    bottom: float
    size: float
    bold: bool


@dataclass(slots=True)
class Line:
    spans: list[Span]
    """Runs of words, with a wide gap between each two."""
    in_margin: bool

    def extend(self, word: Span) -> bool:
        """Take the word if it goes on this line. One that is struck out takes only its room."""
        last = self.spans[-1]
        size, gap = max(last.size, word.size), word.left - last.right
        if abs(word.bottom - last.bottom) > size / 2 or gap < -size:
            return False
        if not word.text:
            self.spans[-1] = replace(last, right=word.right) if gap <= size * _CELL_GAP else last
        elif gap > size * _CELL_GAP and not ITEM.fullmatch(last.text + " "):
            self.spans.append(word)
        else:
            text, bold = f"{last.text} {word.text}", last.bold and word.bold
            self.spans[-1] = replace(last, text=text, right=word.right, size=size, bold=bold)
        return True

    @property
    def text(self) -> str:
        return " ".join(span.text for span in self.spans)

    @property
    def bottom(self) -> float:
        return self.spans[0].bottom

    @property
    def style(self) -> tuple[int, bool]:
        longest = max(self.spans, key=lambda span: len(span.text))
        return round(longest.size), all(span.bold for span in self.spans)


@dataclass(frozen=True, slots=True)
class PlacedTable:
    grid: Grid


Item = Line | PlacedTable | str
"""A string is the recognised text of a scan."""


def add_pages(outline: Outline, pages: dict[int, list[Item]]) -> None:
    running = _running_heads(pages)
    items = [
        (number, item)
        for number, page in pages.items()
        for item in _aligned([item for item in page if not _is_running(item, running)])
    ]
    lines = [item for _, item in items if isinstance(item, Line)]
    prose = _Prose(outline, lines)
    for number, item in _joined_tables(items):
        if isinstance(item, Line):
            prose.add(item, number)
            continue
        prose.flush()
        outline.anchor = f"page={number}"
        if isinstance(item, str):
            add_text(outline, item, titled=number == 1)
        else:
            add_table(outline, item.grid)
    prose.flush()


def _masked(line: Line) -> str:
    return re.sub(r"\d+", "#", line.text)


def _running_heads(pages: dict[int, list[Item]]) -> set[str]:
    """Headers, footers and page numbers: lines that recur in the margins of most pages.

    Lines that recur between the margins too are the rows of a long list.
    """
    counts = Counter(
        seen
        for page in pages.values()
        for seen in {(_masked(item), item.in_margin) for item in page if isinstance(item, Line)}
    )
    most = max(2, len(pages) / 2)
    return {"#", *(text for text, _ in counts if counts[text, True] > most >= counts[text, False])}


def _is_running(item: Item, running: set[str]) -> bool:
    return isinstance(item, Line) and item.in_margin and _masked(item) in running


def _aligned(items: list[Item]) -> Iterator[Item]:
    """Lines with gaps in the same places are a table without rules, or columns drawn across."""
    for has_gaps, group in groupby(items, lambda i: isinstance(i, Line) and len(i.spans) > 1):
        run = list(group)
        lines = [item for item in run if isinstance(item, Line)]
        columns = _columns(lines) if has_gaps and len(lines) > 1 else []
        if len(columns) < 2:
            yield from run
        elif all(_is_prose(list(column.values())) for column in columns):
            yield from (Line([span], False) for column in columns for span in column.values())
        else:
            rows = ([column.get(at) for column in columns] for at in range(len(lines)))
            yield PlacedTable(
                [[Cell(s.text, s.bold) if s else Cell() for s in row] for row in rows]
            )


def _columns(lines: list[Line]) -> list[dict[int, Span]]:
    """For each column, its spans by line. Nothing, if the spans do not keep to columns."""
    spans = [(span, at) for at, line in enumerate(lines) for span in line.spans]
    columns: list[dict[int, Span]] = []
    edge = -float("inf")
    for span, at in sorted(spans, key=lambda placed: placed[0].left):
        if span.left > edge:
            columns.append({})
        if at in columns[-1]:
            return []
        columns[-1][at] = span
        edge = max(edge, span.right)
    return [dict(sorted(column.items())) for column in columns]


def _is_prose(spans: list[Span]) -> bool:
    wordy = sum(len(span.text.split()) for span in spans) >= _PROSE_WORDS * len(spans)
    return wordy and any(span.text[0].islower() for span in spans[1:])


def _joined_tables(items: list[tuple[int, Item]]) -> list[tuple[int, Item]]:
    """A table that runs on to the next page is given its header again."""
    joined = items[:1]
    for page, item in items[1:]:
        last_page, last = joined[-1]
        if isinstance(item, PlacedTable) and isinstance(last, PlacedTable) and page > last_page:
            header, first = last.grid[0], item.grid[0]
            repeated = [cell.text for cell in header] == [cell.text for cell in first]
            own = all(cell.is_header for cell in first)
            if len(header) == len(first) and not (repeated or own) and names_columns(last.grid):
                item = PlacedTable([[Cell(cell.text, True) for cell in header], *item.grid])
        joined.append((page, item))
    return joined


class _Prose:
    """Gathers lines into paragraphs and headings."""

    def __init__(self, outline: Outline, lines: list[Line]) -> None:
        self._outline = outline
        self._lines: list[Line] = []
        sizes: Counter[int] = Counter()
        for line in lines:
            sizes[line.style[0]] += len(line.text)
        self._body = max(sizes, key=sizes.__getitem__, default=0)
        self._larger = sorted((size for size in sizes if size > self._body * 1.1), reverse=True)
        steps = Counter(
            round(b.bottom - a.bottom) for a, b in pairwise(lines) if b.bottom > a.bottom
        )
        self._step = max(steps, key=steps.__getitem__, default=0) / max(self._body, 1)
        self._compounds = {
            word for line in lines for word in re.findall(r"\w+-\w+", line.text.lower())
        }

    def add(self, line: Line, page: int) -> None:
        if self._lines and not self._continues(self._lines[-1], line):
            self.flush()
        if not self._lines:
            self._outline.anchor = f"page={page}"
        self._lines.append(line)

    def flush(self) -> None:
        if not self._lines:
            return
        text = unwrapped([line.text for line in self._lines], self._compounds)
        size, bold = self._lines[0].style
        self._lines = []
        if looks_like_heading(text) and (size in self._larger or (bold and size >= self._body)):
            rank = self._larger.index(size) + 1 if size in self._larger else len(self._larger) + 2
            self._outline.heading(text, rank, guessed=True)
        else:
            add_paragraph(self._outline, text)

    def _continues(self, above: Line, line: Line) -> bool:
        size = above.style[0]
        runs_on = above.text[-1] not in ".!?:;" and line.text[0].islower()
        if size != line.style[0] or ITEM.match(line.text):
            return False
        step = line.bottom - above.bottom
        if runs_on or step <= 0:  # The latter is the top of the next column or page.
            return runs_on
        if above.style == line.style and self._is_title() and step < size * _TITLE_STEP:
            return True
        if above.style != line.style or step > size * self._step * _PARAGRAPH_STEP:
            return False
        # A line that stops well short of the next one's end was ended on purpose.
        return line.spans[-1].right - above.spans[-1].right < size * 8

    def _is_title(self) -> bool:
        """Whether the lines so far are in the largest type, which wraps where its author likes."""
        return self._outline.last_heading is None and [self._lines[0].style[0]] == self._larger[:1]
