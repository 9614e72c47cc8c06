"""Turning a published model into a fused int8 ONNX graph, checked against the original."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.fusion_options import FusionOptions
from onnxruntime.transformers.optimizer import optimize_model
from tokenizers import Tokenizer

from rag_index.encoders import adapter, pieces
from rag_index.encoders.base import Role
from rag_index.encoders.graph import open_session
from rag_index.encoders.manifest import (
    GRAPH,
    MATCHER_GRAPH,
    SPEECH_GRAPH,
    TOKENIZER,
    WORD_TABLE,
    Manifest,
)
from rag_index.encoders.originals import TorchEmbedder, TorchReranker, TorchSpeechEncoder
from rag_index.encoders.runtime import OnnxEmbedder, OnnxReranker, OnnxSpeechEncoder
from rag_index.encoders.word_table import PLACES, ROWS
from rag_index.errors import RagError

Original = TorchEmbedder | TorchReranker | TorchSpeechEncoder

_OUTPUTS = {
    TorchEmbedder: "sentence_embedding",
    TorchReranker: "scores",
    TorchSpeechEncoder: "token_embeddings",
}
_INPUTS = ["input_ids", "attention_mask", "token_type_ids"]
_MASK = 3
"""Its place among the inputs of the fused attention operator."""
_LOOKUPS = {"Gather": (0, 1), "QEmbedLayerNormalization": (2, 0)}
"""The operators that read the word table, with the places of it and of the ids in their inputs."""

_QUESTIONS = ["How many days of leave do I get?", "Как подключиться к VPN из дома?"]
_TEXTS = [
    *_QUESTIONS,
    "Every employee has 28 days of paid leave a year.",
    "Чтобы подключиться к VPN из дома, установите клиент и войдите с рабочим паролем.",
    "The canteen on the second floor opens at 8:30. " * 12,
    "POL-358",
]
_MIN_COSINE = 0.95
_MIN_CORRELATION = 0.97


class _Graph(torch.nn.Module):  # type: ignore[misc]  # torch is not type-checked
    """A whole model, pooling included, as one function of token ids."""

    def __init__(self, original: Original) -> None:
        super().__init__()
        self.model = original.model
        self.output = _OUTPUTS[type(original)]
        self.inputs = original.model.tokenizer.model_input_names

    def forward(self, *tensors: torch.Tensor) -> Any:
        given = dict(zip(_INPUTS, tensors, strict=True))
        features = {name: given[name] for name in _INPUTS if name in self.inputs}
        read = self.model(features)[self.output]
        return read if read.dim() > 1 else read.reshape(1, -1)


def export(role: Role, name: str, folder: Path) -> None:
    """Write the prepared form of the model into an empty folder."""
    if role == "embedder":
        agreement, needed = _export_embedder(name, folder), _MIN_COSINE
    else:
        agreement, needed = _export_reranker(name, folder), _MIN_CORRELATION
    if not agreement >= needed:
        raise RagError(
            f"the int8 form of {name} disagrees with the original ({agreement:.3f}, below "
            f"{needed}); choose another model, or run this one on a GPU"
        )


def _export_embedder(name: str, folder: Path) -> float:
    embedder, speech = TorchEmbedder(name, "cpu"), TorchSpeechEncoder(name, "cpu")
    _write(embedder, folder)
    has_speech = speech.adapt(adapter.SPEECH)
    Manifest(
        name,
        "embedder",
        embedder.identity,
        embedder.max_tokens,
        embedder.dimension,
        embedder.prefixes,
        speech.identity if has_speech else "",
    ).write(folder)
    pairs = [(OnnxEmbedder(folder, 1).embed(_TEXTS), embedder.embed(_TEXTS))]
    if has_speech:
        _write_graph(speech, folder / SPEECH_GRAPH)
        ours = OnnxSpeechEncoder(folder, 1).token_states(_QUESTIONS)
        pairs += zip(ours, speech.token_states(_QUESTIONS), strict=True)
    return min(float(torch.cosine_similarity(*map(torch.tensor, pair)).min()) for pair in pairs)


def _export_reranker(name: str, folder: Path) -> float:
    reranker = TorchReranker(name, "cpu")
    _write(reranker, folder)
    Manifest(name, "reranker", reranker.identity, reranker.max_tokens, 1).write(folder)
    agreement = _correlation(reranker, folder, GRAPH)
    if reranker.adapt(adapter.MATCHER):
        _write_graph(reranker, folder / MATCHER_GRAPH)
        agreement = min(agreement, _correlation(reranker, folder, MATCHER_GRAPH))
    return agreement


def _correlation(original: TorchReranker, folder: Path, graph: str) -> float:
    logits = [
        np.concatenate([model.score(question, _TEXTS) for question in _QUESTIONS])
        for model in (OnnxReranker(folder, 1, graph), original)
    ]
    return float(np.corrcoef(logits)[0, 1])


def _write(original: Original, folder: Path) -> None:
    tokenizer = original.model.tokenizer.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.save(str(folder / TOKENIZER), pretty=False)
    pieces.write(Tokenizer.from_file(str(folder / TOKENIZER)), folder)
    np.save(folder / WORD_TABLE, _write_graph(original, folder / GRAPH))


def _write_graph(original: Original, file: Path) -> Any:
    """Returns the word table, which the graph is saved without."""
    transformer, tokenizer = (
        original.model.transformers_model,
        original.model.tokenizer.backend_tokenizer,
    )
    transformer.set_attn_implementation("eager")  # the form that onnxruntime knows how to fuse
    tokenizer.no_padding()
    ids = torch.tensor([tokenizer.encode(_TEXTS[0]).ids])
    with tempfile.TemporaryDirectory(dir=file.parent) as scratch:
        traced, fused, int8, lean = (f"{scratch}/{step}.onnx" for step in range(4))
        torch.onnx.export(
            _Graph(original).float().eval(),
            (ids, torch.ones_like(ids), torch.zeros_like(ids)),
            traced,
            input_names=_INPUTS,
            dynamic_axes={name: {1: "tokens"} for name in _INPUTS},
            opset_version=17,
            dynamo=False,
        )
        heads, width = transformer.config.num_attention_heads, transformer.config.hidden_size
        fusions = FusionOptions("bert")
        fusions.enable_skip_layer_norm = False  # see `graph._SLOW_FUSIONS`
        optimized = optimize_model(traced, "bert", heads, width, fusions, opt_level=0)
        for attention in optimized.get_nodes_by_op_type("Attention"):
            attention.input[_MASK] = ""  # a text that runs alone has no padding to hide
        optimized.prune_graph()
        optimized.save_model_to_file(fused, use_external_data_format=True)
        quantize_dynamic(
            fused,
            int8,
            per_channel=True,
            # Seven-bit weights cannot overflow on processors without VNNI, so a prepared folder
            # gives the same results on any machine it is copied to.
            reduce_range=True,
            use_external_data_format=True,
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )
        model = onnx.load(int8)
        shape = list(transformer.get_input_embeddings().weight.shape)
        table = _take_word_table(model.graph, shape)
        onnx.save(model, lean, save_as_external_data=True, location="lean.data")
        open_session(Path(lean), save_to=file)
    return table


def _take_word_table(graph: Any, shape: list[int]) -> Any:
    """Remove it from the graph, which is then given only the rows of the text that it reads."""
    table = next(tensor for tensor in graph.initializer if list(tensor.dims) == shape)
    for node in graph.node:
        if table.name in node.input:
            rows, ids = _LOOKUPS[node.op_type]
            node.input[rows], node.input[ids] = ROWS, PLACES
    declare = onnx.helper.make_tensor_value_info
    graph.input.append(declare(ROWS, table.data_type, ["tokens", shape[1]]))
    graph.input.append(declare(PLACES, onnx.TensorProto.INT32, [1, "tokens"]))
    values = onnx.numpy_helper.to_array(table)
    graph.initializer.remove(table)
    return values
