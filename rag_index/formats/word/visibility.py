"""Text that Word does not show, or shows struck out."""

from rag_index.formats import ticks
from rag_index.formats.packages import Element, attributes, is_on, name_of, remove, value
from rag_index.formats.word.styles import Properties, Styles, properties

_UNSEEN = ("vanish", "strike", "dstrike")
_NO_FILL = ("auto", "ffffff")


def clear_unseen(root: Element, styles: Styles, *, plain_paper: bool) -> None:
    """`plain_paper` says that no picture or colour may lie behind the text."""
    for node in list(root.iter("{*}tr", "{*}drawing", "{*}shape", "{*}rect", "{*}group")):
        if _is_hidden_whole(node):
            remove(node)
    for run in list(root.iter("{*}r")):
        if (paragraph := next(run.iterancestors("{*}p"), None)) is None:
            continue
        look = styles.properties(styles.of_paragraph(paragraph), "rPr")
        look = look | styles.properties(value(run, "rPr", "rStyle"), "rPr") | properties(run, "rPr")
        is_white = look.get("color", {}).get("val", "").lower() == "ffffff"
        if any(name in look and is_on(look[name].get("val", "")) for name in _UNSEEN) or (
            is_white and plain_paper and not _is_on_colour(run, look, styles)
        ):
            _empty(run)
        else:
            _show_ticks(run, look.get("rFonts", {}).get("ascii", ""))


def _show_ticks(run: Element, font: str) -> None:
    for text in run.iterchildren("{*}t"):
        text.text = ticks.in_font(text.text or "", font)
    for symbol in run.iterchildren("{*}sym"):
        own = attributes(symbol)
        letter = chr(int(own.get("char", "20"), 16))
        if (sign := ticks.in_font(letter, own.get("font", ""))) != letter:
            symbol.tag, symbol.text = str(symbol.tag).removesuffix("sym") + "t", sign


def _is_hidden_whole(node: Element) -> bool:
    if name_of(node) == "tr":
        return is_on(value(node, "trPr", "hidden"))
    if name_of(node) == "drawing":
        return is_on(attributes(node.find("*/{*}docPr")).get("hidden"))
    return "visibility:hidden" in node.get("style", "").replace(" ", "")


def _empty(run: Element) -> None:
    """The marks of a field stay, since its other end may be visible."""
    for child in list(run):
        if name_of(child) == "fldChar":
            del child[:]
        elif name_of(child) != "rPr":
            run.remove(child)
    control = next(run.iterancestors("{*}sdt"), None)
    if control is not None and (box := control.find("{*}sdtPr/{*}checkbox")) is not None:
        remove(box)


def _is_on_colour(run: Element, look: Properties, styles: Styles) -> bool:
    if look.get("highlight", {}).get("val", "none") not in ("none", "white"):
        return True
    shades = [look.get("shd", {})]
    for outer in run.iterancestors("{*}p", "{*}tc", "{*}tbl"):
        shades += map(attributes, outer.iterfind("*/{*}shd"))
        name = styles.of_paragraph(outer) if name_of(outer) == "p" else None
        for style in styles.lineage(name or value(outer, "tblPr", "tblStyle")):
            shades += map(attributes, style.iter("{*}shd"))
    return any(
        shade.get("fill", "auto").lower() not in _NO_FILL
        or shade.get("val", "clear") not in ("clear", "nil")
        for shade in shades
    )
