"""The particulars of a sentence that a retelling must not change, in Russian and English."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, lru_cache

from rag_index.text import lemmas, normalize, terms, words
from rag_index.text.forms import WORD, morphology
from rag_index.text.numerals import CARDINALS, MONTHS, ORDINALS, SCALES, WEEKDAYS, by_name

# Each entry is one meaning, named by its first word.
_UNITS = """
    second секунда, minute минута мин, hour час,
    day daily день сутки ежедневно ежедневный, week неделя еженедельно еженедельный,
    month месяц ежемесячно ежемесячный, quarter квартал ежеквартально ежеквартальный,
    year annual год лет ежегодно ежегодный, percent процент,
    rouble ruble rub рубль руб, dollar usd доллар, euro eur евро, kb кб, mb мб, gb гб, tb тб
"""
_DAYS = [*MONTHS.values(), *WEEKDAYS.values(), ("weekday будни будний",), ("weekend выходной",)]
_CALENDAR = ",".join(" ".join(names) for names in _DAYS if "may" not in names)  # See `_MAY`.
_OPPOSITES = """
    before prior earlier ранее раньше перед, after later после позже позднее,
    minimum least минимум минимальный, maximum максимум максимальный,
    more over above longer более больше свыше, less fewer under shorter менее меньше короче,
    working business рабочий, calendar календарный,
    paid оплачиваемый платный, unpaid неоплачиваемый бесплатный,
    must required mandatory обязан должен обязательный, optional необязательный,
    open открыт, closed закрыт
