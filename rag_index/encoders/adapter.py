"""Low-rank changes to the default encoders. `training/` makes them, and credits their data.

One teaches the reranker how employees ask. Another, on top of that, makes the matcher. The third
makes the speech encoder out of the embedder.
"""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any

EMPLOYEES = Path(__file__).with_name("employees.safetensors")
MATCHER = Path(__file__).with_name("matcher.safetensors")
SPEECH = Path(__file__).with_name("speech.safetensors")


@cache
def digest(adapter: Path) -> str:
    return hashlib.sha256(adapter.read_bytes()).hexdigest()[:8]


def merge(adapter: Path, transformer: Any, identity: str) -> str:
    """Add it to the model's weights, if it was trained for them. Returns the model's identity."""
    from safetensors import safe_open

    with safe_open(adapter, "pt") as file:
        if file.metadata()["base"] != identity:
            return identity
        for name, weight in transformer.named_parameters():
            if f"{name}.up" in file.keys():  # noqa: SIM118
                up, down = (file.get_tensor(f"{name}.{side}").float() for side in ("up", "down"))
                weight.data += (up @ down).to(weight)
    return f"{identity}-{digest(adapter)}"
