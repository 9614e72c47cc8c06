"""The embedder and the reranker: int8 ONNX on a CPU, the original models on a GPU."""

import os
from importlib.util import find_spec
from pathlib import Path

from rag_index.encoders import adapter
from rag_index.encoders.base import (
    DEFAULT_EMBEDDER,
    DEFAULT_RERANKER,
    Embedder,
    Encoders,
    Floats,
    Reranker,
    SpeechEncoder,
)
from rag_index.encoders.cache import (
    Progress,
    default_cache_dir,
    ensure,
    is_prepared,
    prepared_folder,
    require_torch,
)
from rag_index.encoders.manifest import MATCHER_GRAPH, SPEECH_GRAPH
from rag_index.errors import RagError

# onnxruntime reports to its makers unless this is set before it is first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__all__ = [
    "DEFAULT_EMBEDDER",
    "DEFAULT_RERANKER",
    "Embedder",
    "Encoders",
    "Floats",
    "Reranker",
    "SpeechEncoder",
    "chosen_device",
    "default_cache_dir",
    "is_prepared",
    "load",
    "prepare",
    "prepared_folder",
]


def prepare(
    embedder: str = DEFAULT_EMBEDDER,
    reranker: str = DEFAULT_RERANKER,
    *,
    cache_dir: Path | None = None,
    progress: Progress | None = None,
) -> tuple[Path, Path]:
    """Download and export whichever model is not yet in the cache; return their two folders."""
    return (
        ensure("embedder", embedder, cache_dir, progress),
        ensure("reranker", reranker, cache_dir, progress),
    )


def load(
    embedder: str = DEFAULT_EMBEDDER,
    reranker: str = DEFAULT_RERANKER,
    *,
    cache_dir: Path | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
    device: str = "auto",
    lazily: bool = False,
) -> Encoders:
    """Load two models, each given by hub name or folder. Once prepared they need no network.

    `threads` is how many cores one call may use. `device` is `auto`, `cpu` or a torch
    device such as `cuda:1`. With `lazily`, a prepared model is read, or found damaged, only at
    its first use: a sync with nothing new needs no more than the identity.
    """
    if (device := chosen_device(device)) != "cpu":
        return _load_originals(embedder, reranker, device)
    from rag_index.encoders.runtime import OnnxEmbedder, OnnxReranker, OnnxSpeechEncoder

    first, second = prepare(embedder, reranker, cache_dir=cache_dir, progress=progress)
    threads = threads or _cores()
    models = OnnxEmbedder(first, threads), OnnxReranker(second, threads)
    if not lazily:
        for model in models:
            model.graph()
    # These two are read at their first use: a verified answer, and a meeting.
    return Encoders(
        *models,
        OnnxReranker(second, threads, MATCHER_GRAPH) if (second / MATCHER_GRAPH).exists() else None,
        OnnxSpeechEncoder(first, threads) if (first / SPEECH_GRAPH).exists() else None,
    )


def chosen_device(device: str) -> str:
    """What `auto` comes to on this machine. Only `cpu` needs prepared encoders."""
    if device == "auto":
        return "cuda" if _has_gpu() else "cpu"
    return device


def _load_originals(embedder: str, reranker: str, device: str) -> Encoders:
    require_torch(f"running on {device}")
    from rag_index.encoders.originals import TorchEmbedder, TorchReranker, TorchSpeechEncoder

    try:
        matcher, speech = TorchReranker(reranker, device), TorchSpeechEncoder(embedder, device)
        return Encoders(
            TorchEmbedder(embedder, device),
            TorchReranker(reranker, device),
            matcher if matcher.adapt(adapter.MATCHER) else None,
            speech if speech.adapt(adapter.SPEECH) else None,
        )
    except (AssertionError, OSError, RuntimeError, ValueError) as error:
        raise RagError(f"the encoders could not be loaded on {device}: {error}") from error


def _has_gpu() -> bool:
    # Looking for the driver first keeps torch out of every process that has no use for it.
    if not (Path("/dev/nvidiactl").exists() and find_spec("sentence_transformers")):
        return False
    import torch

    return bool(torch.cuda.is_available())


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
