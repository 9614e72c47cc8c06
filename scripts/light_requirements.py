"""Print the project's dependencies, less those that only prepare encoders or run them on a GPU."""

import re
import tomllib
from pathlib import Path

HEAVY = {"torch", "safetensors", "sentence-transformers", "onnx"}

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text("utf-8"))
for requirement in project["project"]["dependencies"]:
    if re.split(r"[^\w.-]", requirement)[0] not in HEAVY:
        print(requirement)
