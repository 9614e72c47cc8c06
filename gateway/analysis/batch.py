"""All that can be made of one request without a model or a database."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self

from gateway.analysis.compliance.findings import Breach
from gateway.analysis.compliance.rules import check
from gateway.analysis.notes.extraction import Extract, extract
from gateway.analysis.notes.roster import Roster
from gateway.analysis.room import Room
from gateway.analysis.speech import Line
from gateway.analysis.transcript import Transcript, masked_name
from gateway.contract import AnalysisRequest, Finding
from gateway.runtime import Deadline

_MOST_NAMES = 300


@dataclass(frozen=True, slots=True)
class Batch:
    lines: list[Line]
    """Every segment, and the chat messages not read before. Masked."""
    fresh: list[Line]
    tail: list[Line]
    breaches: list[Breach]
    notices: list[Finding]
    extract: Extract
    beginnings: dict[str, str]
    """See `Transcript.beginnings`."""

    @property
    def speakers(self) -> set[str]:
        return {line.speaker for line in (*self.lines, *self.tail) if line.speaker}

    def without(self, speakers: Collection[str | None]) -> Self:
        """Topics mix everyone's words, so none are left."""
        return replace(
            self,
            lines=[line for line in self.lines if line.speaker not in speakers],
            fresh=[line for line in self.fresh if line.speaker not in speakers],
            tail=[line for line in self.tail if line.speaker not in speakers],
            breaches=[breach for breach in self.breaches if breach.speaker not in speakers],
            extract=Extract([note for note in self.extract.notes if note.speaker not in speakers]),
        )


def examine(
    request: AnalysisRequest, transcript: Transcript, room: Room, deadline: Deadline
) -> Batch:
    """Rules run on resent segments too, since a moderator asked; notes are taken only once."""
    fresh = room.fresh(transcript.lines)
    speech = [line for line in fresh if not line.chat]
    names = {masked_name(person.name) for person in islice(request.participants, _MOST_NAMES)}
    roster = Roster(names | {line.name for line in speech})
    notes = extract(speech, room.tail, roster) if speech else Extract()
    checked = check(request.policy.rules, transcript, request.locale, deadline)
    return Batch(
        transcript.lines,
        fresh,
        transcript.tail(),
        checked.breaches,
        checked.notices,
        notes,
        transcript.beginnings(),
    )
