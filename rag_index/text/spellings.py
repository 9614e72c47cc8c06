"""Terms that a wiki writes in the other alphabet: «слак» for Slack, "Tesla" for «Тесла»."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from rapidfuzz import fuzz, process

from rag_index.text.forms import language, stem

_LATIN = str.maketrans(
    dict(zip("абвгдежзийклмнопрстуфхцчшщыэюя", "abvgdegsiiklmnoprstufhshhhieua", strict=True))
    | dict.fromkeys("ъь", "")
)
# Spellings that the other alphabet cannot tell apart.
_SOUNDS = dict(
    re.findall(
        r"(\w+):(\w+)",
        """
        dg:g dj:g j:g  sch:h sh:h ch:h kh:h  ts:s tz:s z:s  ce:se ci:si cy:si  c:k q:k x:ks
        ph:f th:t w:v  ee:i y:i  oo:u ou:u
        """,
    )
)
_SPELLING = re.compile("|".join(sorted(_SOUNDS, key=len, reverse=True)))
_DOUBLED = re.compile(r"(.)\1")
_ENDING = re.compile(r"(?<=...)[aeiou]$")  # which a Russian stem has lost
_INNER_VOWELS = re.compile(r"(?<=.)[aeiou]")

_LATIN_WORD = re.compile(r"\b[A-Za-z]{3,20}\b")
_NAME = re.compile(r"(?<=\w )[A-Z][A-Za-z]{2,19}\b")

_ALIKE = 86
_ALIKE_BUT_FOR_VOWELS = 60
_MIN_CONSONANTS = 3


def respellings(unknown: Collection[str], vocabulary: Collection[str]) -> dict[str, str]:
    """For each term of the vocabulary that may be one of the unknown terms, that term."""
    asked = list(filter(str.isalpha, unknown))
    found: dict[str, str] = {}
    for latin in {term.isascii() for term in asked}:
        others = [known for known in vocabulary if known.isalpha() and known.isascii() != latin]
        sounds = list(map(_sound, others))
        for term in asked:
            if term.isascii() == latin:
                found |= dict.fromkeys(_transcribed(term, others, sounds), term)
    return found


def sound_key(term: str) -> str:
    """A term that its spellings in both alphabets mostly share. Empty if it would be too common."""
    consonants = _INNER_VOWELS.sub("", _sound(term)) if term.isalpha() else ""
    return f"0{consonants}" if len(consonants) >= 2 and consonants.isascii() else ""


def name_keys(text: str) -> list[str]:
    """The `sound_key` of each name: a Latin word in Russian, or a capital inside a sentence."""
    names = (_LATIN_WORD if language(text) == "ru" else _NAME).findall(text)
    return list(filter(None, dict.fromkeys(sound_key(stem(name.lower())) for name in names)))


def _transcribed(term: str, others: list[str], sounds: list[str]) -> Iterator[str]:
    own = _sound(term)
    if len(own) < 2:
        return
    skeleton = _INNER_VOWELS.sub("", own)
    for sound, likeness, at in process.extract_iter(
        own, sounds, scorer=fuzz.ratio, score_cutoff=_ALIKE_BUT_FOR_VOWELS
    ):
        same_consonants = _INNER_VOWELS.sub("", sound) == skeleton
        if likeness >= _ALIKE or (same_consonants and len(skeleton) >= _MIN_CONSONANTS):
            yield others[at]


@lru_cache(maxsize=100_000)
def _sound(term: str) -> str:
    spelt = _SPELLING.sub(lambda match: _SOUNDS[match[0]], term.translate(_LATIN))
    return _ENDING.sub("", _DOUBLED.sub(r"\1", spelt))
