"""Confluence's storage format: XHTML with `ac:` macros and `ri:` references."""

import re
from html import escape

from lxml.html import HtmlElement

from rag_index.formats import html, links, ticks
from rag_index.formats.content import Content, tidy

_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_TAGS = {
    "ac:plain-text-body": "pre",
    "ac:rich-text-body": "div",
    "ac:layout-cell": "div",
    "ac:adf-content": "div",
    "ac:task-list": "ul",
    "ac:task": "li",
}
_SETTINGS = frozenset(
    {"ac:parameter", "ac:placeholder", "ac:adf-attribute", "ac:adf-fallback", "ac:adf-parameter"}
    | {"ac:task-id", "ac:task-uuid"}
)
_SIGNS = {"tick": "✓", "cross": "✗"}
_FOR_SOME_READERS = frozenset({"hide", "hide-from", "hide-if", "show-if", "show-to"})
"""Macros of add-ons that show their text to some of the page's readers, or to none."""


def read(data: bytes) -> Content:
    """Included pages are not inlined: each has readers of its own."""
    page = html.parse("<body>" + _CDATA.sub(lambda cdata: escape(cdata[1]), data.decode()))
    html.drop(filter(_is_hidden_macro, page.iter()))
    for node in list(page.iter()):
        if node.tag == "ac:structured-macro":
            _show_title(node)
        elif node.tag == "ac:link":
            _show_target(node)
        elif node.tag == "ac:task-status":
            node.text = ticks.box(node.text == "complete") + " "
        elif node.tag == "ac:emoticon":
            node.text = _sign(node) + (node.text or "")
        elif node.tag == "time":
            node.text = node.get("datetime")
        elif node.tag in _TAGS:
            node.tag = _TAGS[node.tag]
        elif node.tag in ("h1", "h2", "h3", "h4", "h5", "h6"):
            node.set("id", tidy(node.text_content()).replace(" ", "-"))
    html.drop(node for node in page.iter() if node.tag in _SETTINGS)
    return Content(html.outline_of(page).content().blocks)


def _is_hidden_macro(node: HtmlElement) -> bool:
    """An excerpt and a page's properties may be kept only for other pages to show."""
    return node.tag == "ac:structured-macro" and (
        node.get("ac:name") in _FOR_SOME_READERS
        or any(setting.get("ac:name") == "hidden" and setting.text == "true" for setting in node)
    )


def _sign(emoticon: HtmlElement) -> str:
    """A cross may be all that tells a "do not" from a "do". A `:name:` is not shown as text."""
    emoji = emoticon.get("ac:emoji-fallback", "")
    return _SIGNS.get(emoticon.get("ac:name", ""), "" if emoji.isascii() else emoji)


def _show_target(link: HtmlElement) -> None:
    """A link within the wiki has the name of a page or a file in place of an address."""
    names = (ref.get("ri:content-title") or ref.get("ri:filename") for ref in link)
    name, label = next(filter(None, names), ""), link.text_content().strip()
    if not label:
        link.text = name
    elif name and links.is_vague(label):
        link.tail = f" ({name}){link.tail or ''}"


def _show_title(macro: HtmlElement) -> None:
    """Of a macro's settings, only the title of a panel, a fold or a status is text on the page."""
    for setting in macro:
        if setting.tag == "ac:parameter" and setting.get("ac:name") == "title":
            setting.tag = {"expand": "summary", "status": "span"}.get(macro.get("ac:name", ""), "p")
    if macro.get("ac:name") == "expand":
        macro.tag = "details"
