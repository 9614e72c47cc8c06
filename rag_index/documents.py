"""Documents, as sources deliver them and as the index remembers them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from rag_index.access import Audience
from rag_index.editions.clues import read_clues
from rag_index.editions.status import Status
from rag_index.hashing import digest

BlockKind = Literal["heading", "paragraph", "list_item", "table_row", "code"]


def document_id(collection: str, source: str, path: str) -> str:
    return digest(collection, source, path)


@dataclass(frozen=True, slots=True)
class Block:
    """A piece of plain text that reads on its own. A table row names its columns."""

    kind: BlockKind
    text: str
    level: int = 0
    """A heading's rank from 1, or a list item's depth from 0."""
    anchor: str = ""
    """The URL fragment that leads here, such as `sick-leave` or `page=3`."""


@dataclass(frozen=True, slots=True)
class DocumentInfo:
    """All that is known of an indexed document, but for its text."""

    id: str
    version: str
    collection: str
    source: str
    path: str
    title: str
    url: str
    audience: Audience
    fingerprint: str
    clues: str = "{}"
    """What its text says of its edition, as JSON."""
    status: Status = field(default_factory=Status)

    @property
    def name(self) -> str:
        """The title, with what tells it from others that have the same."""
        return f"{self.title} ({self.status.label})" if self.status.label else self.title


@dataclass(frozen=True)
class Document:
    collection: str
    source: str
    path: str
    """Names the document within its source, and stays the same when it is edited."""
    title: str
    audience: Audience
    blocks: tuple[Block, ...]
    url: str = ""
    fingerprint: str = ""
    """Lets the source tell, without reading the document again, that it has not changed."""
    is_file: bool = False
    """People chose the words of its path, so it is found by them too."""

    @cached_property
    def info(self) -> DocumentInfo:
        texts = [block.text for block in self.blocks]
        heading = next((block.text for block in self.blocks if block.kind == "heading"), "")
        clues = read_clues(self.path, self.title, heading, texts, is_file=self.is_file)
        return DocumentInfo(
            id=document_id(self.collection, self.source, self.path),
            version=digest(self.title, texts),
            collection=self.collection,
            source=self.source,
            path=self.path,
            title=self.title,
            url=self.url,
            audience=self.audience,
            fingerprint=self.fingerprint,
            clues=clues.model_dump_json(exclude_defaults=True),
        )
