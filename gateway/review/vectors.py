"""Embeddings of questions, as they are stored."""

from collections.abc import Iterable

import numpy as np

from rag_index.encoders.base import Embedder, Floats


def packed(vectors: Floats) -> bytes:
    return vectors.astype("<f4").tobytes()


def unpacked(blobs: Iterable[bytes], embedder: Embedder) -> Floats:
    """One row for each vector."""
    return np.frombuffer(b"".join(blobs), "<f4").reshape(-1, embedder.dimension)


def embedded(embedder: Embedder, *questions: str) -> Floats:
    return embedder.embed(questions, "query")
