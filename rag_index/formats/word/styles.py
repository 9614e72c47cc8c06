"""Word's styles, through which text may be hidden or numbered with no sign of it in the text."""

from collections.abc import Iterator

from rag_index.formats.packages import Element, attributes, is_on, name_of, value

Properties = dict[str, dict[str, str]]
"""By the name of each property, such as `strike`, its attributes."""


def properties(node: Element, holder: str) -> Properties:
    """What is set on an element itself, in its `rPr`, `pPr` or the like."""
    own = next(node.iterchildren(f"{{*}}{holder}"), ())
    return {name_of(child): attributes(child) for child in own}


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = {attributes(s).get("styleId"): s for s in root.iterfind("{*}style")}
        self._default = next(
            (
                name
                for name, style in self._styles.items()
                if attributes(style).get("type") == "paragraph"
                if is_on(attributes(style).get("default"))
            ),
            None,
        )
        self._inherited: dict[tuple[str | None, str], Properties] = {}

    def of_paragraph(self, paragraph: Element) -> str | None:
        return value(paragraph, "pPr", "pStyle") or self._default

    def lineage(self, name: str | None) -> Iterator[Element]:
        """A style, and then those that it is based on."""
        seen = set()
        while name and name not in seen and (style := self._styles.get(name)) is not None:
            seen.add(name)
            yield style
            name = value(style, "basedOn")

    def properties(self, name: str | None, holder: str) -> Properties:
        if (name, holder) not in self._inherited:
            each = [properties(style, holder) for style in self.lineage(name)]
            self._inherited[name, holder] = {k: v for own in each[::-1] for k, v in own.items()}
        return self._inherited[name, holder]
