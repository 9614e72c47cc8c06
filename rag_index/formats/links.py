"""A link's address is read only where its text says nothing else of where it leads."""

import re
from collections.abc import Iterable
from itertools import groupby

_POINTS = re.compile(
    r"here|this|links?|more|details|download|url"
    r"|здесь|тут|сюда|там|ссыл(?:оч)?к\w+|подробнее|подробности|скачать|перейти|эт(?:а|от|о[йм]|у)"
)
_GOES_WITH = re.compile(
    r"a|at|available|by|click|document|file|find|follow(?:ing)?|for|form|go|info(?:rmation)?|it"
    r"|learn|on|one|open|out|page|please|read|right|see|site|tap|the|to|via|view"
    r"|в|вот|данной|документе?|доступ\w+|жми(?:те)?|кликн\w+|на|нажми(?:те)?|откр\w+|перейди(?:те)?"
    r"|(?:на)?пиши(?:те)?|по|прямая|прямой|сайте?|следующей|см|смотр\w+|страниц\w|узна\w+|файле?"
    r"|форм\w|чита\w+"
)
_MAX_LABEL = 60
_FULL_ADDRESS = re.compile(r"(?i)(?:(?:https?|s?ftp|file|smb)://|mailto:|tel:|\\\\)\S.{0,500}")
_FIELD = re.compile(r'\s*HYPERLINK\s+(?:"([^"]+)"|([^\s"\\]\S*))(?:.*?\\l\s+"([^"]+)")?')


def is_vague(label: str) -> bool:
    """Such as "here", "this link" and «по ссылке»."""
    if len(label) > _MAX_LABEL:
        return False
    telling = [word for word in re.findall(r"\w+", label.lower()) if not _GOES_WITH.fullmatch(word)]
    return bool(telling) and all(map(_POINTS.fullmatch, telling))


def address_after(label: str, target: str) -> str:
    """What to write after a link. A relative address is of no use outside its page."""
    if not (_FULL_ADDRESS.fullmatch(target := target.strip()) and is_vague(label)):
        return ""
    return f" ({re.sub(r'(?i)^(?:mailto|tel):([^?]*).*', lambda match: match[1], target)})"


def joined(runs: Iterable[tuple[str, str]]) -> str:
    """The text of runs, each given with the target of the link that it is in, or with ""."""
    parts = []
    for target, linked in groupby(runs, lambda run: run[1]):
        label = "".join(text for text, _ in linked)
        words = label.rstrip()
        parts += [words, address_after(label, target), label[len(words) :]]
    return "".join(parts)


def field_target(code: str) -> str:
    """Where one of Word's fields leads, if it is a link out of the document."""
    if not (link := _FIELD.match(code)):
        return ""
    return (link[1] or link[2]) + (f"#{link[3]}" if link[3] else "")
