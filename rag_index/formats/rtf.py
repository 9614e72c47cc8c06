"""Rich Text Format."""

from itertools import groupby

from striprtf.striprtf import rtf_to_text

from rag_index.formats.content import Content, Outline, Unreadable
from rag_index.formats.tables import add_table, grid_of
from rag_index.formats.text import add_text


def read(data: bytes) -> Content:
    if not data.lstrip().startswith(b"{\\rtf"):
        raise Unreadable("corrupt, or not a .rtf file")
    # Some writers leave 8-bit text bare. Escaped, it is read in the code page of its font.
    escapes = {byte: f"\\'{byte:02x}" for byte in range(0x80, 0x100)}
    markup = data.decode("latin-1").translate(escapes)
    text = rtf_to_text(markup, errors="ignore")  # type: ignore[no-untyped-call]
    outline = Outline()
    runs = groupby(text.splitlines(), lambda line: line.endswith("|"))  # `|` ends each cell.
    for at, (is_table, lines) in enumerate(runs):
        if is_table:
            add_table(outline, grid_of(line[:-1].split("|") for line in lines))
        else:
            add_text(outline, "\n\n".join(lines), titled=not at)
    return outline.content()
