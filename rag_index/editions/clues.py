"""What a text says about itself: when it counts, what it repeals, and whom it is about."""

import heapq
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence

from pydantic import BaseModel

from rag_index.editions import phrases
from rag_index.editions.dates import dates
from rag_index.text import Language, language, normalize, sentences, terms

_READ_CHARS = 20_000
_EDGE_CHARS = 600
"""A document dates itself on its first or last lines."""
_OPENING_CHARS = 250
_STAMP_LINES = 5
_SHOUT = 6
"""A last line that opens with this many capitals may be a stamp."""
_SKETCH = 96
_MOST_REPEALS = 40
_MOST_NAMES = 12
_REACH = 100
"""Characters before a date that can say what it is the date of."""

_OF_ITSELF = re.compile(rf"{phrases.ITSELF}|^\W*(?:статус|status|документ)\b")
_NAME = re.compile(r"(?<=[\w,:] )[«\"“(]?([A-ZА-ЯЁ][a-zа-яё]{2,}(?: [A-ZА-ЯЁ][a-zа-яё]+)*)")
_TIMES = re.compile(r"\w+days?\b|Spring|Summer|Autumn|Fall|Winter")
_OWNER = re.compile(r"\b(?:owner|author|владелец|автор|разработчик): [^.;|\n]{2,60}", re.IGNORECASE)
"""Who keeps a document may change between editions, and is not whom it is about."""
_FIELD = re.compile(
    r"\b(?:role|office|site|location|branch|region|country|city|client|customer|product|team"
    r"|department|applies to|площадка|филиал|офис|город|регион|должность|роль|клиент|заказчик"
    r"|продукт|подразделение|отдел): ([^.;\n]{2,60})"
)


class Clues(BaseModel):
    """Dates are ISO strings, as exact as they were written."""

    language: Language = "en"
    is_file: bool = True
    """People chose the words of its path. In a wiki's, a number is only the id of a page."""
    sketch: list[int] = []
    """The smallest hashes of its words, from which the overlap of two texts can be told."""
    heading: str = ""
    """The first, which may be its real title."""
    names: list[str] = []
    """The terms of the names on its first lines: a client, a city or a role."""
    echoes: list[str] = []
    """The terms of its path that its text uses too, such as a product's name."""
    scope: list[str] = []
    """The terms of its opening words on whom it is for."""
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
    """The last day on which it says that it was changed."""
    is_void: bool = False
    is_draft: bool = False
    still_applies: bool = False
    repeals: list[str] = []
    """The sentences that may put other documents out of force, normalised."""


def read_clues(
    path: str, title: str, heading: str, texts: Sequence[str], *, is_file: bool
) -> Clues:
    texts = [_OWNER.sub("", text) for text in texts[:_STAMP_LINES]] + [*texts[_STAMP_LINES:]]
    opening = "\n".join(_first(texts, _READ_CHARS))[:_READ_CHARS]
    head = normalize(f"{title}\n{opening[:_EDGE_CHARS]}")
    tail = normalize("\n".join(reversed(list(_first(reversed(texts), _EDGE_CHARS)))))
    own = _own_lines(head if len(opening) <= _EDGE_CHARS else f"{head}\n\n{tail[-_EDGE_CHARS:]}")
    # Further down, "Do not use" may be an option in a list.
    lines = [*head.splitlines(), *tail[-_EDGE_CHARS:].splitlines()]
    lines[_STAMP_LINES:] = filter(_OF_ITSELF.search, lines[_STAMP_LINES:])
    lines += (normalize(text) for text in texts[-2:] if text[:_SHOUT].isupper())
    parts = [part for line in lines for part in re.split(r"(?<=[.!;]) ", line)]
    first_words = "\n".join(text for text in _first(texts, _OPENING_CHARS) if text != title)
    scope = phrases.SCOPE.search(normalize(first_words[:_OPENING_CHARS]).rpartition(" ")[0])
    used = set(terms(opening))
    return Clues(
        language=language(opening[:2000]),
        is_file=is_file,
        sketch=sketch(used),
        echoes=sorted(used.intersection(terms(path.rpartition(".")[0]))),
        heading=heading[:200] if heading != title else "",
        names=list(dict.fromkeys(_names(first_words[:_OPENING_CHARS])))[:_MOST_NAMES],
        scope=terms(scope[1] or scope[2])[:_MOST_NAMES] if scope else [],
        references=phrases.references(own[:_OPENING_CHARS]),
        version=next(iter(phrases.versions(_short_sentences(own))), ""),
        is_void=any(map(phrases.is_stamp, parts)),
        is_draft=any(map(phrases.DRAFT.match, parts[:4])),
        still_applies=bool(phrases.STILL_APPLIES.search(head)),
        repeals=list(_repeals(texts))[:_MOST_REPEALS],
        **_dated(own),
    )


