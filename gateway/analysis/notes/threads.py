"""A task, a decision or a risk through a meeting: what was said of it, and how it now stands."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Self

import numpy as np

from gateway.analysis.notes.note import SURE, BatchRange, Note
from gateway.analysis.notes.sentences import before_figures
from gateway.analysis.notes.speaker_names import Person
from gateway.analysis.notes.tagger import NOBODY, links
from gateway.analysis.notes.tagger.links import Trace
from gateway.analysis.speech import fold
from gateway.contract import ExcerptKind, clamp
from rag_index.text import terms

SEAM = " … "
"""Between the quotations of one item."""

# Chosen on the development meetings.
_LISTED_FROM: dict[ExcerptKind, float] = {"action_item": 0.9, "decision": 0.7, "risk": 0.5}
_CONTINUES_FROM = 0.65
_REPLACES_FROM = 0.1
"""For a sentence that sounds at least that much like a change of mind. Any other must be `SURE`."""
_CANCELS_FROM = 0.4
_OWNS_FROM = 0.25
_FADING = 0.5
"""What is left of a claim to a task after one more sentence has said whose it is."""

_CONFIRMED_FROM = 0.4
_RETOLD = 1 / 3
_REMEMBERED = 60
"""Sentences. People who go back to something older name it."""
_MOST_CANDIDATES = 50
_MOST_MENTIONS = 6
_FULL_ROOTS = 4
_LONGEST_TEXT = 600


@dataclass(frozen=True, slots=True)
class Mention:
    """A sentence that may be about an item."""

    said: Note
    place: int
    """How many sentences of the meeting came before it."""
    trace: Trace
    owners: tuple[tuple[Person, float], ...] = ()
    cancels: float = 0
    reverses: float = 0
    subject: Note | None = None
    """The earlier words that it needs, if it does not say what it is about."""

    @property
    def owner(self) -> Person | None:
        return next((person for person, chance in self.owners if chance > SURE), None)

    def without(self, speakers: Collection[str | None]) -> Self | None:
        if self.said.speaker in speakers:
            return None
        subject = self.subject if self.subject and self.subject.speaker not in speakers else None
        return replace(self, trace=self.trace.alone(), subject=subject)

    def changed(self, change: Callable[[Note], Note]) -> Self:
        return replace(self, said=change(self.said), subject=self.subject and change(self.subject))


@dataclass(frozen=True, slots=True)
class Wording:
    """An item in a model's words."""

    text: str
    cites: tuple[str, ...]
    span: BatchRange
    first_ts: float


