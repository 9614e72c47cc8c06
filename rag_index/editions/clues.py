"""What a text says about itself: when it counts, what it repeals, and whom it is about."""

import heapq
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence

from pydantic import BaseModel

from rag_index.editions.dates import dates
from rag_index.text import Language, language, normalize, sentences, terms

_READ_CHARS = 20_000
_EDGE_CHARS = 600
"""A document dates itself on its first or last lines."""
_OPENING_CHARS = 250
_SKETCH = 96
_MOST_REPEALS = 40
_MOST_NAMES = 12
_REACH = 70
"""Characters before a date that can say what it is the date of."""

REPEALS = re.compile(
    r"утра(?:тил|тив|чива)\w* силу|недейств|не действ|отмен(?:ить|яет|ен)|взамен\b|заменя[ею]т"
    r"|прекраща\w+ (?:свое )?действие|аннулир|supersede|\breplace[sd]\b|repeal|rescind|revoke[sd]"
    r"|withdraw[ns]|no longer (?:appl|in (?:force|effect|use)|valid)|cease[sd]? to"
    r"|\bcancel(?:s|led)"
)
_VOID = re.compile(
    r"не ?действ|утратил\w? силу|отменен|устарел|не ?актуал|архивн(?:ая|ый) (?:копи|верси|док)"
    r"|заменен|superseded|obsolete|withdrawn|repealed|rescinded|retired|deprecated|archived"
    r"|out of date|outdated|replaced by"
    r"|no longer (?:appl|in (?:force|effect|use)|valid|current)"
)
_ITSELF = (
    r"(?:this|the present) (?:\w+ )?(?:document|policy|page|version|edition|procedure|standard"
    r"|handbook|guide\w*|revision|schedule|plan)|these (?:\w+ )?(?:rules|terms|rates|guidelines)"
    r"|(?:настоящ|данн|эт)\w+ (?:документ|положени|редакци|верси|правил|регламент|инструкци|порядок"
    r"|политик|страниц|памятк)\w*"
)
_STAMP_OPENS = re.compile(
    rf"\W*(?:(?:внимание|важно|note|warning|important|статус|status)\W+)?"
    rf"(?:(?:{_ITSELF}|документ|редакция|версия|положение|страница|инструкция|регламент|правила)\W+"
    r"(?:(?:is|was|are|has|have|been|now|больше|более|был\w?|признан\w*)\W+){0,3})?"
)
_STAMP_CLOSES = re.compile(
    r"\w*(?:\W*$|\s*[^\w\s]| (?:с|со|by|on|as|from|since|and|и|в связи|приказ\w+)\b)"
)
_DRAFT = re.compile(r"\W*(?:(?:статус|status)\W+)?(?:проект|черновик|draft)(?:\W*$|\s*[-—–:,.(])")
_STARTS = re.compile(
    r"(?:effective|in (?:force|effect)|(?:takes?|comes? into) (?:effect|force)|valid|appl(?:ies|y)"
    r"|вступ\w+ в (?:силу|действие)|(?:вводится|введен\w*|ввести|введения) в действие|действу[ею]т"
    r"|применя[ею]тся|дата введения|срок действия|дата вступления в силу)"
    r"\W+(?:(?:date|as of|as|from|on|since|starting|с|со|от)\W+){0,2}$"
)
_ENDS = re.compile(
    r"(?:(?:valid|effective|in force|applies|действу[ею]т|действовал\w?|действителен|срок действия)"
    r"\b.{0,40}\b(?:until|to|through|till|по|до)|expire[sd](?: on)?|expiry(?: date)?)\W+$"
)
_REVIEW = re.compile(r"(?:next|review (?:date|due|by)|следующ|пересмотр)\b.{0,25}$")
_SIGNED = re.compile(
    r"(?:утвержд|приказ|подписан|введен|принят|редакци|верси|approved|adopted|issued|signed"
    r"|published|dated?\b|дата|version|revision|revised|edition).{0,60}$",
    re.DOTALL,
)
_UPDATED = re.compile(r"(?:обновлен|изменен|актуально|updated|reviewed|modified|checked).{0,20}$")
VERSION = re.compile(
    r"(?<![^\W_])(?:version|ver|v|revision|rev|issue|edition|редакция|ред|версия|вер|издание)"
    r"(?: no)?[\s.:_#-]*(\d{1,2}(?:[._]\d{1,2}){0,2}(?![\d]|[.-]\d)|(?<=[\s.:_-])[a-h](?![^\W_]))"
    r"|(?<![^\W_])(\d{1,2})(?:st|nd|rd|th|-?я|-?е) (?:edition|revision|редакция|издание)"
)
REFERENCE = re.compile(r"\bno\.? ?(\d[\w/-]*)|\b([a-zа-я]{2,5}(?:-[a-zа-я]{2,4})?-\d{2,4})\b")
_NAME = re.compile(r"(?<=[\w,:] )[«\"“(]?([A-ZА-ЯЁ][a-zа-яё]{2,}(?: [A-ZА-ЯЁ][a-zа-яё]+)*)")
_FIELD = re.compile(
    r"\b(?:role|office|site|location|branch|region|country|city|client|customer|product|team"
    r"|department|applies to|площадка|филиал|офис|город|регион|должность|роль|клиент|заказчик"
    r"|продукт|подразделение|отдел): ([^.;\n]{2,60})"
)


