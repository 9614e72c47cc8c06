"""The logistic model that turns evidence into a probability, and how it is fitted."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rag_index.confidence import FEATURES, LEADS, Evidence
from rag_index.encoders import Encoders
from rag_index.errors import RagError

Example = tuple[Evidence, bool]
"""A search, and whether its first hit was right."""

_USUAL_LEAD = 2.0
_PULL = 5.0
"""How strongly a fit keeps to its starting weights: about as much as twenty examples."""


@dataclass(frozen=True)
class Calibration:
    encoders: str
    """The identity of the encoders that it was fitted for. With others it means nothing."""
    examples: int
    intercept: float
    weights: Mapping[str, float]

    def fits(self, encoders: Encoders) -> bool:
        return self.encoders == encoders.identity and self.weights.keys() == set(FEATURES)

    def probability(self, evidence: Evidence) -> float:
        odds = self.intercept + sum(self.weights[name] * evidence[name] for name in FEATURES)
        return sigmoid(odds)

    def relevance(self, evidence: Evidence) -> float:
        return self.probability({**evidence, **dict.fromkeys(LEADS, _USUAL_LEAD)})

    @classmethod
    def parse(cls, text: str | bytes) -> "Calibration":
        data = json.loads(text)
        weights = {name: float(weight) for name, weight in data["weights"].items()}
        intercept = float(data["intercept"])
        if not all(map(math.isfinite, (intercept, *weights.values()))):
            raise ValueError("a weight is not a finite number")
        return cls(str(data["encoders"]), int(data["examples"]), intercept, weights)

    @classmethod
    def read(cls, path: Path) -> "Calibration | None":
        """`None` if there is no such file."""
        try:
            return cls.parse(path.read_bytes())
        except FileNotFoundError:
            return None
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise RagError(f"{path} is not a calibration ({error!r}); delete it") from error

    def write(self, path: Path) -> None:
        partial = path.with_name(f"{path.name}.partial")
        partial.write_text(json.dumps(asdict(self), indent=2) + "\n", "utf-8")
        partial.replace(path)


@cache
def shipped() -> Calibration:
    """For the default encoders. `benchmarks/search/fit.py` makes it."""
    return Calibration.parse(resources.files("rag_index").joinpath("calibration.json").read_bytes())


def usable(own: Calibration | None, encoders: Encoders) -> Calibration | None:
    """An installation's own, or else the shipped one, if it was fitted for these encoders."""
    return next((each for each in (own, shipped()) if each and each.fits(encoders)), None)


def fit(
    examples: Sequence[Example],
    encoders: str,
    start: Calibration | None = None,
    *,
    at_least: int = 20,
) -> Calibration:
    """Logistic regression, drawn towards `start` so that a few examples cannot wreck it."""
    right = np.array([label for _, label in examples], bool)
    if min(right.sum(), (~right).sum()) < at_least:
        raise RagError(
            f"calibrating needs at least {at_least} right and {at_least} wrong answers; "
            f"these have {right.sum()} and {(~right).sum()}"
        )
    table = np.array([[1.0, *(evidence[name] for name in FEATURES)] for evidence, _ in examples])
    prior = np.zeros(table.shape[1])
    if start:
        prior[:] = [start.intercept, *(start.weights[name] for name in FEATURES)]
    intercept, *rest = logistic(table, right, prior)
    fitted = dict(zip(FEATURES, rest, strict=True))
    # A lead must never count against a hit, or a search cut short would be the more confident.
    fitted |= {name: max(fitted[name], 0.0) for name in LEADS}
    return Calibration(encoders, len(examples), intercept, fitted)


def logistic(table: NDArray[Any], truth: NDArray[Any], prior: NDArray[Any]) -> list[float]:
    """The weights of the table's columns, drawn towards `prior`."""
    # A feature that never varies here is held where it started. The intercept is nearly free.
    pull = _PULL * np.maximum(table.var(axis=0), 0.02)
    # A step by the bound on the curvature, unlike Newton's, cannot overshoot.
    step = np.linalg.inv(table.T @ table / 4 + np.diag(pull))
    weights = prior.copy()
    for _ in range(500):
        predicted = (1 + np.tanh(table @ weights / 2)) / 2
        weights -= step @ (table.T @ (predicted - truth) + pull * (weights - prior))
    return list(weights.round(4).tolist())


def sigmoid(odds: float) -> float:
    return (1 + math.tanh(odds / 2)) / 2


def logit(probability: float) -> float:
    return 2 * math.atanh(max(-0.9999, min(2 * probability - 1, 0.9999)))
