"""Does a sentence that a model wrote say only what its sources say?

A false alarm costs little, since the verbatim answer goes out instead. So every check leans
towards refusing.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gateway.knowledge import facts, retelling
from gateway.knowledge.facts import Quantity
from rag_index.encoders import Embedder
from rag_index.text import language, stem, stems, terms, words

_MIN_SIMILARITY = 0.6
_MIN_SIMILARITY_TRANSLATED = 0.7
_MIN_SOURCED_TERMS = 0.7
# These change a rule even where the source has no opposite: "must" for "can", "over" for "up to".
_LIMITS = {"before", "after", "minimum", "maximum", "more", "less", "must", "optional"}
_STEP = re.compile(r"\A\d+[.)] ")  # The number of a step is not one of its facts.
_CLAUSE_END = re.compile(r"[;.!?]\s|,?\s(?:but|unless|however|although|но|однако|хотя|а)\s|,\s")


@dataclass(frozen=True, slots=True)
class Claim:
    text: str
    sources: Sequence[str]
    """The sentences that it cites."""
    topic: str = ""
    """The titles and headings above those sentences."""


def flaw(claim: Claim, question: str, embedder: Embedder) -> str | None:
    """The first way in which the claim departs from its sources, or `None`."""
    claim = replace(claim, sources=[_STEP.sub("", source) for source in claim.sources])
    cited = " ".join(claim.sources)
    known = f"{claim.topic}. {cited}"
    translated = language(claim.text) != language(cited)
    if not facts.addresses(claim.text) <= facts.addresses(known):
        return "address"
    if not _numbers_agree(claim.text, cited, translated):
        return "number"
    if not facts.dates(claim.text) <= facts.dates(known):
        return "date"
    if not _names_agree(claim.text, known, translated):
        return "name"
    if not _polarity_agrees(claim, translated):
        return "negation"
    if not _means_the_same(claim, question, translated, embedder):
        return "meaning"
    if retelling.changes_a_condition(claim.text, cited, question, translated):
        return "condition"
    return None


def _numbers_agree(text: str, cited: str, translated: bool) -> bool:
    claimed, given = facts.quantities(text), facts.quantities(cited)
    if not facts.units(text) <= facts.units(cited):
        return False
    if not facts.single_units(text) <= facts.single_units(cited):
        return False
    if translated and claimed:
        # Words cannot tell which number is which, so all must be there, in order.
        return len(claimed) == len(given) and all(map(_equal, claimed, given))
    return all(_is_given(quantity, given) for quantity in claimed)


def _equal(one: Quantity, other: Quantity) -> bool:
    return one.value == other.value and _comparable(one, other)


def _comparable(one: Quantity, other: Quantity) -> bool:
    return one.unit == other.unit or None in (one.unit, other.unit)


def _is_given(claimed: Quantity, given: list[Quantity]) -> bool:
    """It must be the number for that very thing, and not its neighbour in a table row."""
    rivals = [(len(claimed.about & one.about), one) for one in given if _comparable(claimed, one)]
    closest = max((shared for shared, _ in rivals), default=0)
    return any(shared == closest and _equal(claimed, one) for shared, one in rivals)


def _names_agree(text: str, known: str, translated: bool) -> bool:
    names = facts.names(text)
    # An ordinary first word has no match in another language either.
    ordinary = names and text.startswith(names[0]) and names[0].isascii()
    if ordinary and (translated or retelling.is_light(names[0].lower())):
        del names[0]
    return {stem(word) for name in names for word in words(name)} <= set(stems(known))


def _polarity_agrees(claim: Claim, translated: bool) -> bool:
    cited = " ".join(claim.sources)
    given = facts.leanings(cited)
    added = facts.leanings(claim.text) - given
    if added & _LIMITS or any(facts.opposite(side) in given for side in added):
        return False
    if translated:
        return facts.polarity(claim.text) == facts.polarity(cited)
    if facts.affirmed(claim.text) & (set(terms(cited)) - facts.affirmed(cited)):
        return False
    originals = [clause for source in claim.sources for clause in _CLAUSE_END.split(source)]
    for clause in _CLAUSE_END.split(claim.text):
        own = set(terms(clause))
        shared = [len(own.intersection(terms(original))) for original in originals]
        closest = (
            original for original, n in zip(originals, shared, strict=True) if n == max(shared)
        )
        if facts.polarity(clause) not in map(facts.polarity, closest):
            return False
    return True


def _means_the_same(claim: Claim, question: str, translated: bool, embedder: Embedder) -> bool:
    own = terms(facts.without_quantities(claim.text))
    cited = " ".join(claim.sources)
    if not (own and terms(cited)):
        return False
    if translated:
        if retelling.adds_clauses(claim.text, cited, embedder):
            return False
    else:
        if retelling.adds_words(claim.text, cited, f"{claim.topic} {question}", embedder):
            return False
        # The question's words make for a natural answer, but may carry a false premise: they
        # are excused at half weight.
        sourced, asked = set(terms(f"{claim.topic} {cited}")), set(terms(question))
        weight = sum(1 if term in sourced else 0.5 if term in asked else 0 for term in own)
        if weight < _MIN_SOURCED_TERMS * len(own):
            return False
        if weight == len(own):
            return True
    vector, *originals = embedder.embed([claim.text, *dict.fromkeys([cited, *claim.sources])])
    least = _MIN_SIMILARITY_TRANSLATED if translated else _MIN_SIMILARITY
    return any(vector @ original >= least for original in originals)
