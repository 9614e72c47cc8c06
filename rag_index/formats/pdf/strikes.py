"""A PDF has no struck-out text, only lines that happen to run through it."""

from bisect import bisect_left
from collections.abc import Iterator

from rag_index.formats.pdf.page import Mark

STRUCK = "\uffff"
"""Stands for a character that is struck out. It keeps its place, so the line keeps its shape."""

# In font sizes, and heights from the baseline.
_LOWEST, _HIGHEST, _THICKEST = 0.12, 0.55, 0.2
_OVERHANG = 1.0
_MAX_FONT_SIZE = 100


def strikes(chars: list[Mark], lines: list[Mark]) -> Iterator[tuple[Mark, list[Mark]]]:
    """Each line that strikes text out, with that text.

    Such a line ends where its words do. A table's rule or a chart's grid line runs on.
    """
    flat = [line for line in lines if line["height"] < min(4, line["width"] / 2)]
    level = sorted((c for c in chars if c["level"]), key=lambda c: c["baseline"]) if flat else []
    baselines = [char["baseline"] for char in level]
    largest = min(max((char["size"] for char in level), default=0), _MAX_FONT_SIZE)
    for line in flat:
        y = (line["top"] + line["bottom"]) / 2
        near = level[bisect_left(baselines, y) : bisect_left(baselines, y + largest * _HIGHEST)]
        crossed = [char for char in near if _crosses(line, y, char)]
        if crossed and _fits(line, crossed):
            yield line, crossed


def _crosses(line: Mark, y: float, char: Mark) -> bool:
    return bool(
        line["x0"] <= (char["x0"] + char["x1"]) / 2 <= line["x1"]
        and char["size"] * _LOWEST < char["baseline"] - y < char["size"] * _HIGHEST
        and max(line["height"], line["linewidth"] * line["stroke"]) < char["size"] * _THICKEST
    )


def _fits(line: Mark, crossed: list[Mark]) -> bool:
    left, right = min(char["x0"] for char in crossed), max(char["x1"] for char in crossed)
    slack = crossed[0]["size"] * _OVERHANG
    return bool(left - line["x0"] < slack and line["x1"] - right < slack)
