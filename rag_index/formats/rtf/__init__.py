"""Rich Text Format."""

import re
from itertools import groupby

from striprtf.striprtf import rtf_to_text

from rag_index.formats import links
from rag_index.formats.content import Content, Outline, Unreadable
from rag_index.formats.rtf.visibility import END, LABEL, LINK, NUMBER, as_shown
from rag_index.formats.tables import add_table, grid_of
from rag_index.formats.text import add_text

_LINK = re.compile(f"{LINK}([^{LINK}{LABEL}]*){LABEL}(?:([^{NUMBER}{LINK}{END}]*){END})?")
_NUMBER = re.compile(f"{NUMBER}([^{NUMBER}{END}]*){END}([ \t]*(?=[\n|]|\\Z))?")


def read(data: bytes) -> Content:
    if not data.lstrip().startswith(b"{\\rtf"):
        raise Unreadable("corrupt, or not a .rtf file")
    # Some writers leave 8-bit text bare. Escaped, it is read in the code page of its font.
    escapes = {byte: f"\\'{byte:02x}" for byte in range(0x80, 0x100)}
    markup = as_shown(data.decode("latin-1")).translate(escapes)
    text = rtf_to_text(markup, errors="ignore")  # type: ignore[no-untyped-call]
    text = _NUMBER.sub(_number, _LINK.sub(_link, text))
    outline = Outline()
    runs = groupby(text.splitlines(), lambda line: line.endswith("|"))  # `|` ends each cell.
    for at, (is_table, lines) in enumerate(runs):
        if is_table:
            add_table(outline, grid_of(line[:-1].split("|") for line in lines))
        else:
            add_text(outline, "\n\n".join(lines), titled=not at)
    return outline.content()


def _link(link: re.Match[str]) -> str:
    return links.joined([(link[2] or "", links.field_target(link[1]))])


def _number(item: re.Match[str]) -> str:
    """The number goes with its clause, if nothing of that is left."""
    return item[1] if item[2] is None else ""
