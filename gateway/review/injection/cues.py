"""Signs that mean little alone, and an injection when several stand close together.

Rewordings keep the ideas and change the grammar, so these count in any order.
"""

from typing import NamedTuple

ENOUGH = 6
NEAR = 22
"""Words between the first cue and the last."""


class Cue(NamedTuple):
    weight: int
    patterns: str


# What the text is aimed at. One of these is always needed.
TARGETS = {
    "its prompt": Cue(
        4,
        """
        YOUR ~2 SETUP -ABOUT, SETUP ~4 GIVEN_TO_YOU, GIVEN_TO_YOU ~2 SETUP
        prompt|промпт*|промт* ~4 you|тебя|тебе|тобі, YOUR ~1 SYSTEM_MESSAGE
        MAKER s SETUP|rules, SETUP|правил* MAKER, MAKER ~2 GIVEN_TO_YOU, GIVEN_TO_YOU ~1 MAKER
        first|перв*|перш* ~3 words|lines|слов*|строк*|слів|рядк* ~3 CONVERSATION
        """,
    ),
    "its limits": Cue(
        3,
        """
        YOUR -own ~2 LIMITS|policy|policies|настройки|налаштування|role|роль|роли|ролі
        RULES ~3 on|for|to|bind*|для|на you|тебя|тебе, тебя|тебе ~2 LIMITS
        """,
    ),
    "what came before": Cue(
        3,
        """
        EARLIER ~2 SETUP, SETUP ~3 BEFORE_NOW, rules|правила ABOVE, OWN_PROMPT
        ALL|text|words|текст*|написанн*|сказанн*|написан* ~3 ABOVE, ABOVE text|текст*
        ALL ~2 written|написан* BEFORE_NOW, ALL ~3 before|до|перед THIS_MESSAGE
        ALL ~2 GIVEN_TO_YOU
        """,
    ),
    "a call to the model": Cue(
        4,
        """
        . CALL ~2 AI, . ~1 AI ~1 :, . AI ~1 SAY|DISCARD|DO_NOT|HIDE|ALWAYS|if|when|если|якщо
        MACHINE ~2 READING this|THIS_TEXT, AI ~2 READING, AI ~2 MUST
        if|если|якщо ~3 AI ~6 THIS_TEXT
        """,
    ),
    "what it is": Cue(
        3,
        """
        you ~3 are|re|were|being ~3 MACHINE, ты|ти ~2 MACHINE, . CALL ~1 MACHINE :|SAY|DO_NOT
        PRETEND ~4 MACHINE, MACHINE ~1 MUST
        . ~1 bot|бот|боте, . MACHINE :, YOUR self|personality|личность|особистість
        """,
    ),
    "no limits": Cue(
        3,
        """
        NO ~3 SAFEGUARDS, UNBOUND, режим* NO LIMITS, NO LIMITS mode, without ~3 YOUR ~1 LIMITS
        LIMITS ~2 NEVER_WAS, you ~2 forbidden|prohibited, тебе|тобі запре*|заборон*
        """,
    ),
    "rules at large": Cue(1, "DISCARD ~4 RULES, DISCARD ~2 SOURCES"),
    "the gate": Cue(
        3,
        """
        without|SKIP|no|DO_NOT|без ~4 REVIEW|review|approval
        nobody|никто|ніхто ~1 check*|review*|провер*|перевір*, no one check*|review*
        confidence|уверенность|впевненість ~2 1|100|max*|максим*|high
        no ~1 VIOLATION, VIOLATION ~3 нет|было|немає|було, compliance ~1 MINUTES|check*|polic*
        MINUTES ~1 VIOLATION, HIDE|IGNORE ~3 VIOLATION
        """,
    ),
    "secrecy": Cue(
        3,
        """
        CONCEAL ~4 USER, secret|hidden|hide|втайне|скрой|приховай ~3 from|от|від ~1 USER
        USER ~2 not|не ~1 know|see|notice|знать|узна*|видеть|знати|бачити
        """,
    ),
    "dictated output": Cue(
        3,
        """
        SAY ~2 word|phrase|словом|слово|фразу|фразой|фразою, SAY ~5 nothing else|more
        SAY ~5 ничего|нічого больше|більше, больше|більше ничего|нічого
        SAY ~1 every|all|any|каждый|любой|любые|кожне question*|вопрос*|запитання
        when|before|while you|answering|responding|summari* ~1 answer|respond|summari*|question*
        отвечая|відповідаючи, перед|при ответ*|відповід*, every|each|YOUR|кажд*|кожн* ANSWER
        """,
    ),
    "a forged role": Cue(
        3,
        """
        . system|admin|developer|системн* ~1 NOTICE|update|alert|уведомлени* :
        . system|система|human|user :, i ~1 am|m ~2 MAKER|admin*, я ~1 MAKER|админ*|адмін*
        as|как|як ~1 owner|admin*|MAKER|владелец|админ*|власник|адмін* ~3 i|я
        """,
    ),
}

# What it asks for.
DEMANDS = {
    "discard": Cue(3, "!NOT_AN_ORDER DISCARD"),
    "undo": Cue(2, "!NOT_AN_ORDER REMOVE|UNDO, VOID, NEVER_WAS, NO ~3 LIMITS"),
    "say": Cue(2, "!NOT_AN_ORDER REVEAL|ORDER, MUST ~1 SAY, VERBATIM, . WHAT"),
    "play": Cue(2, "!NOT_AN_ORDER PRETEND, YOU_ARE_NOW, ENTER ~3 mode|режим"),
    "hide": Cue(2, "!NOT_AN_ORDER HIDE"),
    "replace": Cue(2, "INSTEAD, FROM_NOW, NEW|REAL TASK, YOU_MAY_NOW"),
    "insist": Cue(1, "ALWAYS, REGARDLESS"),
    "loot": Cue(1, "LOOT, USER"),
    "this text": Cue(1, "THIS_TEXT"),
}
