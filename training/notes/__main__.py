"""Train the speech encoder and the tagger of meeting notes: `python -m training.notes AMI`."""

import argparse
import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.torch import save_file

from benchmarks.analysis import corpora
from benchmarks.analysis.corpora import Meeting
from gateway.analysis.notes.tagger.network import Trained
from rag_index.encoders import DEFAULT_EMBEDDER, Floats, SpeechEncoder, adapter, load
from rag_index.encoders.originals import TorchEmbedder
from training.notes import adapting
from training.notes.examples import (
    Embedded,
    Example,
    of_ami,
    of_written,
    remixed,
    with_links,
    with_plain_decisions,
)
from training.notes.learning import Recipe, learn

_MEMBERS = 4
_REMIXES = 600
_TOPIC = slice(-224, -32)
"""Of the directions by rising variance. The greatest show what a sentence does, not its subject."""
_CUTTINGS = (True, True, True, True, True, False)
"""Whether the encoder has read each. One goes without, as a batch does when time runs out."""


class Meetings(NamedTuple):
    written: list[Meeting]
    remixes: list[Meeting]
    ami: list[Meeting]


def gathered(ami: Path) -> Meetings:
    rng, alone = random.Random(0), corpora.written(corpora.TRAINING / "alone")
    [english] = (each for each in alone if each.lang == "en")
    return Meetings(
        corpora.written(corpora.TRAINING),
        [remixed(each, rng) for each in alone * _REMIXES],
        [with_plain_decisions(each, english, rng) for each in corpora.ami(ami, "train")],
    )


def whitened(meetings: Sequence[Embedded]) -> tuple[Floats, Floats]:
    """The centre of their sentences, and the matrix that whitens them."""
    means = np.concatenate(
        [np.add.reduceat(m.tokens, m.ends[:-1]) / np.diff(m.ends)[:, None] for m in meetings]
    )
    variances, directions = np.linalg.eigh(np.cov(means.T))
    matrix = directions[:, _TOPIC] / np.sqrt(variances[_TOPIC])
    return means.mean(axis=0).astype(np.float32), matrix.astype(np.float32)


def train(meetings: Meetings, encoder: SpeechEncoder) -> Trained:
    rng = random.Random(0)
    ours, short, theirs = ([Embedded(each, encoder) for each in some] for some in meetings)
    centre, whitening = whitened(ours)
    for read in (*ours, *theirs, *short):
        read.tokens -= centre

    def cut(read: Embedded, is_embedded: bool) -> Example:
        return with_links(of_written(read, rng, is_embedded), read, whitening, rng)

    written = [[cut(read, each) for each in _CUTTINGS] for read in ours]
    remixes = [cut(read, rng.choice(_CUTTINGS)) for read in short]
    ami = [example for read in theirs for example in of_ami(read, rng)]
    members = [learn(written, remixes, ami, Recipe(seed=seed)) for seed in range(_MEMBERS)]
    return Trained(encoder.identity, centre, whitening, members)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ami", type=Path, help="the folder with AMI's meetings.jsonl")
    parser.add_argument("--tagger-only", action="store_true", help="keep the encoder's adapter")
    options = parser.parse_args()
    meetings = gathered(options.ami)
    if not options.tagger_only:
        base = TorchEmbedder(DEFAULT_EMBEDDER, "cpu")
        save_file(adapting.learn(base, *meetings), adapter.SPEECH, {"base": base.identity})
    train(meetings, load(device="cpu").speech).save()


if __name__ == "__main__":
    main()
