"""What a message means, with no language model.

The classifier says what each clause is like. The rules here say when that is enough to act on:
a wrong action costs more than a question back, so every doubt is settled against acting.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gateway.assistant.classifier import Classifier, Scores
from gateway.assistant.clauses import Clause, clauses
from gateway.assistant.dictation import Dictation, find_dictation
from gateway.assistant.examples import examples
from gateway.assistant.intents import Control, Direction, Intent, Mood, Reading
from gateway.assistant.lexicon import Kind, Lexicon
from gateway.config import Settings
from rag_index.encoders import Embedder, default_cache_dir

MAX_WORDS = 60
"""A longer message, not counting dictated text, is no command."""

# Leads over the next label.
_CLEAR = 0.25
_CLEAR_DESPITE_UNKNOWN_WORDS = 0.5
_NEXT_QUESTION = re.compile(r"[.!;]\s+|\s(?:and|then|и|потом|а)\s+", re.IGNORECASE)

_ABOUT_A_CONTROL = (Mood.DO, Mood.HOW, Mood.STATUS)

Read = tuple[Clause, Intent]


class Reader:
    """Thread-safe. `folders` are where the classifier may be kept between starts."""

    def __init__(self, embedder: Embedder, folders: Sequence[Path]) -> None:
        known = examples()
        self._lexicon = Lexicon(text for text, _ in known)
        taught = [(words, meant) for text, meant in known if (words := self._lexicon.read(text))]
        self._classifier = Classifier(taught, embedder, folders)

    def read(self, message: str) -> Reading:
        if (dictation := find_dictation(message)) and (reading := self._dictated(dictation)):
            return reading
        words = self._lexicon.read(message)
        if len(words) > MAX_WORDS:
            return Reading(question=message)
        if not (found := clauses(words)):
            return Reading((Intent(Mood.HELP),))
        scores = self._classifier.score([clause.words for clause in found])
        read = [(clause, _intent(clause, s)) for clause, s in zip(found, scores, strict=True)]
        doubtful = any(_doubtful(s) for s in scores)
        reading = _reading(message, _in_context(read), doubtful=doubtful)
        # Small models miss a "not", so they get no say where there is one.
        return replace(reading, sure=True) if any(c.has("not") for c in found) else reading

    def _dictated(self, dictation: Dictation) -> Reading | None:
        """None when the words before it make it something else, such as a question."""
        before, after = (self._commands(text) for text in (dictation.before, dictation.after))
        if before is None or after is None:
            return None
        message = Intent(Mood.DO, Control.MESSAGE, Direction.ON, dictation.text)
        return Reading((*before, message, *after))

    def _commands(self, text: str) -> tuple[Intent, ...] | None:
        found = clauses(self._lexicon.read(text)[:MAX_WORDS])
        if not found:
            return ()
        reading = self.read(text)
        if any(intent.mood is Mood.DO for intent in reading.intents) and not reading.question:
            return reading.intents
        return None if any(c.asks or c.has("if", "not") for c in found) else ()


def load_reader(settings: Settings, embedder: Embedder) -> Reader:
    """A reader kept beside the prepared encoders or, if they are read-only, with the data."""
    if embedder not in _readers:
        models = settings.search.models_dir or default_cache_dir()
        _readers.clear()
        _readers[embedder] = Reader(embedder, [models, settings.data_dir])
    return _readers[embedder]


_readers: dict[Embedder, Reader] = {}  # The last one, for a process that builds many gateways.


def _intent(clause: Clause, scores: Scores) -> Intent:
    """One clause, taken alone."""
    mood, lead = scores.best(Mood)
    control, control_lead = scores.best(Control)
    direction, direction_lead = scores.best(Direction)
    named = control if control_lead >= _CLEAR else None
    clear = lead >= (_CLEAR_DESPITE_UNKNOWN_WORDS if clause.has_unknown else _CLEAR)
    if mood is Mood.DO:
        if clause.questioned and clause.words[0].is_control and clause.has("on", "off"):
            return Intent(Mood.STATUS, named)  # "Camera on?"
        if clear and named and direction_lead >= _CLEAR and _negation_allows(clause, direction):
            return Intent(mood, named, direction)
        return Intent(Mood.OTHER if clause.asks and not clear else Mood.UNSURE, named)
    if mood is Mood.OTHER or (mood in _ABOUT_A_CONTROL and not named):
        return Intent(Mood.OTHER)
    if not clear and (clause.asks or lead < _CLEAR / 2):
        return Intent(Mood.OTHER)
    return Intent(mood, named)


def _negation_allows(clause: Clause, direction: Direction) -> bool:
    """A "not" never turns anything on, nor off with a verb of stopping ("don't stop")."""
    if not clause.has("not") or (clause.has("can") and clause.has("ты", "вы")):  # «не мог бы ты»
        return True
    return direction is Direction.OFF and all(word.kind is not Kind.STOP for word in clause.words)


def _doubtful(scores: Scores) -> bool:
    mood, lead = scores.best(Mood)
    return (
        scores[Mood.OTHER] < 0.5 and lead < _CLEAR_DESPITE_UNKNOWN_WORDS and mood is not Mood.HELP
    )


def _in_context(read: list[Read]) -> list[Read]:
    """Each clause as its neighbours leave it."""
    conditional = {
        clause.sentence
        for clause, intent in read
        # "Mute me if I'm not muted" waits for nothing: the state is always checked.
        if _is_condition(clause) and intent.mood is not Mood.STATUS
    }
    settled: list[Read] = []
    for clause, intent in read:
        if settled and clause.joint == "so" and settled[-1][1].mood is Mood.DO:
            continue  # A reason: "mute me so that they can't hear me".
        if _is_condition(clause) and len(read) > 1 and clause.sentence not in conditional:
            continue
        if intent.mood is Mood.DO and (clause.sentence in conditional or clause.has("later")):
            intent = Intent(Mood.LATER, intent.control)
        elif intent.mood is Mood.DO and settled and clause.joint != ".":
            intent = _following(*settled[-1], clause, intent)
        settled.append((clause, intent))
    return settled


def _is_condition(clause: Clause) -> bool:
    return clause.joint == "if" or clause.words[0].meaning == "if"


def _following(earlier: Clause, meant: Intent, clause: Clause, intent: Intent) -> Intent:
    """A clause that reads as a command, in the same sentence as the `earlier` one."""
    if clause.joint == "," and len(earlier.words) == 1 and earlier.has_unknown:
        return intent if clause.has("me") else Intent(Mood.UNSURE, intent.control)  # "Anna, mute"
    if clause.joint not in ("and", "so"):
        return intent
    if meant.mood in (Mood.HOW, Mood.LATER):  # "How do I unmute and turn on my camera?"
        return Intent(meant.mood, intent.control)
    if clause.joint == "so":
        return intent
    if meant.mood is Mood.OTHER or (meant.mood is Mood.OTHERS and not clause.has("me", "my")):
        return meant
    imperative = any(word.is_verb and word.text.endswith("и") for word in clause.words)
    if meant.mood is Mood.REFUSE and earlier.has("not") and not imperative:
        return Intent(Mood.UNSURE, intent.control)  # Does the "don't" reach this far?
    return intent


def _reading(message: str, read: list[Read], *, doubtful: bool) -> Reading:
    asked = next((at for at, pair in enumerate(read) if _is_question(*pair)), None)
    if asked is not None:
        commands = [intent for _, intent in read[:asked] if intent.mood is Mood.DO]
        rest = _NEXT_QUESTION.split(message, maxsplit=asked)[-1]
        if 0 < len(commands) == asked and read[asked][0].joint != "," and rest != message:
            return Reading(tuple(commands), question=rest)
        return Reading(question=message, sure=not doubtful)
    if not (intents := _final(read)):
        return Reading(question=message, sure=not doubtful)
    return Reading(intents, sure=all(intent.mood is not Mood.UNSURE for intent in intents))


def _is_question(clause: Clause, intent: Intent) -> bool:
    return intent.mood is Mood.OTHER and clause.asks and len(clause.words) > 2


def _final(read: list[Read]) -> tuple[Intent, ...]:
    """What stands at the end: the last word on each control, less what was taken back."""
    standing: list[Intent] = []
    for clause, intent in read:
        if intent.mood is Mood.REFUSE and not intent.control and standing:
            intent = replace(intent, control=standing.pop().control)  # "..., no, don't"
        if intent.mood is Mood.OTHER or (
            intent.mood is Mood.UNSURE and not clause.has_verb and len(read) > 1
        ):
            continue
        decisive = intent.mood in (Mood.DO, Mood.REFUSE)
        standing = [
            other
            for other in standing
            if other != intent
            and not (decisive and intent.control and other.control is intent.control)
        ]
        standing.append(intent)
    specific = [
        intent
        for intent in standing
        if intent.control or intent.mood in (Mood.OTHERS, Mood.UNSUPPORTED)
    ]
    return tuple(specific or standing)
