"""Prepared int8 encoders, run by onnxruntime with no torch in the process.

Each text is run alone and on one thread. That needs no padding, and the result for a text never
depends on its neighbours, as it would with int8 activations scaled over a batch. Cores are used
by running several texts at once, which costs nothing when they are all busy anyway.
"""

import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from rag_index.encoders.base import Floats, Kind
from rag_index.encoders.graph import Graph
from rag_index.encoders.manifest import GRAPH, SPEECH_GRAPH, Manifest
from rag_index.errors import RagError


class _Model:
    def __init__(self, folder: Path, threads: int, file: str = GRAPH) -> None:
        self.manifest = Manifest.read(folder)
        self.identity = self.manifest.identity
        self.dimension = self.manifest.dimension
        self._folder, self._file = folder, file
        self._loaded: Graph | None = None
        self._loading = threading.Lock()
        self._threads = threads
        self._pool = ThreadPoolExecutor(threads, "encoder")

    def graph(self) -> Graph:
        """Loaded at the first call."""
        with self._loading:
            try:
                self._loaded = self._loaded or Graph(self._folder, self._file)
            except Exception as error:  # these libraries raise bare Exception subclasses
                raise RagError(
                    f"the prepared encoder in {self._folder} is damaged ({error}); "
                    "delete that folder"
                ) from error
            return self._loaded

    def _run(self, first: list[int] | None, text: str) -> Floats:
        graph = self.graph()
        return graph.run(*graph.vocabulary.framed(first, text, self.manifest.max_tokens))

    def _rows(self, first: list[int] | None, texts: Sequence[str]) -> Floats:
        return np.array(self._run_all(first, texts), np.float32).reshape(-1, self.dimension)

    def _run_all(self, first: list[int] | None, texts: Sequence[str]) -> list[Floats]:
        """The caller works too and never waits for the pool, so no call queues behind another."""
        results: dict[int, Floats] = {}
        waiting = deque(sorted(range(len(texts)), key=lambda row: len(texts[row])))

        def drain() -> None:
            while True:
                try:
                    row = waiting.pop()
                except IndexError:
                    return
                results[row] = self._run(first, texts[row])

        helpers = [self._pool.submit(drain) for _ in range(min(self._threads, len(texts)) - 1)]
        try:
            drain()
        finally:
            waiting.clear()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
        return [results[row] for row in range(len(texts))]


class OnnxEmbedder(_Model):
    def embed(self, texts: Sequence[str], kind: Kind = "passage") -> Floats:
        prefix = self.manifest.prefixes[kind]
        rows = self._rows(None, [prefix + text for text in texts])
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
        return rows


class OnnxSpeechEncoder(_Model):
    def __init__(self, folder: Path, threads: int) -> None:
        super().__init__(folder, threads, SPEECH_GRAPH)
        self.identity = self.manifest.speech

    def token_states(self, texts: Sequence[str]) -> list[Floats]:
        return self._run_all(None, texts)


class OnnxReranker(_Model):
    def score(self, question: str, texts: Sequence[str]) -> Floats:
        # However long the question is, the text keeps most of the room.
        asked = self.graph().vocabulary.ids(question, self.manifest.max_tokens // 4)
        return self._rows(asked, texts)[:, 0]
