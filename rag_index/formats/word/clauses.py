"""Word's automatic numbers, written into the paragraphs that show them."""

from collections import defaultdict
from copy import deepcopy
from dataclasses import dataclass

from lxml import etree

from rag_index.formats.numbering import Count, Level
from rag_index.formats.packages import Element, attributes, is_on, name_of, value
from rag_index.formats.word.styles import Styles

_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_STYLES |= {"russianLower": "а", "russianUpper": "А", "decimalZero": "01", "none": "", "bullet": ""}


@dataclass(frozen=True)
class _List:
    definition: str
    """Lists with one definition share one count."""
    levels: dict[int, Level]
    depths: dict[str | None, int]
    """Of the paragraph styles that are tied to levels."""
    restarts: dict[int, int]
    """By depth, the number that the first item of this list takes."""


def write_numbers(body: Element, numbering: Element, styles: Styles) -> None:
    lists = _lists(numbering, styles)
    counts: defaultdict[str, Count] = defaultdict(Count)
    for paragraph in list(body.iter("{*}p")) if lists else ():
        lineage = list(styles.lineage(styles.of_paragraph(paragraph)))
        own = lists.get(_setting("numId", paragraph, *lineage) or "")
        if own is None or _is_uncounted(paragraph):
            continue
        tied = (own.depths.get(attributes(style).get("styleId")) for style in lineage)
        depth = next((depth for depth in tied if depth is not None), None)
        if depth is None or _setting("ilvl", paragraph):
            depth = int(_setting("ilvl", paragraph, *lineage) or 0)
        if label := counts[own.definition].next(own.levels, depth, own.restarts.pop(depth, None)):
            _prefix(paragraph, label)


def _setting(name: str, *holders: Element) -> str | None:
    return next(filter(None, (value(holder, "pPr", "numPr", name) for holder in holders)), None)


def _is_uncounted(paragraph: Element) -> bool:
    """A tracked deletion, or a text box in the one of its two stored forms that is not read."""
    gone = any(value(paragraph, "pPr", "rPr", mark) is not None for mark in ("del", "moveFrom"))
    return gone or any(
        name_of(outer) == "Choice" or value(outer, "trPr", "del") is not None
        for outer in paragraph.iterancestors("{*}Choice", "{*}tr")
    )


def _prefix(paragraph: Element, label: str) -> None:
    """The number looks like the first word, so that a line in bold stays one."""
    first = next((text for text in paragraph.iter("{*}t") if (text.text or "").strip()), None)
    if first is None:
        return
    run = etree.Element(str(paragraph.tag).removesuffix("p") + "r")
    look = etree.SubElement(run, f"{run.tag!s}Pr")
    look.extend(map(deepcopy, first.xpath("../*/*[local-name()='b' or local-name()='rStyle']")))
    etree.SubElement(run, first.tag).text = f"{label} "
    paragraph.insert(0, run)


def _lists(numbering: Element, styles: Styles) -> dict[str, _List]:
    definitions = {
        attributes(node).get("abstractNumId"): node for node in numbering.iterfind("{*}abstractNum")
    }
    uses = {attributes(node).get("numId", ""): node for node in numbering.iterfind("{*}num")}
    lists = {}
    for number, use in uses.items():
        name = value(use, "abstractNumId")
        if linked := value(definitions.get(name), "numStyleLink"):
            its_use = uses.get(_setting("numId", *styles.lineage(linked)) or "")
            name = value(its_use, "abstractNumId")
        if name is None or name not in definitions:
            continue
        nodes = [*definitions[name].iterfind("{*}lvl"), *use.iterfind("{*}lvlOverride/{*}lvl")]
        lists[number] = _List(
            name,
            {_depth(node): _level(node) for node in nodes},
            {style: _depth(node) for node in nodes if (style := value(node, "pStyle"))},
            {_depth(node): int(start) for node in use if (start := value(node, "startOverride"))},
        )
    return lists


def _depth(node: Element) -> int:
    return int(attributes(node).get("ilvl", 0))


def _level(node: Element) -> Level:
    kind = attributes(node.find(".//{*}Fallback/{*}numFmt")).get("val") or value(node, "numFmt")
    is_shown = kind != "bullet" and not is_on(value(node, "rPr", "vanish"))
    return Level(
        template=(value(node, "lvlText") or "") if is_shown else "",
        style=_STYLES.get(kind or "", "1"),
        start=int(value(node, "start") or 0),
        arabic=is_on(value(node, "isLgl")),
        restarts_after=int(value(node, "lvlRestart") or 9),
    )
