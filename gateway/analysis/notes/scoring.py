"""How likely a sentence is to be a task, a decision or a key point.

Small logistic models over the features in `remarks`. `benchmarks/analysis/fit.py` writes their
weights from the AMI Meeting Corpus (CC BY 4.0) and a few model-labelled business meetings.
"""

import math
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files

from pydantic import BaseModel, TypeAdapter


class Scorer(BaseModel):
    threshold: float
    bias: float
    weights: dict[str, float]

    def __call__(self, features: Iterable[str]) -> float:
        total = math.fsum(self.weights.get(feature, 0) for feature in features)
        return 1 / (1 + math.exp(-self.bias - total))


@cache
def scorers() -> Mapping[str, Scorer]:
    weights = files("gateway.analysis.notes").joinpath("weights.json").read_bytes()
    return TypeAdapter(dict[str, Scorer]).validate_json(weights)
