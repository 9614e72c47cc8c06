"""Which characters of a page can be seen.

There are many ways to hide text: white ink, a box on top, a layer that is off, a crop. So the page
is drawn, and a character counts as hidden if its place stays blank.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rag_index.formats.pdf.page import Box, Mark, PaintedPage, box_of, follows

Flags = NDArray[np.bool_]

_PIXELS_PER_POINT = 1.5
_MAX_PIXELS = 4000
_FAINTEST = 5
"""Of 255 shades of grey, the least difference that counts as a mark."""
_SMALLEST = 1.0
"""In points."""
_SAMPLES = np.linspace(0, 1, 4)


class _Letters:
    """The characters of a page but for its spaces, as arrays."""

    def __init__(self, page: PaintedPage) -> None:
        self.chars = [char for char in page.chars if not char["text"].isspace()]
        self.boxes = np.array([_ink_box(char) for char in self.chars]).reshape(-1, 4)
        self.x, self.y = (self.boxes[:, :2] + self.boxes[:, 2:]).T / 2
        self.order, self.size = self.each("order"), self.each("size")

    def each(self, key: str) -> NDArray[Any]:
        return np.array([char[key] for char in self.chars])

    def inside(self, box: Box) -> Flags:
        across = (box[0] <= self.x) & (self.x <= box[2])
        inside: Flags = across & (box[1] <= self.y) & (self.y <= box[3])
        return inside


def unseen(page: PaintedPage, drawing: Any, *, annotated: bool) -> list[Mark]:
    """`drawing` is the same page in PDFium. `annotated` draws its annotations too."""
    letters = _Letters(page)
    if not letters.chars:
        return []
    painted = letters.each("painted")
    pictured, behind = np.zeros_like(painted), np.zeros_like(painted)
    for picture in page.images:
        pictured |= (inside := letters.inside(box_of(picture)))
        if _is_opaque(picture):
            behind |= inside & (letters.order < picture["order"])
    # What was recognised in a scan is stored unpainted over its picture, or painted under it.
    layer = (~painted | behind) & (pictured | ~painted.any())
    if (layer & pictured).all() and is_mostly_picture(page):
        return []
    blank = _blank(letters, page, drawing, annotated)
    hidden = ~painted | _by_words(letters, blank | _overtyped(letters, page), pictured)
    hidden |= (letters.size < _SMALLEST) & (letters.each("x1") - letters.each("x0") < _SMALLEST)
    if layer.sum() > (pictured & ~layer).sum() and blank[layer].mean() < 0.5:
        hidden &= ~layer
    return [letters.chars[at] for at in np.flatnonzero(hidden)]


def is_mostly_picture(page: Any) -> bool:
    pictured = sum(image["width"] * image["height"] for image in page.images)
    return bool(pictured > page.width * page.height / 2)


def _is_opaque(picture: Mark) -> bool:
    return not ({"SMask", "Mask"} & picture["stream"].attrs.keys())


def _ink_box(char: Mark) -> Box:
    """Where a character must leave ink, clear of its neighbours. Fonts misstate their height."""
    left, top, right, bottom = box_of(char)
    if not char["level"]:
        return left, top, right, bottom
    size, baseline = max(char["size"], right - left), char["baseline"]
    right = max(right, left + size / 5)
    if not char["text"].isalnum():
        return left, baseline - size * 0.8, right, baseline + size * 0.25
    margin = (right - left) / 5
    return left + margin, baseline - size * 0.6, right - margin, baseline - size * 0.08


def _blank(letters: _Letters, page: PaintedPage, drawing: Any, annotated: bool) -> Flags:
    scale = min(_PIXELS_PER_POINT, _MAX_PIXELS / max(drawing.get_size()))
    bitmap = drawing.render(scale=scale, grayscale=True, draw_annots=annotated)
    pixels = bitmap.to_numpy().reshape(bitmap.height, bitmap.width)
    shown = page.placed(drawing.get_bbox())
    origin, extent = np.array(shown[:2]), np.array(pixels.shape[::-1])
    corners = (letters.boxes.reshape(-1, 2, 2) - origin) * extent / (shown[2:] - origin)
    starts = np.clip(np.floor(corners[:, 0]), 0, extent - 1).astype(int)
    ends = np.clip(np.maximum(np.floor(corners[:, 1]), starts + 1), 0, extent - 1).astype(int)
    # A few points settle it for nearly every character.
    xs, ys = (starts.T[..., None] + (ends - starts).T[..., None] * _SAMPLES).astype(int)
    blank: Flags = np.ptp(pixels[ys[:, :, None], xs[:, None, :]], axis=(1, 2)) < _FAINTEST
    for at in np.flatnonzero(blank):
        (left, top), (right, bottom), char = starts[at], ends[at], letters.chars[at]
        can_tell = char["drawable"] or not char["painted"]
        blank[at] = can_tell and np.ptp(pixels[top : bottom + 1, left : right + 1]) < _FAINTEST
    return blank | ~letters.inside(shown)


def _by_words(letters: _Letters, blank: Flags, pictured: Flags) -> Flags:
    """A rule may cross a hidden word, and recognised letters may miss those of the scan."""
    hidden = np.zeros_like(blank)
    for word in _words(letters.chars) if blank.any() else ():
        places = word.start + np.flatnonzero(blank[word])
        if len(places) and (blank[word].all() or not pictured[word].any()):
            hidden[places[0] : places[-1] + 1] = True
    return hidden


def _words(chars: list[Mark]) -> Iterator[slice]:
    start = 0
    for at in range(1, len(chars) + 1):
        if at == len(chars) or not follows(chars[at - 1], chars[at]):
            yield slice(start, at)
            start = at


def _overtyped(letters: _Letters, page: PaintedPage) -> Flags:
    """Editors correct a PDF by painting a box over the old words and typing new ones on it."""
    hidden = np.zeros(len(letters.chars), bool)
    for patch in page.rects:
        if not (patch["fill"] and min(patch["width"], patch["height"]) > 3):
            continue
        inside = letters.inside(box_of(patch))
        new = np.flatnonzero(inside & (letters.order > patch["order"]))
        for at in np.flatnonzero(inside & (letters.order < patch["order"])) if len(new) else ():
            left, _, right, _ = letters.boxes[at]
            meets = (letters.boxes[new, 0] < right) & (left < letters.boxes[new, 2])
            meets &= abs(letters.y[new] - letters.y[at]) < letters.size[at] * 0.7
            hidden[at] |= np.any(meets & (letters.size[new] < letters.size[at] * 2))
    return hidden
