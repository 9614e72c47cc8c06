"""What a message means, with no language model.

message -> dictated text set aside -> words -> clauses -> scores -> intents -> in context
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gateway.assistant.certainty import intent_of, is_doubtful
from gateway.assistant.clauses import Clause
from gateway.assistant.context import reading_of
from gateway.assistant.dictation import Dictation, find_dictation
from gateway.assistant.examples import examples, read_phrases
from gateway.assistant.follow_ups.reading import FollowUpReader
from gateway.assistant.intents import Control, Direction, Intent, Mood, Reading
from gateway.assistant.learning.classifier import Classifier
from gateway.assistant.learning.lessons import Lessons
from gateway.assistant.lexicon import Lexicon
from gateway.assistant.meeting.questions import Found, MeetingReader
from gateway.assistant.splitting import clauses
from gateway.config import Settings
from rag_index.encoders import Embedder, default_cache_dir
from rag_index.understanding import is_follow_up

# A longer message, not counting dictated text, is no command.
MAX_WORDS = 60
MAX_CLAUSES = 8

_ABOUT_THE_CALL = (Mood.STATUS, Mood.HOW)
_JOINT = re.compile(r"^[\s,.!]*(?:(?:and|then|и|а|потом)\s+)*", re.IGNORECASE)


class Reader:
    """Thread-safe. `folders` are where the classifier may be kept between starts."""

    def __init__(self, embedder: Embedder, folders: Sequence[Path]) -> None:
        words = read_phrases("words")
        lessons = Lessons.recalled(
            "commands",
            folders,
            lambda: Lessons.read(((text, meant.labels) for text, meant in examples()), [words]),
        )
        self._lexicon = Lexicon(words, others=lessons.words)
        self._classifier = Classifier(lessons, embedder, folders)
        self._meeting = MeetingReader(embedder, folders)
        self.follow_ups = FollowUpReader()

    def read(self, message: str) -> Reading:
        """What it means taken alone."""
        if not (dictation := find_dictation(message)):
            return self._undictated(message)
        if not (reading := self._dictated(dictation)):
            return Reading(question=message)
        if not (reading.question and (asked := self._undictated(reading.question)).about_meeting):
            return reading
        if_noted = asked.if_noted and replace(asked.if_noted, intents=reading.intents)
        return Reading(reading.intents, asked.question, True, asked.about_meeting, if_noted)

    def _undictated(self, message: str) -> Reading:
        reading = self._read(message)
        if len(message.split()) > MAX_WORDS or not (found := self._meeting.find(message)):
            return reading
        noted = self._beside_the_notes(found, reading)
        if found.question.is_certain:
            return noted
        return replace(reading, about_meeting=found.question, if_noted=noted)

    def _beside_the_notes(self, found: Found, whole: Reading) -> Reading:
        """The message, given that the notes answer a part of it."""
        rest = self._read(found.rest).intents if found.rest else ()
        # A command stands only if it is one both with the question and without it.
        meant = [each for each in whole.intents if each in rest and each.mood is Mood.DO]
        if any(clause.asks for clause in self._clauses(found.rest) or ()):
            meant += [each for each in rest if each.control and each.mood in _ABOUT_THE_CALL]
        second = found.for_documents and self._read(found.for_documents).question
        return Reading(tuple(meant), second, about_meeting=found.question)

    def _dictated(self, dictation: Dictation) -> Reading | None:
        """None for a question: "If a client is late, write in the chat or call?"."""
        before, leading = self._read(dictation.before), self._clauses(dictation.before)
        if leading is None:
            return None
        asked = before.question if any(clause.asks for clause in leading) else ""
        if _is_part_of_question(dictation, leading, bool(asked)):
            return None
        second = find_dictation(dictation.after)
        rest = _JOINT.sub("", second.before if second else dictation.after)
        after = self._read(rest)
        if after.question and any(clause.asks for clause in self._clauses(rest) or ()):
            asked = f"{asked} {after.question}"
        message = Intent(Mood.DO, Control.MESSAGE, Direction.ON, dictation.text)
        meant = (*before.intents, message, *after.intents)
        return Reading(tuple(intent for intent in meant if intent.control), asked.strip())

    def _read(self, message: str) -> Reading:
        if (found := self._clauses(message)) is None:
            return Reading(question=message)
        if not found:  # Only a greeting or thanks, or as little as «а сейчас?».
            asks = message.rstrip().endswith("?") and is_follow_up(message)
            return Reading(question=message) if asks else Reading((Intent(Mood.HELP),))
        found = [self._without_idle_words(clause) for clause in found]
        scored = [(clause, self._classifier.score(clause.words)) for clause in found]
        reading = reading_of(message, [(clause, intent_of(clause, s)) for clause, s in scored])
        if reading.intents:
            doubt = any(intent.mood is Mood.UNSURE for intent in reading.intents)
        else:
            doubt = any(is_doubtful(scores) for _, scores in scored)
        # Small models miss a "not", so they get no say where there is one.
        return replace(reading, sure=not doubt or any(clause.has("not") for clause in found))

    def _clauses(self, text: str) -> list[Clause] | None:
        """None when it is too long for a command."""
        if len(text.split()) > MAX_WORDS or len(words := self._lexicon.read(text)) > 2 * MAX_WORDS:
            return None
        found = clauses(words)
        return found if len(found) <= MAX_CLAUSES else None

    def _without_idle_words(self, clause: Clause) -> Clause:
        """An unknown word that adds nothing goes: "my wretched camera", not "security camera"."""
        plain = replace(clause, words=tuple(word for word in clause.words if not word.is_unknown))
        if plain == clause or not plain.is_topical or clause.hinges_on_unknown:
            return clause
        return plain if self._classifier.says_the_same(clause.words, plain.words) else clause


def _is_part_of_question(dictation: Dictation, leading: list[Clause], asked: bool) -> bool:
    if dictation.before.rstrip().endswith("?"):
        return not dictation.is_order
    if any(c.is_condition or (c.asks_leave and not c.is_topical) for c in leading):
        return True
    return asked and not dictation.is_verbatim


_last_reader: dict[Embedder, Reader] = {}


def load_reader(settings: Settings, embedder: Embedder) -> Reader:
    """A reader kept beside the prepared encoders or, if they are read-only, with the data."""
    if embedder not in _last_reader:
        models = settings.search.models_dir or default_cache_dir()
        _last_reader.clear()
        _last_reader[embedder] = Reader(embedder, [models, settings.data_dir])
    return _last_reader[embedder]
