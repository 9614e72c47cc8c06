"""Encoders that remember their results, for runs that ask one question in many ways.

Never used where time is measured.
"""

import sqlite3
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from rag_index.encoders import Encoders, Floats
from rag_index.encoders.base import Kind
from rag_index.hashing import digest


def remembering(encoders: Encoders, path: Path) -> Encoders:
    db = sqlite3.connect(path, timeout=60, isolation_level=None)
    db.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;"
        "CREATE TABLE IF NOT EXISTS memo (key TEXT PRIMARY KEY, value BLOB)"
    )

    def recall(call: str, texts: Sequence[str], compute: Callable[[list[str]], Floats]) -> Floats:
        keys = {text: digest(encoders.identity, call, text) for text in texts}
        select = "SELECT value FROM memo WHERE key = ?"
        new = [text for text, key in keys.items() if not db.execute(select, (key,)).fetchone()]
        db.executemany(
            "INSERT OR REPLACE INTO memo VALUES (?, ?)",
            [(keys[text], row.tobytes()) for text, row in zip(new, compute(new), strict=True)],
        )
        found = (db.execute(select, (keys[text],)).fetchone()[0] for text in texts)
        return np.frombuffer(b"".join(found), np.float32)

    class Embedder:
        identity = encoders.embedder.identity
        dimension = encoders.embedder.dimension

        def embed(self, texts: Sequence[str], kind: Kind = "passage") -> Floats:
            flat = recall(kind, texts, lambda new: encoders.embedder.embed(new, kind))
            return flat.reshape(len(texts), self.dimension)

    class Reranker:
        identity = encoders.reranker.identity

        def score(self, question: str, texts: Sequence[str]) -> Floats:
            return recall(f"?{question}", texts, lambda new: encoders.reranker.score(question, new))

    return Encoders(Embedder(), Reranker())
