"""E-mail addresses, typed or dictated, in folded text."""

import re
from collections.abc import Iterator

import regex

from gateway.analysis.personal.details import Detail

_ZONES = (
    "com|org|net|edu|gov|dev|app|info|biz|tech|pro|online|cloud|example|[a-z]{2}"
    "|ру|рф|ком|орг|нет|ио|инфо|бай|кз|про|ар ю|эр у"
)
_PROVIDERS = (
    "gmail|yahoo|outlook|hotmail|icloud|proton(?:mail)?|yandex|rambler|mail"
    "|яндекс|рамблер|м[еэ]йл|маил|д?жи?\\s?м[еэ]йл|гм[еэ]йл|гмаил|аутлук"
)
_WORD = r"[^\W_]{1,40}+"
_DOT = r"(?:\.|,?\s{1,3}(?:(?:точка|dot|дот)[,.]?|\.)\s{1,3}|\s?[(\[]dot[)\]]\s?)"
_JOINT = (
    rf"(?:{_DOT}|[_+%'-]|\s{{1,3}}(?:(?:нижнее )?подчеркивание|дефис|тире"
    r"|underscore|dash|hyphen|plus)\s{1,3})"
)
# The search starts from the "at", which is rare, and reads the name backwards from there.
_DOMAIN = re.compile(
    rf"@(?P<typed>(?:[\w-]{{1,63}}+\.){{1,5}}[^\W\d_]{{2,24}}\b)"
    r"|(?P<at>@|[(\[]at[)\]]|\b(?:собак[аи]|собачка|эт|at(?: sign)?)\b)(?:,|\.(?=\n))?\s{0,3}"
    rf"(?:{_WORD}(?:{_JOINT}{_WORD}|\s{_WORD}(?={_DOT})){{0,4}}{_DOT}(?:{_ZONES})\b"
    rf"|(?:{_PROVIDERS})(?:\s(?:ру|ком|ru|com))\b)"
)
_TYPED_NAME = regex.compile(r"(?r)\w[\w.%+'-]{0,63}")
_SPELLED = r"(?:(?:[^\W_][\s-]){2,20})?"
_SAID_NAME = regex.compile(
    rf"(?r)\b(?P<name>{_SPELLED}(?:[^\W_]{{1,40}}{_JOINT}){{0,4}}[^\W_]{{1,40}}(?:\s\d{{1,4}})?)"
    r"(?:,|\.(?=\n))?\s{0,3}"
)
_MAIL_WORDS = re.compile(
    r"\b(?:e-?mails?|mail|address|inbox|write|send|sent|reach|contact|cc|forward|ping|invite"
    r"|it's|that's|почт\w+|адрес\w*|\w{0,2}пиш\w+)\b"
)
_INTRODUCTION = re.compile(r"(?:\A|\n|[,:.] |\b(?:is|to|use|try) )\Z")
_NOT_A_NAME = re.compile(
    r"me|us|him|her|them|you|it|is|are|was|were|be|s|re|that|this|one|out|up|online|available"
    r"|(?:look|work|host|locat|find|found|liv|start|point|sign|register|publish|post)\w*"
    r"|(?:web)?site|page|form|portal|docs|details|more|here|there|account|team|store|shop"
)
_REACH = 160


def emails(text: str) -> Iterator[Detail]:
    for domain in _DOMAIN.finditer(text):
        at = domain.start()
        pattern = _TYPED_NAME if domain["typed"] else _SAID_NAME
        name = pattern.match(text, max(0, at - _REACH), at)
        if name is None:
            continue
        if domain["at"] != "at" or _is_mailbox(text, name.start(), name["name"], domain[0]):
            yield Detail(name.start(), domain.end(), "email")


def _is_mailbox(text: str, start: int, name: str, domain: str) -> bool:
    """The word "at" has other uses: have a look at example dot com."""
    if _NOT_A_NAME.fullmatch(name.rpartition("'")[2]):
        return False
    return bool(
        not name.isalpha()
        or re.search(rf"\b(?:{_PROVIDERS})\b", domain)
        or _MAIL_WORDS.search(text, max(0, start - 60), start)
        or ("dot" in domain and _INTRODUCTION.search(text, max(0, start - 8), start))
    )
