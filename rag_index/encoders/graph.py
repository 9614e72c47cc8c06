"""The onnxruntime session of a prepared encoder."""

from pathlib import Path
from typing import Any

import numpy as np

from rag_index import heap
from rag_index.encoders.base import Floats
from rag_index.encoders.vocabulary import Vocabulary
from rag_index.encoders.word_table import PLACES, ROWS, WordTable

_SLOW_FUSIONS = ["SkipLayerNormFusion"]
"""On a CPU the fused operator is six times slower than its two parts: a quarter of all time."""


def open_session(graph: Path, *, save_to: Path | None = None) -> Any:
    """`save_to` gets the graph as it runs, with its weights packed for this processor.

    Those are then mapped, and so shared between workers. Another processor packs its own.
    """
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # no two inputs have one shape
    options.enable_cpu_mem_arena = False  # it would keep what the longest texts needed, for good
    options.log_severity_level = 3
    # The highest level ties a saved graph to one processor, and does nothing for a transformer.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    if save_to:
        options.optimized_model_filepath = str(save_to)
        for name, value in (
            ("optimized_model_external_initializers_file_name", f"{save_to.name}.data"),
            ("save_external_prepacked_constant_initializers", "1"),
        ):
            options.add_session_config_entry(f"session.{name}", value)
    return onnxruntime.InferenceSession(
        graph, options, providers=["CPUExecutionProvider"], disabled_optimizers=_SLOW_FUSIONS
    )


class Graph:
    """A prepared model, as a function of token ids."""

    def __init__(self, folder: Path, file: str) -> None:
        heap.share_between_threads()
        self.vocabulary = Vocabulary(folder)
        self._words = WordTable(folder)
        self._session = open_session(folder / file)
        self._inputs = {entry.name for entry in self._session.get_inputs()}

    def run(self, ids: list[int], types: list[int]) -> Floats:
        feed = {
            "input_ids": np.array([ids], np.int64),
            "attention_mask": np.ones((1, len(ids)), np.int64),
            "token_type_ids": np.array([types], np.int64),
            ROWS: self._words.rows(ids),
            PLACES: np.arange(len(ids), dtype=np.int32)[None],
        }
        inputs = {name: feed[name] for name in self._inputs}
        result: Floats = self._session.run(None, inputs)[0][0]
        return result
