"""The files of a prepared encoder."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

GRAPH = "model.onnx"
MATCHER_GRAPH = "matcher.onnx"
"""Beside the default reranker's, with which it shares the words."""
SPEECH_GRAPH = "speech.onnx"
"""Beside the default embedder's, in the same way."""
TOKENIZER = "tokenizer.json"
WORD_TABLE = "words.npy"
MANIFEST = "encoder.json"


@dataclass(frozen=True)
class Manifest:
    """What a prepared folder holds."""

    name: str
    role: str
    identity: str
    max_tokens: int
    dimension: int
    prefixes: dict[str, str] = field(default_factory=dict)
    speech: str = ""
    """The speech encoder's identity, if there is one."""

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        return cls(**json.loads((folder / MANIFEST).read_bytes()))

    def write(self, folder: Path) -> None:
        (folder / MANIFEST).write_text(json.dumps(asdict(self), indent=2), "utf-8")