def sketch(words: set[str]) -> list[int]:
    return heapq.nsmallest(_SKETCH, {_hashed(word) for word in words if word.isalpha()})


def overlap(one: Sequence[int], other: Sequence[int]) -> float:
    """The share of their words that two texts have in common."""
    both = sorted({*one, *other})[:_SKETCH]
    return len(set(one).intersection(other, both)) / (len(both) or 1)


def _hashed(word: str) -> int:
    return zlib.crc32(word.encode()) >> 12


def _first(texts: Iterable[str], chars: int) -> Iterator[str]:
    for text in texts:
        yield text
        if (chars := chars - len(text)) <= 0:
            return


def _short_sentences(text: str) -> str:
    """A version in running text is that of something else."""
    return "\n".join(part for part in re.split(r"\n|[;|]|(?<=\w{4}\.) ", text) if len(part) < 70)


def _own_lines(text: str) -> str:
    """Without the numbers and dates of the documents that it repeals."""
    lines = (
        " ".join(map(_before_repeal, re.split(r"(?<=[^\d\W]{3}\.|\d{3}\.) (?=\D)", line)))
        for line in text.splitlines()
    )
    return "\n".join(lines)


def _before_repeal(sentence: str) -> str:
    """«Вступает в силу 1 мая и заменяет…» dates itself; «Приказ № 5 утратил силу» does not."""
    if not (found := phrases.REPEALS.search(sentence)):
        return sentence
    before = sentence[: found.start()]
    is_own = any(phrases.STARTS.search(before[: each.start]) for each in dates(before))
    if is_own or phrases.VERSION.match(before):
        return before
    # What replaces another from some day starts on that day.
    days = (each for each in dates(sentence) if re.search(phrases.FROM, sentence[: each.start]))
    day = next(days, None) if phrases.REPEALS_WHAT_FOLLOWS.match(found[0]) else None
    return f"it starts {day.iso}." if day else ""


def _dated(text: str) -> dict[str, str | bool]:
    found: dict[str, str | bool] = {}
    touched, vague = [], []
    for each in dates(text):
        before = text[max(0, each.start - _REACH) : each.start]
        line = before.rpartition("\n")[2]
        if phrases.REVIEW.search(line):
            continue
        if cue := phrases.ENDS.search(line):
            found.setdefault("ends", each.iso)
            found.setdefault("says_it_ends", _is_of_the_whole(line[: cue.start()]))
        elif cue := phrases.STARTS.search(line):
            found.setdefault("starts", each.iso)
            found.setdefault("says_it_starts", _is_of_the_whole(line[: cue.start()]))
        elif len(each.iso) > 4 and re.search(phrases.FROM, line):
            vague.append(each.iso)
        elif phrases.UPDATED.search(line):
            touched.append(each.iso)
        elif phrases.SIGNED.search(before) or _is_dateline(line, text[each.end :]):
            found.setdefault("signed", each.iso)
            touched.append(each.iso)
    updated = max(touched, default="")
    # "Payable from 5 April" is its start, unless it was written later.
    return {
        "starts": next((day for day in vague if day >= updated), ""),
        "updated": updated,
    } | found


def _is_dateline(before: str, after: str) -> bool:
    """As in «г. Казань, 6 сентября 2021 г.» and "Finance, February 2026"."""
    stands_apart = not re.search(r"\w\s*$", before) and len(before) < 50
    return stands_apart and bool(re.match(r"(?: г\b| год\w*)?(?:\s*[^\w\s]|\s*$| *\n)", after))


def _is_of_the_whole(before: str) -> bool:
    """As in "Valid until…" and "This policy is valid…", but not "The offer is valid until…"."""
    subject = re.split(r"[.;] ", before)[-1]
    return not subject.strip() or bool(re.search(phrases.ITSELF, subject))


def _names(text: str) -> Iterator[str]:
    for name in (*_NAME.findall(text), *_FIELD.findall(normalize(text))):
        is_month = not dates(f"{normalize(name)} 2000")[0].start
        if not (is_month or _TIMES.match(name)):
            yield from filter(str.isalpha, terms(name))


def _repeals(texts: Sequence[str]) -> Iterator[str]:
    for at, text in enumerate(texts):
        if not phrases.REPEALS.search(text.lower().replace("ё", "е")):
            continue
        for sentence in map(normalize, sentences(text)):
            if phrases.REPEALS.search(sentence):
                yield sentence[:600]
                # «Признать утратившими силу:», and a list.
                for item in texts[at + 1 : at + 11] if sentence.endswith(":") else ():
                    yield f"{sentence[-200:]} {normalize(item)[:400]}"
                    if item.endswith("."):
                        break
