"""Bytes to text."""

import re

from charset_normalizer import from_bytes

from rag_index.formats.content import Unreadable

# With every code page to choose from, short Russian texts are taken for other languages.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252", "cp866"]
# The detector confuses these two, whose capital and small letters lie in each other's places.
_CAPITALISED_WORD = {
    "cp1251": re.compile(rb"(?<![\xc0-\xff])[\xc0-\xdf][\xe0-\xff]{3}"),
    "koi8_r": re.compile(rb"(?<![\xc0-\xff])[\xe0-\xff][\xc0-\xdf]{3}"),
}


def decode(data: bytes) -> str:
    """The text, with `\\n` for every line end."""
    cyrillic = max(_CAPITALISED_WORD, key=lambda e: len(_CAPITALISED_WORD[e].findall(data[:65536])))
    # The default threshold of disorder refuses real pages that are full of markup.
    match = from_bytes(data, cp_isolation=[*_ENCODINGS, cyrillic], threshold=0.4).best()
    if match is None:
        raise Unreadable("not text in a known encoding: save it as UTF-8")
    return str(match).replace("\r\n", "\n").replace("\r", "\n")
