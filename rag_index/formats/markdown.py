"""Markdown, with front matter, tables, inline HTML and the tags of site generators."""

import re
from html import escape

from lxml.html import defs
from markdown_it import MarkdownIt

from rag_index.formats import html, templates
from rag_index.formats.content import Content
from rag_index.formats.decoding import decode
from rag_index.formats.front_matter import FrontMatter

# In handbooks indented text is the inside of a note or a tab far more often than it is code.
_RENDERER = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
_RENDERER.disable("code")
_BARE_TAG = re.compile(r"<([A-Za-z][\w-]{0,40})[\w -]{0,60}>")
_CLOSING_TAG = re.compile(r"</([\w-]{1,41})")
_TIMES_SIGN = re.compile(r"(?<=\d)</?em>(?=\d)")


def read(data: bytes) -> Content:
    page = FrontMatter.split(decode(data))
    markup = _RENDERER.render(templates.expand(page.body, page.fields))
    markup = _TIMES_SIGN.sub("*", markup)  # Or 50*30*20 would read as 503020.
    tree = html.parse("<body>" + _with_placeholders(markup))
    return page.applied_to(html.outline_of(tree, slugs=True).content())


def _with_placeholders(markup: str) -> str:
    """`<PROJECT_ID>` is text, and would vanish as an unknown tag."""
    tags = defs.tags | set(_CLOSING_TAG.findall(markup))
    return _BARE_TAG.sub(
        lambda tag: tag[0] if {tag[1], tag[1].lower()} & tags else escape(tag[0]), markup
    )
