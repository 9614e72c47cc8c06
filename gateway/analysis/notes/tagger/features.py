"""Sentences as the network's input. After a change here, run `python -m training.notes`."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from zlib import crc32

import numpy as np

from gateway.analysis.notes.cues import CUES
from gateway.analysis.notes.grammar import form
from gateway.analysis.notes.sentences import Sentence
from gateway.analysis.notes.speaker_names import Person
from gateway.analysis.notes.tagger.network import Window
from rag_index.encoders import Floats
from rag_index.text import stem

VOCABULARY = 2**14
TAGS = (
    "action_item",
    "decision",
    "risk",
    "key_point",
    "cancels",
    "dates",
    "is_loose",
    "opens",
    "reverses",
)
"""Loose talk is like AMI's. `opens` only helps the network to learn what links need."""
OWNERS = ("speaker", "first named", "last named", "next", "previous", "nobody", "unknown")
"""Whose a task is, as seen from one sentence about it."""

_REACH = 3
_WITH_A_NAME = ("asks", "you_will", "they_will", "i_will", "refuses")


def window(sentences: Sequence[Sentence], tokens: Sequence[Floats]) -> Window:
    """A sentence that the encoder has not read has no rows in `tokens`."""
    words = [[crc32(word.encode()) % VOCABULARY for word in _words(each)] for each in sentences]
    flags = [_flags(sentences, at, len(tokens[at]) > 0) for at in range(len(sentences))]
    return Window(
        np.concatenate(tokens),
        _gathering([len(rows) for rows in tokens], 1),
        np.concatenate(words),
        _gathering([len(row) for row in words], 0.5),
        np.array(flags, np.float32),
        _neighbours(sentences),
        np.array([_ruled_out(sentences, at) for at in range(len(sentences))], np.float32),
    )


def candidates(sentences: Sequence[Sentence], at: int) -> list[tuple[Person, ...]]:
    """The people whom each of the first five `OWNERS` stands for."""
    sentence = sentences[at]
    named = [
        tuple(person for person in naming.people if person != sentence.speaker) or naming.people
        for naming in sentence.namings
    ] or [()]
    after, before = sentences[at + 1 : at + 1 + _REACH], sentences[max(0, at - _REACH) : at][::-1]
    others = (
        tuple(other.speaker for other in side if other.speaker != sentence.speaker)[:1]
        for side in (after, before)
    )
    return [(sentence.speaker,), named[0], named[-1], *others]


def _ruled_out(sentences: Sequence[Sentence], at: int) -> list[bool]:
    """For each tag and owner: a task cannot be the next speaker's if nobody speaks next."""
    absent = [not people for people in candidates(sentences, at)]
    return [False] * len(TAGS) + absent + [False] * (len(OWNERS) - len(absent))


def _words(sentence: Sentence) -> Iterator[str]:
    words = ["<start>", *sentence.words, "<end>"]
    forms = [word if word.isascii() else form(word) for word in words]
    yield from {*words, *forms, *(f"{stem(word)}-" for word in sentence.words)}
    for row in (pairwise(words), zip(words, forms[1:], strict=False), pairwise(forms)):
        yield from map(" ".join, row)


def _flags(sentences: Sequence[Sentence], at: int, is_embedded: bool) -> list[bool]:
    sentence = sentences[at]
    _, named, last_named, following, previous = candidates(sentences, at)
    recently_named = {
        person
        for earlier in sentences[max(0, at - 2) : at]
        for naming in earlier.namings
        for person in naming.people
    }
    return [
        is_embedded,
        *(cue in sentence.cues for cue in CUES),
        at == 0,
        at == len(sentences) - 1,
        sentence.text.endswith("?"),
        "<date>" in sentence.words,
        "<figure>" in sentence.words,
        bool(named),
        named != last_named,
        sentence.words[:1] == ["<name>"],
        sentence.words[-1:] == ["<name>"],
        *(bool(named) and cue in sentence.cues for cue in _WITH_A_NAME),
        bool(named) and sentence.cues.isdisjoint({"i_will", "refuses"}),
        any(naming.is_doubtful for naming in sentence.namings),
        any(naming.is_declined for naming in sentence.namings),
        any(person in named for person in following),
        any(person in named for person in previous),
        sentence.speaker in recently_named,
        any(person in recently_named for person in following),
        at > 0 and sentences[at - 1].speaker == sentence.speaker,
        at > 0 and bool(sentences[at - 1].roots & sentence.roots),
        *(len(sentence.words) > count for count in (2, 5, 10, 20)),
        *(sentence.line.start > minutes * 60 for minutes in (10, 20)),
    ]


def _gathering(counts: Sequence[int], power: float) -> Floats:
    shares = np.maximum(np.array(counts, np.float32), 1) ** -power
    return np.repeat(np.diag(shares), counts, axis=1)


def _neighbours(sentences: Sequence[Sentence]) -> Floats:
    places = np.arange(len(sentences))
    ahead = places[None, :] - places[:, None]
    speakers = np.array([sentence.line.speaker for sentence in sentences])
    is_own = speakers[None, :] == speakers[:, None]
    relations = np.array(
        [
            *(ahead == step for step in (-2, -1, 1, 2)),
            is_own & (ahead < 0) & (ahead >= -4),
            is_own & (ahead > 0) & (ahead <= 4),
            (ahead < 0) & (ahead >= -12),
            (ahead > 0) & (ahead <= 12),
        ],
        np.float32,
    )
    shares: Floats = relations / relations.sum(axis=2, keepdims=True).clip(min=1)
    return shares
