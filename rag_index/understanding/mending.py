"""What a first look at the asker's own documents tells about the words of a question."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from rapidfuzz import process
from rapidfuzz.distance import OSA

from rag_index.stores.base import Candidate
from rag_index.text import normalize, stem, stems, words
from rag_index.text.dictionary import corrections, is_word
from rag_index.text.forms import WORD
from rag_index.text.spellings import respellings
from rag_index.text.terms import STOP_WORDS
from rag_index.understanding.glossary import Meanings

_SHORTEST_TYPO, _LONGEST_TYPO = 4, 24
_LONG_WORD = 9
_MOST_TYPOS = 3
_ABBREVIATION = r"[A-ZА-ЯЁ][A-ZА-ЯЁиoa&]{0,5}[A-ZА-ЯЁ]"
_DEFINED_AFTER = re.compile(rf"\((?:далее\W+(?:по тексту\W+)?)?[«\"“]?({_ABBREVIATION})[»\"”]?\)")
_DEFINED_BEFORE = re.compile(rf"\b({_ABBREVIATION})(?: \(| [—–-] |: | stands for | means )")
_REACH = 120
_LETTERS_A_WORD = 2
_COMPOUND = 12


def mended(unknown: Collection[str], candidates: Sequence[Candidate]) -> dict[str, str]:
    """For words that no passage has, the word that was meant.

    A real word is never corrected: "employer" is one letter from "employee".
    """
    odd = [word for word in unknown if word.isalpha() and not is_word(word)][:_MOST_TYPOS]
    if not odd:
        return {}
    texts = (
        f"{each.passage.topic(each.document.title)} {each.passage.text}" for each in candidates
    )
    used = Counter(word for text in texts for word in WORD.findall(text))
    by_stem = {stem(normalize(word)): word for word, _ in reversed(used.most_common())}
    found = {}
    for word in odd:
        transcribed = (by_stem[term] for term in respellings({word, stem(word)}, by_stem))
        if meant := next(transcribed, None) or _corrected(word, by_stem):
            found[word] = meant
    return found


def defined(question: str, candidates: Sequence[Candidate]) -> Meanings:
    """Abbreviations that the passages spell out, whichever form the question has."""
    asked, stemmed = set(words(question)), f" {' '.join(stems(question))} "
    found = {}
    for short, long in {pair for each in candidates for pair in _definitions(each.passage.text)}:
        if normalize(short) in asked - STOP_WORDS:
            found[short] = (long,)
        elif f" {' '.join(stems(long))} " in stemmed:
            found[long] = (short,)
    return dict(sorted(found.items()))


def _corrected(typo: str, by_stem: Mapping[str, str]) -> str | None:
    if not _SHORTEST_TYPO <= len(typo) <= _LONGEST_TYPO:
        return None
    known = corrections(typo)
    if used := next((word for word in known if stem(word) in by_stem), None):
        return used
    written = [normalize(word) for word in by_stem.values()]
    slips = 2 if len(typo) >= _LONG_WORD else 1
    if near := process.extractOne(typo, written, scorer=OSA.distance, score_cutoff=slips):
        return near[0]
    # A short one may as well be slang or a name.
    return known[0] if known and len(typo) > _SHORTEST_TYPO + 1 else None


def _definitions(text: str) -> Iterator[tuple[str, str]]:
    for match in _DEFINED_AFTER.finditer(text):
        before = words(text[max(0, match.start() - _REACH) : match.start()])
        if long := _spelling(match[1][::-1], before[::-1]):
            yield match[1], " ".join(reversed(long))
    for match in _DEFINED_BEFORE.finditer(text):
        if long := _spelling(match[1], words(text[match.end() : match.end() + _REACH])):
            yield match[1], " ".join(long)


def _spelling(letters: str, following: Sequence[str]) -> Sequence[str]:
    """The words that begin with these letters, with the short words between them."""
    left = normalize(letters).replace("&", "")
    for count, word in enumerate(following, 1):
        if word[0] in left[:_LETTERS_A_WORD]:
            left = left[left.index(word[0]) + 1 :]
            # One word may give two letters, as «документооборот» does in КЭДО.
            if not left or (
                count > 1 and len(left) == 1 and len(word) > _COMPOUND and left in word
            ):
                return following[:count] if count > 1 else ()
        elif len(word) > 3 or count == 1 or word in ("the", "a"):
            break
    return ()
