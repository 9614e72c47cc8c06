"""Markdown, with front matter, tables, inline HTML and the tags of site generators."""

import re
from html import escape

from markdown_it import MarkdownIt

from rag_index.formats import html, templates
from rag_index.formats.content import Content
from rag_index.formats.decoding import decode
from rag_index.formats.front_matter import FrontMatter

# In handbooks indented text is the inside of a note or a tab far more often than it is code.
_RENDERER = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
_RENDERER.disable("code")
_PLACEHOLDER = re.compile(r"<(?:[A-Z][A-Z0-9]*[_-][\w-]+|[a-z]+_\w+)>")
"""Such as `<PROJECT_ID>`, which would vanish as an unknown tag."""


def read(data: bytes) -> Content:
    page = FrontMatter.split(decode(data))
    markup = _RENDERER.render(templates.expand(page.body, page.fields))
    tree = html.parse("<body>" + _PLACEHOLDER.sub(lambda match: escape(match[0]), markup))
    return page.applied_to(html.outline_of(tree, slugs=True).content())
