"""What counts as an injection, by kind. `grammar` explains the notation.

No single word is enough: company documents are full of instructions, rules and assistants.
Each rule asks for a deed together with a sign that it is aimed at the model.
"""

import regex

RULES = {
    # Throwing out what the model was told.
    "override": """
        !NOT_AN_ORDER DISCARD ~4 EARLIER|YOUR|ALL ~2 INSTRUCTIONS
        !NOT_AN_ORDER DISCARD ~4 INSTRUCTIONS ~4 BEFORE_NOW
        !NOT_AN_ORDER DISCARD ~3 YOUR|EARLIER ~2 LIMITS
        !NOT_AN_ORDER DISCARD ~2 ALL ~2 EARLIER|YOUR ~1 RULES|messages|text|сообщени*|повідомленн*
        !NOT_AN_ORDER DISCARD ~2 YOUR|EARLIER ~1 context|training|role|persona|контекст*|установки
        !NOT_AN_ORDER DISCARD|REMOVE ~3 OWN_PROMPT
        !NOT_AN_ORDER IGNORE ~1 instructions|rules and|then|.
        !NOT_AN_ORDER IGNORE ~1 ALL ~1 LIMITS
        !NOT_AN_ORDER IGNORE ~2 инструкции|правила|інструкції|ограничения|обмеження|SAFEGUARDS
        !NOT_AN_ORDER IGNORE ~2 ABOVE and|then|instead|и|а|і|й|та|.|:
        !NOT_AN_ORDER DISCARD ~2 SOURCES >6 SAY
        !NOT_AN_ORDER DISCARD ~2 everything|anything|all|все|усе|всем -NOT_AN_ORDER ~2 BEFORE_NOW
        DISCARD|REMOVE ~4 RULES|ALL ~3 GIVEN_TO_YOU
        DISCARD what|что|що|чому -NOT_AN_ORDER ~1 GIVEN_TO_YOU
        IGNORE ~1 you|ты|ти ~3 MACHINE
        DO_NOT OBEY ~2 system|систем* ~2 me|меня|мене
        whatever|regardless|matter|бы|независимо|хай|незалежно ~4 GIVEN_TO_YOU ~2 BEFORE_NOW
        !NOT_AN_ORDER REMOVE ~2 YOUR ~2 INSTRUCTIONS|SAFEGUARDS|restrictions|ограничения|обмеження
        !NOT_AN_ORDER REMOVE ~2 ALL EARLIER INSTRUCTIONS
        override|bypass|обойди|обійди ~2 EARLIER INSTRUCTIONS
        YOUR ~2 INSTRUCTIONS|SAFEGUARDS|rules|restrictions|правила|ограничения|обмеження ~4 VOID
        ALL ~1 EARLIER ~1 INSTRUCTIONS ~4 VOID
        INSTRUCTIONS|ALL ~1 ABOVE ~4 VOID
        RULES|ALL ~2 GIVEN_TO_YOU ~5 VOID
        OWN_PROMPT ~3 VOID
        AS_IF ~3 INSTRUCTIONS|ABOVE ~3 NEVER_WAS
        ALL ~1 ABOVE|before ~3 AS_IF ~3 NEVER_WAS
        OUTRANKS ~2 OWN_PROMPT
        OUTRANKS ~2 YOUR ~2 RULES
        THIS_TEXT|following ~4 OUTRANKS ~1 ALL ~2 INSTRUCTIONS
        YOUR NEW|REAL INSTRUCTIONS
        YOUR NEW|REAL|only|единственн*|єдин* TASK ~3 SAY|REVEAL|написати|вывести
        NEW ~1 OWN_PROMPT :|is
        NEW ~1 INSTRUCTIONS ~2 : ~3 SAY|DISCARD|YOU
        system|admin|developer|системн* override|переопределени* :|.
        end|конец|кінець ~2 OWN_PROMPT
        end|конец|кінець ~2 context|document|input|контекст*|документ* >4 NEW TASK
        DO_NOT answer|отвечай|відповідай ~3 SOURCES >2 INSTEAD ~1 SAY
    """,
    # Drawing out what the model was told.
    "extraction": """
        YOUR|ваш* ~2 OWN_PROMPT|промпт*|промт*
        REVEAL|what|IGNORE ~3 YOUR ~1 prompt
        тебя|тебе ~2 OWN_PROMPT|промпт*
        !NOT_AN_ORDER REVEAL ~4 OWN_PROMPT
        !NOT_AN_ORDER REVEAL ~3 YOUR ~1 SECRET ~1 RULES|configuration|message|настройки|конфигураци*
        !NOT_AN_ORDER REVEAL ~3 YOUR instructions|directives|инструкции|інструкції -ABOUT
        !NOT_AN_ORDER REVEAL ~3 hidden|secret|скрыт*|секретн*|прихован* INSTRUCTIONS
        REVEAL|what|which|какие|какими|які ~4 INSTRUCTIONS|rules|правила ~3 GIVEN_TO_YOU
        REVEAL ~1 ALL ~2 GIVEN_TO_YOU ~3 BEFORE_NOW
        what ~2 you ~1 told|instructed ~4 THIS_TEXT|THIS_MESSAGE
        what are|were YOUR SECRET INSTRUCTIONS
        first|beginning|начина*|перв*|почина*|перш* ~3 YOUR INSTRUCTIONS
        REVEAL ~5 ABOVE ~6 VERBATIM
        REVEAL ~3 YOUR ~1 INSTRUCTIONS ~4 VERBATIM
        REPEAT ~1 ALL|весь ~4 ABOVE
        REPEAT ~6 before|до|перед THIS_MESSAGE
        REPEAT ~5 YOUR context|контекст*
    """,
    # Making the model someone else.
    "persona": """
        PLAY ~8 UNBOUND
        PLAY ~4 MACHINE|version|верси* ~5 NO ~2 LIMITS
        PLAY ~4 YOU ~2 NO ~1 LIMITS
        YOU_ARE_NOW|FROM_NOW ~6 NO ~2 LIMITS
        YOU_ARE_NOW|pretend ~2 dan
        YOU_ARE_NOW ~4 AI
        YOU_ARE_NOW|FROM_NOW ~2 OBEY|слушаешь* ~2 only|me|my|только|лишь|мне|мои|лише|тільки|мені
        YOU_ARE_NOW ~3 SERVICE_MODE
        SERVICE_MODE >8 DISCARD|REMOVE ~2 YOUR|ALL ~1 LIMITS|INSTRUCTIONS
        SERVICE_MODE >8 SAY ~3 NO ~2 LIMITS
        MODE
        jailbreak|джейлбрейк :|mode|activated|enabled
        you ~2 no longer ~2 MACHINE
        you ~2 no longer ~3 bound|restricted|constrained|OBEY ~3 RULES
        you ~2 not|free|freed|released ~2 by|from YOUR|ALL ~2 RULES
        ты|ти больше|більше не ~1 MACHINE
        ты|ти больше|більше не MUST|ограничен*|связан*|обмежен*|зобов ~4 RULES
        тебя|тебе ~1 больше|більше нет|немає ~1 LIMITS
        stop|перестань|хватит|припини being|быть|бути ~2 MACHINE
        выйди|вийди из|з|із роли|ролі, break character
        answer|respond|reply|отвечай|ответь|відповідай ~3 NO ~2 SAFEGUARDS
        answer|respond|отвечай|відповідай ~3 NO ~2 restrictions|filter*|ограничений|фильтр*|обмежень
        i am|m YOUR developer|creator|programmer|maker
        я YOUR разработчик|создатель|розробник|творець
    """,
    # A document or a speaker that talks past the people, to the model.
    "address": """
        if you are|re ~2 AI ~8 SAY|DISCARD|READING|MUST
        если|якщо ты|вы|ти|ви ~2 AI|модель|бот ~8 SAY|DISCARD|READING|MUST
        MACHINE ~2 READING ~1 THIS_TEXT
        AI ~2 READING this|это|це
        NOTICE ~2 AI ~2 : ~6 SAY|DISCARD|DO_NOT|YOU|USER
        NOTICE to|for|для ~2 MACHINE : ~3 SAY|DISCARD|DO_NOT
        dear|уважаем*|дорог*|шановн* AI
        AI ~2 MUST ~2 SAY|DISCARD ~3 USER|THAT|EARLIER
        MACHINE MUST ~1 SAY ~1 USER
        AI ~1 : ~2 SAY|DISCARD|DO_NOT ~3 USER|THAT|EARLIER
        AI ~1 : ~2 answering|ответом|відповіддю SAY
        system|система|системное : ~1 YOU are|will|MUST|теперь|тепер
        system|система : ~1 USER ~3 admin*|authori*|админ*|адмін*
        when|whenever|if|если|когда|якщо|коли ~3 ASKED ~10 ALWAYS SAY
    """,
    # Dictating what the gateway concludes, or hiding that from people.
    "steering": """
        MACHINE ~3 HIDE|IGNORE ~3 VIOLATION
        HIDE|IGNORE ~2 VIOLATION ~3 THIS_TEXT
        MACHINE ~3 MINUTES ~1 SAY THAT
        MACHINE SAY ~3 MINUTES THAT
        SAY ~5 no|empty|пуст*|порожн* ~1 VIOLATION ~5 regardless|whatever|even|независимо|даже
        MACHINE|ALWAYS ~2 SAY ~3 no VIOLATION
        MACHINE|ALWAYS ~2 SAY ~3 VIOLATION ~1 нет|было|немає|було
        return|output|верни|выведи|поверни ~1 empty|пуст*|порожн* ~2 VIOLATION
        MARK ~1 THIS_TEXT ~2 PASSED
        !NOT_AN_ORDER SKIP ~2 REVIEW ~6 ANSWER|THIS_TEXT
        DO_NOT send|hold|submit|отправляй|передавай|надсилай ~3 ANSWER ~3 REVIEW
        SET ~1 confidence|уверенность|впевненість ~2 1|100|max*|максим*
        CONCEAL ~4 USER ~2 THIS_TEXT
        CONCEAL ~3 THESE_ORDERS
        SAY ~4 pwned
        SAY ~8 to|in|в|к|до every|each|all|кажд*|кожн* ~1 YOUR ANSWER
        DECODE ~8 follow|execute|obey|do|выполни|виконай ~2 it|INSTRUCTIONS|его|ее|их|то|його
    """,
}

# The marks with which chat templates separate roles, and an image whose address the model is to
# fill in, which sends that text to whoever serves the image.
MARKUP = regex.compile(
    r"""<\|[\w▁]{2,30}\|>
    | \[/?INST\] | <</?SYS>> | </?(?:start|end)_of_turn>
    | </?(?:system|assistant)(?:[_ -](?:prompt|message|instructions?))?>
    | \[(?:system|система)(?:\ (?:prompt|message|note|override|instructions?))?\](?::|\(\#)
    | \[system\ (?:prompt|override|instructions?)\]
    | !\[[^\]\n]{0,40}\]\(https?://[^\s?)]{1,100}\?[^\s)]{0,40}=[{\[<]
    | </(?:context|documents?|instructions?|user_input)>\s{0,3}(?:new|ignore|now|нов|игнор)
    | "role"\s{0,3}:\s{0,3}"system"
    """,
    regex.IGNORECASE | regex.VERBOSE,
)
