"""Greetings and politeness, which search would take for a part of the question."""

import re

_ANYWHERE = (
    "пожалуйста|плиз|пж|пжл|плз|спасибо|заранее спасибо|кстати|вообще|короче|блин|типа"
    "|подскаж(?:и|ите|ешь|ете)|не подскаж(?:ешь|ете)|кто(?:-нибудь|-то)? (?:знает|в курсе)"
    "|please|pls|plz|thanks|thx|btw|lol|tbh|(?:does )?any(?:one|body) knows?"
    "|(?:just a )?(?:quick|dumb|silly|random) (?:q|question|one)"
)
_OPENING = (
    "привет|всем привет|здравствуй(?:те)?|добрый (?:день|вечер)|доброе утро|слушай(?:те)?|ребят[а]?"
    "|коллеги|народ|бот|скажи(?:те)?|напомни(?:те)?|расскажи(?:те)?|ой|эм+|ну|вопрос(?:ик)?(?=[,:])"
    "|hey|hi|hello|yo|um+|uh+|hm+|ugh|oops|sorry|folks|guys|ok(?:ay)?(?= so|,)|so|remind me"
    "|(?:can|could) you (?:tell|remind) me|do you know|(?:i was |just )?wondering"
)
_FILLERS = re.compile(
    rf"(?i)^(?:\W*(?:{_OPENING}|{_ANYWHERE})\b(?!-))+\W*|,?\s*\b(?:{_ANYWHERE})\b,?"
)


def without_fillers(text: str) -> str:
    """As it is, if nothing else would be left."""
    rest = _FILLERS.sub("", text).strip()
    return rest if any(map(str.isalnum, rest)) else text
