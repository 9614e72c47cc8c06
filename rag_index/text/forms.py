"""Forms of a word that compare equal whatever its case, spelling or inflection."""

import re
import threading
import unicodedata
from functools import cache, lru_cache
from typing import Any, Literal

import regex
import Stemmer

Language = Literal["ru", "en"]

WORD = re.compile(r"[^\W_]+")
_UNSEEN = regex.compile(r"[\p{Default_Ignorable_Code_Point}\u0300\u0301]")
# NFKC sorts a run of combining marks in quadratic time, and no language needs thirty.
_PILED_MARKS = regex.compile(r"([\p{M}\uff9e\uff9f]{30})[\p{M}\uff9e\uff9f]+")
_CYRILLIC = re.compile(r"[а-яёіїєґ]", re.IGNORECASE)

_STEMMERS = {"ru": Stemmer.Stemmer("russian", 0), "en": Stemmer.Stemmer("english", 0)}
_stemming = threading.Lock()  # A Snowball stemmer keeps the word that it is working on.


def normalize(text: str) -> str:
    """Lower case, ё as е, plain letter shapes, and no invisible characters or stress marks."""
    composed = unicodedata.normalize("NFKC", _PILED_MARKS.sub(r"\1", text))
    return _UNSEEN.sub("", composed).casefold().replace("ё", "е")


def words(text: str) -> list[str]:
    """The normalised runs of letters and digits."""
    return WORD.findall(normalize(text))


def language(text: str, default: Language = "en") -> Language:
    """Russian if a quarter of the words are Cyrillic, since it is full of Latin product names."""
    found = [word for word in WORD.findall(text) if not word.isdigit()]
    if not found:
        return default
    cyrillic = sum(1 for word in found if _CYRILLIC.match(word))
    return "ru" if cyrillic * 4 >= len(found) else "en"


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """The Snowball stem of a normalised word: quick, and loose enough for search."""
    with _stemming:
        return str(_STEMMERS["ru" if _CYRILLIC.search(word) else "en"].stemWord(word))


def stems(text: str) -> list[str]:
    return [stem(word) for word in words(text)]


@lru_cache(maxsize=50_000)
def lemmas(word: str) -> frozenset[str]:
    """Every dictionary form that a normalised word may have; for English, its stem.

    Two words are inflections of each other when their lemmas meet.
    """
    if not _CYRILLIC.search(word):
        return frozenset({stem(word)})
    return frozenset(normalize(form) for form in morphology().normal_forms(word))


@cache
def morphology() -> Any:
    """The Russian dictionary, loaded on first use."""
    import pymorphy3

    return pymorphy3.MorphAnalyzer()
