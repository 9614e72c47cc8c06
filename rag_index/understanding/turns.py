"""Questions that lean on an earlier one, and questions that are two."""

import re

from rag_index.text import normalize, terms, words
from rag_index.understanding.fillers import without_fillers
from rag_index.understanding.question import tidied

_GOES_ON = re.compile(
    r"^\W*(?:а|и|но|или|тогда|еще|если|для|and|but|or|also|then|even|same|what if"
    r"|(?:what|how) about)\b"
    r"|\b(?:тоже|too|as well|instead)\W*$"
)
_POINTS_BACK = re.compile(
    r"\b(?:это|этого|этом|этим|там|туда|оттуда|он|она|оно|они|его|ее|их|ему|ей|им|него|нее|них|нему"
    r"|ней|ним|нем|it|its|that|those|these|they|them|one|ones|(?<!is )(?<!are )there)\b"
)
_MOST_TERMS = 4
_MOST_CHARS = 300
_ASKS = (
    r"как\w*|когда|где|куда|кто|кому|кого|что|чем|сколько|можно|нужн\w+|надо|есть ли|почему"
    r"|(?:за|на|до|с|со|у|в|во|через|к) (?:сколько|скольки|как\w+|кого|кем|кому|что)"
    r"|how|what|whats|when|where|who|which|why|can|do|does|is|are|will"
)
_ASKING = frozenset(words("сколько когда где куда кто какой какая какие when where who much many"))
_SECOND_HALF = re.compile(rf"(?i)(?:,? +(?=(?:и|and) (?:{_ASKS})\b)|(?<=\?) +(?=(?:и|а|and) ))")
# With no "and" between them, both must open as questions do: the first may be only «есть минутка?»
_OPENS = r"(?:как\w*|когда|где|куда|кто|кому|что|сколько|how|what|when|where|who|which)\b"
_TWO_IN_A_ROW = re.compile(rf"(?i)({_OPENS}(?: +[^ ?]+){{2,}}\?) +({_OPENS}.+)")


def is_follow_up(question: str) -> bool:
    """It may need the question before it: «а в Казани?», "how do I request one"."""
    text = normalize(tidied(question[:_MOST_CHARS]))
    if _GOES_ON.search(text) or not terms(text):
        return bool(words(text))
    # In "my laptop died, who fixes it" the pronoun has its noun.
    pronoun = _POINTS_BACK.search(text)
    return bool(pronoun) and "," not in text and len(terms(text)) <= _MOST_TERMS


def has_follow_up(text: str) -> bool:
    """Whether it is several turns that were joined."""
    before, _, last = text.rstrip("?!. ").rpartition("? ")
    return bool(terms(without_fillers(before))) and is_follow_up(last)


def can_stand_alone(question: str) -> bool:
    """«а сколько дней отпуска» can, and «а в Казани?» cannot, even if it was once asked so."""
    count = len(terms(question))
    return count > 2 or (count == 2 and not _ASKING.isdisjoint(words(question)))


def halves(question: str) -> list[str]:
    """The two questions that it joins, or itself."""
    if len(question) > _MOST_CHARS:
        return [question]
    both = _TWO_IN_A_ROW.fullmatch(question)
    parts = list(both.groups()) if both else _SECOND_HALF.split(question, maxsplit=1)
    return parts if all(terms(without_fillers(part)) for part in parts) else [question]
