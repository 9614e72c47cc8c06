"""Write the contract's JSON Schemas to docs/schemas."""

import json
from pathlib import Path

from gateway.contract.schemas import MODELS, json_schema

FOLDER = Path(__file__).resolve().parent.parent / "docs" / "schemas"

FOLDER.mkdir(parents=True, exist_ok=True)
for model in MODELS:
    text = json.dumps(json_schema(model), indent=2)
    (FOLDER / f"{model.__name__}.json").write_text(f"{text}\n", "utf-8")
