"""Fitting the tagger's and the linker's weights together."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits, dropout
from torch.optim.lr_scheduler import LambdaLR

from gateway.analysis.notes.tagger import links, network
from gateway.analysis.notes.tagger.features import OWNERS, TAGS, VOCABULARY
from gateway.analysis.notes.tagger.network import Weights, Window
from rag_index.encoders import Floats
from training.notes.examples import UNKNOWN, Example

Encode = Callable[[Window], torch.Tensor]
"""Gives a window's token states."""

_IMPOSSIBLE = -1e4


@dataclass(frozen=True)
class Recipe:
    epochs: int = 5
    rate: float = 2e-3
    decay: float = 0.4
    dropout: float = 0.2
    word_dropout: float = 0.8
    noise: float = 0.8
    """Added to the token states. With few meetings, it and the dropouts matter most."""
    width: int = 128
    ami_windows: int = 3
    """For each written meeting."""
    ami_emphasis: float = 3
    """Of AMI's tasks, which are rare. More weight for its decisions only brings more guesses."""
    seed: int = 0


def learn(
    written: Sequence[Sequence[Example]],
    remixes: Sequence[Example],
    ami: Sequence[Example],
    recipe: Recipe,
) -> dict[str, Floats]:
    """`written` has several cuttings of each meeting."""
    torch.manual_seed(recipe.seed)
    torch.set_num_threads(1)
    rng, (window, _) = random.Random(recipe.seed), written[0][0].windows[0]
    weights = initial(window, window.tokens.shape[1], recipe.width)
    order = [each for _ in range(recipe.epochs) for each in rng.sample(written, len(written))]
    optimizer = torch.optim.AdamW(
        weights.values(), recipe.rate, weight_decay=recipe.decay, fused=True
    )
    schedule = rising_and_falling(optimizer, len(order))
    for cuttings in order:
        ours = [rng.choice(cuttings), *rng.choices(remixes, k=2)]
        loss = total_loss(weights, ours, some_of(ami, recipe.ami_windows, rng), recipe, _given)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 50)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    return {name: weight.detach().numpy() for name, weight in weights.items()}


def rising_and_falling(optimizer: torch.optim.Optimizer, steps: int) -> LambdaLR:
    return LambdaLR(optimizer, lambda step: min((step + 1) / 50, 1 - step / steps))


def some_of(ami: Sequence[Example], count: int, rng: random.Random) -> list[Example]:
    """Those with an item are drawn more often."""
    return rng.choices(ami, [1 + 2 * each.has_items for each in ami], k=count)


def total_loss(
    weights: Weights,
    ours: Sequence[Example],
    ami: Sequence[Example],
    recipe: Recipe,
    encode: Encode,
) -> torch.Tensor:
    emphasis = torch.ones(len(TAGS))
    emphasis[TAGS.index("action_item")] = recipe.ami_emphasis
    losses = [_loss(weights, each, recipe, encode, None) for each in ours]
    losses += [_loss(weights, each, recipe, encode, emphasis) / 2 for each in ami]
    return torch.stack(losses).sum()


def initial(window: Window, token: int, width: int) -> dict[str, torch.Tensor]:
    word, told, state, hidden, pair = 16, 24, 16, 64, links.PAIR_FEATURES
    shapes = {
        "token": (token, width),
        "mean": (token, width),
        "strongest": (width, width),
        "words": (word, width),
        "flags": (window.flags.shape[1], width),
        "tags": (width, len(TAGS) + len(OWNERS)),
        "hints": (window.flags.shape[1], len(TAGS) + len(OWNERS)),
        "state": (width, state),
        "later": (state, hidden),
        "earlier": (state, hidden),
        "pair": (pair, hidden),
        "links": (hidden, 2),
        "direct": (pair, 2),
    }
    for layer in range(network.CONTEXT_LAYERS):
        shapes[f"tell{layer}"] = width, told
        shapes[f"hear{layer}"] = told * len(window.neighbours), width
        shapes[f"own{layer}"] = width, width
    weights = {"vocabulary": torch.randn(VOCABULARY, word) * 0.01}
    for name, (inputs, outputs) in shapes.items():
        weights[name] = torch.randn(inputs, outputs) / (3 * inputs) ** 0.5
        weights[f"{name}.bias"] = torch.full((outputs,), -2.0 * (name in ("tags", "links")))
    return {name: weight.requires_grad_() for name, weight in weights.items()}


def _given(window: Window) -> torch.Tensor:
    return torch.from_numpy(window.tokens)


def _loss(
    weights: Weights,
    example: Example,
    recipe: Recipe,
    encode: Encode,
    emphasis: torch.Tensor | None,
) -> torch.Tensor:
    read = [
        _tagged(weights, window, encode(window), skip, recipe) for window, skip in example.windows
    ]
    logits, states = (torch.cat(parts) for parts in zip(*read, strict=True))
    tags, owners = torch.from_numpy(example.tags), torch.from_numpy(example.owners).bool()
    loss = binary_cross_entropy_with_logits(
        logits[:, : len(TAGS)],
        tags.clamp(min=0),
        tags != UNKNOWN,
        pos_weight=emphasis,
        reduction="sum",
    )
    is_task = owners.any(dim=1)
    loss = loss + _surprise(logits[is_task, len(TAGS) :], owners[is_task])
    if example.mentions:
        loss = loss + _link_loss(weights, states[example.mentions], example) / 2
    return loss


def _tagged(
    weights: Weights, window: Window, tokens: torch.Tensor, skip: int, recipe: Recipe
) -> tuple[torch.Tensor, torch.Tensor]:
    given = Window(*map(torch.from_numpy, window))
    kept = dropout(torch.ones(len(given.words)), recipe.word_dropout)
    noise = recipe.noise * torch.randn(len(given.tokens_of), tokens.shape[1])
    tokens = tokens + (given.tokens_of.T > 0).float() @ noise
    given = given._replace(tokens=tokens, words_of=given.words_of * kept)
    logits, states = network.tag(weights, given, partial(dropout, p=recipe.dropout))
    return logits[skip:], states[skip:]


def _link_loss(weights: Weights, states: torch.Tensor, example: Example) -> torch.Tensor:
    """A mention chooses among the earlier ones and "none", which has a logit of 0."""
    logits = network.link(weights, states[:, None], states[None], torch.from_numpy(example.pairs))
    is_earlier = torch.from_numpy(np.tri(len(states), k=-1, dtype=bool))[..., None]
    right = torch.from_numpy(example.links).bool() & is_earlier
    logits = logits.masked_fill(~is_earlier, _IMPOSSIBLE)
    logits = torch.cat([logits, torch.zeros_like(logits[:, :1])], dim=1)
    return _surprise(logits, torch.cat([right, ~right.any(dim=1, keepdim=True)], dim=1))


def _surprise(logits: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
    """Any of the right choices will do."""
    return -logits.log_softmax(1).masked_fill(~right, _IMPOSSIBLE).logsumexp(1).sum()
