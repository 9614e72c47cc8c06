"""Dates as documents and file names write them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from rag_index.text.numerals import MONTHS

_STEMS = {name[:3]: number for number, names in MONTHS.items() for name in names}
_MAY = 5
"""«Май» alone changes within its first three letters."""
_NAMES = [
    rf"{english}|{english[:3]}(?![a-z])\.?|{russian.rstrip('ьй')}[аеьйя]?\b"
    for english, russian in MONTHS.values()
]
_MONTH = rf"(?P<name>{'|'.join(_NAMES)}|sept\b\.?)"
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_FORMS = [
    re.compile(rf"(?<![^\W_])(?<!\d\.){form}")
    for form in (
        rf"{_YEAR}[-._](?P<month>[01]\d)(?:[-._](?P<day>[0-3]\d))?(?!\d)",
        r"(?P<year>20\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)(?!\d)",
        rf"{_DAY}[-./_](?P<month>[01]?\d)[-./_]{_YEAR}",
        r"(?P<day>[0-3]\d)\.(?P<month>[01]\d)\.(?P<year>\d\d)(?![\d.])",
        rf"{_DAY}[»\"”_ ]+(?:of )?{_MONTH},? {_YEAR}",
        rf"{_MONTH} {_DAY},? {_YEAR}",
        rf"{_DAY} {_MONTH}(?= (?:to|until|по|до|[-–]) \d\d?\w* \w+ {_YEAR})",  # A span in one year.
        rf"{_MONTH},?[ _-]{_YEAR}",
        rf"{_MONTH}[_-]?(?P<year>[23]\d)(?![^\W_]|[.:]\d)",
        r"(?<![^ /])(?P<year>[23]\d)(?P<month>[01]\d)(?P<day>[0-3]\d)(?=[_ -][^\W\d])",
        rf"{_YEAR}[-–/_](?:20)?[2-9]\d(?!\d)",  # A season, such as 2026-27.
        _YEAR,
    )
]


class Dated(NamedTuple):
    start: int
    end: int
    iso: str
    """As exact as it was written: `2026`, `2026-03` or `2026-03-14`."""


def dates(text: str) -> list[Dated]:
    """In a normalised text, in order."""
    found: list[Dated] = []
    for new in _candidates(text):
        if not any(old.start < new.end and new.start < old.end for old in found):
            found.append(new)
    return sorted(found)


def first_day(iso: str) -> str:
    return iso + "-01-01"[len(iso) - 4 :] if iso else ""


def compared(one: str, other: str) -> int:
    """1 if the first is later, -1 if the other is, and 0 if they are not known to differ."""
    exact = min(len(one), len(other))
    return (one[:exact] > other[:exact]) - (one[:exact] < other[:exact])


def _candidates(text: str) -> Iterator[Dated]:
    for match in (match for form in _FORMS for match in form.finditer(text)):
        parts = match.groupdict()
        year, day = int(parts["year"]), int(parts.get("day") or 0)
        name = parts.get("name")
        month = _STEMS.get(name[:3], _MAY) if name else int(parts.get("month") or 0)
        if month > 12 >= day:  # The American order.
            month, day = day, month
        with suppress(ValueError):
            iso = date(year if year > 99 else 2000 + year, month or 1, day or 1).isoformat()
            yield Dated(*match.span(), iso[: 10 if day else 7 if month else 4])
