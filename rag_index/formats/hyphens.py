"""Joining wrapped lines. A hyphen at a line's end may be the author's or the typesetter's."""

import re
from collections.abc import Container, Sequence
from itertools import pairwise

from rag_index.text.dictionary import is_word

_HYPHENS = ("-", "\u2010")
_SOFT_HYPHEN = "\u00ad"
_ADDRESS = re.compile(r"[@_\\]|://|www\.|\w\.[a-z]{2,4}\b|/.*/")
_CONJUNCTIONS = frozenset({"and", "or", "и", "или"})
_NEARBY = 200


def unwrapped(lines: Sequence[str], compounds: Container[str] = ()) -> str:
    """`compounds` are the words that the document writes with a hyphen, in lower case."""
    return "".join(_ended(line, below, compounds) for line, below in pairwise(lines)) + lines[-1]


def _ended(line: str, below: str, compounds: Container[str]) -> str:
    if line.endswith(_SOFT_HYPHEN):
        return line[:-1]
    if not (line.endswith(_HYPHENS) and line[-2:-1].isalnum()):
        return line + " "
    before, after = line[-_NEARBY:-1].split()[-1], below[:_NEARBY].split()[0]
    if after in _CONJUNCTIONS:  # "pre- and post-sales"
        return line + " "
    head, tail = re.split(r"\W", before)[-1].lower(), re.split(r"\W", after)[0]
    is_real = (
        not (head.isalpha() and tail.isalpha() and tail.islower())
        or _ADDRESS.search(before + after)
        or f"{head}-{tail}" in compounds
        or _is_compound(head, tail)
    )
    return line if is_real else line[:-1]


def _is_compound(head: str, tail: str) -> bool:
    if len(head) == 1:  # No typesetter leaves one letter behind.
        return True
    if head.isascii() != tail.isascii():  # «email-рассылка»
        return True
    if is_word(head + tail):
        return False
    return is_word(f"{head}-{tail}") or (is_word(head) and is_word(tail) and tail != "ing")
