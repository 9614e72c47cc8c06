"""Finding a model's published files. This is the only place that contacts the model hub."""

from contextlib import suppress
from pathlib import Path

from rag_index.errors import RagError

_SUPPORT = ["*.json", "*.model", "*.txt"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", ".eval_results/*"]
_WEIGHTS = ("*.safetensors", "*pytorch_model*.bin")  # in order of preference


def fetch(name: str) -> Path:
    """The folder of a model given by folder or hub name, downloaded only if it is not on disk."""
    if Path(name).is_dir():
        return Path(name)
    if Path(name).is_absolute():
        raise RagError(f"the model folder {name} does not exist")
    with suppress(OSError, ValueError):
        return _snapshot(name, on_disk=True)
    try:
        return _snapshot(name, on_disk=False)
    except Exception as error:  # the hub's client lets its HTTP library's errors through
        raise RagError(
            f"the model {name} is not on disk and could not be downloaded "
            f"({type(error).__name__}). Check its name and the network, or copy in "
            "encoders prepared on another machine"
        ) from error


def _snapshot(name: str, *, on_disk: bool) -> Path:
    from huggingface_hub import snapshot_download

    for weights in _WEIGHTS:
        folder = Path(
            snapshot_download(
                name,
                allow_patterns=[*_SUPPORT, weights],
                ignore_patterns=_OTHER_RUNTIMES,
                local_files_only=on_disk,
            )
        )
        if any(folder.glob(weights)):
            return folder
    raise FileNotFoundError(name)
