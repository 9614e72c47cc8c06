"""Labelled meetings as the tagger's inputs and targets, cut into batches as AGIL would cut them."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from benchmarks.analysis.corpora import BATCH, Label, Meeting
from gateway.analysis.notes.sentences import Sentence, whole
from gateway.analysis.notes.speaker_names import SpeakerNames
from gateway.analysis.notes.tagger import features, links
from gateway.analysis.notes.tagger.features import OWNERS, TAGS
from gateway.analysis.notes.tagger.network import Window
from gateway.analysis.speech import Line
from gateway.analysis.transcript import TAIL_LINES
from rag_index.encoders import Floats, SpeechEncoder

UNKNOWN = -1
"""A target that the labels do not give."""
_REFUSAL_REACH = 4
"""An offer that is turned down within so many sentences is tagged as cancelled itself."""
_AMI_TAGS = ("action_item", "decision", "key_point")


@dataclass(frozen=True)
class Example:
    windows: list[tuple[Window, int]]
    """Each with the number of its sentences that are only context."""
    tags: Floats
    owners: Floats
    """For each sentence, 1 for every one of `OWNERS` that is right."""
    mentions: Sequence[int] = ()
    pairs: Floats | None = None
    links: Floats | None = None
    """For each two mentions: whether the first continues the second, and whether it replaces it."""

    @cached_property
    def has_items(self) -> bool:
        return bool((self.tags[:, :2] == 1).any())

    def batches(self) -> Iterator["Example"]:
        """One for each window, with no links."""
        ends = np.cumsum([0, *(len(window.flags) - skip for window, skip in self.windows)])
        for window, (start, end) in zip(self.windows, pairwise(ends), strict=True):
            yield Example([window], self.tags[start:end], self.owners[start:end])


class Embedded:
    """A meeting that the encoder has read."""

    def __init__(self, meeting: Meeting, encoder: SpeechEncoder) -> None:
        roster = SpeakerNames(meeting.people)
        self.meeting = meeting
        self.sentences = [
            whole(Line("", s.speaker, meeting.people[s.speaker], s.text, 0, s.start), roster)
            for s in meeting.said
        ]
        rows = encoder.token_states([sentence.plain for sentence in self.sentences])
        self.ends = np.cumsum([0, *map(len, rows)])
        self.tokens = np.concatenate(rows)

    def window(self, start: int, end: int, *, is_embedded: bool) -> tuple[Window, int]:
        first = max(0, start - TAIL_LINES)
        ends = self.ends[first : end + 1] * is_embedded
        rows = [self.tokens[a:b] for a, b in pairwise(ends)]
        window = features.window(self.sentences[first:end], rows)
        return window._replace(tokens=self.tokens[ends[0] : ends[-1]]), start - first


def remixed(alone: Meeting, rng: random.Random) -> Meeting:
    """A few sentences that need no context, in any order. Often it is only one."""
    return replace(alone, said=rng.sample(alone.said, rng.choice((1, 1, 1, 2, 3, 5, 8))))


def with_plain_decisions(meeting: Meeting, alone: Meeting, rng: random.Random) -> Meeting:
    """AMI has next to none, and would teach that nothing is ever decided in loose talk."""
    said = list(meeting.said)
    plain = [each for each in alone.said if any(label.kind == "decision" for label in each.labels)]
    for at in sorted(rng.sample(range(len(said)), len(said) // 150), reverse=True):
        said.insert(at, replace(said[at], text=rng.choice(plain).text, labels=(Label("decision"),)))
    return replace(meeting, said=said)


def of_ami(read: Embedded, rng: random.Random) -> Iterator[Example]:
    """AMI says which segments are about a task or a decision, and nothing more."""
    said = read.meeting.said
    tags = np.full((len(said), len(TAGS)), UNKNOWN, np.float32)
    for kind in _AMI_TAGS:
        tags[:, TAGS.index(kind)] = [Label(kind) in each.labels for each in said]
    tags[:, TAGS.index("is_loose")] = 1
    # It leaves out many segments beside a labelled one, and many that say "we decided".
    for column in tags.T[:2]:
        column[(np.convolve(column, np.ones(5), "same") > 0) & (column == 0)] = UNKNOWN
    is_explicit = np.array([bool(each.cues & {"decided", "chooses"}) for each in read.sentences])
    tags[is_explicit & (tags[:, 1] == 0), 1] = UNKNOWN
    for start in range(0, len(said), BATCH):
        part = tags[start : start + BATCH]
        window = read.window(start, start + len(part), is_embedded=rng.random() > 0.1)
        yield Example([window], part, np.zeros((len(part), len(OWNERS)), np.float32))


def of_written(read: Embedded, rng: random.Random, is_embedded: bool) -> Example:
    """The meeting, cut at random places."""
    said, cuts = read.meeting.said, [0]
    while cuts[-1] < len(said):
        cuts.append(min(len(said), cuts[-1] + rng.choice([rng.randint(1, BATCH), BATCH])))
    spans = pairwise(cuts)
    windows = [read.window(*span, is_embedded=is_embedded) for span in spans]
    for window, _ in windows:  # These meetings are short, but an item may come at any time.
        window.flags[:, -2:] = rng.choice([(0, 0), (1, 0), (1, 1)])
    ruled_out = np.concatenate([window.ruled_out[skip:, len(TAGS) :] for window, skip in windows])
    owners = np.array(list(_owners(read)), np.float32) * (1 - ruled_out)
    return Example(windows, np.array(list(_tags(read)), np.float32), owners)


def with_links(example: Example, read: Embedded, whitening: Floats, rng: random.Random) -> Example:
    said = read.meeting.said
    topics = [links.topics(window, whitening)[skip:] for window, skip in example.windows]
    mentions = [at for at, each in enumerate(said) if each.labels]
    return replace(
        example,
        mentions=mentions,
        pairs=_pairs(read.sentences, mentions, np.concatenate(topics), rng),
        links=_links([said[at].labels for at in mentions]),
    )


def _tags(read: Embedded) -> Iterator[list[float]]:
    seen: set[str] = set()
    said = read.meeting.said
    for at, sentence in enumerate(read.sentences):
        labels, kinds = said[at].labels, {label.kind for label in said[at].labels}
        soon = (label for each in said[at : at + _REFUSAL_REACH] for label in each.labels)
        dropped = {label.item for label in soon if label.cancelled}
        tags = {kind: kind in kinds for kind in TAGS[:3]} | {
            "key_point": UNKNOWN if len(sentence.roots) > 1 else 0,
            "cancels": bool(labels) and all(label.item in dropped for label in labels),
            "dates": any(label.due for label in labels) if "action_item" in kinds else UNKNOWN,
            "is_loose": False,
            "opens": any(label.item not in seen for label in labels),
            "reverses": any(label.replaces for label in labels),
        }
        seen.update(label.item for label in labels)
        yield [tags[name] for name in TAGS]


def _owners(read: Embedded) -> Iterator[list[bool]]:
    """A task's owner is the one named last or, until there is one, the one named next."""
    said, owners = read.meeting.said, {}
    for label in (label for each in reversed(said) for label in each.labels if label.owner):
        owners[label.item] = label.owner
    for at, each in enumerate(said):
        tasks = [label for label in each.labels if label.kind == "action_item"]
        owners |= {label.item: label.owner for label in tasks if label.owner}
        whose = {owners.get(label.item, "none") for label in tasks if not label.cancelled}
        right = [
            len(whose) == 1 and any(_is(person.id, person.name, *whose) for person in people)
            for people in features.candidates(read.sentences, at)
        ]
        if right[1] or right[2]:  # A name says more than who happens to speak next.
            right[3:] = False, False
        right.append(whose == {"none"})
        yield [*right, bool(tasks) and not any(right)]


