"""Two small networks: one tags sentences in their context, and one links a mention to earlier ones.

They use only operations that numpy and torch share, so `training.notes` fits these very functions.
"""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

FILE = Path(__file__).with_name("weights.npz")
CONTEXT_LAYERS = 2

Array = Any
Weights = Mapping[str, Array]
Dropout = Callable[[Array], Array]


class Window(NamedTuple):
    """Adjacent sentences. Each `_of` is a matrix that gathers rows into their sentences."""

    tokens: Array
    """Less `Trained.centre`."""
    tokens_of: Array
    words: Array
    words_of: Array
    flags: Array
    neighbours: Array
    """One such matrix for each relation, such as "the next sentence"."""
    ruled_out: Array


class Trained(NamedTuple):
    encoder: str
    """The identity of the one whose token states they read."""
    centre: Array
    whitening: Array
    members: list[Weights]
    """Fitted from different seeds. Their mean errs less than any one of them."""

    def save(self) -> None:
        stacked = {name: [each[name] for each in self.members] for name in self.members[0]}
        arrays = {"centre": self.centre, "whitening": self.whitening, **stacked}
        halves: dict[str, Any] = {name: np.array(a, np.float16) for name, a in arrays.items()}
        np.savez_compressed(FILE, encoder=self.encoder, **halves)


@cache
def shipped() -> Trained:
    with np.load(FILE) as file:
        encoder = str(file["encoder"])
        arrays = {name: file[name].astype(np.float32) for name in file if name != "encoder"}
    centre, whitening = arrays.pop("centre"), arrays.pop("whitening")
    members = zip(*arrays.values(), strict=True)
    return Trained(encoder, centre, whitening, [dict(zip(arrays, m, strict=True)) for m in members])


def tag(weights: Weights, window: Window, drop: Dropout = lambda x: x) -> tuple[Array, Array]:
    """For each sentence, the logits of its tags and owners, and a state for `link`."""
    tokens = _relu(_linear(weights, "token", window.tokens))
    strongest = (window.tokens_of @ (tokens * tokens) ** 2 + 1e-8) ** 0.25
    own = (
        _linear(weights, "mean", drop(window.tokens_of @ window.tokens))
        + _linear(weights, "strongest", drop(strongest))
        + _linear(weights, "words", drop(window.words_of @ weights["vocabulary"][window.words]))
        + _linear(weights, "flags", window.flags)
    )
    state = _relu(own)
    for layer in range(CONTEXT_LAYERS):
        told = _linear(weights, f"tell{layer}", drop(state))
        heard = (window.neighbours @ told).swapaxes(0, 1).reshape(len(state), -1)
        mixed = _linear(weights, f"hear{layer}", drop(heard))
        state = state + _relu(mixed + _linear(weights, f"own{layer}", drop(state)))
    state = drop(state)
    logits = _linear(weights, "tags", state) + _linear(weights, "hints", window.flags)
    return logits - 20 * window.ruled_out, _linear(weights, "state", state)


def link(weights: Weights, later: Array, earlier: Array, pairs: Array) -> Array:
    """For each pair, two logits: they are about one item, and the later replaces the earlier."""
    hidden = _linear(weights, "later", later) + _linear(weights, "earlier", earlier)
    hidden = _relu(hidden + _linear(weights, "pair", pairs))
    return _linear(weights, "links", hidden) + _linear(weights, "direct", pairs)


def _linear(weights: Weights, name: str, inputs: Array) -> Array:
    return inputs @ weights[name] + weights[f"{name}.bias"]


def _relu(inputs: Array) -> Array:
    return inputs.clip(min=0)
