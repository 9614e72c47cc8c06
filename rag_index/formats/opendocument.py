"""OpenDocument text, whose elements map almost one to one onto HTML's."""

import io
import re
import zipfile
from collections.abc import Iterator
from html import escape

from lxml import etree

from rag_index.formats import html
from rag_index.formats.content import Content

_TAGS = {"p": "p", "list": "ul", "list-item": "li", "table": "table", "table-row": "tr"}
_RAISED = re.compile("super|[1-9]")
_SPACES = ("s", "tab", "line-break")
_NOT_TEXT = frozenset(
    {"annotation", "binary-data", "covered-table-cell", "desc", "note-citation"}
    | {"table-of-content", "title", "tracked-changes"}
)


def read(data: bytes) -> Content:
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        root = etree.fromstring(package.read("content.xml"), parser)
    looks = {
        _attributes(style).get("name", ""): _look(_attributes(part))
        for style in root.iterfind("{*}automatic-styles/{*}style")
        for part in style.iterfind("{*}text-properties")
    }
    [body] = root.iterfind("{*}body")
    page = html.parse("<body>" + "".join(_markup(body, looks)))
    return html.outline_of(page, bold_headings=True).content()


def _look(properties: dict[str, str]) -> str:
    """The HTML tag for what a style does to text."""
    struck = properties.get("text-line-through-style", "none") != "none"
    if struck or properties.get("display") == "none":
        return "del"
    if _RAISED.match(properties.get("text-position", "")):
        return "sup"
    return "b" if properties.get("font-weight") == "bold" else ""


def _markup(node: etree._Element, looks: dict[str, str]) -> Iterator[str]:
    if not isinstance(node.tag, str) or (name := etree.QName(node).localname) in _NOT_TEXT:
        return
    if name in _SPACES:
        yield " "
        return
    if name == "note":
        paragraphs = (
            "".join(_inner(p, looks)).strip() for p in node.iterfind("{*}note-body//{*}p")
        )
        yield f" ({' '.join(paragraphs)})"
        return
    attributes = _attributes(node)
    if attributes.get("display") == "none":
        return
    tags = [_tag(name, attributes), looks.get(attributes.get("style-name", ""), "")]
    yield from (f"<{tag}>" for tag in tags if tag)
    yield from _inner(node, looks)
    yield from (f"</{tag.split()[0]}>" for tag in reversed(tags) if tag)
    if name == "table-cell":  # Runs of empty cells are stored once.
        repeats = min(int(attributes.get("number-columns-repeated", 1)), 200) - 1
        yield f"<td>{escape(' '.join(node.itertext()))}</td>" * repeats


def _inner(node: etree._Element, looks: dict[str, str]) -> Iterator[str]:
    yield escape(node.text or "")
    for child in node:
        yield from _markup(child, looks)
        yield escape(child.tail or "")


def _tag(name: str, attributes: dict[str, str]) -> str:
    if name == "h":
        return f"h{min(int(attributes.get('outline-level', 1)), 6)}"
    if name == "p" and attributes.get("style-name") == "Title":
        return "h1"
    if name == "table-cell":
        columns, rows = (attributes.get(f"number-{of}-spanned", 1) for of in ("columns", "rows"))
        return f"td colspan={int(columns)} rowspan={int(rows)}"
    return _TAGS.get(name, "")


def _attributes(node: etree._Element) -> dict[str, str]:
    return {etree.QName(name).localname: value for name, value in node.items()}
