"""Bytes to text."""

from charset_normalizer import from_bytes

from rag_index.formats.content import Unreadable

# With every code page to choose from, short Russian texts are taken for other languages.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_32", "cp1251", "cp1252", "cp866"]


def decode(data: bytes) -> str:
    """The text, with `\\n` for every line end."""
    # The default threshold of disorder refuses real pages that are full of markup.
    match = from_bytes(data, cp_isolation=_ENCODINGS, threshold=0.4).best()
    if match is None:
        raise Unreadable("not text in a known encoding: save it as UTF-8")
    return str(match).replace("\r\n", "\n").replace("\r", "\n")
