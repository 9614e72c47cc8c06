"""What one batch adds to the notes, with no language model."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from gateway.analysis.notes import dates
from gateway.analysis.notes.note import SURE, Note
from gateway.analysis.notes.sentences import Sentence, split, whole
from gateway.analysis.notes.speaker_names import SpeakerNames
from gateway.analysis.notes.tagger import Reading, Tagger
from gateway.analysis.notes.threads import Mention
from gateway.analysis.notes.topics import topics
from gateway.analysis.speech import Line, fold, wrap
from gateway.contract import ExcerptKind
from gateway.runtime import Deadline

MOST_CHARS = 40_000
"""Over half an hour of speech. Of a longer batch, only parts are read, with no encoder."""
_MOST_MENTIONS = 100
_LONGEST_WHOLE = 260
_FAINTEST = 0.12
"""A sentence this likely is kept, unlisted: an answer to it or a model may yet confirm it."""
_DATES_FROM = 0.2
_KEY_POINTS = 4
_KEY_POINT_FROM = 0.4
_SUBJECT_REACH = 4

_ITEMS: tuple[ExcerptKind, ...] = ("action_item", "decision", "risk")
_PROMISING = re.compile(
    r"'ll|will|please|can you|decid|agreed|risk|tomorrow|by \w+day"
    r"|решил|решен|договорил|утвер|пожалуйста|риск|завтра|пришл|отправ|подготов|сделаю"
)


@dataclass(frozen=True, slots=True)
class Extract:
    notes: list[Note] = field(default_factory=list)
    """Key points and questions."""
    mentions: list[Mention] = field(default_factory=list)
    sentences: list[Note] = field(default_factory=list)
    """All that were read. A model is shown some of them."""
    topics: Counter[str] = field(default_factory=Counter)
    mood: Counter[str] = field(default_factory=Counter)

    @property
    def has_content(self) -> bool:
        return bool(self.notes or self.mentions)

    def without(self, speakers: Collection[str | None]) -> "Extract":
        """Topics mix everyone's words, so none are left."""
        return Extract(
            [note for note in self.notes if note.speaker not in speakers],
            [rest for mention in self.mentions if (rest := mention.without(speakers))],
        )


def extract(
    lines: Sequence[Line],
    tail: Sequence[Line],
    roster: SpeakerNames,
    tagger: Tagger,
    deadline: Deadline | None = None,
) -> Extract:
    """`lines` are masked. `tail` is the speech just before them, read only as context."""
    if sum(len(line.text) for line in lines) > MOST_CHARS:
        lines, tagger = _most_promising(lines), Tagger()
    context = [whole(line, roster) for line in tail]
    sentences = [each for line in lines for each in _sentences(line, roster)]
    readings = tagger.read([*context, *sentences], deadline)[len(context) :]
    result = Extract(sentences=[_note(reading) for reading in readings])
    for reading, note in zip(readings, result.sentences, strict=True):
        result.topics.update(topics(fold(note.text), roster))
        result.mood.update(_mood(reading.sentence.cues, note.kind))
    mentions = [each for at in range(len(readings)) for each in _mentions(readings, at)]
    likeliest = sorted(mentions, key=lambda mention: -mention.said.score)[:_MOST_MENTIONS]
    result.mentions.extend(sorted(likeliest, key=lambda mention: mention.place))
    result.notes.extend(note for note in result.sentences if note.kind == "question")
    points = [note for note in result.sentences if note.kind == "key_point" and note.score]
    points.sort(key=lambda note: -note.score)
    # Even small talk gets one, so that a summary is never empty for want of a good sentence.
    result.notes.extend(points[:1])
    result.notes.extend(note for note in points[1:_KEY_POINTS] if note.score >= _KEY_POINT_FROM)
    return result


def _sentences(line: Line, roster: SpeakerNames) -> list[Sentence]:
    """A segment stays whole unless it is long, or a quick look finds several items in it."""
    parts = split(line, roster)
    if len(parts) < 2 or len(line.text) > _LONGEST_WHOLE:
        return parts
    glances = (Tagger().read([part], None)[0].chances for part in parts)
    items = sum(max(chances[kind] for kind in _ITEMS) >= SURE for chances in glances)
    return parts if items > 1 else [whole(line, roster)]


def _most_promising(lines: Sequence[Line]) -> list[Line]:
    pieces = [
        replace(line, key=f"{line.key}.{number}", text=text)
        for line in lines
        for number, text in enumerate(wrap(line.text))
    ]
    promise = [len(set(_PROMISING.findall(fold(piece.text)))) for piece in pieces]
    chosen, room = [], MOST_CHARS
    # Among equals, a stride spreads the choice over the whole batch.
    for at in sorted(range(len(pieces)), key=lambda at: (-promise[at], at % 37)):
        if (room := room - len(pieces[at].text)) < 0:
            break
        chosen.append(at)
    return [pieces[at] for at in sorted(chosen)]


def _note(reading: Reading) -> Note:
    """A bare "yes" scores 0."""
    sentence, chances, line = reading.sentence, reading.chances, reading.sentence.line
    kind = max(_ITEMS, key=chances.__getitem__)
    score = chances[kind]
    if score < SURE:
        asks = sentence.text.endswith("?") and len(sentence.roots) >= 4
        kind = "question" if asks else "key_point"
        score = max(chances["key_point"], 0.001) if len(sentence.roots) > 1 else 0
    return Note(
        id=f"{line.key}-{sentence.number}",
        kind=kind,
        text=sentence.text,
        score=round(score, 3),
        speaker=line.speaker or "",
        name=line.name,
        ts=line.ts,
        start=line.start,
        end=line.end,
        segments=(line.segment,),
    )


def _mentions(readings: Sequence[Reading], at: int) -> Iterator[Mention]:
    reading, chances = readings[at], readings[at].chances
    ranked = sorted(_ITEMS, key=lambda kind: -chances[kind])
    kinds = [kind for kind in ranked if chances[kind] >= SURE]
    # What is surely an item may be hard to call a task or a decision.
    share = 0 if kinds[1:] else chances[ranked[1]] / 2
    for kind in kinds or ranked[:1]:
        if (score := min(1, chances[kind] + share)) < _FAINTEST:
            continue
        due = dates.due(reading.sentence.text) if chances["dates"] >= _DATES_FROM else None
        yield Mention(
            said=replace(_note(reading), kind=kind, score=round(score, 3), due=due),
            place=at,
            trace=reading.trace,
            owners=tuple((who, round(p, 2)) for who, p in reading.owners.items() if p >= 0.05),
            cancels=round(chances["cancels"], 3),
            reverses=round(chances["reverses"], 3),
            subject=_subject(readings, at),
        )


def _subject(readings: Sequence[Reading], at: int) -> Note | None:
    """The nearest earlier sentence that makes sense alone, if this one does not."""
    if readings[at].sentence.stands_alone:
        return None
    earlier = reversed(readings[max(0, at - _SUBJECT_REACH) : at])
    return next((_note(each) for each in earlier if each.sentence.stands_alone), None)


def _mood(cues: Collection[str], kind: ExcerptKind) -> dict[str, int]:
    """Naming a risk is half as bad as a complaint."""
    displeased = "displeased" in cues
    return {
        "sentences": 1,
        "positive": 2 * ("pleased" in cues and not displeased),
        "negative": 2 if displeased else int(kind == "risk"),
    }
