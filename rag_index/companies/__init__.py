"""Invented companies with their employees' questions, all model-written and model-labelled.

A company is a folder with `docs/` and `questions.jsonl`. Those in this package calibrate
confidence, and nothing is trained or reported on them.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rag_index import formats
from rag_index.access import EVERYONE, Audience, Scope
from rag_index.documents import Document
from rag_index.evaluation import holds_any

_SOURCE = "docs"


@dataclass(frozen=True, slots=True)
class Asked:
    turns: tuple[str, ...]
    """The question, after the one that was asked before it, if any."""
    path: str = ""
    """Of the document that answers. Empty if none does."""
    evidence: tuple[str, ...] = ()
    """Words from the place that answers. A question of two parts has two."""
    answer: tuple[str, ...] = ()
    """What a right reply holds, all of it. `||` separates alternatives."""
    is_near: bool = False
    """It has no answer, though the documents cover its subject."""

    @property
    def weight(self) -> int:
        """Confidence assumes that half of all questions have no answer. Here a fifth have none."""
        return 1 if self.path else 4

    def is_answered_in(self, text: str) -> bool:
        parts = (part.split("||") for part in self.answer)
        return bool(self.answer) and all(holds_any(text, each) for each in parts)

    def is_evident_in(self, text: str) -> bool:
        return holds_any(text, self.evidence)


@dataclass(frozen=True)
class Company:
    name: str
    documents: tuple[Document, ...]
    questions: tuple[Asked, ...]

    @classmethod
    def read(cls, folder: Path, pages: Path | None = None) -> "Company":
        """`pages` is where its documents are, if it has only questions."""
        documents = markdown_pages(pages or folder / "docs", folder.name)
        return cls(folder.name, tuple(documents), tuple(read_questions(folder / "questions.jsonl")))

    @property
    def scope(self) -> Scope:
        return Scope(self.name, frozenset({_SOURCE}), frozenset({EVERYONE}))


def built_in() -> list[Company]:
    files = sorted(Path(__file__).parent.glob("*/questions.jsonl"))
    return [Company.read(file.parent) for file in files]


def markdown_pages(
    folder: Path, collection: str, parts: Sequence[str] = (".",)
) -> Iterator[Document]:
    """As a sync would read them, for everyone."""
    for file in sorted(file for part in parts for file in (folder / part).rglob("*.md")):
        content = formats.read(".md", file.read_bytes())
        path, title = file.relative_to(folder).as_posix(), content.title or file.stem
        yield Document(collection, _SOURCE, path, title, Audience.of([EVERYONE]), content.blocks)


def read_questions(file: Path) -> Iterator[Asked]:
    for row in map(json.loads, file.read_text("utf-8").splitlines()):
        evidence, answer = tuple(row.get("evidence", ())), tuple(row.get("answer", ()))
        for asked in row["asked"]:
            turns = (asked,) if isinstance(asked, str) else tuple(asked)
            yield Asked(turns, row.get("doc", ""), evidence, answer, row.get("near", False))
