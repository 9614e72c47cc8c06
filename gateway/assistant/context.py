"""What a whole message means, once its clauses have had their say about one another."""

import re
from dataclasses import replace

from gateway.assistant.clauses import Clause
from gateway.assistant.intents import Intent, Mood, Reading

Read = tuple[Clause, Intent]

_BETWEEN_REQUESTS = re.compile(r"[.!;]\s+|\s(?:and|then|и|потом|а)\s+", re.IGNORECASE)


def reading_of(message: str, read: list[Read]) -> Reading:
    if _is_one_question(read):
        return Reading(question=message)
    read = _in_context(read)
    asked = next((at for at, pair in enumerate(read) if _is_question(*pair)), None)
    if asked is None:
        intents = _final(read)
        return Reading(intents, question="" if intents else message)
    question, before = read[asked][0], read[:asked]
    # "Mute me and tell me..." has a command; "Camera on, is that required?" has none.
    commands = all(meant.mood is Mood.DO and clause.is_request for clause, meant in before)
    if before and commands and question.joint != ",":
        return Reading(_final(before), _BETWEEN_REQUESTS.split(message, maxsplit=asked)[-1])
    apart = [
        (clause, meant)
        for clause, meant in read
        if clause.sentence != question.sentence and clause.is_request and not clause.questioned
    ]
    return Reading(tuple(meant for meant in _final(apart) if meant.mood is Mood.DO), message)


def _is_one_question(read: list[Read]) -> bool:
    """Commas cut it into pieces, and one reads as a command: "Can we, by law, record the call?"."""
    asking = {clause.sentence for clause, _ in read if clause.questioned}
    pieces = [c for c, intent in read if intent.mood is Mood.DO and c.sentence in asking]
    requested = any(
        piece.has("can", "me", "my") or (piece is read[0][0] and piece.is_request)
        for piece in pieces
    )
    return bool(pieces) and not requested and any(intent.mood is Mood.OTHER for _, intent in read)


def _is_question(clause: Clause, intent: Intent) -> bool:
    if intent.mood is Mood.LATER:  # "If I start the recording, who gets the file?"
        return clause.has_question_word or clause.asks_leave
    return intent.mood is Mood.OTHER and clause.asks and len(clause.words) > 2


def _in_context(read: list[Read]) -> list[Read]:
    """Each clause as its neighbours leave it, less those that only explain a command."""
    commanding = {clause.sentence for clause, intent in read if intent.mood is Mood.DO}
    waiting = {clause.sentence for clause, intent in read if _waits(clause, intent)}
    addressed = {clause.sentence for clause, _ in read if clause.is_person}
    explicit = any(intent.mood is Mood.DO and clause.has_verb for clause, intent in read)
    settled: list[Read] = []
    for clause, intent in read:
        acts = intent.mood is Mood.DO
        condition = clause.is_condition and clause.sentence in commanding and not acts
        purpose = clause.joint == "so" and settled and settled[-1][1].mood is Mood.DO
        reason = clause.joint == "because" and len(read) > 1 and not clause.questioned
        if condition or purpose or reason or (explicit and _is_remark(clause, intent)):
            continue
        if acts and (clause.sentence in waiting or clause.has("later")):
            intent = Intent(Mood.LATER, intent.control)
        elif acts and clause.sentence in addressed and not clause.has("me", "my"):
            intent = Intent(Mood.OTHERS)  # «Выключи микрофон, Петя»
        elif acts and settled and clause.joint != ".":
            intent = _following(*settled[-1], clause, intent)
        settled.append((clause, intent))
    return settled


def _waits(clause: Clause, intent: Intent) -> bool:
    """A condition on the state ("if it isn't on") waits for nothing: that is always checked."""
    on_state = intent.mood is Mood.STATUS or (clause.has("not") and not clause.has_unknown)
    return clause.is_condition and not on_state


def _is_remark(clause: Clause, intent: Intent) -> bool:
    """As "it's my turn to speak" and "my mic is noisy" are, beside a plain command."""
    if clause.asks or clause.is_condition:
        return False
    tells = clause.words[0].meaning == "i" and not clause.has("want", "need")
    vague = not clause.has_verb and (tells or not clause.is_complete) and clause.joint in (".", ",")
    return intent.mood is Mood.STATUS or (vague and intent.mood in (Mood.DO, Mood.UNSURE))


def _following(earlier: Clause, meant: Intent, clause: Clause, command: Intent) -> Intent:
    """A clause that reads as a command, in the same sentence as the `earlier` one."""
    first, *rest = earlier.words
    if clause.joint == "," and first.is_unknown and first.text.isascii() and not rest:
        return command if clause.has("me") else Intent(Mood.UNSURE, command.control)  # "Anna, mute"
    if earlier.has("say") and not earlier.has("i", "want") and meant.mood is not Mood.DO:
        return Intent(Mood.OTHER)  # "He said: stop the recording"
    if meant.mood is Mood.STATUS and earlier.asks and clause.words[0].is_control:
        return Intent(Mood.STATUS, command.control)  # "Is my mic on and camera off?"
    if meant.mood in (Mood.HOW, Mood.LATER) and clause.joint in ("and", "so"):
        return Intent(meant.mood, command.control)  # "How do I unmute and turn on my camera?"
    if clause.joint == "because":
        return Intent(Mood.OTHER)  # «Нужно ли согласие, чтобы включить запись?»
    if clause.joint != "and":
        return command
    if meant.mood is Mood.OTHER or (meant.mood is Mood.OTHERS and not clause.has("me", "my")):
        return meant  # "Ask him to mute and turn off the camera"
    # Does the "don't" reach this far? Only a Russian imperative shows that it does not.
    imperative = any(word.is_verb and word.text.endswith("и") for word in clause.words)
    if meant.mood is Mood.REFUSE and earlier.has("not") and not imperative:
        return Intent(Mood.UNSURE, command.control)
    return command


def _final(read: list[Read]) -> tuple[Intent, ...]:
    """What stands at the end: the last word on each control, less what was taken back."""
    standing: list[Intent] = []
    for clause, intent in read:
        aside = intent.mood is Mood.UNSURE and not clause.has_verb and len(read) > 1
        if aside or intent.mood is Mood.OTHER:
            continue
        if intent.mood is Mood.REFUSE and not intent.control and standing:
            intent = replace(intent, control=standing.pop().control)  # "..., no, don't"
        if intent.control and intent.mood in (Mood.DO, Mood.REFUSE):
            standing = [earlier for earlier in standing if earlier.control is not intent.control]
        standing.append(intent)
    specific = [i for i in standing if i.control or i.mood in (Mood.OTHERS, Mood.UNSUPPORTED)]
    # "My card is blocked. What do I do?" is about the card.
    digresses = any(intent.mood is Mood.OTHER and clause.has_unknown for clause, intent in read)
    return tuple(dict.fromkeys(specific if specific or digresses else standing))
