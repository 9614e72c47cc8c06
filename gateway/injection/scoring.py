"""Scoring sentences by the words and ideas that they hold, in whatever order.

Rules know a fixed set of phrasings. This catches more of the others, with a linear model that
`benchmarks/injection/fit.py` fits.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from importlib import resources
from itertools import pairwise
from typing import NamedTuple

from gateway.injection.cues import CUES
from gateway.injection.grammar import STOP, Window
from gateway.injection.vocabulary import VOCABULARY
from rag_index.text import normalize, stem

IDEAS = {name: name for name in VOCABULARY} | CUES
"""The patterns whose presence is a feature."""
BIAS = "#bias"

_LONGEST = 24
_MOST_CHANCES = 16


class Stretch(NamedTuple):
    """Words that are scored together."""

    first: int
    last: int
    features: frozenset[str]


def suspicious(words: Sequence[str], window: Window) -> Stretch | None:
    """The stretch with the highest score, if that is high enough."""
    weights = _weights()
    scored = [
        (sum(weights.get(feature, 0) for feature in stretch.features), stretch)
        for stretch in stretches(words, window)
    ]
    if not scored:
        return None
    score, stretch = max(scored, key=lambda pair: pair[0])
    # A long text has more chances to look suspicious by accident, so it must score higher.
    chances = len(scored) if len(window.words) == len(words) else _MOST_CHANCES
    return stretch if score + weights[BIAS] > math.log(min(chances, _MOST_CHANCES)) else None


def stretches(words: Sequence[str], window: Window) -> Iterator[Stretch]:
    """Each sentence, in overlapping parts if it is long, and each pair of short sentences."""
    places = window.words
    features = {at: [*_of_word(words[at][:40])] for at in places if words[at] != STOP}
    for idea in IDEAS:
        for end in window.ends(idea):
            features.get(end, []).append(f"#{idea}")

    stops = [places.start - 1, *(at for at in places if at not in features), places.stop]
    sentences = [
        range(before + 1, after) for before, after in pairwise(stops) if after > before + 1
    ]
    parts = [
        sentence[start : start + _LONGEST]
        for sentence in sentences
        for start in range(0, max(1, len(sentence) - _LONGEST // 2), _LONGEST // 2)
    ]
    pairs = [range(one.start, two.stop) for one, two in pairwise(sentences)]
    for part in parts + [pair for pair in pairs if len(pair) <= _LONGEST]:
        held = frozenset(feature for at in part for feature in features.get(at, ()))
        yield Stretch(part[0], part[-1], held | {f"#words {len(part) // 4 * 4}"})


@lru_cache(maxsize=1 << 16)
def _of_word(word: str) -> tuple[str, str]:
    """The first letters stand in for a stem in Ukrainian, and join words of one family."""
    plain = normalize(word)
    return stem(plain), f"{plain[:4]}-"


@cache
def _weights() -> dict[str, float]:
    lines = resources.files(__package__).joinpath("weights.tsv").read_text("utf-8").splitlines()
    return {name: float(weight) for name, weight in (line.split("\t") for line in lines)}
