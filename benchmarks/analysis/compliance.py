"""Precision and recall of the rules that need no model.

    python -m benchmarks.analysis.compliance [--errors]

Each case goes through the route in a room of its own. A finding of personal data is right only
if it names the right kind, and a finding made twice counts once as right and once as wrong.
"""

import argparse
import asyncio
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from benchmarks.analysis.harness import Tally, route
from gateway.analysis.personal import Kind
from gateway.contract import AnalysisRequest, Finding
from gateway.i18n import say
from tests.analysis.support import message, request, rule, segment


@dataclass(frozen=True)
class Case:
    expected: list[str]
    type: str
    pattern: str
    speech: str

    def requests(self, room: str) -> Iterator[AnalysisRequest]:
        rules = [rule(self.type, self.pattern)]
        for batch in self.speech.split(" // "):
            said, chat = [], []
            for text in batch.split(" / "):
                if text.startswith("chat: "):
                    chat.append(message(text.removeprefix("chat: ")))
                else:
                    speaker = "tom" if text.startswith("B: ") else "ivan"
                    said.append(segment(text.removeprefix("B: "), speaker))
            yield request(*said, rules=rules, chat=chat, roomId=room)


def cases(name: str) -> Iterator[Case]:
    for row in (Path(__file__).parent / "cases" / f"{name}.txt").read_text("utf-8").splitlines():
        if row and not row.startswith("#"):
            expected, what, speech = row.split(" | ")
            type_, _, pattern = what.partition(" ")
            yield Case([] if expected == "-" else expected.split(), type_, pattern, speech)


def label(case: Case, finding: Finding) -> str:
    if finding.severity == "info":
        return "notice"
    if case.type != "pii":
        return "+"
    return next(
        kind for kind in get_args(Kind) if say(f"analysis.{kind}", "en") in finding.recommendation
    )


def numbered(labels: list[str]) -> set[tuple[str, int]]:
    return {(name, n) for name, count in Counter(labels).items() for n in range(count)}


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--errors", action="store_true", help="list the cases that went wrong")
    parser.add_argument("--sets", nargs="+", default=["development", "mended", "report"])
    args = parser.parse_args()
    print("| Set | Rules | Cases | Near misses | Precision | Recall |\n|---|---|--:|--:|--:|--:|")
    errors = []
    async with route() as send:
        for name in args.sets:
            tallies, groups = defaultdict(Tally), defaultdict(list)
            for number, case in enumerate(cases(name)):
                replies = [await send(batch) for batch in case.requests(f"{name}-{number}")]
                found = [label(case, finding) for reply in replies for finding in reply.findings]
                for group in (case.type, "all"):
                    tallies[group].add(numbered(found), numbered(case.expected))
                    groups[group].append(case)
                if sorted(found) != sorted(case.expected):
                    errors.append(
                        f"{name}: {case.expected} but {found}: {case.pattern} | {case.speech}"
                    )
            for group in ("phrase", "regex", "pii", "all"):
                misses = sum(not case.expected for case in groups[group])
                print(
                    f"| {name} | {group} | {len(groups[group])} | {misses} "
                    f"| {tallies[group].precision:.1%} | {tallies[group].recall:.1%} |"
                )
    if args.errors:
        print("", *errors, sep="\n")


if __name__ == "__main__":
    asyncio.run(main())
