"""Tenants' JavaScript patterns, translated for the `regex` module.

The two dialects read `$`, `.`, `[]`, `\\A`, `{,2}` and more differently, so a pattern is parsed
and written out again. Unlike in JavaScript, `\\w` and `\\b` know every alphabet.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

import regex

from gateway.analysis.speech import fold

_MOST_UNROLLED = 5_000
"""The compiler copies out `x{n}`, so nested counts can fill the memory before any search."""
_DEEPEST = 30

_WITH_FLAGS = re.compile(r"/(.+)/[dgimsuy]+", re.DOTALL)
_COUNT = re.compile(r"(?:[*+?]|\{([0-9]{1,9})(?:,([0-9]{0,9}))?\})\??")
_OPENING = re.compile(r"\((?:\?(?:(?P<look><?[=!])|:|<(?P<name>[\w$]+)>)|(?!\?))")
_ESCAPE = re.compile(
    r"\\(?:(?P<property>[pP]\{[\w=]+\})|k<(?P<name>[\w$]+)>|(?P<group>[1-9][0-9]?)"
    r"|u(?P<high>[dD][89abAB][0-9a-fA-F]{2})\\u(?P<low>[dD][c-fC-F][0-9a-fA-F]{2})"
    r"|(?P<code>u[0-9a-fA-F]{4}|u\{[0-9a-fA-F]{1,5}\}|x[0-9a-fA-F]{2})|c(?P<control>[a-zA-Z])"
    r"|(?P<other>.))",
    re.DOTALL,
)
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "f": "\f", "v": "\v", "0": "\0"}
_SIGNS = {".": r"[^\n\r\u2028\u2029]", "^": r"\A", "$": r"\Z"}
_DIGITS = frozenset("0123456789")


class BadPattern(ValueError):
    """The message says what is wrong, for the author of the rule."""


@dataclass(frozen=True, slots=True)
class Pattern:
    compiled: regex.Pattern[str]
    needles: frozenset[str]
    """Every match has one of these in its folded text. Empty when nothing is known."""

    def search(self, text: str, folded: str, seconds: float) -> tuple[int, int] | None:
        """The first match. Raises `TimeoutError` after `seconds`."""
        if self.needles and not any(needle in folded for needle in self.needles):
            return None
        match = self.compiled.search(text, timeout=seconds, concurrent=True)
        return match.span() if match else None


@lru_cache(maxsize=2048)
def translate(source: str) -> Pattern:
    if literal := _WITH_FLAGS.fullmatch(source):
        source = literal[1]
    if not source.strip():
        raise BadPattern("it is empty")
    part = _Parser(source).parse()
    try:
        compiled = regex.compile(part.source, regex.IGNORECASE | regex.V0, cache_pattern=False)
        # `(secret)?` matches nothing at every position, which its author cannot have meant.
        if compiled.match("", timeout=0.1):
            raise BadPattern("it matches empty text, and so every line")
    except (regex.error, TimeoutError) as error:
        raise BadPattern(getattr(error, "msg", "it is too slow")) from error
    return Pattern(compiled, part.needles)


@dataclass(frozen=True, slots=True)
class _Part:
    source: str
    needles: frozenset[str] = frozenset()
    size: int = 1
    letter: str = ""
    """The one character that it stands for, if it is a literal."""


def _literal(letter: str) -> _Part:
    # Only letters whose case `fold` and the matcher treat alike may serve as needles.
    plain = letter.isascii() or "а" <= fold(letter) <= "я"
    needles = frozenset({fold(letter)} if plain else ())
    return _Part(letter if letter.isalnum() else f"\\U{ord(letter):08x}", needles, letter=letter)


class _Parser:
    def __init__(self, source: str) -> None:
        self._source = source
        self._at = 0
        self._groups = 0
        self._names: dict[str, int] = {}

    def parse(self) -> _Part:
        part = self._alternatives(depth=0)
        if self._at < len(self._source):
            raise BadPattern("a ) has no (")
        return part

    def _take(self, text: str) -> bool:
        found = self._source.startswith(text, self._at)
        self._at += len(text) * found
        return found

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self._source, self._at):
            self._at = match.end()
        return match

    def _alternatives(self, depth: int) -> _Part:
        if depth > _DEEPEST:
            raise BadPattern("its groups nest too deeply")
        options = [self._sequence(depth)]
        while self._take("|"):
            options.append(self._sequence(depth))
        needles = [option.needles for option in options]
        size = sum(option.size for option in options)
        if size > _MOST_UNROLLED:
            raise BadPattern("its repeat counts are too large")
        source = "|".join(option.source for option in options)
        return _Part(source, frozenset().union(*needles) if all(needles) else frozenset(), size)

    def _sequence(self, depth: int) -> _Part:
        parts: list[_Part] = []
        known: list[frozenset[str]] = []
        word = ""
        while self._at < len(self._source) and self._source[self._at] not in "|)":
            parts.append(part := self._repeated(self._atom(depth)))
            word = word + fold(part.letter) if part.letter and part.needles else ""
            if needles := frozenset({word}) if word else part.needles:
                known.append(needles)
        rarest = max(known, key=lambda needles: min(map(len, needles)), default=frozenset())
        return _Part("".join(part.source for part in parts), rarest, sum(p.size for p in parts))

    def _repeated(self, atom: _Part) -> _Part:
        if not (count := self._match(_COUNT)):
            return atom
        least = int(count[1] or count[0].startswith("+"))
        needles = atom.needles if least else frozenset()
        return _Part(atom.source + count[0], needles, atom.size * (least + 1))

    def _atom(self, depth: int) -> _Part:
        if _COUNT.match(self._source, self._at):
            raise BadPattern(f"there is nothing to repeat at character {self._at + 1}")
        if opening := self._match(_OPENING):
            return self._group(opening, depth)
        if self._take("("):
            raise BadPattern(f"JavaScript has no such group as at character {self._at}")
        if self._take("["):
            return self._set()
        if sign := _SIGNS.get(self._source[self._at]):
            self._at += 1
            return _Part(sign)
        return self._character(in_set=False)

    def _group(self, opening: re.Match[str], depth: int) -> _Part:
        self._groups += bool(opening["name"]) or opening[0] == "("
        if opening["name"]:
            self._names[opening["name"]] = self._groups
        inner = self._alternatives(depth + 1)
        if not self._take(")"):
            raise BadPattern("a ( is never closed")
        needles = frozenset() if opening[0].endswith("!") else inner.needles
        return _Part(
            f"{'(' if opening['name'] else opening[0]}{inner.source})", needles, inner.size
        )

    def _set(self) -> _Part:
        negated = self._take("^")
        members = ""
        while not self._take("]"):
            if self._at == len(self._source):
                raise BadPattern("a [ is never closed")
            low = self._character(in_set=True)
            members += low.source
            closes = self._source[self._at + 1 : self._at + 2] in ("]", "")
            if low.letter and not closes and self._take("-"):
                high = self._character(in_set=True)
                members += ("-" if high.letter else r"\-") + high.source
        if not members:
            return _Part(r"[\s\S]" if negated else "(?:(?!))")
        needles = _DIGITS if members == "0-9" and not negated else frozenset()
        return _Part(f"[{'^' * negated}{members}]", needles)

    def _character(self, *, in_set: bool) -> _Part:
        if self._source[self._at] != "\\":
            self._at += 1
            return _literal(self._source[self._at - 1])
        if not (escape := self._match(_ESCAPE)):
            raise BadPattern("it ends with a backslash")
        if escape["property"]:
            return _Part(escape[0])
        if escape["name"] or escape["group"]:
            group = self._names.get(escape["name"]) or int(escape["group"] or 0)
            if in_set or not 0 < group <= self._groups:
                raise BadPattern(f"{escape[0]} refers to no group before it")
            # In JavaScript, a group that took no part in the match counts as empty.
            return _Part(f"(?({group})\\g<{group}>)")
        if escape["high"]:
            return _literal(bytes.fromhex(escape["high"] + escape["low"]).decode("utf-16-be"))
        if escape["code"]:
            return _literal(chr(int(escape["code"].strip("ux{}"), 16)))
        if escape["control"]:
            return _literal(chr(ord(escape["control"]) % 32))
        return _shorthand(escape["other"], in_set=in_set)


def _shorthand(letter: str, *, in_set: bool) -> _Part:
    if letter == "d":
        return _Part("0-9") if in_set else _Part("[0-9]", _DIGITS)
    if letter in "DwWsS" or (letter in "bB" and not in_set):
        return _Part(f"\\{letter}")
    return _literal("\b" if letter == "b" else _CONTROLS.get(letter, letter))
