"""A low-rank change to the default reranker, which teaches it how employees ask.

`training/` makes it, and credits its data.
"""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any

FILE = Path(__file__).with_name("employees.safetensors")


@cache
def digest() -> str:
    return hashlib.sha256(FILE.read_bytes()).hexdigest()[:8]


def merge(transformer: Any, identity: str) -> str:
    """Add it to the model's weights, if it was trained for them. Returns the model's identity."""
    from safetensors import safe_open

    with safe_open(FILE, "pt") as file:
        if file.metadata()["base"] != identity:
            return identity
        for name, weight in transformer.named_parameters():
            if f"{name}.up" in file.keys():  # noqa: SIM118
                up, down = (file.get_tensor(f"{name}.{side}").float() for side in ("up", "down"))
                weight.data += (up @ down).to(weight)
    return f"{identity}-{digest()}"
