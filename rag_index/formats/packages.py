"""Office files: ZIP archives of XML parts. Names are matched without their namespaces."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

Element = etree._Element


class Relationship(NamedTuple):
    kind: str
    target: str
    """The name of a part, or an address outside the file."""


class Package(zipfile.ZipFile):
    def __init__(self, data: bytes) -> None:
        super().__init__(io.BytesIO(data))
        self._names = {_key(name): name for name in self.namelist()}

    def has(self, part: str) -> bool:
        return _key(part) in self._names

    def stored_name(self, part: str) -> str:
        return self._names[_key(part)]

    def xml(self, part: str) -> Element:
        """A part that is missing is empty."""
        if not self.has(part):
            return etree.Element("missing")
        parser = etree.XMLParser(
            resolve_entities=False, remove_comments=True, remove_pis=True, huge_tree=True
        )
        return etree.fromstring(self.read(self.stored_name(part)), parser)

    def stream(self, part: str, *names: str) -> Iterator[Element]:
        """The elements with these names, each as it ends. It is emptied once it has been seen."""
        tags = [f"{{*}}{name}" for name in names]
        with self.open(self.stored_name(part)) as file:
            for _, node in etree.iterparse(
                file, tag=tags, resolve_entities=False, remove_comments=True, remove_pis=True
            ):
                yield node
                node.clear()
                if (before := node.getprevious()) is not None and before.tag == node.tag:
                    remove(before)

    def relationships(self, part: str = "") -> dict[str, Relationship]:
        """What a part of a Microsoft Office file refers to, by id."""
        folder, name = posixpath.split(part)
        found = {}
        for node in self.xml(posixpath.join(folder, "_rels", f"{name}.rels")):
            target = node.get("Target", "")
            if node.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
            found[node.get("Id", "")] = Relationship(node.get("Type", "").split("/")[-1], target)
        return found

    def related(self, part: str, kind: str, usual: str) -> str:
        """The name of the part of some kind that `part` refers to."""
        targets = (to.target for to in self.relationships(part).values() if to.kind == kind)
        return next(filter(self.has, targets), usual)


def _key(part: str) -> str:
    """Exporters such as 1C spell the names of parts in their own way."""
    return part.lower().replace("\\", "/")


def name_of(node: Element) -> str:
    return node.tag.rpartition("}")[2] if isinstance(node.tag, str) else ""


def attributes(node: Element | None) -> dict[str, str]:
    return {} if node is None else {key.rpartition("}")[2]: value for key, value in node.items()}


def value(node: Element | None, *path: str) -> str | None:
    """The `val` of the element at a path. It is "" if there is no `val`, and None if no element."""
    for name in path:
        node = None if node is None else next(node.iterchildren(f"{{*}}{name}"), None)
    return None if node is None else attributes(node).get("val", "")


def is_on(switch: str | None) -> bool:
    """A switch that is there is on, unless it says otherwise."""
    return switch not in (None, "0", "false", "off")


def remove(node: Element) -> None:
    if (parent := node.getparent()) is not None:
        parent.remove(node)
