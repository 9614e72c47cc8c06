"""Which editions may answer one question."""

import re
from collections.abc import Callable, Collection, Sequence
from datetime import date
from typing import Literal

from rag_index.documents import DocumentInfo
from rag_index.editions.dates import dates
from rag_index.editions.phrases import versions
from rag_index.stores.base import Candidate
from rag_index.text import normalize, terms

Standing = Literal["in force", "asked for", "doubtful"]
Readable = Callable[[Collection[str]], list[DocumentInfo]]
"""Those of some documents, by id, that the asker may read."""

_DOCUMENT = (
    r"(?:polic|version|edition|revision|rules|procedure|handbook|standard|guide|terms|rates|criteria"
    r"|положени|редакци|верси|правил|политик|регламент|инструкци|порядк|услови|приказ|тариф)"
)
_PAST = re.compile(
    rf"\b(?:old|older|previous|former|earlier|prior|superseded|repealed|last year.?s"
    rf"|стар(?:ом|ой|ых|ому|ым|ое|ая|ые)|прежн\w+|предыдущ\w+|прошл\w+|отмененн\w+)"
    rf" (?:\S+ ){{0,3}}{_DOCUMENT}"
    r"|\bused to be\b|\b(?:раньше|ранее|прежде) был|\bбыл\w? (?:\S+ ){0,3}(?:раньше|ранее|прежде)\b"
)
_BEFORE = re.compile(r"\b(?:before|prior to|до) 20\d\d\b")
"""That year's edition is the one that is not meant."""
_FUTURE = re.compile(rf"\b(?:upcoming|future|next|будущ\w+|следующ\w+) (?:\S+ ){{0,3}}{_DOCUMENT}")
_PRESENT = re.compile(
    r"\b(?:now|nowadays|today|current|currently|these days|this year|(?:the|in) (?:new|latest)"
    r"|сейчас|теперь|сегодня|в этом году|(?:в|по) нов(?:ом|ой|ому|ым|ых)|действующ\w+|текущ\w+)\b"
)
_ANOTHER_TIME = re.compile(
    rf"\b(?:{_DOCUMENT}|(?:was|were|did|will|был\w?|буд[еу]т|стан[еу]т|действовал\w?)\b"
    r"|по \w+ 20\d\d)"
)


class Choice:
    def __init__(self, turns: Sequence[str], today: date, readable: Readable) -> None:
        """`turns` are the question, after any that it follows up."""
        asked = list(map(normalize, turns))
        self._question = " ".join(asked)
        # "And now?" ends what an earlier turn said of the time.
        self._time = next(filter(_names_a_time, reversed(asked)), "")
        self._today = today
        self._readable = readable

    def among(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        """Without the editions that give way to another which the asker may read."""
        aside = {c.document.id: c.document for c in candidates if not self._counts(c.document)}
        if not aside:
            return list(candidates)
        others = {other for each in aside.values() for other in each.status.instead}
        readable = {each.id for each in self._readable(others)}
        dropped: set[str] = set()
        for each in aside.values():
            instead = each.status.instead
            # "The previous policy" is the last that has ended, and not all of them.
            is_last = not any(self._has_ended(aside.get(other)) for other in instead)
            if self._names(each) or (self._asks_for(each) and is_last):
                dropped.update(other for other in instead if not self._names(aside.get(other)))
            elif readable.intersection(instead) or (self._has_ended(each) and not instead):
                dropped.add(each.id)
        return [candidate for candidate in candidates if candidate.document.id not in dropped]

    def standing(self, document: DocumentInfo) -> Standing:
        """Of a document that `among` has left."""
        if self._counts(document):
            return "in force"
        return "asked for" if self._asks_for(document) else "doubtful"

    def rivals(self, document: DocumentInfo) -> list[DocumentInfo]:
        """Those that the asker may read, unless the question names what only this one is about."""
        status = document.status
        if not status.rivals or {*terms(self._question), *self._marks()} & set(status.marks):
            return []
        return list(filter(self._counts, self._readable(status.rivals)))

    def _counts(self, document: DocumentInfo) -> bool:
        return document.status.is_in_force(self._today)

    def _has_ended(self, document: DocumentInfo | None) -> bool:
        return document is not None and document.status.has_ended(self._today)

    def _asks_for(self, document: DocumentInfo) -> bool:
        cue = _PAST if self._has_ended(document) else _FUTURE
        return self._names(document) or (not self._marks() and bool(cue.search(self._time)))

    def _names(self, document: DocumentInfo | None) -> bool:
        return document is not None and not self._marks().isdisjoint(document.status.marks)

    def _marks(self) -> set[str]:
        """A year counts only if the question is about that time: "I joined in 2023" is not."""
        days = dates(_BEFORE.sub("", self._time)) if _ANOTHER_TIME.search(self._question) else []
        return {each.iso[:4] for each in days} | {f"v{number}" for number in versions(self._time)}


def _names_a_time(turn: str) -> bool:
    cues = (_PAST, _PRESENT, _FUTURE)
    return bool(dates(turn) or versions(turn)) or any(cue.search(turn) for cue in cues)
