"""Who was at which batches, and so what may be shown to everyone now in the call."""

from collections.abc import Iterable
from itertools import islice

from pydantic import BaseModel

from gateway.analysis.notes.note import Span
from gateway.analysis.speech import short_digest

_MOST_PEOPLE = 2000
_MOST_STAYS = 8


class Attendance(BaseModel):
    """Bounded by forgetting, which can only hide more: who is forgotten counts as new."""

    batch: int = 0
    stays: dict[str, list[Span]] = {}
    overflowed: bool = False

    def record(self, participants: Iterable[str]) -> int:
        """Count a new batch with these participants at it, and return its number."""
        self.batch += 1
        ids = list(islice(participants, _MOST_PEOPLE + 1))
        self.overflowed = len(ids) > _MOST_PEOPLE
        for person in {short_digest(each) for each in ids[:_MOST_PEOPLE]}:
            stays = self.stays.pop(person, [])
            first = stays.pop().first if stays and stays[-1].last == self.batch - 1 else self.batch
            self.stays[person] = [*stays, Span(first, self.batch)][-_MOST_STAYS:]
        for longest_gone in list(self.stays)[:-_MOST_PEOPLE]:
            del self.stays[longest_gone]
        return self.batch

    def witnessed(self, spans: Iterable[Span]) -> set[Span]:
        """Those that everyone at the latest batch was there for, from first to last."""
        histories = {tuple(s) for s in self.stays.values() if s[-1].last == self.batch}
        if self.overflowed or not histories:
            histories = {(Span(self.batch, self.batch),)}
        return {
            span
            for span in set(spans)
            if all(
                any(stay.first <= span.first and span.last <= stay.last for stay in history)
                for history in histories
            )
        }
