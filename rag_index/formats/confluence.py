"""Confluence's storage format: XHTML with `ac:` macros and `ri:` references."""

import re
from html import escape

from lxml.html import HtmlElement

from rag_index.formats import html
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
    | {"ac:task-id", "ac:task-uuid", "ac:task-status"}
)


def read(data: bytes) -> Content:
    """Included pages are not inlined: each has readers of its own."""
    page = html.parse("<body>" + _CDATA.sub(lambda cdata: escape(cdata[1]), data.decode()))
    for node in list(page.iter()):
        if node.tag == "ac:structured-macro":
            _show_title(node)
        elif node.tag == "ac:link" and not node.text_content().strip():
            names = (ref.get("ri:content-title") or ref.get("ri:filename") for ref in node)
            node.text = next(filter(None, names), "")
        elif node.tag == "time":
            node.text = node.get("datetime")
        elif node.tag in _TAGS:
            node.tag = _TAGS[node.tag]
        elif node.tag in ("h1", "h2", "h3", "h4", "h5", "h6"):
            node.set("id", tidy(node.text_content()).replace(" ", "-"))
    html.drop(node for node in page.iter() if node.tag in _SETTINGS)
    return Content(html.outline_of(page).content().blocks)


def _show_title(macro: HtmlElement) -> None:
    """Of a macro's settings, only the title of a panel, a fold or a status is text on the page."""
    for setting in macro:
        if setting.tag == "ac:parameter" and setting.get("ac:name") == "title":
            setting.tag = {"expand": "summary", "status": "span"}.get(macro.get("ac:name", ""), "p")
    if macro.get("ac:name") == "expand":
        macro.tag = "details"
