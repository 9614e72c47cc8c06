"""What an embedder and a reranker do, whichever runtime is behind them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Kind = Literal["query", "passage"]
Role = Literal["embedder", "reranker"]

DEFAULT_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DEFAULT_RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"

MAX_TOKENS = 512
"""No passage is longer, and attention costs the square of the length."""


class Embedder(Protocol):
    identity: str
    """The model's fingerprint. Vectors compare only with vectors of the same identity."""
    dimension: int

    def embed(self, texts: Sequence[str], kind: Kind = "passage") -> Floats:
        """One row of unit length for each text."""


class SpeechEncoder(Protocol):
    """The embedder's first layers, adapted to show what a spoken sentence does."""

    identity: str

    def token_states(self, texts: Sequence[str]) -> list[Floats]:
        """For each text, a row for each token."""


class Reranker(Protocol):
    identity: str

    def score(self, question: str, texts: Sequence[str]) -> Floats:
        """One logit for each text: higher when it answers the question. Not a probability."""


@dataclass(frozen=True)
class Encoders:
    """The models of a search. They may be called from many threads at once."""

    embedder: Embedder
    reranker: Reranker
    matcher: Reranker | None = None
    """Scores whether a stored question asks the same. Only the default reranker has one."""
    speech: SpeechEncoder | None = None
    """Only the default embedder has one."""

    @property
    def identity(self) -> str:
        return f"{self.embedder.identity}+{self.reranker.identity}"
