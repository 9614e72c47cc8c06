"""Whether the edition in force answers, and whether look-alikes are left alone.

python -m benchmarks.sync.editions [--show]
python -m benchmarks.sync.editions --folder WIKI
"""

import argparse
import asyncio
import sys
import time
import tomllib
from collections import Counter
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks import office_files
from benchmarks.installation import TENANT, Installation, installed
from gateway.drafts import Asker
from gateway.indexing.summary import why

WRITTEN_ON = datetime(2027, 1, 2, 12).timestamp
"""The cases' "today"."""


async def measure(file: Path, scratch: Path, show: bool) -> Counter[str]:
    """Each case has a folder of its own. Every draft is sent, however unsure."""
    counts: Counter[str] = Counter()
    for number, case in enumerate(tomllib.loads(file.read_text())["case"]):
        folder = scratch / file.stem / str(number)
        for each in case["file"]:
            office_files.save(each["text"], folder / "docs" / each["path"])
        rules = {"min_confidence": 0}
        async with installed(folder / "docs", folder, WRITTEN_ON, review=rules) as site:
            faults = list(_listed(site, case, counts))
            for at, question in enumerate(case["question"]):
                faults += await _asked(site, case, question, f"asker{at}", counts)
        for fault in faults if show else ():
            print(f"{number}. {case['note']}: {fault}", file=sys.stderr)
    return counts


def _listed(site: Installation, case: dict[str, Any], counts: Counter[str]) -> list[str]:
    causes = {each.path: each.cause for each in site.report.set_aside}
    states = {each["path"]: each["state"] for each in case["file"]}
    aside = {path for path, cause in causes.items() if cause != "disagrees"}
    hidden = [path for path in aside if states[path] == "current"]
    missed = [path for path in states if states[path] != "current" and path not in causes]
    doubted = [path for path in causes.keys() - aside if states[path] == "current"]
    counts["Families" if case["kind"] == "family" else "Look-alikes"] += 1
    counts["Cases with a valid document set aside"] += bool(hidden)
    counts["Look-alikes taken for rivals"] += bool(doubted) and case["kind"] != "family"
    counts["Families not recognised"] += bool(missed)
    faults = {"hidden": hidden, "missed": missed, "doubted": doubted}
    return [f"{kind} {paths}" for kind, paths in faults.items() if paths]


async def _asked(
    site: Installation,
    case: dict[str, Any],
    question: dict[str, Any],
    user: str,
    counts: Counter[str],
) -> list[str]:
    result = await site.ask(question["ask"], user)
    sent = " ".join(result.reply.answer.split()) if result.outcome == "answered" else ""
    hits = site.gateway.scoped_index.search(TENANT, Asker(), question["ask"]).hits
    is_first = bool(hits) and hits[0].document.path == question.get("path")
    if "path" not in question:
        checks = {"Unknown order: questions": True, "Unknown order: answer sent": bool(sent)}
    elif case["kind"] == "family":
        checks = {
            "Families: questions": True,
            "Families: another edition first": not is_first,
            "Families: another edition's text sent": any(s in sent for s in question["wrong"]),
        }
    else:
        checks = {"Look-alikes: questions": True, "Look-alikes: another one first": not is_first}
    counts.update({name: int(holds) for name, holds in checks.items()})
    return [f"{name}: {question['ask']}" for name, holds in list(checks.items())[1:] if holds]


async def set_aside_in(folder: Path, scratch: Path) -> None:
    async with installed(folder, scratch) as site:
        for each in site.report.set_aside:
            print(f"{each.path}: {why(each, 'en')}")
        began = time.perf_counter()
        documents = site.gateway.index.compare_editions(TENANT)
        print(f"{len(documents)} documents are compared in {time.perf_counter() - began:.1f} s")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("halves", nargs="*", default=["development", "held-out"])
    parser.add_argument("--show", action="store_true", help="name each miss")
    parser.add_argument("--folder", type=Path, help="list what is set aside there instead")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        if arguments.folder:
            await set_aside_in(arguments.folder.absolute(), Path(scratch))
            return
        files = [Path(__file__).with_name("families") / f"{name}.toml" for name in arguments.halves]
        halves = [await measure(file, Path(scratch), arguments.show) for file in files]
    print("| | " + " | ".join(arguments.halves) + " |\n" + "|---" * (len(halves) + 1) + "|")
    for name in halves[0]:
        print(f"| {name} | " + " | ".join(str(half[name]) for half in halves) + " |")


if __name__ == "__main__":
    asyncio.run(main())
