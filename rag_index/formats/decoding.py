"""Bytes to text."""

import chardet

from rag_index.formats.content import Unreadable

# With every code page to choose from, short Russian texts are taken for other languages.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1251", "cp1252", "koi8-r", "cp866"),
)


def decode(data: bytes) -> str:
    """The text, with `\\n` for every line end."""
    encoding = chardet.detect(
        data,
        max_bytes=max(len(data), 1),  # By default, only the start of a file counts.
        include_encodings=_ENCODINGS,
        no_match_encoding=None,
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise Unreadable("not text in a known encoding: save it as UTF-8")
    try:
        return data.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        raise Unreadable(f"damaged or cut off at byte {error.start}: save it again") from error