class Clues(BaseModel):
    """Dates are ISO strings, as exact as they were written."""

    language: Language = "en"
    sketch: list[int] = []
    """The smallest hashes of its words, from which the overlap of two texts can be told."""
    heading: str = ""
    """The first, which may be its real title."""
    names: list[str] = []
    """The terms of the names on its first lines: a client, a city or a role."""
    echoes: list[str] = []
    """The terms of its path that its text uses too, such as a product's name."""
    references: list[str] = []
    """Its own numbers, such as that of the order that approved it."""
    version: str = ""
    starts: str = ""
    says_it_starts: bool = False
    """The start is plainly that of the whole document."""
    ends: str = ""
    says_it_ends: bool = False
    signed: str = ""
    updated: str = ""
    is_void: bool = False
    is_draft: bool = False
    repeals: list[str] = []
    """The sentences that may put other documents out of force, normalised."""


def read_clues(path: str, title: str, heading: str, texts: Sequence[str]) -> Clues:
    opening = "\n".join(_first(texts, _READ_CHARS))[:_READ_CHARS]
    head = normalize(f"{title}\n{opening[:_EDGE_CHARS]}")
    tail = normalize("\n".join(reversed(list(_first(reversed(texts), _EDGE_CHARS)))))
    own = _own_lines(head if len(opening) <= _EDGE_CHARS else f"{head}\n\n{tail[-_EDGE_CHARS:]}")
    parts = [part for line in head.splitlines() for part in re.split(r"(?<=[.!;]) ", line)]
    versions = (match[1] or match[2] for match in VERSION.finditer(own))
    first_words = "\n".join(text for text in _first(texts, _OPENING_CHARS) if text != title)
    used = set(terms(opening))
    return Clues(
        language=language(opening[:2000]),
        sketch=sketch(used),
        echoes=sorted(used.intersection(terms(path.rpartition(".")[0]))),
        heading=heading[:200] if heading != title else "",
        names=list(dict.fromkeys(_names(first_words[:_OPENING_CHARS])))[:_MOST_NAMES],
        references=references(own[:_OPENING_CHARS]),
        version=next(versions, ""),
        is_void=any(map(_is_stamp, parts)),
        is_draft=any(map(_DRAFT.match, parts[:4])),
        repeals=list(_repeals(texts))[:_MOST_REPEALS],
        **_dated(own),
    )


def sketch(words: set[str]) -> list[int]:
    return heapq.nsmallest(_SKETCH, {_hashed(word) for word in words if word.isalpha()})


def overlap(one: Sequence[int], other: Sequence[int]) -> float:
    """The share of their words that two texts have in common."""
    both = sorted({*one, *other})[:_SKETCH]
    return len(set(one).intersection(other, both)) / (len(both) or 1)


def references(text: str) -> list[str]:
    return list(dict.fromkeys(match[1] or match[2] for match in REFERENCE.finditer(text)))


def _hashed(word: str) -> int:
    return zlib.crc32(word.encode()) >> 12


def _first(texts: Iterable[str], chars: int) -> Iterator[str]:
    for text in texts:
        yield text
        if (chars := chars - len(text)) <= 0:
            return


def _own_lines(text: str) -> str:
    """Without the numbers and dates of the documents that it repeals."""
    lines = (
        " ".join(map(_before_repeal, re.split(r"(?<=[^\d\W]{3}\.|\d{3}\.) (?=\D)", line)))
        for line in text.splitlines()
    )
    return "\n".join(lines)


def _before_repeal(sentence: str) -> str:
    """«Вступает в силу 1 мая и заменяет…» dates itself; «Приказ № 5 утратил силу» does not."""
    if not (found := REPEALS.search(sentence)):
        return sentence
    before = sentence[: found.start()]
    is_own = any(_STARTS.search(before[: each.start]) for each in dates(before))
    return before if is_own or VERSION.match(before) else ""


def _dated(text: str) -> dict[str, str | bool]:
    found: dict[str, str | bool] = {}
    for each in dates(text):
        before = text[max(0, each.start - _REACH) : each.start]
        line = before.rpartition("\n")[2]
        if _REVIEW.search(line):
            continue
        if cue := _ENDS.search(line):
            found.setdefault("ends", each.iso)
            found.setdefault("says_it_ends", _is_of_the_whole(line[: cue.start()]))
        elif cue := _STARTS.search(line):
            found.setdefault("starts", each.iso)
            found.setdefault("says_it_starts", _is_of_the_whole(line[: cue.start()]))
        elif _UPDATED.search(line):
            found.setdefault("updated", each.iso)
        elif _SIGNED.search(before) or (len(each.iso) > 7 and not re.search(r"\w{3}", line)):
            found.setdefault("signed", each.iso)
    return found


def _is_of_the_whole(before: str) -> bool:
    """As in "Valid until…" and "This policy is valid…", but not "The offer is valid until…"."""
    subject = re.split(r"[.;] ", before)[-1]
    return not subject.strip() or bool(re.search(_ITSELF, subject))


def _is_stamp(sentence: str) -> bool:
    """The document says that it is void, and not that something in it is."""
    opened = _STAMP_OPENS.match(sentence)
    if not (found := _VOID.match(sentence, opened.end() if opened else 0)):
        return False
    return found[0].endswith("by") or bool(_STAMP_CLOSES.match(sentence, found.end()))


def _names(text: str) -> Iterator[str]:
    for name in (*_NAME.findall(text), *_FIELD.findall(normalize(text))):
        is_month = not dates(f"{normalize(name)} 2000")[0].start
        if not (is_month or name.endswith(("day", "days"))):
            yield from filter(str.isalpha, terms(name))


def _repeals(texts: Sequence[str]) -> Iterator[str]:
    for at, text in enumerate(texts):
        if not REPEALS.search(text.lower().replace("ё", "е")):
            continue
        for sentence in map(normalize, sentences(text)):
            if REPEALS.search(sentence):
                yield sentence[:600]
                # «Признать утратившими силу:», and a list.
                for item in texts[at + 1 : at + 11] if sentence.endswith(":") else ():
                    yield f"{sentence[-200:]} {normalize(item)[:400]}"
                    if item.endswith("."):
                        break
