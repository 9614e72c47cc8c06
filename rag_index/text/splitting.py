"""Sentence boundaries."""

import razdel
import sentencex

from rag_index.text.forms import language


def sentences(text: str) -> list[str]:
    """The sentences of `text`, verbatim. A line break always ends one."""
    found: list[str] = []
    for line in text.splitlines():
        if language(line) == "ru":  # Only razdel keeps «ст. 81» whole.
            found.extend(sentence.text for sentence in razdel.sentenize(line))
        else:
            found.extend(sentencex.segment("en", line))
    return [stripped for sentence in found if (stripped := sentence.strip())]
