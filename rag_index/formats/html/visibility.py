"""What a browser hides or strikes out, by tags, attributes and the page's own style sheets."""

import re
from collections.abc import Iterator
from functools import lru_cache

import tinycss2
from cssselect import HTMLTranslator, SelectorError
from lxml.etree import XPathError
from lxml.html import HtmlElement

_HIDES = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse))|mso-hide\s*:\s*all",
    re.I,
)
_SHOWS = re.compile(r"(?<![\w-])(?:display\s*:\s*(?!none)\w|visibility\s*:\s*visible)", re.I)
_STRIKES = re.compile(r"text-decoration(-line)?\s*:[^;:]*line-through", re.I)
_SHRINKS = re.compile(r"font-size\s*:\s*0[a-z%]*\s*(?:[;!]|$)", re.I)
_KEEP_THEIR_PLACE = ("td", "th", "col")


def clear_unseen(page: HtmlElement) -> None:
    """What is struck out no longer holds, and goes too."""
    struck = [*page.iter("del", "s", "strike")]
    hidden = page.xpath("//*[@hidden] | //dialog[not(@open)]")
    for node, style in _styled(page):
        # Layouts shrink the space between boxes, whose own text has a size again.
        if _HIDES.search(style) or (_SHRINKS.search(style) and not len(node)):
            hidden.append(node)
        elif _STRIKES.search(style):
            struck.append(node)
    for node in struck:
        _empty(node)
    for node in hidden:
        if node.tag in _KEEP_THEIR_PLACE:
            _empty(node)
            node.set("hidden", "")
        elif node.tag not in ("html", "body") and node.getparent() is not None:
            node.drop_tree()  # A page that is hidden whole is waiting for its script.


def _empty(node: HtmlElement) -> None:
    node.text = None
    del node[:]


def _styled(page: HtmlElement) -> Iterator[tuple[HtmlElement, str]]:
    """Elements, each with declarations that apply to it."""
    yield from ((node, node.get("style")) for node in page.xpath("//*[@style]"))
    sheets = page.xpath("//style[not(@media) or @media='all' or contains(@media, 'screen')]")
    rules = [rule for sheet in sheets for rule in _rules(sheet.text or "")]
    shown = {at: rule for at, (rule, style, _) in enumerate(rules) if _SHOWS.search(style)}
    for at, (selector, style, always) in enumerate(rules):
        if always and _HIDES.search(style):
            # Tabs and folds are hidden by one rule, and shown at a click by another.
            if not any(_may_undo(other, selector) for other in shown.values()):
                later = [_subject(other) for place, other in shown.items() if place > at]
                yield from ((n, style) for n in _select(page, selector) if not _is_shown(n, later))
        elif always and (_STRIKES.search(style) or _SHRINKS.search(style)):
            yield from ((node, style) for node in _select(page, selector))


def _select(page: HtmlElement, selector: str) -> list[HtmlElement]:
    try:
        return list(page.xpath(HTMLTranslator().css_to_xpath(selector)))
    except (SelectorError, XPathError):  # Such as `::before`, which holds none of the text.
        return []


def _is_shown(node: HtmlElement, subjects: list[set[str]]) -> bool:
    """By its own style, or by a rule for one of these subjects."""
    names = {f"#{node.get('id')}", *(f".{name}" for name in node.classes)}
    by_rule = any(each and names >= each for each in subjects)
    return by_rule or bool(_SHOWS.search(node.get("style", "")))


def _rules(sheet: str, always: bool = True) -> Iterator[tuple[str, str, bool]]:
    """A selector, its declarations, and whether they hold on every screen."""
    for rule in tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True):
        if rule.type == "error" or rule.content is None:
            continue
        head, body = tinycss2.serialize(rule.prelude).strip(), tinycss2.serialize(rule.content)
        if rule.type == "qualified-rule":
            yield from ((selector, body, always) for selector in re.split(r",(?![^(]*\))", head))
        elif rule.lower_at_keyword == "media" and head != "print":
            yield from _rules(body, always and head in ("all", "screen"))


@lru_cache(maxsize=4096)  # Each rule that hides is compared with each that shows.
def _subject(selector: str) -> set[str]:
    """The classes and id that a selector asks of the element itself, or else its tag."""
    last = re.split(r"[\s>+~]+", re.sub(r"\([^)]*\)|\[[^\]]*\]", "", selector).strip())[-1]
    names = re.findall(r"[.#](?:[\w-]|\\.)+", last) or re.findall(r"^[\w-]+", last)
    return {name.replace("\\", "") for name in names}


def _may_undo(showing: str, hiding: str) -> bool:
    """Whether two selectors look meant for the same elements."""
    subject = _subject(hiding)
    return subject <= _subject(showing) if subject else hiding.strip() in showing
