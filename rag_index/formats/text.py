"""Plain text, whether it has a line for each paragraph or is wrapped at a margin."""

import re
from collections.abc import Iterator

from rag_index.formats.content import Content, Outline, looks_like_heading
from rag_index.formats.decoding import decode
from rag_index.formats.front_matter import FrontMatter
from rag_index.formats.hyphens import unwrapped

ITEM = re.compile(r"(?:[-*•·▪●–—\uf0b7]|\d{1,3}(?:\.\d{1,3})*[.)]|\w\))\s")
_BULLET = re.compile(r"^[-*•·▪●\uf0b7]\s+")
_RULE = re.compile(r"[-=_*]{3,}")
_SHORTEST_WRAP = 50


def read(data: bytes) -> Content:
    page = FrontMatter.split(decode(data))
    outline = Outline()
    add_text(outline, page.body, titled=True)
    return page.applied_to(outline.content())


def add_text(outline: Outline, text: str, *, titled: bool = False) -> None:
    """With `titled`, a short first line is the title."""
    for at, (paragraph, underlined) in enumerate(_paragraphs(text)):
        is_title = titled and not at and not ITEM.match(paragraph)
        if (is_title or underlined or paragraph.isupper()) and looks_like_heading(paragraph):
            outline.heading(paragraph, 1 if is_title else 2, guessed=True)
        else:
            add_paragraph(outline, paragraph)


def add_paragraph(outline: Outline, text: str) -> None:
    outline.add(_BULLET.sub("", text), "list_item" if ITEM.match(text) else "paragraph")


def _paragraphs(text: str) -> Iterator[tuple[str, bool]]:
    lines: list[str] = []
    for line in map(str.strip, [*text.splitlines(), ""]):
        is_rule = _RULE.fullmatch(line) is not None
        if lines and (not line or is_rule or not _continues(lines[-1], line)):
            yield unwrapped(lines), is_rule
            lines = []
        if line and not is_rule:
            lines.append(line)


def _continues(before: str, line: str) -> bool:
    if ITEM.match(line) or "\t" in line:
        return False
    return line[0].islower() or (len(before) >= _SHORTEST_WRAP and before[-1] not in ".!?:")
