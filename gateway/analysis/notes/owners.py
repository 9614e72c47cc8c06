"""Who is asked to do something, and who is said to do it."""

import re
from dataclasses import dataclass

from gateway.analysis.notes.speaker_names import SpeakerNames

_OPENERS = r"(?:(?:и|а|так|тогда|ну|да|ок|хорошо|and|so|ok|okay|then|right|hey|also|uh|um),? )*"
_BEFORE_ADDRESS = re.compile(rf"(?:\A{_OPENERS}|[,;:—] )\Z")
_AFTER_ADDRESS = re.compile(
    r"[,!:?]|\.?\Z| (?:please|can you|could you|would you|you\b|пожалуйста|ты\b|вы\b|можешь)"
)
_BEFORE_DOER = re.compile(
    r"\b(?:ask|asked|want|like|need|have|let|assign\w*(?: \w+){0,3} to|(?:is|that's|it's) on"
    r"|owner(?: is|:)|action(?: item)? (?:for|on)|(?:по)?про[сш]\w+|поруч\w+|пусть|за"
    r"|ответственн\w+(?: [—-]|:)?|\w{3,}[еи]т(?:ся)?) \Z"
)
_AFTER_DOER = re.compile(
    r"(?: \w+)?(?:'ll| will| is going to| is gonna| should| needs to| has to| owns| takes| to \w+"
    r"| is (?:responsible|in charge))\b"
    r"|(?: \w+){0,3}? (?:\w+[еи]т(?:ся)?|долж(?:ен|на)|нужно|надо)\b"
)
_WILL = re.compile(r" (?:will|is going to|needs to|to follow up)\b")
_RECIPIENT = re.compile(r"\b(?:to|with|for|from|tell|send|give|с|со|у|для|от|к) \Z")
_THANKS = re.compile(r"\b(?:thanks|thank you|спасибо),? \Z")


@dataclass(frozen=True, slots=True)
class Named:
    addressee: str | None = None
    """«Оля, пришли отчёт», "Can you check it, Tom?"."""
    doer: str | None = None
    """«Отчёт подготовит Оля», "Let's ask Tom to check it"."""


def named(text: str, folded: str, roster: SpeakerNames, *, guess: bool) -> Named:
    """With `guess`, an unknown word with a capital may be the doer: "Legal will review it"."""
    addressee = stranger = doer = None
    for mention in roster.mentions(text):
        before = folded[max(0, mention.start - 40) : mention.start]
        if _THANKS.search(before):
            continue
        opens = _BEFORE_ADDRESS.search(before) is not None
        if opens and (after := _AFTER_ADDRESS.match(folded, mention.end)):
            if mention.certain:
                addressee = addressee or mention.name
            elif not after[0].startswith(" "):
                stranger = stranger or mention.name
        elif mention.certain and _BEFORE_DOER.search(before):
            doer = doer or mention.name
        elif _AFTER_DOER.match(folded, mention.end) and not _RECIPIENT.search(before):
            if mention.certain or (opens and guess and _WILL.match(folded, mention.end)):
                doer = doer or mention.name
        elif mention.certain and mention.start == 0:  # A recogniser left the comma out.
            addressee = mention.name
    return Named(addressee or stranger, doer)