@dataclass(slots=True)
class Thread:
    mentions: list[Mention] = field(default_factory=list)
    is_overturned: bool = False
    """It was cancelled, or replaced by a later one."""
    is_confirmed: bool = False
    """A model has put it into words."""
    wording: Wording | None = None

    @property
    def kind(self) -> ExcerptKind:
        votes: dict[ExcerptKind, float] = {}
        for mention in self.mentions:
            votes[mention.said.kind] = votes.get(mention.said.kind, 0) + mention.said.score
        return max(votes, key=votes.__getitem__)

    @property
    def score(self) -> float:
        best, second, *_ = sorted([0, *(each.said.score for each in self.mentions)], reverse=True)
        return best + (1 - best) * second / 2

    @property
    def stands(self) -> bool:
        return self.may_stand and (self.is_confirmed or self.score >= _LISTED_FROM[self.kind])

    @property
    def may_stand(self) -> bool:
        """It would, if a model confirmed it."""
        return self.score >= _CONFIRMED_FROM and not self.is_overturned

    @property
    def sentences(self) -> set[str]:
        return {mention.said.id for mention in self.mentions}

    def outdated(self) -> set[str]:
        """The sentences that say what no longer holds."""
        if self.is_overturned:
            return self.sentences
        if len(self.mentions) == 1 or self.kind != "action_item":
            return set()
        owner, due = self._owner(), self._due()
        return {
            mention.said.id
            for mention in self.credible()
            if mention.owner not in (None, NOBODY, owner) or mention.said.due not in (None, due)
        }

    def note(self) -> Note:
        lead, credible = self._lead(), self.credible()
        quoted, wording = list(self._quoted(lead)), self._wording()
        used = [lead.said, *quoted, *(mention.said for mention in credible)]
        spans = [said.span for said in used] + ([wording.span] if wording else [])
        owner = self._owner() if self.kind == "action_item" else None
        text = wording.text if wording else SEAM.join(said.text for said in quoted)
        return replace(
            lead.said,
            id=f"{lead.said.id}{self.kind[0]}",
            kind=self.kind,
            text=clamp(text, _LONGEST_TEXT),
            quote=lead.said.text,
            voices=() if wording else tuple(dict.fromkeys(said.name for said in quoted)),
            score=round(max(self.score, SURE), 3),
            # Only who heard all that it rests on may read it.
            ts=min([said.ts for said in used] + ([wording.first_ts] if wording else [])),
            span=BatchRange(min(span.first for span in spans), max(span.last for span in spans)),
            owner=owner.name if owner else None,
            owner_id=owner.id if owner else None,
            due=self._due() if self.kind == "action_item" else None,
            segments=tuple(dict.fromkeys(id_ for said in used for id_ in said.segments)),
        )

    def confirm(self, wording: Wording) -> None:
        """A model's text is taken only if it retells the lead, and not its neighbours."""
        lead = self._lead()
        own = set(terms(" ".join(said.text for said in (lead.subject, lead.said) if said)))
        kept = own.intersection(terms(wording.text))
        if kept and len(kept) >= _RETOLD * len(own) and lead.said.id in wording.cites:
            self.wording, self.is_confirmed = wording, True

    def stop_quoting(self, gone: Collection[tuple[str, str]]) -> None:
        """`gone` has the ids and texts of sentences that must no longer explain an item."""
        for at, mention in enumerate(self.mentions):
            if mention.subject and (mention.subject.id, mention.subject.text) in gone:
                self.mentions[at] = replace(mention, subject=None)

    def add(self, mention: Mention) -> None:
        self.mentions.append(mention)
        if len(self.mentions) > _MOST_MENTIONS:
            self.mentions.remove(min(self.mentions[1:-2], key=lambda each: each.said.score))

    def credible(self) -> list[Mention]:
        best = max(mention.said.score for mention in self.mentions)
        return [mention for mention in self.mentions if mention.said.score >= best / 2]

    def _lead(self) -> Mention:
        """The sentence that best says what it is. That is most often the first."""
        outdated = self.outdated()

        def merit(ranked: tuple[int, Mention]) -> float:
            rank, mention = ranked
            fullness = 1 + min(len(mention.trace.roots), _FULL_ROOTS) - 2 * bool(mention.subject)
            return mention.said.score * fullness * 0.85 ** (rank + (mention.said.id in outdated))

        return max(enumerate(self.credible()), key=merit)[1]

    def _quoted(self, lead: Mention) -> Iterator[Note]:
        """The lead, with what it needs before it and what changed or settled it afterwards."""
        if lead.subject:
            yield lead.subject
        yield lead.said
        later = [each for each in self.credible() if each.place > lead.place]
        if self.kind == "decision":
            yield from [each.said for each in later if each.place <= lead.place + 4][-1:]
        elif lead.said.id in (outdated := self.outdated()):
            last = max(each.place for each in self.mentions if each.said.id in outdated)
            current = [each.said for each in later if each.place > last]
            yield from ([said for said in current if said.due] or current)[:1]

    def _wording(self) -> Wording | None:
        """Unless it was written before the last change."""
        outdated = self.outdated()
        if not self.wording or outdated.isdisjoint(self.wording.cites):
            return self.wording
        last = max(each.place for each in self.mentions if each.said.id in outdated)
        later = {each.said.id for each in self.mentions if each.place > last}
        return self.wording if later.intersection(self.wording.cites) else None

    def _owner(self) -> Person | None:
        claims: dict[Person, float] = {}
        for mention in self.mentions:
            told = mention.said.score * sum(chance for _, chance in mention.owners)
            claims = {person: claim * _FADING**told for person, claim in claims.items()}
            for person, chance in mention.owners:
                claims[person] = claims.get(person, 0) + mention.said.score * chance
        best, *others = sorted(claims, key=lambda person: -claims[person]) or [NOBODY]
        is_tied = any(claims[other] == claims[best] for other in others)
        return None if best == NOBODY or is_tied or claims[best] < _OWNS_FROM * self.score else best

    def _due(self) -> str | None:
        return next((each.said.due for each in reversed(self.credible()) if each.said.due), None)


