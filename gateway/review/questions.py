"""How a stored question is found again: by its wording, or by its embedding."""

import re
from collections.abc import Iterable

import numpy as np

from rag_index.encoders.base import Embedder, Floats
from rag_index.hashing import digest
from rag_index.text import normalize

# Sentence punctuation is dropped. Other signs stay: "C++" is not "C#", nor "1.5" "15".
_TOKEN = re.compile(r"""\d+(?:[.,:]\d+)+|\w+|[^\w\s?!.,;:'"«»“”„‘’()—–]""")


def wording_key(tenant: str, text: str) -> str:
    """The same for texts that differ only in case, spacing and sentence punctuation."""
    return digest(tenant, _TOKEN.findall(normalize(text)))


def packed(vectors: Floats) -> bytes:
    return vectors.astype("<f4").tobytes()


def unpacked(blobs: Iterable[bytes], embedder: Embedder) -> Floats:
    """One row for each vector."""
    return np.frombuffer(b"".join(blobs), "<f4").reshape(-1, embedder.dimension)


def embedded(embedder: Embedder, *questions: str) -> Floats:
    return embedder.embed(questions, "query")
