"""What a fragment such as "now back" or «и камеру тоже» means after an earlier command."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from gateway.assistant.certainty import stated_direction
from gateway.assistant.clauses import Clause
from gateway.assistant.examples import read_phrases
from gateway.assistant.intents import Control, Direction, Intent, Mood, Reading
from gateway.assistant.lexicon import Kind, Lexicon

_MOST_WORDS = 10
_GOES_BACK = ("back", "cancel")
_MARKERS = (*_GOES_BACK, "also", "again", "yes", "no", "now", "whether")
_SECOND_THOUGHTS = re.compile(r"^\W*(?:нет?|неа|no|nope)\s*,", re.IGNORECASE)
_NAMES_ITS_CONTROL = (
    *("record", "share", "unshare", "mute", "unmute"),
    *("blur_it", "unblur", "minimize", "copy"),
)
_ONLY_FOR = {"raise": Control.HAND, "lower": Control.HAND, "restore": Control.WINDOW}
_FOLLOWED = (Mood.DO, Mood.STATUS, Mood.HOW, Mood.UNSURE)
_OPPOSITE = {Direction.ON: Direction.OFF, Direction.OFF: Direction.ON}
_DEVICES = {Control.MIC, Control.CAMERA, Control.SCREEN, Control.RECORDING, Control.BLUR}
_PANELS = {Control.CHAT, Control.FILES, Control.PARTICIPANTS, Control.NOTES, Control.SETTINGS}


@dataclass(frozen=True, slots=True)
class FollowUp:
    clause: Clause
    is_joined: bool
    """It has an "and" or a "too"."""

    def after(self, earlier: Sequence[Intent], alone: Reading) -> Reading:
        """`earlier` is what the message before meant, and `alone` what this one does by itself."""
        if meant := self._named(earlier) if self.clause.controls else self._unnamed(earlier):
            return Reading(tuple(meant))
        if alone.question and self.clause.has(*_GOES_BACK):  # No document says what to put back.
            return Reading((Intent(Mood.UNSURE),))
        return alone

    def _named(self, earlier: Sequence[Intent]) -> list[Intent]:
        """As in "and the camera" and «камеру обратно»."""
        named = [Control(word.meaning) for word in self.clause.controls]
        if self.clause.has("back"):
            return _reversed([intent for intent in earlier if intent.control in named])
        if not (earlier and self.is_joined):
            return []
        last = earlier[-1]
        # After "mute me", "and the chat" does not say what to do with it.
        if not any({last.control, *named} <= family for family in (_DEVICES, _PANELS)):
            return []
        if self.clause.questioned and last.mood is Mood.DO and not self.clause.has("also"):
            last = Intent(Mood.STATUS)
        return [replace(last, control=control) for control in named]

    def _unnamed(self, earlier: Sequence[Intent]) -> list[Intent]:
        clause = self.clause
        only_now = all(word.meaning == "now" for word in clause.words)
        if clause.has("whether") or (only_now and clause.questioned):  # «А сейчас?»
            return [Intent(Mood.STATUS, each.control) for each in earlier]
        if clause.has_verb:
            return self._with_own_verb(earlier)
        if clause.has(*_GOES_BACK):
            return _reversed(earlier)
        if clause.has("again"):
            return [intent for intent in earlier if intent.mood is Mood.DO]
        # We asked "Did you mean to open it?". Of a device we ask "on or off?".
        offered = [i for i in earlier if i.mood is Mood.UNSURE and i.control not in _DEVICES]
        return [Intent(Mood.DO, i.control, Direction.ON) for i in offered if clause.has("yes")]

    def _with_own_verb(self, earlier: Sequence[Intent]) -> list[Intent]:
        """As in "turn it back on", where the verb is only its particle."""
        clause = self.clause
        if not (way := stated_direction(clause) or (Direction.ON if clause.has("on") else None)):
            return []
        only = [control for verb, control in _ONLY_FOR.items() if clause.has(verb)]
        return [
            Intent(Mood.HOW, each.control)
            if clause.has("open") and _shows_only_its_button(each)
            else Intent(Mood.DO, each.control, way)
            for each in earlier
            if each.control in only or not only
        ]


class FollowUpReader:
    def __init__(self) -> None:
        self._lexicon = Lexicon(read_phrases("follow_ups"), read_phrases("words"))

    def find(self, message: str) -> FollowUp | None:
        """Only a fragment with no other word is one, so a "not" or a name rules it out."""
        if len(message.split()) > _MOST_WORDS:
            return None
        read = self._lexicon.read(_SECOND_THOUGHTS.sub("", message))
        words = tuple(word for word in read if word.kind is not Kind.JOINT)
        clause = Clause(words, questioned="?" in message)
        if not words or not all(w.is_verb or w.is_control or w.meaning in _MARKERS for w in words):
            return None
        says_what = clause.has_verb or clause.has("whether", "cancel")
        if (says_what and clause.controls) or clause.has(*_NAMES_ITS_CONTROL):
            return None
        if clause.has("no") and not clause.has(*_GOES_BACK):
            return None
        return FollowUp(clause, clause.has("also") or read[0].meaning in ("and", "then"))


def followed(intents: Iterable[Intent]) -> list[Intent]:
    """What of a message the next one can lean on. That is never its dictated words."""
    return [replace(each, text="") for each in intents if each.control and each.mood in _FOLLOWED]


def _shows_only_its_button(earlier: Intent) -> bool:
    """After "hide my camera", "show it" is a command. After "how do I record?", "show me" isn't."""
    is_picture = earlier.control in (Control.CAMERA, Control.SCREEN)
    return earlier.control in _DEVICES and not (is_picture and earlier.mood is Mood.DO)


def _reversed(earlier: Sequence[Intent]) -> list[Intent]:
    return [
        replace(intent, direction=_OPPOSITE.get(intent.direction, intent.direction))
        for intent in earlier
        if intent.mood is Mood.DO and intent.direction
    ]
