"""What lies on top of a page: links, the fields of a form, and a reviewer's strikes."""

from itertools import groupby, pairwise
from typing import Any

from pdfminer.pdftypes import resolve1
from pdfminer.utils import decode_text

from rag_index.formats import links, ticks
from rag_index.formats.pdf.page import Box, Mark, PaintedPage, follows, is_inside
from rag_index.formats.pdf.strikes import STRUCK

_COVERS = frozenset({"Square", "Circle", "Polygon", "Ink", "Highlight"})
_NOT_SHOWN = 1 << 1 | 1 << 5
_PASSWORD, _PUSH_BUTTON = 1 << 13, 1 << 16


class Annotations:
    """The text of comments is not read."""

    def __init__(self, page: PaintedPage) -> None:
        self._page = page
        listed = resolve1(page.page_obj.annots)
        each = map(resolve1, listed if isinstance(listed, list) else ())
        self._shown = [a for a in each if isinstance(a, dict) and not _flags(a, "F") & _NOT_SHOWN]

    @property
    def may_cover_text(self) -> bool:
        return any(_text(note, "Subtype") in _COVERS for note in self._shown)

    def apply(self, chars: list[Mark]) -> None:
        """Write what they show into the page's characters."""
        for note in self._of_kind("StrikeOut"):
            for char in self._under(note, chars):
                char["text"] = STRUCK
        for note in self._of_kind("Link"):
            if target := _text(resolve1(note.get("A")), "URI"):
                for char in self._under(note, chars):
                    char["link"] = target
        _add_addresses(chars)
        for field in self._of_kind("Widget"):
            for box in self._boxes(field) if (text := _shown_value(field)) else ():
                _insert(text, box, chars)

    def _of_kind(self, kind: str) -> list[Mark]:
        return [note for note in self._shown if _text(note, "Subtype") == kind]

    def _under(self, note: Mark, chars: list[Mark]) -> list[Mark]:
        return [
            char
            for left, top, right, bottom in self._boxes(note)
            for char in chars
            if top < char["baseline"] - char["size"] / 4 < bottom
            if left <= (char["x0"] + char["x1"]) / 2 <= right
        ]

    def _boxes(self, note: Mark) -> list[Box]:
        """One for each line that it runs over."""
        points, step = _numbers(note, "QuadPoints"), 8
        if not points:
            points, step = _numbers(note, "Rect"), 4
        shapes = (points[at : at + step] for at in range(0, len(points) - step + 1, step))
        corners = ((min(s[::2]), min(s[1::2]), max(s[::2]), max(s[1::2])) for s in shapes)
        return list(map(self._page.placed, corners))


def _add_addresses(chars: list[Mark]) -> None:
    letters = (char for char in chars if char["text"].strip(STRUCK).strip())
    for target, linked in groupby(letters, lambda char: char.get("link")):
        if target:
            label = list(linked)
            rest = (("" if follows(a, b) else " ") + b["text"] for a, b in pairwise(label))
            label[-1]["text"] += links.address_after(label[0]["text"] + "".join(rest), target)


def _shown_value(field: Mark) -> str:
    parent = resolve1(field.get("Parent"))
    field = (parent if isinstance(parent, dict) else {}) | field
    if _flags(field, "Ff") & (_PASSWORD | _PUSH_BUTTON):
        return ""
    if _text(field, "FT") == "Btn":
        return ticks.box((_text(field, "AS") or _text(field, "V")) not in ("", "Off"))
    chosen, options = _text(field, "V"), resolve1(field.get("Opt"))
    for option in map(resolve1, options if isinstance(options, list) else ()):
        if isinstance(option, list) and _decoded(option[0]) == chosen:  # A code and its label.
            return _decoded(option[-1])
    return " ".join(chosen.split())


def _insert(text: str, box: Box, chars: list[Mark]) -> None:
    """Put a field's value where it is read: after what stands to its left, or else above it."""
    left, top, right, bottom = box
    beside = [at for at, c in enumerate(chars) if is_inside(c, (-1e9, top, 1e9, bottom))]
    if before := [at for at in beside if chars[at]["x0"] < left]:
        model = max(before, key=lambda at: chars[at]["x0"])
        place = model + 1
    elif beside:
        place = model = beside[0]
    else:
        model = max((at for at, char in enumerate(chars) if char["top"] < top), default=0)
        place = model + 1
    if chars:
        word: Mark = chars[model] | {"text": text, "x0": left, "x1": right, "fontname": ""}
        if not beside:
            word |= {"top": top, "bottom": top + word["size"]}
        chars[place:place] = [word | {"text": " "}, word, word | {"text": " "}]


def _text(holder: Any, key: str) -> str:
    return _decoded(holder.get(key)) if isinstance(holder, dict) else ""


def _decoded(value: Any) -> str:
    """A name or a string."""
    value = getattr(value := resolve1(value), "name", value)
    return (
        decode_text(value) if isinstance(value, bytes) else value if isinstance(value, str) else ""
    )


def _flags(note: Mark, key: str) -> int:
    return flags if isinstance(flags := resolve1(note.get(key)), int) else 0


def _numbers(note: Mark, key: str) -> list[float]:
    listed = resolve1(note.get(key))
    each = map(resolve1, listed if isinstance(listed, list) else ())
    return [number for number in each if isinstance(number, int | float)]
