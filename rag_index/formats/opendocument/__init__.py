"""OpenDocument text, whose elements map almost one to one onto HTML's."""

import re
from collections.abc import Iterator
from html import escape

from rag_index.formats import html, ticks
from rag_index.formats.content import Content
from rag_index.formats.opendocument.clauses import Numbers
from rag_index.formats.opendocument.styles import Look, Styles
from rag_index.formats.packages import Element, Package, attributes, name_of

_TAGS = {"p": "p", "list": "ul", "list-item": "li", "table": "table", "table-row": "tr"}
_RAISED = re.compile("super|[1-9]")
_SPACES = ("s", "tab", "line-break")
_NOT_TEXT = frozenset(
    {"annotation", "binary-data", "covered-table-cell", "desc", "forms", "note-citation", "number"}
    | {"table-of-content", "title", "tracked-changes"}
)


def read(data: bytes) -> Content:
    with Package(data) as package:
        root, common = package.xml("content.xml"), package.xml("styles.xml")
    text = _Text(root, common)
    page = html.parse("<body>" + "".join(text.markup(text.body, text.paper)))
    title = html.joined_title(page)
    return html.outline_of(page, bold_headings=True).content(title)


class _Text:
    def __init__(self, root: Element, common: Element) -> None:
        [self.body] = root.iterfind("{*}body")
        self.paper = Look(on_colour=_has_backdrop(self.body, common))
        self._styles = Styles()
        self._styles.add(common.find("{*}styles"))
        self._styles.add(root.find("{*}automatic-styles"))
        self._emphasis = {
            attributes(style).get("name", ""): _emphasis(attributes(part))
            for style in root.iterfind("{*}automatic-styles/{*}style")
            for part in style.iterfind("{*}text-properties")
        }
        self._labels = Numbers(self.body, self._styles, common, root).labels
        controls = self.body.iterfind(".//{*}forms//*")
        self._controls = {attributes(node).get("id"): _control(node) for node in controls}

    def markup(self, node: Element, outer: Look) -> Iterator[str]:
        name, own = name_of(node), attributes(node)
        if not name or name in _NOT_TEXT or _is_hidden(node, own):
            return
        look = self._styles.look(outer, node)
        if name in _SPACES:
            yield " "
        elif name in ("note", "fieldmark", "control"):
            yield self._insert(node) if look.is_seen else ""
        elif name == "table-cell":
            columns, rows = (int(own.get(f"number-{of}-spanned", 1)) for of in ("columns", "rows"))
            cell = f"<td colspan={columns} rowspan={rows}>{self._inner(node, look)}</td>"
            yield cell * min(int(own.get("number-columns-repeated", 1)), 200)
        else:
            inner = self._inner(node, look)
            if (label := self._labels.get(node)) and re.sub("<[^>]*>", "", inner).strip():
                inner = f"{escape(label)} {inner}"
            tags = [
                tag
                for tag in (_tag(name, own), self._emphasis.get(own.get("style-name", "")))
                if tag
            ]
            yield from (f"<{tag}>" for tag in tags)
            yield inner
            yield from (f"</{tag.split()[0]}>" for tag in reversed(tags))

    def _inner(self, node: Element, look: Look) -> str:
        def shown(text: str | None) -> str:
            return escape(ticks.in_font(text, look.font)) if text and look.is_seen else ""

        parts = [shown(node.text)]
        for child in node:
            parts += [*self.markup(child, look), shown(child.tail)]
        return "".join(parts)

    def _insert(self, node: Element) -> str:
        """A footnote, or what a field of a form shows."""
        if name_of(node) == "note":
            paragraphs = node.iterfind("{*}note-body//{*}p")
            text = " ".join(
                self._inner(p, self._styles.look(self.paper, p)).strip() for p in paragraphs
            )
            return f" ({text})" if text.strip() else ""
        if name_of(node) == "control":
            return escape(self._controls.get(attributes(node).get("control", ""), ""))
        return escape(_word_field(node))


def _has_backdrop(body: Element, common: Element) -> bool:
    """A coloured page, or a shape that floats and so may be under any text."""
    pages = map(attributes, common.iter("{*}page-layout-properties", "{*}drawing-page-properties"))
    colours = {page.get(key, "").lower() for page in pages for key in ("background-color", "fill")}
    shapes = (node for part in (body, common) for node in part.iter("{*}frame", "{*}custom-shape"))
    return bool(colours - {"", "none", "transparent", "#ffffff"}) or any(
        attributes(shape).get("anchor-type") != "as-char" for shape in shapes
    )


def _is_hidden(node: Element, own: dict[str, str]) -> bool:
    """Conditions are not worked out: their last result is stored beside them."""
    if name_of(node) in ("p", "h"):
        marks = map(attributes, node.iter("{*}hidden-paragraph"))
        return any(mark.get("is-hidden") == "true" for mark in marks)
    return (
        own.get("display") == "none"
        or own.get("is-hidden") == "true"
        or own.get("visibility") in ("collapse", "filter")
    )


def _control(node: Element) -> str:
    own = attributes(node)
    if name_of(node) in ("checkbox", "radio"):
        ticked = own.get("current-state") == "checked" or own.get("current-selected") == "true"
        return f"{ticks.box(ticked)} {own.get('label', '')} "
    return "" if name_of(node) == "password" else own.get("current-value", "")


def _word_field(node: Element) -> str:
    """LibreOffice keeps the tick boxes and lists of Word's forms in a way of its own."""
    settings = [(own.get("name"), own.get("value", "")) for own in map(attributes, node)]
    if attributes(node).get("type", "").endswith("FORMCHECKBOX"):
        return ticks.box(("Checkbox_Checked", "true") in settings)
    entries = [text for name, text in settings if name == "Dropdown_ListEntry"]
    chosen = int(dict(settings).get("Dropdown_Selected", 0))
    return "".join(entries[chosen : chosen + 1])


def _emphasis(properties: dict[str, str]) -> str:
    if _RAISED.match(properties.get("text-position", "")):
        return "sup"
    return "b" if properties.get("font-weight") == "bold" else ""


def _tag(name: str, own: dict[str, str]) -> str:
    if name == "h":
        return f"h{min(int(own.get('outline-level', 1)), 6)}"
    if name == "p" and own.get("style-name") == "Title":
        return "h1 class=title"
    if name == "a":
        return f'a href="{escape(own.get("href", ""))}"'
    return _TAGS.get(name, "")
