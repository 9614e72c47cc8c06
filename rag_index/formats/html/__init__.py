"""HTML. Markdown, Word, OpenDocument and wiki pages all pass through here."""

import re
from collections import Counter
from collections.abc import Iterable

from lxml import etree
from lxml.html import HtmlElement, HTMLParser, document_fromstring

from rag_index.formats import links, ticks
from rag_index.formats.content import Content, Outline, Unreadable, looks_like_heading, tidy
from rag_index.formats.decoding import decode
from rag_index.formats.html.visibility import clear_unseen
from rag_index.formats.numbering import numeral
from rag_index.formats.tables import Cell, Grid, add_table

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BOLD_LINE_LEVEL = 7
_BLOCKS = frozenset(
    {"address", "article", "aside", "blockquote", "body", "center", "div", "footer", "header"}
    | {"details", "fieldset", "figcaption", "figure", "form", "hr", "main", "p", "pre", "section"}
    | {"caption", "dd", "dl", "dt", "li", "ol", "summary", "table", "td", "th", "tr", "ul"}
    | _HEADINGS.keys()
)
_NOT_TEXT = frozenset(
    {"button", "head", "iframe", "nav", "noscript", "object", "script", "select", "style", "svg"}
    | {"template"}
)
_OWN_ID = re.compile(r"\{#([\w.:-]+)\}$")
_MAX_COLUMNS = 200
_COMMENTS = " | ".join(
    [
        "//*[@id='comments-section' or contains(@class, 'comments-area')]",
        # A section of a manual may be about comments, and is then headed by just that word.
        "//*[self::div or self::section][@id='comments']"
        "[not(*[starts-with(name(), 'h')][starts-with(normalize-space(), 'Comments')])]",
        "//*[contains(@class, 'pageSection')][*/h2[@id='comments']]",  # Confluence's export
        "//*[@class='msocomanchor' or contains(@style, 'mso-element:comment')]",  # Word's
        "//comment",  # LibreOffice's
    ]
)


def read(data: bytes) -> Content:
    page = parse(decode(data))
    title = tidy(page.findtext("head/title") or "")
    drop(page.xpath(_COMMENTS))
    main = page.xpath("//main | //*[@role='main']")
    if not main:
        drop(page.xpath("/html/body/footer | //*[@id='footer' or @id='breadcrumbs']"))
    headings = [tidy(heading.text_content()) for heading in page.iter("h1")]
    if len(headings) == 1 and headings[0] and headings[0] in title:
        title = headings[0]  # The rest of the <title> is the name of the site.
    return outline_of(main[0] if len(main) == 1 else page).content(title)


def parse(markup: str) -> HtmlElement:
    """The page, less what a browser would not show."""
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    try:
        page = document_fromstring(markup.encode(errors="ignore"), parser)
    except etree.ParserError:  # Nothing but space and comments.
        return document_fromstring("<body></body>")
    if parser.error_log.filter_from_fatals():  # The parser gave up, and would lose the rest.
        raise Unreadable("its markup is nested too deeply")
    clear_unseen(page)
    return page


def drop(elements: Iterable[HtmlElement]) -> None:
    for element in list(elements):
        if element.getparent() is not None:
            element.drop_tree()


def outline_of(root: HtmlElement, *, slugs: bool = False, bold_headings: bool = False) -> Outline:
    """`slugs` makes anchors for headings that have no id, as Markdown renderers do.

    `bold_headings` is for word processors, where people seldom use the heading styles.
    """
    spell_out(root)
    walker = _Walker(slugs, bold_headings)
    walker.visit(root)
    walker.flush()
    return walker.outline


def spell_out(root: HtmlElement) -> None:
    """Put into words what links and tick boxes tell a reader."""
    for box in root.xpath(".//input[@type='checkbox']"):
        box.text = ticks.box("checked" in box.attrib)
    for link in root.xpath(".//a[@href]"):
        link.tail = links.address_after(link.text_content(), link.get("href")) + (link.tail or "")


def joined_title(page: HtmlElement) -> str:
    """Make one heading of a word processor's title, which may run over several paragraphs."""
    if not (titles := page.find_class("title")):
        return ""
    first = titles[0]
    for line in titles[1:]:
        if line is not first.getnext():
            break
        line.tag = "div"
        first.append(line)
    return _text(first)


