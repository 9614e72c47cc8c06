"""What AGIL's own engine plainly finds in one segment. In doubt the answer is no."""

import re

from gateway.analysis.personal import Kind
from gateway.analysis.speech import fold
from gateway.contract import Rule

_KINDS = ("email", "phone", "card", "inn")
_WRITTEN: dict[Kind, re.Pattern[str]] = {
    "email": re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}", re.ASCII | re.IGNORECASE),
    "phone": re.compile(r"\+?(?:[ ()-]{0,2}[0-9]){10,15}"),
    "card": re.compile(r"[0-9](?:[ -]?[0-9]){12,18}"),
    "inn": re.compile(r"[0-9]{10}|[0-9]{12}"),
    "snils": re.compile(r"[0-9]{3}-[0-9]{3}-[0-9]{3}[ -][0-9]{2}"),
}
_BEYOND_JAVASCRIPT = re.compile(r"\\[pP]\{|\\u\{|\A/")
_WORD_SIGNS = re.compile(r"\\[wWbB]")


def finds_phrase(rule: Rule, matched: str) -> bool:
    """Its suffix stripping is crude, so only the rule's own spelling counts."""
    return fold(matched).split() == fold(rule.pattern).split()


def finds_pattern(rule: Rule, surroundings: str) -> bool:
    r"""Its `\w` and `\b` know only ASCII."""
    if _BEYOND_JAVASCRIPT.search(rule.pattern):
        return False
    return surroundings.isascii() or not _WORD_SIGNS.search(rule.pattern)


def finds_detail(rule: Rule, kind: Kind, matched: str) -> bool:
    asked = [name for name in _KINDS if name in f"{rule.id} {rule.pattern}"] or _KINDS
    looks = ("inn" if kind == "snils" else kind) in asked
    return looks and _WRITTEN[kind].fullmatch(matched) is not None
