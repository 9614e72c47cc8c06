"""Whether something is a Russian or an English word."""

from functools import cache
from typing import TYPE_CHECKING

from rag_index.text.forms import morphology

if TYPE_CHECKING:
    from spellchecker import SpellChecker

_RUSSIAN = "оеаинтсрвлкмдпуяыьгзбчйхжшюцщэфъ"


def is_word(word: str) -> bool:
    """In lower case."""
    return word in _english() if word.isascii() else bool(morphology().word_is_known(word))


def corrections(typo: str) -> list[str]:
    """The words that are one slip away. In English the commonest comes first."""
    if typo.isascii():
        found = _english().known(_english().edit_distance_1(typo))
        return sorted(found, key=lambda word: (-_english()[word], word))
    cuts = [(typo[:at], typo[at:]) for at in range(1, len(typo) + 1)]
    slips = [head + tail[1::-1] + tail[2:] for head, tail in cuts]
    slips += [head + tail[1:] for head, tail in cuts]
    slips += [head + new + tail[by:] for by in (0, 1) for new in _RUSSIAN for head, tail in cuts]
    return list(filter(is_word, dict.fromkeys(slips)))


@cache
def _english() -> "SpellChecker":
    from spellchecker import SpellChecker

    return SpellChecker("en")
