"""Excel's number formats, such as `#,##0.00 "₽"` and `[h]:mm`, in which charts are written too.

Separators and the names of months are left to the computer that opens a file. Here the decimal
mark is a point, and the rest follows the language of the text around the number.
"""

import datetime as dt
import math
import operator
import re
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

from babel.dates import format_date

BUILT_IN = {1: "0", 2: "0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 48: "##0.0E+0", 49: "@"}
"""The formats that a file names by number. A date in the computer's own order is given as ISO."""
BUILT_IN |= {12: "# ?/?", 13: "# ??/??", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy"}
BUILT_IN |= {18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss"}
BUILT_IN |= {22: "yyyy-mm-dd hh:mm", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0"}
BUILT_IN |= dict.fromkeys((3, 5, 6, 37, 38, 41, 42), "#,##0")
BUILT_IN |= dict.fromkeys((4, 7, 8, 39, 40, 43, 44), "#,##0.00")
BUILT_IN |= dict.fromkeys((14, *range(27, 32), 36, *range(50, 59)), "yyyy-mm-dd")

_DAYS_FROM_1900_TO_1904 = 1462
_TOKEN = re.compile(
    r'"[^"]*"?|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[-+]|y+|m+|d+|h+|s+|.', re.I | re.DOTALL
)
_MAX_CODE = 255
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_COMPARISONS |= {"=": operator.eq, "<>": operator.ne}
_CURRENCY = re.compile(r"\[\$([^-\]]*)-?([^\]]*)\]")
_SYSTEM_DATE = re.compile(r"(?i)\[\$-(?:f800|x-sysdate)\]")
_ELAPSED = re.compile(r"\[(h+|m+|s+)\]")
_DIGITS = ("0", "#", "?")
_SECONDS_IN = {"h": 3600, "m": 60, "s": 1}
_EXACT = Context(prec=1000, rounding=ROUND_HALF_UP)


@dataclass(frozen=True, slots=True)
class _Section:
    """The part of a format for one range of values."""

    tokens: tuple[str, ...]
    """Codes are in lower case. Text to be shown as it is has a `"` before it."""
    condition: tuple[str, float] | None
    language: str
    is_date: bool


def general(value: float) -> str:
    return format(Decimal(f"{value:.15g}"), "f")


def display(value: float, code: str, language: str = "en", *, from_1904: bool = False) -> str:
    """A value that its format cannot show, such as a date before 1900, is given as a number."""
    if language == "ru" and _SYSTEM_DATE.match(code):
        code = 'd mmmm yyyy" г."'
    section, signed = _section_for(value, _sections(code))
    tokens = list(section.tokens)
    try:
        if not math.isfinite(value) or "@" in tokens:
            return general(value)
        if section.is_date:
            shift = _DAYS_FROM_1900_TO_1904 if from_1904 else 0
            text = _date(value, shift, tokens, section.language or language)
        else:
            text = _number(Decimal(f"{abs(value):.15g}"), tokens, " " if language == "ru" else ",")
    except (ArithmeticError, ValueError):
        return general(value)
    return f"-{text.lstrip()}" if signed and value < 0 and re.search("[1-9]", text) else text


def display_text(text: str, code: str) -> str:
    """A format may put words around text, or hide it."""
    sections = _sections(code)
    tokens = sections[-1].tokens
    if len(sections) < 4 and "@" not in tokens:
        return text
    return "".join(text if token == "@" else _literal(token) for token in tokens)


@lru_cache(maxsize=1024)
def _sections(code: str) -> list[_Section]:
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(code[:_MAX_CODE] or "general"):
        if token == ";":
            parts.append([])
        else:
            parts[-1].append(token)
    return [_section(part) for part in parts[:4]]


def _section(raw: list[str]) -> _Section:
    tokens, condition, language = [], None, ""
    for token in raw:
        if token[0] in '"\\':
            tokens.append('"' + token[1:].removesuffix('"'))
        elif token[0] in "_*":  # Padding.
            tokens.append('" ')
        elif match := _CONDITION.fullmatch(token):
            condition = match[1], float(match[2])
        elif match := _CURRENCY.fullmatch(token):
            tokens.append(f'"{match[1]}')
            locale = match[2].lower()
            language = "ru" if locale.endswith("19") or locale.startswith("ru") else language
            language = "en" if locale.endswith("09") or locale.startswith("en") else language
        elif token[0] != "[" or _ELAPSED.fullmatch(token.lower()):  # The rest are colours.
            is_code = len(token) > 1 or token in "0123456789#?.,%/@yYmMdDhHsS"
            tokens.append(token.lower() if is_code else f'"{token}')
    is_date = any(token[0] in "ymdhs[" for token in tokens)
    return _Section(tuple(tokens), condition, language, is_date)


def _section_for(value: float, sections: list[_Section]) -> tuple[_Section, bool]:
    """And whether a minus is to be written. A section for negative values has its own sign."""
    numeric = [section for section in sections[:3] if "@" not in section.tokens] or sections[:1]
    usual = [(">" if len(numeric) > 2 else ">=", 0.0), ("<", 0.0)]
    for section, default in zip(numeric[:-1], usual, strict=False):
        comparison, bound = section.condition or default
        if _COMPARISONS[comparison](value, bound):
            return section, not (comparison[0] == "<" and bound <= 0)
    return numeric[-1], len(numeric) == 1 or numeric[0].condition is not None


def _literal(token: str) -> str:
    return token.removeprefix('"')


def _number(value: Decimal, tokens: list[str], separator: str) -> str:
    value *= 100 ** min(tokens.count("%"), 2)
    if "general" in tokens:
        return "".join(general(float(value)) if t == "general" else _literal(t) for t in tokens)
    if not any(token in _DIGITS for token in tokens):
        return "".join(map(_literal, tokens))
    if "/" in tokens and "?" in tokens:
        return _fraction(value, tokens)
    mark = next((at for at, token in enumerate(tokens) if token in ("e+", "e-")), None)
    if mark is None:
        return _decimal(value, tokens, separator)
    whole = tokens[: tokens.index(".") if "." in tokens else mark]
    step = max(1, sum(token in _DIGITS for token in whole))
    power = value.adjusted() // step * step if value else 0
    sign = "-" if power < 0 else tokens[mark][1].strip("-")
    digits = _decimal(value.scaleb(-power), tokens[:mark], separator)
    return f"{digits}E{sign}{_whole(str(abs(power)), tokens[mark + 1 :])}"


def _decimal(value: Decimal, tokens: list[str], separator: str) -> str:
    places = [at for at, token in enumerate(tokens) if token in _DIGITS] or [0]
    point = tokens.index(".") if "." in tokens[: places[-1] + 2] else len(tokens)
    is_grouped = "," in tokens[places[0] : min(point, places[-1])]
    last = places[-1]
    while tokens[last + 1 : last + 2] == [","]:  # Each comma after the digits counts thousands.
        value, last = value / 1000, last + 1
    tokens = ['"' if t == "," and places[0] < at <= last else t for at, t in enumerate(tokens)]
    after = tokens[point + 1 :]
    decimals = sum(token in _DIGITS for token in after)
    rounded = value.quantize(Decimal(1).scaleb(-decimals), context=_EXACT)
    whole, _, part = f"{rounded:f}".partition(".")
    text = _whole(whole.lstrip("0"), tokens[:point], separator if is_grouped else "")
    if point == len(tokens):
        return text
    digits = iter(part.rstrip("0"))
    rest = (next(digits, t.strip("#?")) if t in _DIGITS else _literal(t) for t in after)
    return f"{text}.{''.join(rest)}"


def _whole(digits: str, tokens: list[str], separator: str = "") -> str:
    """Fill the places from the right. The first takes all the digits that are left."""
    places = [at for at, token in enumerate(tokens) if token in _DIGITS]
    zeros = sum(at >= tokens.index("0") for at in places) if "0" in tokens else 0
    figures = list(digits.zfill(zeros))
    if separator:
        for at in range(len(figures) - 4, -1, -3):
            figures[at] += separator
    shown = [_literal(token) for token in tokens]
    for at in reversed(places):
        shown[at] = figures.pop() if figures else ""
    shown.insert(places[0] if places else len(shown), "".join(figures))
    return "".join(shown)


def _fraction(value: Decimal, tokens: list[str]) -> str:
    code = "".join(token if token[0] != '"' else "\0" for token in tokens)
    if not (match := re.search(r"(?:([0#?][0#?,]*)\0+)?[0#?]+/([1-9]\d*|[0#?]+)", code)):
        raise ValueError(code)
    whole = int(value) if match[1] else 0
    if match[2][0] in _DIGITS:
        nearest = Fraction(value - whole).limit_denominator(10 ** len(match[2]) - 1)
        above, below = nearest.as_integer_ratio()
    else:
        below = int(match[2])
        above = int((value - whole) * below + Decimal("0.5"))
    if match[1] and above in (0, below):
        text = str(whole + above // below)
    else:
        text = f"{whole or ''} {above}/{below}"
    return "".join(map(_literal, [*tokens[: match.start()], f'"{text}', *tokens[match.end() :]]))


def _date(value: float, shift: int, tokens: list[str], language: str) -> str:
    decimals = min(tokens.count("0"), 3)
    seconds, part = divmod(round(abs(value) * 86400 * 10**decimals), 10**decimals)
    digits = iter(str(part).zfill(decimals))
    codes = [(at, token.strip("[]")[0]) for at, token in enumerate(tokens) if token[0] in "ymdhs["]
    # An `m` means minutes after hours or before seconds, and otherwise the month.
    minutes = {
        at
        for n, (at, letter) in enumerate(codes)
        if letter == "m" and len(tokens[at]) < 3
        if (n and codes[n - 1][1] == "h") or (codes[n + 1 :] and codes[n + 1][1] == "s")
    }
    hour, is_12_hour = seconds // 3600 % 24, "am/pm" in tokens or "a/p" in tokens
    clock = {"h": (hour % 12 or 12) if is_12_hour else hour, "m": seconds // 60 % 60}
    clock["s"] = seconds % 60
    shown = []
    for at, token in enumerate(tokens):
        if elapsed := _ELAPSED.fullmatch(token):
            shown.append(str(seconds // _SECONDS_IN[token[1]]).zfill(len(elapsed[1])))
        elif token[0] in "hs" or at in minutes:
            shown.append(str(clock[token[0]]).zfill(min(len(token), 2)))
        elif token[0] in "ymd":
            if value < 0:
                raise ValueError(value)
            has_day = "d" in tokens or "dd" in tokens
            shown.append(_calendar(seconds // 86400 + shift, token, language, has_day))
        elif token in ("am/pm", "a/p"):
            shown.append(token.upper().split("/")[hour >= 12])
        else:
            shown.append(next(digits, "0") if token == "0" else _literal(token))
    return "".join(shown)


@lru_cache(maxsize=4096)
def _calendar(days: int, token: str, language: str, has_day: bool) -> str:
    # Excel counts a 29 February 1900 that never was.
    day = dt.date(1899, 12, 30) + dt.timedelta(days + (days < 60))
    if token[0] == "m":  # «1 марта», but «март 2027».
        pattern = ("M" if has_day else "L") * min(len(token), 5)
    elif token[0] == "y":
        pattern = "yyyy" if len(token) > 2 else "yy"
    else:
        pattern = token if len(token) < 3 else "E" * min(len(token), 4)
    return format_date(day, pattern, language)
