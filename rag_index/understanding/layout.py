"""A question typed in the wrong keyboard layout: `rjulf jngecr` is «когда отпуск»."""

from rag_index.text import words
from rag_index.text.dictionary import is_word

_LATIN = "`qwertyuiop[]asdfghjkl;'zxcvbnm,."
_CYRILLIC = "ёйцукенгшщзхъфывапролджэячсмитьбю"
_SWITCH = str.maketrans(_LATIN + _CYRILLIC + "&", _CYRILLIC + _LATIN + "?")


def retyped(text: str) -> str:
    own = _in_words(text)
    if own > 0.5:
        return text
    switched = text.lower().translate(_SWITCH)
    return switched if _in_words(switched) > max(0.5, own + 0.3) else text


def _in_words(text: str) -> float:
    """The share of its letters that are in real words. Any two or three letters may be a name."""
    found = list(filter(str.isalpha, words(text)))
    real = [word for word in found if len(word) > 1 and is_word(word)]
    return sum(map(len, real)) / max(sum(map(len, found)), 7)
