"""OpenDocument's styles, which text documents and spreadsheets share."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from rag_index.formats.packages import Element, attributes, name_of

_FAMILIES = {"p": "paragraph", "h": "paragraph", "span": "text", "a": "text"}
_STRIKE = ("text-line-through-style", "text-line-through-type")
_NO_FILL = ("transparent", "#ffffff")


@dataclass(frozen=True, slots=True)
class Look:
    """What styles have done to text so far, on the way from the page to the word."""

    hidden: bool = False
    struck: bool = False
    white: bool = False
    on_colour: bool = False
    font: str = ""

    @property
    def is_seen(self) -> bool:
        return not (self.hidden or self.struck or (self.white and not self.on_colour))


class Styles:
    def __init__(self) -> None:
        self._styles: defaultdict[str, dict[str, dict[str, str]]] = defaultdict(dict)
        """By name and family, all the attributes of a style and of its parts."""
        self._looks: dict[tuple[Look, str, str], Look] = {}

    def add(self, holder: Element | None) -> None:
        for style in () if holder is None else holder.iterfind("{*}style"):
            own = attributes(style)
            for part in style:
                own |= attributes(part)
                if _paints(part):
                    own["painted"] = "true"
            self._styles[own.get("name", "")][own.get("family", "")] = own

    def lineage(self, name: str, family: str) -> Iterator[dict[str, str]]:
        """A style, and then those that it is based on."""
        seen = set()
        while name not in seen and (namesakes := self._styles.get(name)):
            seen.add(name)
            style = namesakes.get(family) or next(iter(namesakes.values()))
            yield style
            name = style.get("parent-style-name", "")

    def setting(self, name: str, family: str, key: str) -> str | None:
        return next((style[key] for style in self.lineage(name, family) if key in style), None)

    def look(self, outer: Look, node: Element, default: str = "") -> Look:
        """The look inside an element. `default` is its style if it names none."""
        name = attributes(node).get("style-name", default)
        family = _FAMILIES.get(name_of(node), name_of(node))
        if (outer, name, family) not in self._looks:
            look = outer
            for style in reversed(list(self.lineage(name, family))):
                look = _applied(look, style)
            self._looks[outer, name, family] = look
        return self._looks[outer, name, family]


def _paints(part: Element) -> bool:
    """A `map` is a condition, under which a cell may be filled."""
    own = attributes(part)
    return (
        own.get("background-color", "transparent").lower() not in _NO_FILL
        or own.get("fill", "none") != "none"
        or name_of(part) == "map"
    )


def _applied(look: Look, style: dict[str, str]) -> Look:
    if "display" in style:
        look = replace(look, hidden=style["display"] in ("none", "false"))
    if lines := {style[key] for key in _STRIKE if key in style}:
        look = replace(look, struck="none" not in lines)
    if "color" in style or style.get("use-window-font-color") == "true":
        is_automatic = style.get("use-window-font-color") == "true"
        look = replace(look, white=not is_automatic and style["color"].lower() == "#ffffff")
    on_colour = look.on_colour or "painted" in style
    return replace(look, on_colour=on_colour, font=style.get("font-name", look.font))
