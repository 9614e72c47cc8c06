"""What each sentence does: sets a task, settles something, names a risk, or takes one back.

`training.notes` fits the weights on the AMI Meeting Corpus (CC BY 4.0) and on model-labelled
meetings. They read the speech encoder's token states, and do less well on the words alone.
"""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from gateway.analysis.notes.sentences import Sentence
from gateway.analysis.notes.speaker_names import Person
from gateway.analysis.notes.tagger import features, links, network
from gateway.analysis.notes.tagger.features import TAGS
from gateway.runtime import Deadline
from rag_index.encoders import Floats, SpeechEncoder
from rag_index.errors import RagError

log = logging.getLogger(__name__)

NOBODY = Person("")

_WINDOW = 64
_CONTEXT = 8
_EMBEDDED_AT_ONCE = 16
_LOOSE_TASK_ODDS = 15
"""AMI labels so few of its tasks that the network is too doubtful of any in talk like AMI's."""


@dataclass(frozen=True, slots=True)
class Reading:
    sentence: Sentence
    chances: dict[str, float]
    """Of each of `TAGS`."""
    owners: dict[Person, float]
    trace: links.Trace


class Tagger:
    def __init__(self, encoder: SpeechEncoder | None = None) -> None:
        is_suitable = encoder and encoder.identity == network.shipped().encoder
        self._encoder = encoder if is_suitable else None

    @property
    def has_encoder(self) -> bool:
        return self._encoder is not None

    def read(self, sentences: Sequence[Sentence], deadline: Deadline | None) -> list[Reading]:
        """What the encoder has no time for is read by its words alone."""
        tokens = self._embedded(sentences, deadline)
        found: list[Reading] = []
        for start in range(0, len(sentences), _WINDOW):
            first = max(0, start - _CONTEXT)
            part = slice(first, start + _WINDOW + _CONTEXT)
            found += list(_readings(sentences[part], tokens[part]))[start - first :][:_WINDOW]
        return found

    def _embedded(self, sentences: Sequence[Sentence], deadline: Deadline | None) -> list[Floats]:
        centre = network.shipped().centre
        tokens: list[Floats] = []
        while self._encoder and len(tokens) < len(sentences):
            if deadline and not deadline.remaining:
                break
            texts = [each.plain for each in sentences[len(tokens) :][:_EMBEDDED_AT_ONCE]]
            try:
                tokens += [rows - centre for rows in self._encoder.token_states(texts)]
            except RagError as error:
                log.warning("meeting notes are poorer", extra={"problem": str(error)})
                break
        unread = np.zeros((0, len(centre)), np.float32)
        return tokens + [unread] * (len(sentences) - len(tokens))


def _readings(sentences: Sequence[Sentence], tokens: Sequence[Floats]) -> Iterator[Reading]:
    trained, window = network.shipped(), features.window(sentences, tokens)
    logits, states = zip(*(network.tag(each, window) for each in trained.members), strict=True)
    odds, state = np.exp(np.mean(logits, axis=0).clip(-30, 30)), np.hstack(states)
    looseness = odds[:, TAGS.index("is_loose")]
    odds[:, TAGS.index("action_item")] *= _LOOSE_TASK_ODDS ** (looseness / (1 + looseness))
    topics = links.topics(window, trained.whitening)
    for at, sentence in enumerate(sentences):
        tags, roles = odds[at, : len(TAGS)], odds[at, len(TAGS) :]
        owners: Counter[Person] = Counter()
        options = [*features.candidates(sentences, at), (NOBODY,)]
        for people, chance in zip(options, (roles / roles.sum()).tolist(), strict=False):
            owners.update(dict.fromkeys(people, chance / max(1, len(people))))
        chances = dict(zip(TAGS, (tags / (1 + tags)).tolist(), strict=True))
        yield Reading(
            sentence, chances, dict(owners), links.trace(sentences, at, state[at], topics)
        )
