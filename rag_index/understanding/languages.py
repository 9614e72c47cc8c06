"""The language in which somebody asks."""

from rag_index.text import Language, language, words
from rag_index.text.terms import STOP_WORDS
from rag_index.understanding.layout import retyped

_MOST_CHARS = 2000


def language_asked(question: str, usual: Language) -> Language:
    """People of any language type "vpn" or "Jira admin", so that shows none."""
    text = retyped(question[:_MOST_CHARS])
    found = words(text)
    if language(text, usual) == "ru":
        return "ru"
    return "en" if len(found) > 2 or STOP_WORDS.intersection(found) else usual
