"""Action items and decisions with no language model, against a cue-word baseline.

    python -m benchmarks.analysis.notes AMI_FOLDER [--split dev]

Meetings go through the route in batches of 40, and only the last reply is scored, as it is all
that AGIL keeps. A segment counts as found if a returned item quotes it.
"""

import argparse
import asyncio
import re
from collections import Counter
from pathlib import Path

from benchmarks.analysis import corpora
from benchmarks.analysis.corpora import Meeting
from benchmarks.analysis.harness import Tally, route
from gateway.analysis.personal import MASK
from gateway.contract import Notes

BASELINE = {
    "action_item": re.compile(
        r"\b(i'll|i will|we'll|we will|you'll|you will|need to|needs to|have to|please|can you"
        r"|could you|action item|to-?do|follow up|нужно|надо|сделаю|сделай|пожалуйста|прошу"
        r"|задача)",
        re.IGNORECASE,
    ),
    "decision": re.compile(
        r"\b(decid|decision|agree|let's|go with|going with|go for|settled|approved"
        r"|решил|решен|договорил|утвер|согласова)",
        re.IGNORECASE,
    ),
    "risk": re.compile(r"\b(risk|problem|block|concern|риск|проблем|блок|опас)", re.IGNORECASE),
}


def quoted(meeting: Meeting, notes: Notes) -> dict[str, set[int]]:
    def source(text: str) -> int:
        """Decisions and risks are bare strings. Of segments in the same words, the last."""
        pattern = re.compile(".+".join(map(re.escape, text.split(MASK))))
        numbers = [n for n, said in enumerate(meeting.said) if pattern.search(said.text)]
        assert numbers, f"not verbatim: {text}"
        return min(reversed(numbers), key=lambda number: len(meeting.said[number].text))

    for excerpt in notes.excerpts:
        source(excerpt.text)
    return {
        "action_item": {corpora.segment_number(item.source_ts) for item in notes.action_items},
        "decision": set(map(source, notes.decisions)),
        "risk": set(map(source, notes.risks)),
    }


async def score(title: str, meetings: list[Meeting], kinds: list[str]) -> Counter:
    ours, cue_words = ({kind: Tally() for kind in kinds} for _ in range(2))
    details: Counter[str] = Counter()
    async with route() as send:
        for meeting in meetings:
            notes = [await send(request) for request in meeting.requests()][-1].notes
            found = quoted(meeting, notes)
            for kind in kinds:
                truth = {n for n, said in enumerate(meeting.said) if kind in said.kinds}
                cued = {
                    n for n, said in enumerate(meeting.said) if BASELINE[kind].search(said.text)
                }
                ours[kind].add(found[kind], truth)
                cue_words[kind].add(cued, truth)
            for item in notes.action_items:
                said = meeting.said[corpora.segment_number(item.source_ts)]
                if "action_item" in said.kinds:
                    details.update(
                        tasks=1, owners=item.owner == said.owner, dues=item.due == said.due
                    )
    for kind in kinds:
        a, b = ours[kind], cue_words[kind]
        print(
            f"| {title} | {kind.replace('_', ' ')}s | {a.expected} | {a.precision:.2f} "
            f"| {a.recall:.2f} | {a.f1:.3f} | {b.f1:.3f} | {a.f1 / b.f1:.1f}× |"
        )
    return details


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ami", type=Path, help="the folder with AMI's meetings.jsonl")
    parser.add_argument("--split", choices=["train", "dev", "test"], default="test")
    args = parser.parse_args()
    print("| Meetings | Kind | Labelled | Precision | Recall | F1 | Cue words' F1 | Ratio |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    await score(f"AMI {args.split}", corpora.ami(args.ami, args.split), ["action_item", "decision"])
    business = corpora.business("report" if args.split == "test" else "fit")
    details: Counter[str] = Counter()
    for lang in ("ru", "en"):
        meetings = [meeting for meeting in business if meeting.lang == lang]
        details += await score(f"Business, {lang}", meetings, list(BASELINE))
    print(
        f"\nOf the {details['tasks']} business tasks found, {details['owners']} have the right "
        f"owner and {details['dues']} the right due date, counting a rightly empty one."
    )


if __name__ == "__main__":
    asyncio.run(main())
