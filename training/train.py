"""Train the reranker's adapter: `python -m training.train DATA`."""

import argparse
import os
import random
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean

import torch
from safetensors.torch import save_file
from torch.nn import functional

from benchmarks.search.episodes import remembering_index
from rag_index.encoders import DEFAULT_RERANKER, adapter
from rag_index.encoders.originals import TorchReranker
from training import data
from training.examples import Group, groups

RANK = 32
RATE = 8e-4
QUESTIONS_A_STEP = 12
_MAX_TOKENS = 352


class LowRank(torch.nn.Module):
    def __init__(self, frozen: torch.nn.Linear) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = torch.nn.Parameter(
            torch.randn(RANK, frozen.in_features) / frozen.in_features**0.5
        )
        self.up = torch.nn.Parameter(torch.zeros(frozen.out_features, RANK))

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return self.frozen(inputs) + inputs @ self.down.T.to(inputs) @ self.up.T.to(inputs)


def adapt(model: torch.nn.Module) -> dict[str, torch.nn.Parameter]:
    """Put a trainable pair beside each linear layer. Returns them under their names in the file."""
    model.requires_grad_(False).bfloat16()
    weights = {}
    for name, layer in list(model.named_modules()):
        if isinstance(layer, torch.nn.Linear):
            model.set_submodule(name, pair := LowRank(layer))
            weights |= {f"{name}.weight.up": pair.up, f"{name}.weight.down": pair.down}
    return weights


def learner(reranker: TorchReranker) -> Callable[[Group], float]:
    """A function that adds one group's gradients, and returns its loss."""
    tokenizer, model = reranker.model.tokenizer.backend_tokenizer, reranker.model.transformers_model
    tokenizer.enable_truncation(_MAX_TOKENS)
    tokenizer.enable_padding(pad_id=model.config.pad_token_id, pad_to_multiple_of=16)
    model.set_attn_implementation("eager")  # On a CPU its backward pass is the faster.

    def score(pairs: list[tuple[str, str]]) -> torch.Tensor:
        rows = tokenizer.encode_batch(pairs)
        ids, mask = (torch.tensor([getattr(r, k) for r in rows]) for k in ("ids", "attention_mask"))
        return model(input_ids=ids, attention_mask=mask).logits[:, 0].float()

    def learn(group: Group) -> float:
        pairs = [(group.question, text) for text in (group.right, *group.wrong) if text]
        total = loss(group, score(pairs))
        total.backward()
        return total.item()

    return learn


def loss(group: Group, logits: torch.Tensor) -> torch.Tensor:
    """The right text must beat the others, and only it may pass zero."""
    truth = torch.zeros(len(logits))
    truth[0] = group.right is not None
    each = functional.binary_cross_entropy_with_logits(logits, truth, reduction="sum")
    return each / 2 - (logits.log_softmax(0)[0] if group.right else 0)


def train(examples: list[list[Group]], target: Path) -> None:
    torch.manual_seed(0)
    reranker = TorchReranker(DEFAULT_RERANKER, "cpu", adapted=False)
    weights, learn = adapt(reranker.model.transformers_model), learner(reranker)
    torch.set_num_threads(1)  # A group on each core is faster than all cores on one.
    pool = ThreadPoolExecutor(os.cpu_count())
    starts = range(0, len(examples), QUESTIONS_A_STEP)
    optimizer = torch.optim.AdamW(weights.values(), RATE)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / 30, 1 - step / len(starts))
    )
    began, recent = time.monotonic(), []
    for step, start in enumerate(starts, 1):
        batch = [group for each in examples[start : start + QUESTIONS_A_STEP] for group in each]
        recent.append(fmean(pool.map(learn, batch)))
        torch.nn.utils.clip_grad_norm_(weights.values(), len(batch))
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        if step % 50 == 0:
            minutes = (time.monotonic() - began) / 60
            print(f"{step}/{len(starts)}: loss {fmean(recent[-50:]):.3f}, {minutes:.0f} min")
    tensors = {name: weight.detach().half() for name, weight in weights.items()}
    save_file(tensors, target, {"base": reranker.identity})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, default=Path("build/training"))
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--to", type=Path, default=adapter.FILE)
    options = parser.parse_args()
    rng, examples = random.Random(0), []
    with remembering_index(options.work, None) as index:
        for _ in range(options.epochs):
            own = [
                e for company in data.companies(options.data) for e in groups(index, company, rng)
            ]
            examples += rng.sample(own, len(own))
    print(f"{len(own)} questions")
    train(examples, options.to)


if __name__ == "__main__":
    main()
