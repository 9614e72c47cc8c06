"""OpenDocument text, whose elements map almost one to one onto HTML's."""

import io
import zipfile
from collections.abc import Iterator
from html import escape

from lxml import etree

from rag_index.formats import html
from rag_index.formats.content import Content, tidy

_TAGS = {"p": "p", "list": "ul", "list-item": "li", "table": "table", "table-row": "tr"}
_SPACES = ("s", "tab", "line-break")
_NOT_TEXT = frozenset(
    {"annotation", "binary-data", "covered-table-cell", "desc", "note-citation"}
    | {"table-of-content", "title", "tracked-changes"}
)


def read(data: bytes) -> Content:
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        root = etree.fromstring(package.read("content.xml"), parser)
    bold = {
        _attributes(style).get("name", "")
        for style in root.iterfind("{*}automatic-styles/{*}style")
        if any(_attributes(part).get("font-weight") == "bold" for part in style)
    }
    [body] = root.iterfind("{*}body")
    page = html.parse("<body>" + "".join(_markup(body, bold)))
    return html.outline_of(page, bold_headings=True).content()


def _markup(node: etree._Element, bold: set[str]) -> Iterator[str]:
    if not isinstance(node.tag, str) or (name := etree.QName(node).localname) in _NOT_TEXT:
        return
    if name in _SPACES:
        yield " "
        return
    if name == "note":
        paragraphs = ("".join(paragraph.itertext()) for paragraph in node.iter("{*}p"))
        yield f" ({escape(tidy(' '.join(paragraphs)))})"
        return
    attributes = _attributes(node)
    tags = [_tag(name, attributes), "b" if attributes.get("style-name") in bold else ""]
    yield from (f"<{tag}>" for tag in tags if tag)
    yield escape(node.text or "")
    for child in node:
        yield from _markup(child, bold)
        yield escape(child.tail or "")
    yield from (f"</{tag.split()[0]}>" for tag in reversed(tags) if tag)
    if name == "table-cell":  # Runs of empty cells are stored once.
        repeats = min(int(attributes.get("number-columns-repeated", 1)), 200) - 1
        yield f"<td>{escape(' '.join(node.itertext()))}</td>" * repeats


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