def _is(id_: str | None, name: str, owner: str) -> bool:
    return id_ == owner if id_ else name[:3].lower() == owner[:3].lower()


def _pairs(
    sentences: Sequence[Sentence], mentions: Sequence[int], topics: Floats, rng: random.Random
) -> Floats:
    traces = [links.trace(sentences, at, np.zeros(1), topics) for at in mentions]
    # In use, some mentions are missed and some are imagined.
    counts = np.cumsum([rng.choices((0, 1, 2), (2, 8, 1))[0] for _ in mentions])
    pairs = np.zeros((len(mentions), len(mentions), links.PAIR_FEATURES), np.float32)
    for later, earlier in zip(*np.tril_indices(len(mentions), -1), strict=True):
        distance, between = mentions[later] - mentions[earlier], counts[later - 1] - counts[earlier]
        pairs[later, earlier] = links.pair(traces[later], traces[earlier], distance, between)
    return pairs


def _links(labels: Sequence[Sequence[Label]]) -> Floats:
    def between(later: Sequence[Label], earlier: Sequence[Label]) -> tuple[bool, bool]:
        items = {label.item for label in earlier}
        return any(a.item in items for a in later), any(a.replaces in items for a in later)

    return np.array([[between(a, b) for b in labels] for a in labels], np.float32)
