"""Whether a row of the directory file is of somebody who has left."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cache
from itertools import permutations

from gateway.people import dates
from rag_index.formats.content import tidy

ACCOUNT_DISABLED = 2
"""The bit of Active Directory's `userAccountControl`."""
_NORMAL_ACCOUNT = 512


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile("|".join(words.split()))


def _title(words: str) -> re.Pattern[str]:
    whose = _any_of(
        """is has was account user employee employment worker work job staff person contract hr
        current сотрудника? работника? пользователя учетнойзаписи учетнаязапись аккаунта?
        занятости (?:трудового)?договора контракта работы кадровый текущ(?:ий|ее)"""
    ).pattern
    return re.compile(rf"(?:{whose})*(?:{_any_of(words).pattern})(?:{whose}|flag)*")


# Titles and values are compared as `squeezed` gives them.
_LEFT = """terminated fired dismissed resigned retired laidoff offboarded (?:former|ex)employee
    уволен(?:[аы]|н..)? уволил(?:ся|ась) бывшийсотрудник звільнен(?:ий|а|о)"""
_CLOSED = """disabled inactive notactive blocked locked suspended deactivated deleted removed
    archived? expired deprovisioned left leaver former
    (?:отключ|выключ|удал|приостановл)ена? (?:заблокир|деактивир)ована? неактив(?:ен|на|ный)
    неработает архив вархиве"""
_OPEN = "enabled active employed актив(?:ен|на|ный) включена? работает действ(?:ует|ующий)"

_HAS_LEFT = _any_of(_LEFT)
_MENTIONS_LEAVING = re.compile(rf"\b(?:{_HAS_LEFT.pattern})\b")
_IS_CLOSED = _any_of(f"{_LEFT} {_CLOSED}")
_IS_OPEN = _any_of(_OPEN)
_STATUS_OUT = _any_of(
    f"""{_LEFT} {_CLOSED} termination separated quit deceased gardenleave pending invited staged
    prehire candidate увольнение сокращена? кандидат"""
)
_STATUS_IN = _any_of(
    f"""{_OPEN} current working hired employee fulltime parttime permanent temporary contractor
    intern (?:on)?probation (?:on)?(?:sick|parental|maternity|paternity)?leave leaveofabsence
    (?:on)?vacation работа принята? штатный вштате совместитель стажер испытательныйсрок
    в?(?:отпуске?|декрете?|командировк[ае]) отпуск(?:основной|поуходузаребенком)
    отпускпобеременностииродам болезнь больничный набольничном"""
)
_YES = _any_of("yes y true 1 x да истина")
_NO = _any_of("no n false 0 нет ложь")
_NO_DATE = re.compile(r"|na|no|none|null|never|нет|нд|бессрочно|0{8,}")
_PLACEHOLDER_YEAR = 1900
"""Up to this year a date means "none": 1C writes 01.01.0001, and SQL Server 1900-01-01."""

_TELLING_TITLE = _any_of(
    """status terminat dismiss resign disabl deactivat offboard
    статус состояние увол отключ блокир звільн"""
)
_PRIVATE_LIFE = _any_of("marital visa tax семейн")


def squeezed(text: str) -> str:
    """Only the letters and digits, in lower case."""
    return re.sub(r"[\W_]", "", tidy(text)).lower().replace("ё", "е")


# Each of these gives the days on which a value may end a person's rights: none if it is unclear.
_ENDED, _NEVER = {date.min}, {date.max}


def _enabled(value: str) -> set[date]:
    word = squeezed(value)
    if _YES.fullmatch(word) or _IS_OPEN.fullmatch(word):
        return _NEVER
    return _ENDED if _NO.fullmatch(word) or _IS_CLOSED.fullmatch(word) else set()


def _disabled(value: str) -> set[date]:
    word = squeezed(value)
    if _YES.fullmatch(word) or _IS_CLOSED.fullmatch(word):
        return _ENDED
    return _NEVER if _NO.fullmatch(word) or _IS_OPEN.fullmatch(word) else _end_date(value)


def _status(value: str) -> set[date]:
    word = squeezed(value)
    return (
        _ENDED if _STATUS_OUT.fullmatch(word) else _NEVER if _STATUS_IN.fullmatch(word) else set()
    )


def _end_date(value: str) -> set[date]:
    word = squeezed(value)
    if _NO_DATE.fullmatch(word) and (word or not value.strip(" .-–—/")):  # A tick is no blank.
        return _NEVER
    return {day if day.year > _PLACEHOLDER_YEAR else date.max for day in dates.readings(value)}


