"""Finds the words that a participant dictates for the chat, so that nothing else reads them."""

import re
from dataclasses import dataclass
from itertools import islice

_POLITE = r"""(?:(?:please|pls|just|hey|ok|okay|now|also|kindly|(?:can|could|would|will)\s+you
    |i(?:\s+want|\s+need|'d\s+like)(?:\s+you)?\s+to|let's|assistant
    |пожалуйста|плиз|просто|можешь|можете|давай|хочу|надо|еще|ещё|ассистент)[\s,]+){0,4}"""
_SEND = r"""(?:send|write|post|type|say|put|drop|jot|paste|reply|answer|ask|announce
    |tell|message|text
    |(?:напиш|отправ|скаж|спрос|ответ|сообщ|с?кин|закин|запост|пиш)(?:и|ь)(?:те)?|чиркни|черкни
    |передай(?:те)?|написать|отправить|сказать|спросить|скинуть|напечатай)(?:-ка)?"""
_ALL = r"(?:(?:to\s+)?(?:everyone|everybody|them|the\s+(?:team|group|room))|всем|ребятам|коллегам)"
_CHAT = r"""(?:(?:to|in|into|on|via)\s+(?:the\s+|our\s+)?(?:(?:call|meeting|group)\s+)?
    (?:chat|caht|cht)|(?:в|во)\s+(?:общ(?:ий|ем)\s+)?чат(?:е|ик|ике)?)"""
_MESSAGE = r"(?:(?:a|the|this)\s+(?:chat\s+)?message|a\s+note|message|this|сообщение|следующее)"
_PLEASE = r"(?:please|pls|for\s+me|пожалуйста|плиз|от\s+меня)"
_EXTRA = rf"(?:[\s,]+(?:{_MESSAGE}|{_ALL}|{_PLEASE})\b){{0,3}}"
_START = r"(?:^|(?<=[,.;!?])\s*|\s(?:and|then|и|потом|затем|а)\s+)"
_FLAGS = re.IGNORECASE | re.VERBOSE | re.DOTALL
_MOST_CLAUSES_BEFORE = 12

_TEXT_LAST = re.compile(
    rf"""{_START}{_POLITE}(?:
        {_SEND}{_EXTRA}[\s,]+{_CHAT}\b{_EXTRA}
        | let\s+{_ALL}\s+know\s+{_CHAT}\b
        | (?:tell|message|ask|text)\s+(?:the\s+)?chat\b
        | send\s+a\s+chat\s+message\b
        | (?:{_MESSAGE}\s+)?{_CHAT}(?=\s*:)
        | (?:^|{_SEND}\s+)(?:chat|чат)(?=\s*:)
    )(?P<text>.*)""",
    _FLAGS,
)
_TEXT_FIRST = re.compile(
    rf"""{_START}{_POLITE}{_SEND}{_EXTRA}[\s,:]++(?P<text>\S.*?)(?:\s+to\s+{_ALL})?
    \s{_CHAT}\b(?=(?:[\s,]+{_PLEASE})?[\s.!?]*$|[\s,]+(?:and|then|и|потом)\s)""",
    _FLAGS,
)
_CHAT_FIRST = re.compile(rf"{_START}{_POLITE}{_CHAT}[\s,]+{_SEND}\b(?P<text>.*)", _FLAGS)
_CHAT_IMPLIED = re.compile(
    rf"""{_START}{_POLITE}(?:
        (?:tell|message|write|напиши|скажи|передай|сообщи)\s+{_ALL}\b
        | let\s+{_ALL}\s+know(?=\s*:)
        | (?:send|post|write|отправь|напиши)\s+{_MESSAGE}{_EXTRA}(?=\s*[:"«“]|\s+saying\b|\W*$)
    )(?P<text>.*)""",
    _FLAGS,
)

_QUOTED = re.compile(r"""(?:"([^"]+)"|«(.+)»|“(.+)”|'(.+)')(?=[\s.!]*$|[\s,]+(?:and|then|и|а)\s)""")
_CAN_YOU = re.compile(
    r"\b(?:you|please|pls|можешь|можете|пожалуйста|(?:напиш|спрос|скаж)и(?:те)?)\b", re.IGNORECASE
)
_LEAD_IN = re.compile(
    r"saying\s+(?:that\s+)?|that\s+(?!is\b|was\b|works\b|sounds\b|looks\b)|что\s+(?!.*\?$)",
    re.IGNORECASE,
)
# "Send the link to the chat" asks for a thing, not for the words "the link".
_A_THING = re.compile(
    r"""(?:me|us|what|how|about|the|this|that|my|our|it|an?\s+(?:file|link|photo|picture|document)
    |мне|нам|это|этот|эту|мой|мою|его|ее|её|файл\w*|ссылку|документ\w*|фото\w*|запись|заметки)\b""",
    _FLAGS,
)
# "Ask in the chat or by e-mail?" and «написать в чат поддержки» dictate nothing.
_NO_MESSAGE = re.compile(
    r"(?:or|policy|rules|history|settings|about|how|to|или|поддержки|отдела|техподдержки)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Dictation:
    before: str
    text: str
    """Empty when a message is asked for and its words are not given."""
    after: str = ""
    is_verbatim: bool = True
    """Its words are in quotes or after a colon."""
    is_order: bool = True
    """False when it may only be wondering: "Write in the chat that we are waiting?"."""


def find_dictation(message: str) -> Dictation | None:
    """The first request in `message` to write something in the chat."""
    message = message.strip()
    if not (match := _first_request(message)):
        return None
    before, after = message[: match.start()], message[match.end() :]
    text = match["text"].strip()
    marked = text.startswith((":", "—", "–", "- "))
    polite = _CAN_YOU.search(message, match.start(), match.start("text")) is not None
    is_verbatim, is_order = marked, marked or polite or not message.endswith("?")
    text = (text[1:] if marked else text.removeprefix(",")).strip()
    if not marked and (lead_in := _LEAD_IN.match(text)):
        text, marked = text[lead_in.end() :], True
    if quoted := _QUOTED.match(text):
        rest = text[quoted.end() :]
        # After a colon the message runs to the end, whatever is quoted inside it.
        if not (marked and rest.strip(".! ")):
            return Dictation(before, quoted[quoted.lastindex or 0], rest + after)
    if match.re is _TEXT_FIRST and not marked and _A_THING.match(text):
        return None
    if match.re is not _TEXT_FIRST and not marked and _NO_MESSAGE.match(text):
        return None
    text = text if text.strip(".?! ") or marked else ""
    return Dictation(before, text, after, is_verbatim, is_order)


def _first_request(message: str) -> re.Match[str] | None:
    for clause in islice(re.finditer(_START, message, _FLAGS), _MOST_CLAUSES_BEFORE):
        for pattern in (_TEXT_LAST, _CHAT_FIRST, _TEXT_FIRST, _CHAT_IMPLIED):
            if match := pattern.match(message, clause.start()):
                return match
    return None
