"""Learning a low-rank change to a reranker. It needs only torch, on a CPU or a GPU."""

import os
import random
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean
from typing import Any

import torch
from tokenizers import Tokenizer
from torch.nn.functional import softplus

_PAIRS_A_PASS = 256
_MAX_TOKENS = 352
_WARM_UP_STEPS = 30


@dataclass(frozen=True)
class Group:
    question: str
    right: str | None
    wrong: Sequence[str]
    """The most tempting first."""

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return [(self.question, text) for text in (self.right, *self.wrong) if text]

    def thinned(self, count: int, rng: random.Random) -> "Group":
        """With a few of its wrong texts, drawn mostly from the first."""
        order = sorted(range(len(self.wrong)), key=lambda at: rng.expovariate((at + 1) ** -1.5))
        return replace(self, wrong=[self.wrong[at] for at in order[:count]])


@dataclass(frozen=True)
class Recipe:
    rank: int = 16
    rate: float = 6e-4
    epochs: int = 1
    wrong_texts: int = 3
    groups_a_step: int = 24
    groups_at_once: int = 1
    """On a CPU. Only short texts gain from more."""


class LowRank(torch.nn.Module):
    def __init__(self, frozen: torch.nn.Linear, rank: int) -> None:
        super().__init__()
        self.frozen, (outputs, inputs) = frozen, frozen.weight.shape
        self.down = torch.nn.Parameter(torch.randn(rank, inputs) / inputs**0.5)
        self.up = torch.nn.Parameter(torch.zeros(outputs, rank))

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return self.frozen(inputs) + inputs @ self.down.T.to(inputs) @ self.up.T.to(inputs)


def learn(
    model: Any,
    tokenizer: Tokenizer,
    groups: Sequence[Group],
    recipe: Recipe,
    start: Mapping[str, torch.Tensor],
) -> dict[str, torch.Tensor]:
    """Returns the adapter's tensors, under their names in its file. `start` may be empty."""
    torch.manual_seed(0)
    rng, weights = random.Random(0), adapt(model, recipe.rank)
    for name, tensor in start.items():
        weights[name].data.copy_(tensor)
    shuffled = (group for _ in range(recipe.epochs) for group in rng.sample(groups, len(groups)))
    order = [group.thinned(recipe.wrong_texts, rng) for group in shuffled]
    batches = _chunks(order, recipe.groups_a_step)
    optimizer = torch.optim.AdamW(weights.values(), recipe.rate)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / _WARM_UP_STEPS, 1 - step / len(batches))
    )
    tokenizer.enable_truncation(_MAX_TOKENS)
    tokenizer.no_padding()
    at_once = recipe.groups_a_step
    if model.device.type == "cpu":  # A group on each core is faster than all cores on one.
        at_once = recipe.groups_at_once
        torch.set_num_threads(1)
        model.set_attn_implementation("eager")
    pool, add_gradients = ThreadPoolExecutor(os.cpu_count()), partial(_backward, model, tokenizer)
    began, losses = time.monotonic(), []
    for step, batch in enumerate(batches, 1):
        losses.append(sum(pool.map(add_gradients, _chunks(batch, at_once))) / len(batch))
        torch.nn.utils.clip_grad_norm_(weights.values(), len(batch))
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        if step % 50 == 0:
            seconds = time.monotonic() - began
            print(f"{step}/{len(batches)}: loss {fmean(losses[-50:]):.3f}, {seconds:.0f} s")
    return {name: weight.detach().half().cpu() for name, weight in weights.items()}


def score(model: Any, tokenizer: Tokenizer, pairs: list[tuple[str, str]]) -> torch.Tensor:
    """Pairs of like length are read together, so that little is padding."""
    rows = [row.ids for row in tokenizer.encode_batch_fast(pairs)]
    order, logits = torch.tensor(list(map(len, rows))).argsort(), []
    padding = model.config.pad_token_id
    for part in (part.tolist() for part in order.split(_PAIRS_A_PASS)):
        width = -(-len(rows[part[-1]]) // 16) * 16  # A kernel is compiled for each shape.
        padded = [rows[at] + [padding] * (width - len(rows[at])) for at in part]
        ids = torch.tensor(padded, device=model.device)
        logits.append(model(input_ids=ids, attention_mask=ids != padding).logits[:, 0])
    return torch.cat(logits).float().cpu()[order.argsort()]


def adapt(model: Any, rank: int) -> dict[str, torch.nn.Parameter]:
    """Freeze the model, and give each linear layer a change to learn."""
    model.requires_grad_(False).bfloat16()
    weights = {}
    for name, layer in list(model.named_modules()):
        if isinstance(layer, torch.nn.Linear):
            model.set_submodule(name, pair := LowRank(layer, rank).to(model.device))
            weights |= {f"{name}.weight.up": pair.up, f"{name}.weight.down": pair.down}
    return weights


def _chunks(groups: Sequence[Group], size: int) -> list[Sequence[Group]]:
    return [groups[at : at + size] for at in range(0, len(groups), size)]


def _backward(model: Any, tokenizer: Tokenizer, groups: Sequence[Group]) -> float:
    logits = score(model, tokenizer, [pair for group in groups for pair in group.pairs])
    each = logits.split([len(group.pairs) for group in groups])
    loss = torch.stack(list(map(_loss, groups, each))).sum()
    loss.backward()
    return loss.item()


def _loss(group: Group, logits: torch.Tensor) -> torch.Tensor:
    """The right text must beat the others and pass zero. The others, together, must stay below."""
    if group.right is None:
        return softplus(logits.logsumexp(0))
    sides = softplus(-logits[0]) + softplus(logits[1:].logsumexp(0))
    return sides / 2 - logits.log_softmax(0)[0]
