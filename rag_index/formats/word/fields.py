"""Fields, rewritten in the forms from which Mammoth reads what they show."""

from dataclasses import dataclass, field

from lxml import etree

from rag_index.formats import links
from rag_index.formats.packages import Element, attributes, name_of, value


@dataclass
class _Field:
    begin: Element
    code: list[Element] = field(default_factory=list)
    in_result: bool = False
    has_result: bool = False


def show_fields(root: Element) -> None:
    for simple in list(root.iter("{*}fldSimple")):
        _expand(simple)
    opened: list[_Field] = []
    for node in list(root.iter("{*}fldChar", "{*}instrText", "{*}t")):
        mark = attributes(node).get("fldCharType") if name_of(node) == "fldChar" else name_of(node)
        if mark == "begin":
            opened.append(_Field(node))
        elif not opened:
            continue
        elif mark == "instrText":
            opened[-1].code.append(node)
        elif mark == "separate":
            opened[-1].in_result = True
        elif mark == "end":
            _finish(opened.pop())
        elif opened[-1].in_result and (node.text or "").strip():
            opened[-1].has_result = True


def _expand(simple: Element) -> None:
    """Write a simple field as a full one."""
    tag = str(simple.tag).removesuffix("fldSimple")
    runs = [etree.Element(f"{tag}r") for _ in range(2)]
    etree.SubElement(runs[0], f"{tag}fldChar", {f"{tag}fldCharType": "begin"})
    etree.SubElement(runs[0], f"{tag}instrText").text = attributes(simple).get("instr", "")
    etree.SubElement(runs[0], f"{tag}fldChar", {f"{tag}fldCharType": "separate"})
    etree.SubElement(runs[1], f"{tag}fldChar", {f"{tag}fldCharType": "end"})
    simple.insert(0, runs[0])
    simple.append(runs[1])
    simple.tag = f"{tag}smartTag"  # Stands for its content.


def _finish(done: _Field) -> None:
    if target := links.field_target("".join(part.text or "" for part in done.code)):
        for part in done.code:
            part.text = ""
        done.code[0].text = f'HYPERLINK "{target}"'
    choices = done.begin.find("{*}ffData/{*}ddList")
    if choices is not None and not done.has_result:
        chosen = int(value(choices, "result") or value(choices, "default") or 0)
        for entry in choices.findall("{*}listEntry")[chosen : chosen + 1]:
            text = etree.Element(str(done.begin.tag).removesuffix("fldChar") + "t")
            text.text = value(entry)
            done.begin.addprevious(text)
