"""Learning the speech encoder's adapter, under a tagger that is then thrown away."""

import random
import time
from collections.abc import Sequence
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np
import torch

from benchmarks.analysis.corpora import Meeting
from gateway.analysis.notes.tagger.network import Window
from rag_index.encoders import Floats
from rag_index.encoders.originals import SPEECH_LAYERS, TorchEmbedder
from training.learning import adapt
from training.notes import learning
from training.notes.examples import Embedded, of_ami, of_written
from training.notes.learning import Recipe

_RANK = 16
_RATE = 1e-3
_RECIPE = Recipe(epochs=3, decay=0.1, noise=0.1, ami_windows=1)
_ROW = 128
"""Sentences are packed into rows of so many tokens, so that little is padding."""


class Tokenized:
    """Stands in for the encoder: each token's state is its id."""

    identity = ""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenize = partial(tokenizer, truncation=True, max_length=_ROW)

    def token_states(self, texts: Sequence[str]) -> list[Floats]:
        return [np.array(ids, np.float32)[:, None] for ids in self._tokenize(texts).input_ids]


def learn(
    embedder: TorchEmbedder,
    written: Sequence[Meeting],
    remixes: Sequence[Meeting],
    ami: Sequence[Meeting],
) -> dict[str, torch.Tensor]:
    """Returns the adapter's tensors, under their names in its file."""
    torch.manual_seed(0)
    torch.set_num_threads(1)
    rng, model = random.Random(0), embedder.model.transformers_model
    del model.encoder.layer[SPEECH_LAYERS:], model.pooler
    model.set_attn_implementation("eager")
    read = partial(Embedded, encoder=Tokenized(embedder.model.tokenizer))
    ours, order = list(map(read, written)), []
    for _ in range(_RECIPE.epochs):
        batches = [batch for each in ours for batch in of_written(each, rng, True).batches()]
        order += rng.sample(batches, len(batches))
    short = [of_written(read(each), rng, True) for each in remixes]
    loose = [example for each in ami for example in of_ami(read(each), rng)]
    adapter = adapt(model, _RANK)
    tagger = learning.initial(order[0].windows[0][0], embedder.dimension, _RECIPE.width)
    groups = [{"params": list(adapter.values()), "lr": _RATE}, {"params": list(tagger.values())}]
    optimizer = torch.optim.AdamW(groups, _RECIPE.rate, weight_decay=_RECIPE.decay, fused=True)
    schedule = learning.rising_and_falling(optimizer, len(order))
    began, losses = time.monotonic(), []
    for step, batch in enumerate(order, 1):
        plain = [batch, rng.choice(short)][: 1 + step % 2]
        theirs = learning.some_of(loose, _RECIPE.ami_windows * (1 - step % 2), rng)
        loss = learning.total_loss(tagger, plain, theirs, _RECIPE, partial(_states, model))
        loss.backward()
        torch.nn.utils.clip_grad_norm_([*adapter.values(), *tagger.values()], 100)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        losses.append(loss.item())
        if step % 100 == 0:
            seconds = time.monotonic() - began
            print(f"{step}/{len(order)}: loss {fmean(losses[-100:]):.1f}, {seconds:.0f} s")
    return {name: weight.detach().half() for name, weight in adapter.items()}


def _states(model: Any, window: Window) -> torch.Tensor:
    """What the encoder would give for each sentence alone."""
    if not len(window.tokens):
        return torch.zeros(0, model.config.hidden_size)
    slots, used = [], 0
    for length in (window.tokens_of > 0).sum(axis=1).tolist():
        if (room := -used % _ROW) < length:
            used += room
        slots.append(torch.arange(used, used := used + length))
    taken = torch.cat(slots)
    ids, places, sentences = torch.zeros(3, used + -used % _ROW, dtype=torch.long)
    ids[taken] = torch.from_numpy(window.tokens[:, 0]).long()
    for number, own in enumerate(slots, 1):
        places[own], sentences[own] = own - own[0], number
    ids, places, sentences = (each.view(-1, _ROW) for each in (ids, places, sentences))
    is_foreign = sentences[:, None, :, None] != sentences[:, None, None, :]
    hidden = model.embeddings(ids, torch.zeros_like(ids), places)
    states = model.encoder(hidden, attention_mask=-1e4 * is_foreign.to(hidden)).last_hidden_state
    return states.flatten(0, 1)[taken].float()
