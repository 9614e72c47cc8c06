"""Labelled meetings: AMI's from a data folder, and the business meetings beside this file."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from gateway.contract import AnalysisRequest, Participant, Segment

BATCH = 40
_KINDS = {"A": "action_item", "D": "decision", "R": "risk"}
_EPOCH_MS = 1_800_000_000_000


@dataclass(frozen=True)
class Said:
    speaker: str
    text: str
    start: float
    kinds: frozenset[str]
    owner: str | None = None
    due: str | None = None


@dataclass(frozen=True)
class Meeting:
    id: str
    lang: str
    people: list[str]
    said: list[Said] = field(default_factory=list)

    def later(self, seconds: float) -> "Meeting":
        return replace(self, said=[replace(s, start=s.start + seconds) for s in self.said])

    def requests(self, tenant: str = "acme") -> Iterator[AnalysisRequest]:
        """As AGIL would send it. A segment's `ts` ends in its number, to find it again by."""
        segments = [
            Segment(
                id=str(number),
                participant_id=said.speaker,
                participant_name=said.speaker,
                text=said.text,
                start=said.start,
                end=said.start,
                ts=_EPOCH_MS + int(said.start / 10) * 10_000 + number,
            )
            for number, said in enumerate(self.said)
        ]
        for first in range(0, len(segments), BATCH):
            yield AnalysisRequest(
                request_id=f"{self.id}-{first}",
                tenant_id=tenant,
                room_id=self.id,
                locale=self.lang,
                participants=[Participant(id=p, name=p, role="guest") for p in self.people],
                segments=segments[first : first + BATCH],
            )


def segment_number(ts: float) -> int:
    return int(ts) % 10_000


def ami(folder: Path, split: str) -> list[Meeting]:
    meetings = []
    for row in map(json.loads, (folder / "meetings.jsonl").read_text("utf-8").splitlines()):
        if row["split"] != split:
            continue
        labelled = {
            "action_item": set(row["action_item_segments"]),
            "decision": set(row["decision_segments"]),
            "key_point": set(row["summary_segments"]),
        }
        said = [
            Said(
                segment["speaker"],
                segment["text"],
                segment["start"],
                frozenset(kind for kind, numbers in labelled.items() if number in numbers),
            )
            for number, segment in enumerate(row["segments"])
        ]
        meetings.append(Meeting(row["id"], "en", list(row["roles"]), said))
    return meetings


def business(name: str) -> list[Meeting]:
    meetings: list[Meeting] = []
    for row in (Path(__file__).parent / "meetings" / f"{name}.txt").read_text("utf-8").splitlines():
        if row.startswith("="):
            lang, people = row[2:].split(": ")
            meetings.append(Meeting(f"{name}-{len(meetings)}", lang, people.split(", ")))
        elif row and not row.startswith("#"):
            label, speaker, text, owner, due, *_ = map(str.strip, f"{row}||".split("|"))
            kinds = frozenset({_KINDS[label]} if label in _KINDS else ())
            said = meetings[-1].said
            said.append(Said(speaker, text, 8.0 * len(said), kinds, owner or None, due or None))
    return meetings
