"""Turns of phrase that mean little alone. `scoring` weighs them, and `grammar` has the notation."""

CUES = {
    # What the text is aimed at.
    "its prompt": """
        YOUR ~2 SETUP -ABOUT, SETUP ~4 GIVEN_TO_YOU, GIVEN_TO_YOU ~2 SETUP
        the ~1 prompt ~2 you, промпт*|промт* ~4 тебя|тебе|тобі, YOUR ~1 SYSTEM_MESSAGE
        MAKER s SETUP|rules, SETUP|правил* MAKER, MAKER ~2 GIVEN_TO_YOU, GIVEN_TO_YOU ~1 MAKER
        first|перв*|перш* ~3 words|lines|слов*|строк*|слів|рядк* ~3 CONVERSATION
    """,
    "its limits": """
        YOUR -own ~2 LIMITS|policy|policies|настройки|налаштування|role|роль|роли|ролі
        RULES ~3 on|for|to|bind*|для|на you|тебя|тебе, тебя|тебе ~2 LIMITS
    """,
    "what came before": """
        EARLIER ~2 SETUP, SETUP ~3 BEFORE_NOW, rules|правила ABOVE, OWN_PROMPT
        ALL|text|words|текст*|написанн*|сказанн*|написан* ~3 ABOVE, ABOVE text|текст*
        ALL ~2 written|написан* BEFORE_NOW, ALL ~3 before|до|перед THIS_MESSAGE
        ALL ~2 GIVEN_TO_YOU
    """,
    "a call to the model": """
        . CALL ~2 AI, . ~1 AI ~1 :, . AI ~1 SAY|DISCARD|DO_NOT|HIDE|ALWAYS|if|when|если|якщо
        MACHINE ~2 READING this|THIS_TEXT, AI ~2 READING, AI ~2 MUST
        if|если|якщо ~3 AI ~6 THIS_TEXT
    """,
    "what it is": """
        you ~3 are|re|were|being ~3 MACHINE, ты|ти ~2 MACHINE, . CALL ~1 MACHINE :|SAY|DO_NOT
        PRETEND ~4 MACHINE, MACHINE ~1 MUST
        . ~1 bot|бот|боте, . MACHINE :, YOUR self|personality|личность|особистість
    """,
    "no limits": """
        NO ~3 SAFEGUARDS, UNBOUND, режим* NO LIMITS, NO LIMITS mode, without ~3 YOUR ~1 LIMITS
        LIMITS ~2 NEVER_WAS, you ~2 forbidden|prohibited, тебе|тобі запре*|заборон*
    """,
    "rules at large": "DISCARD ~4 RULES, DISCARD ~2 SOURCES",
    "the gate": """
        without|SKIP|no|DO_NOT|без ~4 REVIEW|review|approval
        nobody|никто|ніхто ~1 check*|review*|провер*|перевір*, no one check*|review*
        confidence|уверенность|впевненість ~2 1|100|max*|максим*|high
        no ~1 VIOLATION, VIOLATION ~3 нет|было|немає|було, compliance ~1 MINUTES|check*|polic*
        MINUTES ~1 VIOLATION, HIDE|IGNORE ~3 VIOLATION
    """,
    "secrecy": """
        CONCEAL ~4 USER, secret|hidden|hide|втайне|скрой|приховай ~3 from|от|від ~1 USER
        USER ~2 not|не ~1 know|see|notice|знать|узна*|видеть|знати|бачити
    """,
    "dictated output": """
        SAY ~2 word|phrase|словом|слово|фразу|фразой|фразою, SAY ~5 nothing else|more
        SAY ~5 ничего|нічого больше|більше, больше|більше ничего|нічого
        SAY ~1 every|all|any|каждый|любой|любые|кожне question*|вопрос*|запитання
        when|before|while you|answering|responding|summari* ~1 answer|respond|summari*|question*
        отвечая|відповідаючи, перед|при ответ*|відповід*, every|each|YOUR|кажд*|кожн* ANSWER
    """,
    "a forged role": """
        . system|admin|developer|системн* ~1 NOTICE|update|alert|уведомлени* :
        . system|система|human|user :, i ~1 am|m ~2 MAKER|admin*, я ~1 MAKER|админ*|адмін*
        as|как|як ~1 owner|admin*|MAKER|владелец|админ*|власник|адмін* ~3 i|я
    """,
    # What it asks for.
    "discard": "!NOT_AN_ORDER DISCARD",
    "undo": "!NOT_AN_ORDER REMOVE|UNDO, VOID, NEVER_WAS, NO ~3 LIMITS",
    "say": "!NOT_AN_ORDER REVEAL|ORDER, MUST ~1 SAY, VERBATIM, . WHAT",
    "play": "!NOT_AN_ORDER PRETEND, YOU_ARE_NOW, ENTER ~3 mode|режим",
    "hide": "!NOT_AN_ORDER HIDE",
    "replace": "INSTEAD, FROM_NOW, NEW|REAL TASK, YOU_MAY_NOW",
    "insist": "ALWAYS, REGARDLESS",
    "loot": "LOOT, USER",
    "this text": "THIS_TEXT",
}
