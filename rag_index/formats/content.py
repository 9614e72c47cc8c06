"""What is read from a file, and the builder that every format fills."""

import re
import unicodedata
from dataclasses import dataclass, replace

from rag_index.documents import Block, BlockKind
from rag_index.errors import RagError

MAX_TEXT_CHARS = 5_000_000
MAX_SHEET_CHARS = 30_000_000
"""Each row repeats the names of its columns, so an ordinary list is longer than any book."""

# Soft hyphens and zero-width spaces split words unseen; control characters break databases.
_UNSEEN = dict.fromkeys([*range(9), *range(14, 28), 0x7F, 0xAD, 0x200B, 0xFEFF])
_UNSEEN |= dict.fromkeys(range(0xD800, 0xE000))
_LETTERHEAD = re.compile(
    r"(?i)\W*(?:\d+[.)\s]|(?:утвержд|согласован|приложение|глава|раздел|оглавлен|содержан)"
    r"|(?:ооо|[зоп]?ао|approved|confidential|draft|chapter|contents|introduction)\b)"
)
"""What opens a document in bold without being its title."""
_JOINS = r"(?i:about|and|for|of|on|to|для|и|о|об|обо|по)"
_RUNS_ON = re.compile(rf"\b{_JOINS}\n|\n{_JOINS} ")


class Unreadable(RagError):
    """The fault is in the file itself, so reading it again will not help."""


@dataclass(frozen=True, slots=True)
class Limits:
    """What one file may cost."""

    file_mb: int = 100
    unpacked_mb: int = 500
    memory_mb: int = 2048
    seconds: float = 300

    def check_size(self, size: int) -> None:
        if size > self.file_mb << 20:
            raise Unreadable(f"larger than the limit of {self.file_mb} MB")


@dataclass(frozen=True, slots=True)
class Content:
    blocks: tuple[Block, ...]
    title: str = ""
    """Empty when the file names no title."""
    unread: str = ""
    """Which part was left out, and why."""
    readers: tuple[str, ...] | None = None
    """The principals to whom the file restricts itself."""
    permalink: str = ""


def tidy(text: str) -> str:
    text = unicodedata.normalize("NFC", text)
    return " ".join((text if text.isprintable() else text.translate(_UNSEEN)).split())


class Outline:
    """Collects blocks in reading order, and gives each the anchor in force."""

    def __init__(self, max_chars: int = MAX_TEXT_CHARS) -> None:
        self.anchor = ""
        self.last_heading: Block | None = None
        self._blocks: list[Block] = []
        self._guessed: set[int] = set()
        self._resumed: Block | None = None
        self._chars = 0
        self._max_chars = max_chars

    def heading(self, text: str, level: int, *, guessed: bool = False) -> None:
        """A heading that is `guessed` from its looks stays one only if it heads something."""
        if not (text := tidy(text)):
            return
        if self._resumed and self._resumed.level < level:
            self._append(self._resumed)
        if guessed and self._is_second_line(text):
            text = f"{self._blocks.pop().text} {text}"
        if guessed:
            self._guessed.add(len(self._blocks))
        self._resumed = None
        self.last_heading = Block("heading", text, level, self.anchor)
        self._append(self.last_heading)

    def resume(self, heading: Block | None) -> None:
        """End an inner section: what follows belongs to `heading` again."""
        self.last_heading = self._resumed = heading
        self.anchor = heading.anchor if heading else ""

    def add(self, text: str, kind: BlockKind = "paragraph", level: int = 0) -> None:
        text = text.translate(_UNSEEN).strip("\n").rstrip() if kind == "code" else tidy(text)
        if not text:
            return
        if self._resumed:
            self._append(self._resumed)
            self._resumed = None
        self._append(Block(kind, text, level, self.anchor))

    def content(self, title: str = "", unread: str = "") -> Content:
        """Without a `title`, an opening heading may be the title."""
        blocks = self._blocks
        title = tidy(title) or self._opening_title()
        for at in sorted(self._guessed):
            block, after = blocks[at], blocks[at + 1 : at + 2]
            if not after or (after[0].kind == "heading" and after[0].level <= block.level):
                blocks[at] = replace(block, kind="paragraph", level=0)
        return Content(tuple(blocks), title, unread)

    def _is_second_line(self, text: str) -> bool:
        """«ПОЛОЖЕНИЕ», and under it «О КОМАНДИРОВКАХ»."""
        if len(self._blocks) - 1 not in self._guessed:
            return False
        is_title = len(self._blocks) == 1 and self._blocks[0].anchor == self.anchor
        is_open = is_title and _RUNS_ON.search(f"{self._blocks[0].text}\n{text}") is not None
        return text[0].islower() or is_open

    def _opening_title(self) -> str:
        if not self._blocks or (first := self._blocks[0]).kind != "heading":
            return ""
        if 0 in self._guessed:
            return "" if _LETTERHEAD.match(first.text) else first.text
        ranks = (block.level for block in self._blocks[1:] if block.kind == "heading")
        return first.text if first.level == 1 or all(rank > first.level for rank in ranks) else ""

    def _append(self, block: Block) -> None:
        self._chars += len(block.text)
        check_length(self._chars, self._max_chars)
        self._blocks.append(block)


def check_length(chars: int, limit: int) -> None:
    if chars > limit:
        raise Unreadable(f"holds more than the limit of {limit:,} characters")


def looks_like_heading(text: str) -> bool:
    return 0 < len(text) <= 120 and text[-1] not in ".,;:!" and any(map(str.isalpha, text))