def _account_control(value: str) -> set[date]:
    if not (value.isdecimal() and int(value) & _NORMAL_ACCOUNT):
        return set()
    return _ENDED if int(value) & ACCOUNT_DISABLED else _NEVER


@dataclass(frozen=True, slots=True)
class _Kind:
    title: re.Pattern[str]
    ends: Callable[[str], set[date]]
    expected: str


_EVENT = "(?:termination|term|dismissal|separation|resignation|leaving|exit|end|expiry|expiration)"
_KINDS = (
    _Kind(_title(_OPEN), _enabled, "yes or no"),
    _Kind(_title(f"{_LEFT} {_CLOSED} блокировка"), _disabled, "yes or no"),
    _Kind(
        _title("status (?:account|user|employee|employment)state статус состояние"),
        _status,
        "a word such as active or terminated",
    ),
    _Kind(
        _title(
            f"""{_EVENT}date date(?:of)?{_EVENT} (?:{_IS_CLOSED.pattern})(?:at|on|date)
            date(?:{_IS_CLOSED.pattern}) termination lastday(?:ofwork|worked)?
            lastworking(?:day|date) expires (?:valid|active)(?:until|to)
            увольнение последнийрабочийдень действуетдо
            дата(?:увольнения|ухода|окончания|расторжения|блокировки|отключения|звільнення)"""
        ),
        _end_date,
        "blank or a date such as 2024-12-31",
    ),
    _Kind(re.compile("useraccountcontrol"), _account_control, "a number such as 512 or 514"),
)


class Status:
    """Reads the rows under one header. Raises `ValueError` at what it does not understand."""

    def __init__(self, titles: dict[int, str], today: date, doubts: list[str]) -> None:
        """`titles` are those of the columns to look at, by position. It adds to `doubts`."""
        self._titles = {at: tidy(title) for at, title in titles.items()}
        self._today = today
        self._doubts = doubts
        self.columns = {at: kind for at, title in titles.items() if (kind := _kind(title))}
        self._others = [at for at in titles if at not in self.columns]
        self._ended = cache(self._has_ended)
        self._telling = {
            at
            for at in self._others
            if _TELLING_TITLE.search(title := squeezed(titles[at]))
            and not _PRIVATE_LIFE.search(title)
        }
        for at in self._others:
            _refuse_garbled(titles[at])

    def disables(self, row: list[str]) -> bool:
        """Any one column can."""
        if True in [self._ended(at, row[at]) for at in self.columns]:
            return True
        for at in self._others:
            if row[at] and self._hints_at_leaving(at, row[at]):
                raise ValueError(
                    f"{self._titles[at]!r} says {tidy(row[at])!r}, and that column is not read: "
                    "say who has left in a column named status or disabled"
                )
        return False

    def _has_ended(self, at: int, cell: str) -> bool:
        kind, title, value = self.columns[at], self._titles[at].lower(), tidy(cell)
        if not (days := kind.ends(value)):
            raise ValueError(
                f"{title} must be {kind.expected}, not {value!r}: "
                "correct it, or rename a column that is about something else"
            )
        if min(days) <= self._today < max(days):
            self._doubts.append(
                f"the directory's {title} {value!r} may be past or still to come, "
                "and is taken as past: write it as YYYY-MM-DD"
            )
        return min(days) <= self._today

    def _hints_at_leaving(self, at: int, cell: str) -> bool:
        """Beside a column that is read, only a flat contradiction counts."""
        text = cell.strip().lower()
        if self.columns:
            return bool(_HAS_LEFT.fullmatch(text))
        if at in self._telling:
            return _NEVER not in (_status(cell), _disabled(cell))
        return bool(_IS_CLOSED.fullmatch(text) or _MENTIONS_LEAVING.search(text))


def _kind(title: str) -> _Kind | None:
    word = squeezed(title)
    return next((kind for kind in _KINDS if kind.title.fullmatch(word)), None)


def _refuse_garbled(title: str) -> None:
    """Unlike a garbled value, a garbled title would pass for a column that does not matter."""
    for read_as, saved_as in permutations(("utf-8", "cp1251", "cp1252", "koi8-r", "cp866"), 2):
        with suppress(UnicodeError):
            if _kind(meant := title.encode(read_as).decode(saved_as)):
                raise ValueError(f"{title!r} is a garbled {meant!r}: save the file as UTF-8")
