"""The automatic numbers of an OpenDocument's lists and headings."""

import re

from rag_index.formats.numbering import Count, Level
from rag_index.formats.opendocument.styles import Styles
from rag_index.formats.packages import Element, attributes, name_of

_DEFINITIONS = ("{*}list-style", "{*}outline-style")


class Numbers:
    """Counts through a document, and keeps the label of each numbered paragraph."""

    def __init__(self, body: Element, styles: Styles, *parts: Element) -> None:
        self.labels: dict[Element, str] = {}
        self._styles = styles
        definitions = [node for part in parts for node in part.iter(*_DEFINITIONS)]
        self._levels = {attributes(node).get("name", ""): _levels(node) for node in definitions}
        outlines = (node for node in definitions if name_of(node) == "outline-style")
        self._outline = next((attributes(node).get("name", "") for node in outlines), "")
        self._last = {self._outline: Count()}
        """By style, the count of the last list that had it."""
        self._by_id: dict[str, Count] = {}
        self._visit(body)

    def _visit(self, parent: Element) -> None:
        for node in parent:
            if name_of(node) == "list":
                self._list(node, *self._count_for(node), 0)
            elif name_of(node) == "h":
                self._heading(node)
            elif name_of(node) not in ("tracked-changes", "annotation"):
                self._visit(node)

    def _count_for(self, node: Element) -> tuple[str, Count]:
        own = attributes(node)
        first = attributes(next(node.iter("{*}p", "{*}h"), None))
        style = own.get("style-name") or self._list_style(first) or ""
        count = self._by_id.get(own.get("continue-list", ""))
        if not count and (own.get("continue-numbering") == "true" or style == self._outline):
            count = self._last.get(style)
        self._last[style] = count = count or Count()
        if "id" in own:
            self._by_id[own["id"]] = count
        return style, count

    def _list(self, node: Element, style: str, count: Count, depth: int) -> None:
        for item in node:
            own = attributes(item)
            if name_of(item) == "list-item":
                first = next((c for c in item if name_of(c) in ("p", "h", "list")), None)
                if first is not None and name_of(first) != "list":
                    levels = self._levels.get(own.get("style-override", style), {})
                    self.labels[first] = count.next(levels, depth, _start(own))
            for inner in item.iterchildren("{*}list"):
                self._list(inner, attributes(inner).get("style-name", style), count, depth + 1)

    def _heading(self, node: Element) -> None:
        own = attributes(node)
        if own.get("is-list-header") != "true" and self._list_style(own) in (None, self._outline):
            depth = int(own.get("outline-level", 1)) - 1
            levels = self._levels.get(self._outline, {})
            self.labels[node] = self._last[self._outline].next(levels, depth, _start(own))

    def _list_style(self, paragraph: dict[str, str]) -> str | None:
        return self._styles.setting(paragraph.get("style-name", ""), "paragraph", "list-style-name")


def _start(own: dict[str, str]) -> int | None:
    return int(own["start-value"]) if "start-value" in own else None


def _levels(definition: Element) -> dict[int, Level]:
    levels = {}
    for own in map(attributes, definition):
        if not (style := own.get("num-format", "").split(",")[0]):
            continue
        level = int(own.get("level", 1))
        shown = range(max(level - int(own.get("display-levels", 1)), 0) + 1, level + 1)
        numbers = ".".join(f"%{at}" for at in shown)
        template = re.sub(r"(%\d)%", r"\1", own.get("num-list-format", "")) or "".join(
            (own.get("num-prefix", ""), numbers, own.get("num-suffix", ""))
        )
        levels[level - 1] = Level(template, style, int(own.get("start-value", 1)))
    return levels