"""
_NUMERALS = (
    "0.5 half половина, 1.5 полтора, 2 twice двое дважды, 3 трое трижды, 4 четверо,"
    + ",".join(
        f"{value} {name}"
        for table in (CARDINALS, ORDINALS, SCALES)
        for name, value in by_name(table).items()
        if value and name != "second"  # That is more often a unit.
    )
)
_SCALES = set(map(str, SCALES))
_SIGNS = {"%": "percent", "₽": "rouble", "$": "dollar", "€": "euro"}

_ADDRESS = re.compile(
    r"(?:https?://|\b[\w.+-]{1,64}@)\S+"
    r"|(?<!\w)(?:[@#][^\W\d][\w-]*|/\w+/\S+)"
    # A host is tried only from its first label: from each of them would take quadratic time.
    r"|(?<![\w-])(?<![\w-]\.)[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}\b\S*"
)
_TOKEN = re.compile(r"\d{1,3}(?:[ ,]\d{3})+\b|\d+(?:[.,:]\d+)*|[^\W\d_]+|[%₽$€]")
_OF_A_DATE = re.compile(r"(?<=\b(?:19|20)\d\d) год[ау]?\b")  # «в 2021 году» counts no years
_GROUPED = re.compile(r"\d{1,3}(?:[ ,]\d{3})+")
_MAY = re.compile(r"(?<=\w )May\b|\bма[йяе]\b")
_NOT = re.compile(
    r"\b(?:no|not|never|cannot|nobody|nothing|none|neither|nor"
    r"|не|нет|ни|нельзя|никогда|невозможно)\b|n['’]t\b"
)
_FORBIDDEN = re.compile(r"\b(?:prohibited|forbidden|запрещ\w+)\b")
_WITHOUT = re.compile(r"\b(?:without|без)\b")
_DECIMAL = re.compile(r"\d{1,12}(?:\.\d{1,6})?")
_NAME_TAGS = {"Name", "Surn", "Patr", "Geox", "Orgn"}
_REMEMBERED_WORDS = 2**16
_UNIT_REACH = 3  # As in "28 full calendar days".


@dataclass(frozen=True, slots=True)
class Quantity:
    value: str
    unit: str | None
    about: frozenset[str]
    """The terms between the previous number and this one, which say what it counts."""


def addresses(text: str) -> set[str]:
    """URLs, host names, e-mail addresses, chat channels and handles, and paths."""
    return {found.rstrip(".,;:!?)»\"'/").casefold() for found in _ADDRESS.findall(text)}


def quantities(text: str) -> list[Quantity]:
    """The numbers of `text` in order, whether in digits or in words."""
    tokens = _TOKEN.findall(normalize(_ADDRESS.sub(" ", text)))
    found: list[Quantity] = []
    start = 0
    for at, token in enumerate(tokens):
        if (value := _number(token)) is None:
            continue
        if found and at == start and (whole := _joined(found[-1].value, tokens[at - 1], token)):
            value, about = whole, found.pop().about
        else:
            about = frozenset(terms(" ".join(tokens[start:at])))
        unit = next(_units_around(tokens, at), None)
        counts_nothing = token.isalpha() and tokens[at + 1 : at + 2] in (["of"], ["из"])
        if value != "1" or not counts_nothing:  # As in "one of them".
            found.append(Quantity(value, unit, about))
            start = at + 1
    return found


def units(text: str) -> set[str]:
    return set(_named_units(text))


def single_units(text: str) -> set[str]:
    """The units that stand for one, as in "every year" or "monthly", but not "every 3 years"."""
    named = Counter(_named_units(text))
    counted = Counter(each.unit for each in quantities(text) if each.unit and each.value != "1")
    return set(named - counted)


def without_quantities(text: str) -> str:
    """The words that are neither numbers nor units, which have many spellings."""
    return " ".join(word for word in words(text) if _number(word) is None and not _unit(word))


def dates(text: str) -> set[str]:
    """Months and days of the week."""
    named = {day for word in words(text) if (day := _meaning(word, _CALENDAR))}
    return named | {"may"} if _MAY.search(text) else named


def leanings(text: str) -> set[str]:
    """Which side of each pair of opposites, such as before and after, the text takes."""
    return {side for word in words(text) if (side := _meaning(word, _OPPOSITES))}


def opposite(side: str) -> str:
    sides = [entry.split()[0] for entry in _OPPOSITES.split(",")]
    return sides[sides.index(side) ^ 1]


def polarity(text: str) -> tuple[bool, bool]:
    """Whether it denies ("not forbidden" does not), and whether it has a "without"."""
    plain = normalize(text)
    return bool(_NOT.search(plain)) != bool(_FORBIDDEN.search(plain)), bool(_WITHOUT.search(plain))


def affirmed(text: str) -> set[str]:
    """The terms that occur somewhere other than straight after a negation."""
    start, *denials = _NOT.split(normalize(text))
    return {*terms(start), *(term for denial in denials for term in terms(denial)[1:])}


def names(text: str) -> list[str]:
    """Capitalised words, but for dates, addresses, and a first word that is an ordinary one."""
    return [
        word
        for at, word in enumerate(WORD.findall(_ADDRESS.sub("", text)))
        if word[0].isupper() and terms(word) and not dates(word) and (at or _may_be_a_name(word))
    ]


def _may_be_a_name(word: str) -> bool:
    """English has no dictionary here to tell "Boris" from "Visitors", so both must be sourced."""
    return word.isascii() or not _NAME_TAGS.isdisjoint(morphology().parse(word)[0].tag.grammemes)


def _named_units(text: str) -> Iterator[str]:
    return filter(None, map(_unit, _TOKEN.findall(_OF_A_DATE.sub("", normalize(text)))))


@lru_cache(_REMEMBERED_WORDS)
def _number(token: str) -> str | None:
    if _GROUPED.fullmatch(token):
        return re.sub("[ ,]", "", token)
    if token[0].isdigit():
        digits = token.replace(",", ".").removesuffix(":00").lstrip("0")
        return digits if digits[:1].isdigit() else f"0{digits}"
    return _meaning(token, _NUMERALS)


def _joined(so_far: str, previous: str, token: str) -> str | None:
    """The whole number, if `token` goes on with it as in "60 thousand" or "twenty eight"."""
    if not (token.isalpha() and _DECIMAL.fullmatch(so_far) and (value := _number(token))):
        return None
    first, second = Decimal(so_far), Decimal(value)
    if value in _SCALES:
        return f"{(first * second).normalize():f}"
    return str(first + second) if previous.isalpha() and second < first and not first % 10 else None


def _units_around(tokens: list[str], at: int) -> Iterator[str]:
    if at and tokens[at - 1] in "$€":
        yield _SIGNS[tokens[at - 1]]
    for token in tokens[at + 1 : at + 1 + _UNIT_REACH]:
        if token[0].isdigit() or (not terms(token) and token.isalpha()):
            return
        if unit := _unit(token):
            yield unit


def _unit(token: str) -> str | None:
    return _SIGNS.get(token) or _meaning(token, _UNITS)


@lru_cache(_REMEMBERED_WORDS)
def _meaning(word: str, entries: str) -> str | None:
    known = _lexicon(entries)
    return next((known[lemma] for lemma in sorted(lemmas(word)) if lemma in known), None)


@cache
def _lexicon(entries: str) -> dict[str, str]:
    return {
        lemma: entry.split()[0]
        for entry in entries.split(",")
        for word in words(entry)
        if not word.isdigit()
        for lemma in lemmas(word)
    }
