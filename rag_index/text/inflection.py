"""The forms that a Russian, Ukrainian or English word can take.

Forms are generated rather than compared by stem, because stems join unrelated words:
"termination" with "terminal", «суд» with «судя».
"""

from dataclasses import dataclass

import regex

from rag_index.text.forms import morphology, stem

_CYRILLIC = regex.compile(r"\p{Cyrillic}+")
_LATIN = regex.compile(r"[a-z]+")


@dataclass(frozen=True, slots=True)
class Forms:
    """A word's forms, in lower case and with «е» for «ё»."""

    certain: frozenset[str]
    ukrainian: frozenset[str] = frozenset()
    """Forms that are some other word in Russian, as «позови» is."""


def inflect(word: str) -> Forms:
    """Every form of a lower-case word, which may itself be inflected."""
    if _LATIN.fullmatch(word):
        return Forms(frozenset(_english(word)))
    if not _CYRILLIC.fullmatch(word):
        return Forms(frozenset({word}))
    known = morphology().word_is_known
    russian = _russian(word)
    certain = {word} | (russian if known(word) else set())
    guessed = (russian | _ukrainian(word)) - certain
    taken = {form for form in guessed if known(form)}
    return Forms(frozenset(certain | (guessed - taken)), frozenset(taken))


def _russian(word: str) -> set[str]:
    parses = morphology().parse(word)
    headwords = [parse for parse in parses if parse.normal_form.replace("ё", "е") == word]
    # For a word that the dictionary lacks, any other reading is a guess at a different word.
    readings = headwords or [parse for parse in parses if parse.is_known]
    return {form.word.replace("ё", "е") for parse in readings for form in parse.lexeme}


# The only Ukrainian dictionary is under the GPL, so the paradigms are spelled out:
# a headword's ending, then what can take its place. The first ending that fits is used.
_UKRAINIAN = {
    "ння": "нню нні нням ннями ннях нь",
    "ість": "ості істю остей остям остями остях",
    "увати": "ую уєш ує уємо уєте ують уй уйте ував увала увало ували ований ована овані овано",
    "ювати": "юю юєш ює юємо юєте юють юй юйте ював ювала ювало ювали ьований ьована ьовано",
    "ити": "ю у иш ить имо ите ять ать и іть ив ила ило или ений ена ене ені ено",
    "ти": "ю єш є ємо єте ють й йте в ла ло ли ний на не ні но",
    "ий": "а е і у ого ому им ім ої ій ою их ими",
    "ія": "ії ію ією ій іям іями іях",
    "ець": "ця цю цем ці цеві ців цям цями цях",
    "ок": "ка ку ком кові ки ків кам ками ках оку оком оки оків",
    "га": "ги зі гу гою г гам гами гах",
    "ка": "ки ці ку кою к ок кам ками ках",
    "ха": "хи сі ху хою х хам хами хах",
    "а": "и і у ою ею ам ами ах -",
    "я": "і ю ею ь ям ями ях",
    "о": "а у ом і ам ами ах -",
    "ь": "я ю ем еві і ів ей ям ями ях",
    "ір": "ору ора ором орі ори орів орам орами орах",
    "ар": "ара ару аром ари арів арі аря арю арем арям арями арях",
    "": "а у ом ем ові і и ів ам ами ах",
}
_NOT_A_HEADWORD = tuple("еєиіїуюыэй")


def _ukrainian(word: str) -> set[str]:
    ending = next(ending for ending in _UKRAINIAN if word.endswith(ending))
    root = word.removesuffix(ending)
    if len(root) < 2 or (not ending and (len(root) < 3 or word.endswith(_NOT_A_HEADWORD))):
        return set()
    return {root + other.strip("-") for other in _UKRAINIAN[ending].split()}


_IRREGULAR = [
    frozenset(row.split())
    for row in """
    be am is are was were been being, have has had having, do does did done doing,
    go goes went gone going, break broke broken, bring brought, buy bought, catch caught,
    choose chose chosen, come came, deal dealt, drive drove driven, find found,
    forbid forbade forbidden, forget forgot forgotten, get got gotten, give gave given,
    hide hid hidden, hold held, keep kept, know knew known, lay laid, leave left, lend lent,
    lie lying, lose lost, make made, meet met, pay paid, run ran, say said, see saw seen,
    sell sold, send sent, speak spoke spoken, spend spent, steal stole stolen,
    sue suing, take took taken, tell told, think thought, win won, withdraw withdrew withdrawn,
    write wrote written, child children, man men, person people, woman women
    """.split(",")  # noqa: SIM905
]


def _english(word: str) -> set[str]:
    found = {word}.union(*(row for row in _IRREGULAR if word in row))
    for seed in list(found):
        # Spelling rules overshoot ("fines" gives "fin"), so the stemmer vets their output.
        tried = {form for base in _english_bases(seed) for form in _english_endings(base)}
        found |= {form for form in tried if stem(form) == stem(seed)}
    return found.union(*(row for row in _IRREGULAR if row & found))


def _english_bases(word: str) -> set[str]:
    bases = {word}
    for ending in ("s", "es", "ed", "ing"):
        if word.endswith(ending) and len(root := word.removesuffix(ending)) > 1:
            bases |= {root, root + "e", root[:-1], root[:-1] + "y"}
    return bases


def _english_endings(base: str) -> set[str]:
    roots = {base, base + base[-1], base.removesuffix("e")}
    if base.endswith("y"):
        roots.add(base[:-1] + "i")
    return {base, base + "s"} | {root + end for root in roots for end in ("es", "ed", "ing")}
