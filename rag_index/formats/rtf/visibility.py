"""RTF rewritten to hold only what its reader sees, for `striprtf`, which knows no formatting."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from rag_index.formats import ticks

NUMBER, LINK, LABEL, END = "\1", "\2", "\3", "\4"
"""Left in the text, around a list's number, and around a link's field code and its label."""

_TOKEN = re.compile(r"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'..|\\.|[{}]|[^\\{}]+", re.DOTALL)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_BINARY = re.compile(r"\\\\|\\bin(\d{1,10}) ?")
_AFTER_UNICODE = re.compile(r"\\u-?\d+ ?$")
_STYLE = re.compile(r"\{(?:\\\*)?\\(c?s)(\d+)([^{}]*)")
_SWITCHES = {"v": "hidden", "strike": "struck", "striked": "doubly_struck", "deleted": "deleted"}
_LETTERS = frozenset(
    {"u", "tab", "emdash", "endash", "bullet", "lquote", "rquote", "ldblquote", "rdblquote"}
)
"""Control words that stand for text."""
_WHITE = r"\red255\green255\blue255"
_FILLS = re.compile(r"\\(?:highlight|cb|chcbpat|cbpat|clcbpat(?:raw)?|trcbpat)(\d+)")
_BACKDROP = re.compile(r"\\(?:shp|do|background)\b")


@dataclass(frozen=True, slots=True)
class _Look:
    hidden: bool = False
    struck: bool = False
    doubly_struck: bool = False
    deleted: bool = False
    white: bool = False
    font: str = ""

    @property
    def is_seen(self) -> bool:
        return not (self.hidden or self.struck or self.doubly_struck or self.deleted or self.white)


def as_shown(markup: str) -> str:
    markup = re.sub("[\1-\4]", "", "".join(_without_binary(markup)))
    return "".join(_Document(markup).shown())


class _Document:
    def __init__(self, markup: str) -> None:
        self._markup = markup
        sheet = self._table("stylesheet")
        self._styles = {(kind, int(number)): rest for kind, number, rest in _STYLE.findall(sheet)}
        fonts = re.findall(r"\\f(\d+)([^;]*);", self._table("fonttbl"))
        self._symbol_fonts = {int(n) for n, rest in fonts if re.search(r"Wingdings(?! \d)", rest)}
        colours = re.sub(r"\s", "", self._table("colortbl")).split(";")
        self._white = {at for at, colour in enumerate(colours) if _WHITE in colour}
        # Which fill lies under which text is hard to tell, so white text goes only if none does.
        fills = {int(number) for number in _FILLS.findall(markup.replace(sheet, ""))}
        if fills - self._white - {0} or _BACKDROP.search(markup):
            self._white = set()

    def shown(self) -> Iterator[str]:
        look, at, is_link = _Look(), 0, False
        outer: list[tuple[_Look, str]] = []
        """For each open group, the look around it and what to write at its end."""
        while token := _TOKEN.search(self._markup, at):
            text, word, at = token[0], token[1], token.end()
            if text == "{":
                outer.append((look, ""))
            elif text == "}" and outer:
                look, ending = outer.pop()
                text = ending + text
            elif word == "fldinst":
                code = self._rest_of_group(at)
                at += len(code)
                is_link = "HYPERLINK" in code
                text = f"{text}}}{{" + (_form_field(code) if look.is_seen else "")
                if is_link:
                    text += f"{LINK}{{{code}}}{LABEL}"
            elif word in ("listtext", "pntext") and outer:
                text, outer[-1] = NUMBER, (outer[-1][0], END)
            elif word == "fldrslt" and is_link and outer:
                is_link, outer[-1] = False, (outer[-1][0], END)
            elif word and word not in _LETTERS:
                look = self._changed(look, word, int(token[2] or 1))
                text = text.rstrip() + " "  # Or it would run into the text after what is left out.
            elif not look.is_seen and text not in ("\\*", "\\\n", "\\\r"):
                text = ""
            elif look.font:
                text = _sign(token, look.font)
            yield text

    def _changed(self, look: _Look, word: str, number: int, depth: int = 0) -> _Look:
        if word in _SWITCHES:
            return replace(look, **{_SWITCHES[word]: bool(number)})  # type: ignore[arg-type]
        if word == "plain":
            return _Look()
        if word == "cf" and self._white:
            return replace(look, white=number in self._white)
        if word == "f" and self._symbol_fonts:
            return replace(look, font="Wingdings" if number in self._symbol_fonts else "")
        if depth < 9 and (style := self._styles.get((word, number))):
            for base in re.findall(r"\\sbasedon(\d+)", style)[:1]:
                look = self._changed(look, word, int(base), depth + 1)
            for switch, setting in re.findall(r"\\(v|striked?)(\d*)\b", style):
                look = self._changed(look, switch, int(setting or 1))
        return look

    def _table(self, name: str) -> str:
        start = self._markup.find(f"\\{name}")
        return self._rest_of_group(start) if start >= 0 else ""

    def _rest_of_group(self, start: int) -> str:
        depth = 1
        for brace in _BRACE.finditer(self._markup, start):
            depth += {"{": 1, "}": -1}.get(brace[0], 0)
            if not depth:
                return self._markup[start : brace.start()]
        return self._markup[start:]


def _without_binary(markup: str) -> Iterator[str]:
    start = at = 0
    while found := _BINARY.search(markup, at):
        at = found.end() + int(found[1] or 0)
        if found[1]:
            yield markup[start : found.start()]
            start = at
    yield markup[start:]


def _form_field(code: str) -> str:
    """A tick box or a list has no result in the text."""
    settings = {word: int(number) for word, number in re.findall(r"\\ff(\w+?)(\d+)\b", code)}
    chosen = settings.get("res", 25)
    chosen = settings.get("defres", 0) if chosen == 25 else chosen  # 25 means "not changed".
    if settings.get("type") == 1:
        return _escaped(ticks.box(bool(chosen)))
    return "".join(re.findall(r"\\ffl\b ?([^{}]*)", code)[chosen : chosen + 1])


def _sign(token: re.Match[str], font: str) -> str:
    if token[1] == "u":
        sign = ticks.in_font(chr(int(token[2] or 0) % 0x10000), font)
        return f"\\u{ord(sign)} "
    is_stand_in = _AFTER_UNICODE.search(token.string, max(0, token.start() - 12), token.start())
    if re.fullmatch(r"\\'[89a-f][0-9a-f]", token[0]) and not is_stand_in:
        letter = chr(int(token[0][2:], 16))
        return token[0] if (sign := ticks.in_font(letter, font)) == letter else _escaped(sign)
    return token[0]


def _escaped(sign: str) -> str:
    return f"{{\\uc1\\u{ord(sign)}?}}"
