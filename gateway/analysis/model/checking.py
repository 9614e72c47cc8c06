"""Does a sentence of the minutes say only what the lines that it cites say?

Speech is retold more freely than a document, so a few new words are allowed. A false alarm costs
little: the quotation is shown instead.
"""

import re
from collections.abc import Sequence

from gateway.analysis.notes.speaker_names import SpeakerNames
from gateway.analysis.speech import fold
from gateway.knowledge import facts, retelling
from rag_index.text import sentences, stem, terms, words

_MOST_NEW_WORDS = 1 / 3
_ROOT_CHARS = 5
_DECIDING = re.compile(r"\b(?:decid|decision|agreed|approved|реш[еи][нл]|договорил|утвер[дж])")
_MARK = re.compile(r"\((?:task|decision|risk)\)")
_ORDINAL = re.compile(
    r"\b(\w+дцат)(?:ы[йем]|о[гмей]\w?|ая|ую)\b|\b(eleven|twelf|\w+teen|\w+tie)th\b"
)
_ORDINARY_OPENING = re.compile(r"[A-Za-z]+\b(?! (?:will|is to|to|agreed|decided|said|asked)\b|')")
"""English has no dictionary here to tell a name from any other first word."""
# What minutes add of their own, in any form.
_FRAME = """
    team participants group meeting discuss talk decide decision agree plan risk concern issue task
    possible potential due because regarding instead new up out
    команда участники встреча обсудить обсуждать обсуждение решить решение принять договориться
    план планировать риск проблема задача возможный возможно вопрос вместо новый будет из-за
"""


def flaw(
    text: str, cited: Sequence[str], speakers: Sequence[str] = (), *, is_settled: bool = True
) -> str | None:
    """The first way in which it departs from them. `is_settled`: they seem to settle something."""
    source = ". ".join(cited)
    if not (terms(text) and cited):
        return "empty"
    if not facts.addresses(text) <= facts.addresses(source):
        return "address"
    if not _figures_agree(text, source):
        return "figure"
    if (called := _names_called(text, source, speakers)) is None:
        return "name"
    if not _polarity_agrees(text, cited):
        return "negation"
    if _DECIDING.search(fold(text)) and not is_settled:
        return "not decided"
    return None if _is_sourced(text, source, called) else "meaning"


def is_copied(text: str, speakers: Sequence[str]) -> bool:
    """Asked for one phrase, a small model often gives back the transcript with its labels."""
    is_labelled = _MARK.search(text) or any(f"{name}:" in text for name in speakers)
    return bool(is_labelled) or len(sentences(text)) > 1


def _is_sourced(text: str, source: str, names: Sequence[str]) -> bool:
    content = retelling.content(_ORDINAL.sub("", fold(text)))
    own, given = retelling.lacking(content, [*words(_FRAME), *names]), words(source)
    roots = {word[:_ROOT_CHARS] for word in given}
    new = [word for word in retelling.lacking(own, given) if word[:_ROOT_CHARS] not in roots]
    return bool(own) and len(new) <= _MOST_NEW_WORDS * len(own)


def _figures_agree(text: str, source: str) -> bool:
    """A number may be turned from words into digits."""
    claimed, given = (
        {each.value for each in facts.quantities(_ORDINAL.sub(_counted, fold(part)))}
        for part in (text, source)
    )
    return claimed <= given and facts.dates(text) <= facts.dates(source)


def _counted(ordinal: re.Match[str]) -> str:
    """«Семнадцатого» gives «семнадцать», and "twentieth" gives "twenty"."""
    if ordinal[1]:
        return f"{ordinal[1]}ь"
    return {"twelf": "twelve"}.get(ordinal[2], ordinal[2].replace("tie", "ty"))


def _names_called(text: str, source: str, speakers: Sequence[str]) -> list[str] | None:
    """The names in the text, or `None` if one of them neither spoke nor was spoken of."""
    known = {stem(word) for word in words(" ".join([source, *speakers]))}
    names = facts.names(text)
    if names and _ORDINARY_OPENING.match(text) and text.startswith(names[0]):
        del names[0]
    for name in names:
        is_said = stem(fold(name)) in known
        if not is_said and not any(word in SpeakerNames({"": name}) for word in words(source)):
            return None
    return words(" ".join([*names, *speakers]))


def _polarity_agrees(text: str, cited: Sequence[str]) -> bool:
    source = ". ".join(cited)
    given = facts.leanings(source)
    if any(facts.opposite(side) in given for side in facts.leanings(text) - given):
        return False
    if facts.polarity(text)[0] and not any(facts.polarity(line)[0] for line in cited):
        return False
    affirmed = [term for line in cited for term in facts.affirmed(line)]
    new = retelling.lacking(list(facts.affirmed(text)), affirmed)
    return retelling.lacking(new, terms(source)) == new
