"""A page for pdfplumber whose characters also tell how they were painted."""

from functools import cached_property
from typing import Any

from pdfminer.converter import PDFPageAggregator
from pdfminer.layout import LTChar, LTItem, LTPage
from pdfminer.pdffont import PDFFont, PDFType3Font
from pdfminer.pdfinterp import PDFPageInterpreter, PDFTextState
from pdfminer.pdfpage import PDFPage
from pdfminer.utils import MATRIX_IDENTITY, Matrix, apply_matrix_rect
from pdfplumber.page import Page, fix_fontname_bytes

Mark = dict[str, Any]
"""A character, a line, a picture or the like, as pdfplumber describes it."""
Box = tuple[float, float, float, float]
"""Left, top, right and bottom."""

_UNPAINTED = 3
_FONT_FILES = frozenset({"FontFile", "FontFile2", "FontFile3"})


class _Painter(PDFPageAggregator):
    page_matrix: Matrix = MATRIX_IDENTITY

    def begin_page(self, page: PDFPage, ctm: Matrix) -> None:
        self.page_matrix = ctm
        super().begin_page(page, ctm)

    def render_string(self, textstate: PDFTextState, *rest: Any) -> None:
        before = len(self.cur_item)
        super().render_string(textstate, *rest)
        font = textstate.font
        manner = {
            "painted": textstate.render != _UNPAINTED,
            "embedded": _is_embedded(font),
            "simple": not (font and font.is_multibyte()),
            "font_size": textstate.fontsize,
        }
        for char in self.cur_item._objs[before:]:
            vars(char)["manner"] = manner


def _is_embedded(font: PDFFont | None) -> bool:
    return isinstance(font, PDFType3Font) or bool(font and _FONT_FILES & font.descriptor.keys())


class PaintedPage(Page):
    """Every mark has its `order` of painting.

    A character has its `baseline`, and tells whether it is `level` and `painted`. It is `drawable`
    if it needs no font from this computer, which may lack one that the reader has.
    """

    def __init__(self, page: Page) -> None:
        super().__init__(page.pdf, page.page_obj, page.page_number, page.initial_doctop)
        self._count = 0

    @cached_property
    def _painter(self) -> _Painter:
        painter = _Painter(self.pdf.rsrcmgr, pageno=self.page_number)
        PDFPageInterpreter(self.pdf.rsrcmgr, painter).process_page(self.page_obj)
        return painter

    @property
    def layout(self) -> LTPage:
        return self._painter.get_result()

    def close(self) -> None:
        super().close()
        vars(self).pop("_painter", None)

    def placed(self, rectangle: Box) -> Box:
        """Where a rectangle in the file's own coordinates lies among the marks."""
        left, bottom, right, top = apply_matrix_rect(self._painter.page_matrix, rectangle)
        return *self.point2coord((left, top)), *self.point2coord((right, bottom))

    def process_object(self, obj: LTItem) -> Mark:
        self._count += 1
        mark = self._char(obj) if isinstance(obj, LTChar) else super().process_object(obj)
        mark["order"] = self._count
        return mark

    def _char(self, char: LTChar) -> Mark:
        """Only what is needed. pdfplumber's full account would cost more than all our checks."""
        left, floor = self.mediabox[0], self.mediabox[1] + self.height
        manner, font = vars(char)["manner"], char.fontname
        return {
            "object_type": "char",
            "text": char.get_text(),
            "fontname": fix_fontname_bytes(font) if isinstance(font, bytes) else font,
            "size": char.size,
            "upright": char.upright,
            "x0": char.x0 + left,
            "x1": char.x1 + left,
            "top": floor - char.y1,
            "bottom": floor - char.y0,
            "doctop": self.initial_doctop + floor - char.y1,
            "baseline": floor - char.matrix[5],
            "level": abs(char.matrix[1]) < 1e-3 and char.matrix[3] * manner["font_size"] > 0,
            "painted": manner["painted"],
            "drawable": manner["embedded"] or (manner["simple"] and char.get_text().isascii()),
        }


def box_of(mark: Mark) -> Box:
    return mark["x0"], mark["top"], mark["x1"], mark["bottom"]


def is_inside(mark: Mark, box: Box) -> bool:
    x, y = (mark["x0"] + mark["x1"]) / 2, (mark["top"] + mark["bottom"]) / 2
    return bool(box[0] <= x < box[2] and box[1] <= y < box[3])


def follows(before: Mark, char: Mark) -> bool:
    """Whether two characters stand side by side in one word."""
    gap, step = char["x0"] - before["x1"], char["baseline"] - before["baseline"]
    return bool(abs(gap) < char["size"] * 0.15 and abs(step) < char["size"] / 2)