def follow(threads: list[Thread], mention: Mention) -> None:
    """Add a mention to the thread that it continues or to a new one, and end what it overturns."""
    continued, replaced = _chances(threads, mention)
    own, enough = None, _REPLACES_FROM if mention.reverses >= _REPLACES_FROM else SURE
    if threads and replaced.max() * mention.said.score >= enough:
        old = threads[replaced.argmax()]
        old.is_overturned, continued[replaced.argmax()] = True, 0
        mention = _with_subject_of(old, mention)
    if threads and continued.sum() >= _CONTINUES_FROM:
        own = threads[continued.argmax()]
    if not (own := next((each for each in threads if _repeats(each, mention)), own)):
        threads.append(own := Thread())
    own.add(mention)
    own.is_overturned |= mention.cancels >= _CANCELS_FROM and mention.said.kind == own.kind


def _chances(threads: Sequence[Thread], mention: Mention) -> tuple[np.ndarray, np.ndarray]:
    """For each thread: that the mention continues it, and that the mention replaces it."""
    said, odds = mention.said, np.zeros((len(threads), 2))
    if earlier := list(islice(_candidates(threads, mention), _MOST_CANDIDATES)):
        mentions, numbers, pairs = zip(*earlier, strict=True)
        found = links.odds(mention.trace, [each.trace for each in mentions], pairs)
        np.add.at(odds, list(numbers), found * [[each.said.score] for each in mentions])
    odds[:, 1] *= [said.kind == "decision" and thread.kind == "decision" for thread in threads]
    continued, replaced = (odds / (1 + odds.sum(axis=0))).T
    return continued, replaced


def _candidates(
    threads: Sequence[Thread], mention: Mention
) -> Iterator[tuple[Mention, int, list[float]]]:
    """Earlier mentions, the latest first, each with its thread's number and the pair's features."""
    said, roots = mention.said, mention.trace.roots | mention.trace.earlier_roots
    earlier = [(each, number) for number, thread in enumerate(threads) for each in thread.mentions]
    # A sentence with two items is in two threads.
    taken = {number for each, number in earlier if each.said.id == said.id}
    between = 0
    for each, number in sorted(earlier, key=lambda entry: -entry[0].place):
        if each.said.ts > said.ts or number in taken:
            continue
        distance = mention.place - each.place
        is_in_mind = distance <= _REMEMBERED or not roots.isdisjoint(each.trace.roots)
        if is_in_mind and not _is_parallel(mention, each):
            yield each, number, links.pair(mention.trace, each.trace, distance, between)
        between += each.said.score >= SURE


def _is_parallel(one: Mention, other: Mention) -> bool:
    """Two tasks in the same words but for one, such as paying invoice 17 and paying invoice 18."""
    own, others = (each.trace.roots | each.trace.figures for each in (one, other))
    is_alike = (one.said.speaker, one.said.due) == (other.said.speaker, other.said.due)
    shared = len(one.trace.roots & other.trace.roots)
    differs = own != others and (one.trace.roots == other.trace.roots or len(own ^ others) == 2)
    return one.said.kind == "action_item" and is_alike and shared > 1 and differs


def _repeats(thread: Thread, mention: Mention) -> bool:
    """Whether it is a standing item again, word for word."""
    said = mention.said.kind, fold(mention.said.text), mention.owner
    is_whole = len(mention.trace.roots) > 1 and not mention.subject and not thread.is_overturned
    return is_whole and any(
        (each.said.kind, fold(each.said.text), each.owner) == said for each in thread.mentions
    )


def _with_subject_of(old: Thread, mention: Mention) -> Mention:
    """«Тогда семнадцатого» is about whatever «переезжаем десятого» was."""
    if not (mention.subject and mention.trace.figures):
        return mention
    beginnings = [replace(each.said, text=before_figures(each.said.text)) for each in old.mentions]
    subject = max(beginnings, key=lambda said: len(said.text))
    return replace(mention, subject=subject) if subject.text else mention
