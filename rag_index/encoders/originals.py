"""Encoders as their authors published them, run by sentence-transformers on torch.

They serve where there is a GPU, and are the reference that each export is checked against.
"""

import hashlib
import re
import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling

from rag_index.encoders import adapter
from rag_index.encoders.base import MAX_TOKENS, Floats, Kind
from rag_index.encoders.hub import fetch
from rag_index.errors import RagError

SPEECH_LAYERS = 8
"""Of twelve. The last ones keep only what a text is about, and not how it was said."""

# The e5 family was trained with these prefixes, but most of its repositories do not declare them.
_E5 = re.compile(r"(?<![a-z0-9])e5-(small|base|large)(?!.*instruct)", re.IGNORECASE)
_E5_PROMPTS = {"query": "query: ", "passage": "passage: "}


class TorchEmbedder:
    def __init__(self, name: str, device: str) -> None:
        self.model = SentenceTransformer(str(fetch(name)), device=device).eval()
        self.max_tokens = min(self.model.max_seq_length or MAX_TOKENS, MAX_TOKENS)
        self.model.max_seq_length = self.max_tokens
        self.dimension = len(self.model.encode("dimension"))
        known = _E5_PROMPTS if _E5.search(name) else {}
        declared = {name: text for name, text in self.model.prompts.items() if text}
        if "document" in declared:
            declared.setdefault("passage", declared["document"])
        self.prefixes = {kind: (known | declared).get(kind, "") for kind in ("query", "passage")}
        pooling = [part.get_config_dict() for part in self.model if isinstance(part, Pooling)]
        modes = [config["pooling_mode"] for config in pooling]
        self.identity = _fingerprint(self.model, *map(str, modes), *self.prefixes.values())
        self._lock = threading.Lock()  # the tokenizer is reconfigured on every call

    def embed(self, texts: Sequence[str], kind: Kind = "passage") -> Floats:
        with self._lock:
            rows = self.model.encode(
                list(texts),
                prompt=self.prefixes[kind],
                normalize_embeddings=True,
                show_progress_bar=False,
            )
        return np.asarray(rows, np.float32).reshape(len(texts), self.dimension)


class TorchSpeechEncoder:
    def __init__(self, name: str, device: str) -> None:
        """It is of use only after `adapt`."""
        embedder = TorchEmbedder(name, device)
        self.model, self.identity = embedder.model, embedder.identity
        self._lock = threading.Lock()

    def adapt(self, file: Path) -> bool:
        """False if the adapter was trained for another model."""
        before, transformer = self.identity, self.model.transformers_model
        self.identity = adapter.merge(file, transformer, before)
        if self.identity != before:
            del transformer.encoder.layer[SPEECH_LAYERS:]
        return self.identity != before

    def token_states(self, texts: Sequence[str]) -> list[Floats]:
        with self._lock:
            states = self.model.encode(
                list(texts), output_value="token_embeddings", show_progress_bar=False
            )
        return [rows.float().cpu().numpy() for rows in states]


class TorchReranker:
    def __init__(self, name: str, device: str, *, adapted: bool = True) -> None:
        self.model = CrossEncoder(str(fetch(name)), device=device).eval()
        if self.model.num_labels != 1:
            raise RagError(f"{name} is not a reranker: it must give one score for a pair")
        self.identity = _fingerprint(self.model)
        if adapted:
            self.adapt(adapter.EMPLOYEES)
        self.max_tokens = min(self.model.max_seq_length or MAX_TOKENS, MAX_TOKENS)
        self.model.max_seq_length = self.max_tokens
        self._lock = threading.Lock()

    def adapt(self, file: Path) -> bool:
        """False if the adapter was trained for another model."""
        before = self.identity
        self.identity = adapter.merge(file, self.model.transformers_model, before)
        return self.identity != before

    def score(self, question: str, texts: Sequence[str]) -> Floats:
        with self._lock:
            logits = self.model.predict(
                [(question, text) for text in texts],
                activation_fn=torch.nn.Identity(),
                show_progress_bar=False,
            )
        return np.asarray(logits, np.float32).reshape(len(texts))


def _fingerprint(model: torch.nn.Module, *settings: str) -> str:
    """Identify a model by its weights, so a renamed copy matches and a retrained one does not."""
    digests = [
        hashlib.sha256(weights.detach().float().cpu().contiguous().numpy()).hexdigest()
        for weights in model.parameters()
    ]
    return hashlib.sha256("\n".join([*sorted(digests), *settings]).encode()).hexdigest()[:16]
