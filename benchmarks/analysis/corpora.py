"""Labelled meetings: AMI's from a data folder, and ours, as training/README.md describes them."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from gateway.contract import AnalysisRequest, Participant, Segment

BATCH = 40
ROOT = Path(__file__).parents[2]
TRAINING = ROOT / "training" / "meetings"
DEVELOPMENT = Path(__file__).parent / "meetings" / "development"
REPORT = Path(__file__).parent / "meetings" / "report"

_KINDS = {"T": "action_item", "D": "decision", "R": "risk"}
_SETTING = re.compile(r"(owner|due|replaces)=(.+?)(?= \w+=| cancelled|$)")
_EPOCH_MS = 1_800_000_000_000


@dataclass(frozen=True)
class Label:
    kind: str
    item: str = ""
    """The same on every line about one item. AMI does not say which those are."""
    owner: str | None = None
    """A participant's id, the name of someone absent, or `none`."""
    due: str | None = None
    replaces: str | None = None
    cancelled: bool = False


@dataclass(frozen=True)
class Said:
    speaker: str
    text: str
    start: float
    labels: tuple[Label, ...]


@dataclass
class Item:
    """As it stands when the meeting ends."""

    kind: str
    segments: set[int]
    owner: str | None = None
    due: str | None = None
    stands: bool = True


@dataclass(frozen=True)
class Meeting:
    id: str
    lang: str
    people: dict[str, str]
    """Names by id."""
    said: list[Said]

    def items(self) -> dict[str, Item]:
        found: dict[str, Item] = {}
        for number, said in enumerate(self.said):
            for label in said.labels:
                item = found.setdefault(label.item, Item(label.kind, set()))
                item.segments.add(number)
                item.owner = None if label.owner == "none" else label.owner or item.owner
                item.due = label.due or item.due
                item.stands &= not label.cancelled
                if label.replaces in found:
                    found[label.replaces].stands = False
        return found

    def requests(self, tenant: str = "acme") -> Iterator[AnalysisRequest]:
        """As AGIL would send it. A segment's id is its number."""
        segments = [
            Segment(
                id=str(number),
                participant_id=said.speaker,
                participant_name=self.people[said.speaker],
                text=said.text,
                start=said.start,
                end=said.start,
                ts=_EPOCH_MS + int(said.start * 1000) + number,
            )
            for number, said in enumerate(self.said)
        ]
        people = [Participant(id=id_, name=name, role="guest") for id_, name in self.people.items()]
        for first in range(0, len(segments), BATCH):
            yield AnalysisRequest(
                request_id=f"{self.id}-{first}",
                tenant_id=tenant,
                room_id=self.id,
                locale=self.lang,
                participants=people,
                segments=segments[first : first + BATCH],
            )


def ami(folder: Path, split: Literal["train", "dev", "test"]) -> list[Meeting]:
    """The first ten meetings of AMI's `dev` count as `train`."""
    rows = list(map(json.loads, (folder / "meetings.jsonl").read_text("utf-8").splitlines()))
    for row in [row for row in rows if row["split"] == "dev"][:10]:
        row["split"] = "train"
    meetings = []
    for row in (row for row in rows if row["split"] == split):
        labelled = {
            Label("action_item"): set(row["action_item_segments"]),
            Label("decision"): set(row["decision_segments"]),
            Label("key_point"): set(row["summary_segments"]),
        }
        said = [
            Said(
                segment["speaker"],
                segment["text"],
                segment["start"],
                tuple(label for label, numbers in labelled.items() if number in numbers),
            )
            for number, segment in enumerate(row["segments"])
        ]
        meetings.append(Meeting(row["id"], "en", {id_: id_ for id_ in row["roles"]}, said))
    return meetings


def written(folder: Path) -> list[Meeting]:
    return [_meeting(path) for path in sorted(folder.glob("*.txt"))]


def _meeting(path: Path) -> Meeting:
    _subject, roster, *rows = filter(None, path.read_text("utf-8").splitlines())
    people = dict(person.strip().split("=") for person in roster.removeprefix("@").split(","))
    said = []
    for row in rows:
        speech, _, labels = row.partition(" | ")
        speaker, text = speech.split(": ", 1)
        parsed = tuple(_label(label.strip()) for label in labels.split(";") if label.strip())
        said.append(Said(speaker, text, 6.0 * len(said), parsed))
    return Meeting(path.stem, path.stem[-2:], people, said)


def _label(text: str) -> Label:
    item, *words = text.split()
    settings = dict(_SETTING.findall(text))
    return Label(_KINDS[item[0]], item, **settings, cancelled="cancelled" in words)