class _Walker:
    def __init__(self, slugs: bool, bold_headings: bool) -> None:
        self.outline = Outline()
        self._slugs: Counter[str] | None = Counter() if slugs else None
        self._bold_headings = bold_headings
        self._run: list[str] = []
        self._list_depth = 0
        self._marker: str | None = None
        """Set until the first text of a list item is written."""

    def visit(self, node: HtmlElement) -> None:
        if _is_furniture(node):
            return
        if node.tag not in _BLOCKS:
            self._run.append(_lead_in(node))
            self._children(node)
            return
        self.flush()
        if node.tag in _HEADINGS:
            self._heading(node, _HEADINGS[node.tag])
        elif node.tag == "pre":
            self.outline.add(_text(node), "code")
        elif node.tag == "table" and not _is_layout(node):
            self.outline.add(" ".join(map(_text, node.iterchildren("caption"))))
            add_table(self.outline, _grid(node))
        elif node.tag in ("ul", "ol"):
            self._list(node)
        elif node.tag == "details":
            self._details(node)
        elif self._bold_headings and self._is_bold_line(node):
            self.outline.heading(_text(node), _BOLD_LINE_LEVEL, guessed=True)
        else:
            self._children(node)
            self.flush()

    def flush(self) -> None:
        text = "".join(self._run)
        self._run.clear()
        if not text.replace(ticks.box(False), "").strip():  # Sites open menus with bare boxes.
            return
        if self._marker is None:
            self.outline.add(text)
        else:
            self.outline.add(self._marker + text, "list_item", self._list_depth - 1)
            self._marker = None

    def _children(self, node: HtmlElement) -> None:
        self._run.append(node.text or "")
        for child in node:
            self.visit(child)
            self._run.append(child.tail or "")

    def _heading(self, node: HtmlElement, level: int) -> None:
        text = tidy(_text(node)).removesuffix("¶")
        anchor = next(iter(node.xpath("(@id | .//@id | .//a/@name)[. != '']")), "")
        if self._slugs is not None and (own := _OWN_ID.search(text)):
            text, anchor = text[: own.start()], own[1]
        elif self._slugs is not None and not anchor:
            slug = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            anchor = f"{slug}-{self._slugs[slug]}" if self._slugs[slug] else slug
            self._slugs[slug] += 1
        self.outline.anchor = tidy(anchor)
        self.outline.heading(text, level)

    def _list(self, node: HtmlElement) -> None:
        number = _number(node, "start") - 1
        self._list_depth += 1
        self._run.append(node.text or "")
        for child in node:
            if child.tag == "li":
                self.flush()
                number = _number(child, "value") if child.get("value") else number + 1
                label = numeral(number, node.get("type") or "1")
                self._marker = f"{label}. " if node.tag == "ol" else ""
            self.visit(child)
            self._marker = None
            self._run.append(child.tail or "")
        self.flush()
        self._list_depth -= 1

    def _details(self, node: HtmlElement) -> None:
        """A folded section, such as a question of a FAQ: its summary is its heading."""
        outer = self.outline.last_heading
        if (summary := node.find("summary")) is not None:
            self.outline.heading(_text(summary), (outer.level if outer else 1) + 1, guessed=True)
            summary.drop_tree()
        self._children(node)
        self.flush()
        if summary is not None:
            self.outline.resume(outer)

    def _is_bold_line(self, node: HtmlElement) -> bool:
        plain = node.tag == "p" and self._marker is None
        return plain and _is_bold(node) and looks_like_heading(tidy(_text(node)))


def _is_furniture(node: HtmlElement) -> bool:
    return not isinstance(node.tag, str) or node.tag in _NOT_TEXT


def _lead_in(node: HtmlElement) -> str:
    if node.tag == "sup" and (node.text or "").isdigit():
        return "^"  # Or 10 with a footnote mark 2 would read as 102.
    return "\n" if node.tag == "br" else ""


def _is_bold(node: HtmlElement) -> bool:
    bold = node.xpath(".//b | .//strong")
    return bool(bold) and tidy("".join(map(_text, bold))) == tidy(_text(node))


def _text(node: HtmlElement, tables: list[Grid] | None = None) -> str:
    """The visible text. Inner tables go to `tables` instead, if that is given."""
    parts = [node.text or ""]
    for child in node:
        if _is_furniture(child):
            pass
        elif child.tag == "table" and tables is not None:
            tables.append(_grid(child))
        elif child.tag in _BLOCKS:
            parts += ["\n• " if child.tag == "li" else "\n", _text(child, tables), "\n"]
        else:
            parts += [_lead_in(child), _text(child, tables)]
        parts.append(child.tail or "")
    return "".join(parts)


def _rows(table: HtmlElement) -> list[HtmlElement]:
    return [row for row in table.iter("tr") if next(row.iterancestors("table")) is table]


def _is_layout(table: HtmlElement) -> bool:
    """Tables also serve as frames around a page or a note."""
    rows = _rows(table)
    return (
        len(rows) < 2
        or all(len(row) < 2 for row in rows)
        or table.get("role") == "presentation"
        or any(row.xpath("td//h1 | td//h2 | td//h3") for row in rows[1:] if len(rows) < 4)
    )


def _grid(table: HtmlElement) -> Grid:
    rows = _rows(table)
    places: list[dict[int, Cell]] = [{} for _ in rows]
    for top, row in enumerate(rows):
        column = 0
        for node in row.iterchildren("td", "th"):
            cell = Cell(is_header=node.tag == "th" or _is_bold(node))
            cell.text = tidy(_text(node, cell.tables))
            while column in places[top]:
                column += 1
            width = max(1, min(_number(node, "colspan"), _MAX_COLUMNS - column))
            height = max(1, _number(node, "rowspan")) if column < _MAX_COLUMNS else 1
            for covered in places[top : top + height]:
                covered.update(dict.fromkeys(range(column, column + width), cell))
            column += width
    hidden = _hidden_columns(table)
    return [
        [row.get(at) or Cell() for at in range(max(row, default=-1) + 1) if at not in hidden]
        for row in places
    ]


def _hidden_columns(table: HtmlElement) -> set[int]:
    columns = table.xpath("col | colgroup/col")[:_MAX_COLUMNS]
    each = (col for col in columns for _ in range(min(_number(col, "span"), _MAX_COLUMNS)))
    return {at for at, col in enumerate(each) if "hidden" in col.attrib}


def _number(node: HtmlElement, attribute: str) -> int:
    value = node.get(attribute, "").strip()
    return int(value) if value.isdecimal() and len(value) < 7 else 1
