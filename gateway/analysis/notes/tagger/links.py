"""Which earlier mention a new one continues or reverses, however many batches lie between."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Self
from zlib import crc32

import numpy as np
from pydantic import BeforeValidator, PlainSerializer

from gateway.analysis.notes.sentences import Sentence, figures
from gateway.analysis.notes.tagger import network
from rag_index.encoders import Floats

PAIR_FEATURES = 27
"""The length of what `pair` gives."""

_CONTEXT = 4
_STEPS = 16
"""Of a stored byte, in one unit."""

Vector = Annotated[
    bytes,
    PlainSerializer(bytes.hex),
    BeforeValidator(lambda value: bytes.fromhex(value) if isinstance(value, str) else value),
]


@dataclass(frozen=True)
class Trace:
    """What is kept of a sentence to link others to it. Words are kept only as short digests."""

    speaker: str | None
    named: frozenset[str]
    roots: frozenset[int]
    figures: frozenset[int]
    state: Vector
    topic: Vector
    earlier_roots: frozenset[int] = frozenset()
    earlier_topic: Vector = b""

    def alone(self) -> Self:
        """With nothing of what was said before it."""
        return replace(self, earlier_roots=frozenset(), earlier_topic=b"")

    @cached_property
    def topics(self) -> Floats:
        own = unpacked(self.topic)
        both = np.array([own, unpacked(self.earlier_topic) if self.earlier_topic else own])
        directions: Floats = both / np.linalg.norm(both, axis=1, keepdims=True).clip(min=1e-6)
        return directions


def topics(window: network.Window, whitening: Floats) -> Floats:
    """Whitened, so that the manner of speech, which varies most, does not drown its subject."""
    whitened: Floats = window.tokens_of @ window.tokens @ whitening
    return whitened


def trace(sentences: Sequence[Sentence], at: int, state: Floats, topics: Floats) -> Trace:
    sentence, first = sentences[at], max(0, at - _CONTEXT)
    return Trace(
        speaker=sentence.line.speaker,
        named=frozenset(p.id for naming in sentence.namings for p in naming.people if p.id),
        roots=_digests(sentence.roots),
        figures=_digests(figures(sentence.text)),
        state=_packed(state),
        topic=_packed(topics[at]),
        earlier_roots=_digests(frozenset().union(*(each.roots for each in sentences[first:at]))),
        earlier_topic=_packed(topics[first : at + 1].mean(axis=0)),
    )


def pair(later: Trace, earlier: Trace, distance: int, items_between: int) -> list[float]:
    shared = len(later.roots & earlier.roots)
    return [
        *(distance > steps for steps in (1, 2, 3, 5, 8, 15, 30)),
        *(items_between > count for count in (0, 1, 3)),
        later.speaker == earlier.speaker,
        later.speaker in earlier.named,
        earlier.speaker in later.named,
        bool(later.named & earlier.named),
        shared > 0,
        shared > 1,
        shared / max(1, len(later.roots)),
        min(len(later.roots) - shared, 4) / 4,
        min(len(later.roots & earlier.earlier_roots), 2),
        min(len(later.earlier_roots & earlier.roots), 2),
        min(len(later.earlier_roots & earlier.earlier_roots), 4) / 2,
        bool(later.figures & earlier.figures),
        bool(later.figures - earlier.figures and earlier.figures),
        *(3 * later.topics @ earlier.topics.T).ravel().tolist(),
    ]


def odds(later: Trace, earlier: Sequence[Trace], pairs: Sequence[list[float]]) -> Floats:
    """For each earlier mention: of continuing it and of replacing it, against doing neither."""
    members, inputs = network.shipped().members, np.array(pairs, np.float32)
    own = unpacked(later.state).reshape(len(members), -1)
    states = unpacked(b"".join(each.state for each in earlier)).reshape(-1, *own.shape)
    logits = [network.link(each, own[n], states[:, n], inputs) for n, each in enumerate(members)]
    found: Floats = np.exp(np.mean(logits, axis=0).clip(max=30))
    return found


def unpacked(vector: bytes) -> Floats:
    return (np.frombuffer(vector, np.int8) / _STEPS).astype(np.float32)


def _packed(vector: Floats) -> bytes:
    return (vector * _STEPS).round().clip(-127, 127).astype(np.int8).tobytes()


def _digests(words: frozenset[str]) -> frozenset[int]:
    return frozenset(crc32(word.encode()) & 0xFFFF for word in words)
