"""What syncing a large folder costs, measured on the real `index` and `serve` commands.

python -m benchmarks.sync.scale DATA [--every 10] [--keep FOLDER]
"""

import argparse
import asyncio
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

from gateway.checker import samples
from gateway.config import load
from gateway.contract import AgilClient, Route
from gateway.databases import open_database
from gateway.indexing import SyncReport, last_reports
from rag_index.stores import open_store
from tests.support.processes import serve

SECRET = os.urandom(16).hex()
CONFIG = """
[tenants.acme]
trust_user_ids = true

[[tenants.acme.sources]]
namespace = "docs"
path = "tree"
audience = ["everyone"]
review = "risk"
sync_minutes = 0
"""


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mb: float


class Run:
    """An `index` command in progress."""

    def __init__(self, config: Path) -> None:
        self._began = time.monotonic()
        command = [sys.executable, "-m", "gateway", "index", "--config", str(config)]
        self.process = subprocess.Popen(command, stdout=sys.stderr)

    def running(self) -> bool:
        return not os.waitid(os.P_PID, self.process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)

    def cost(self) -> Cost:
        _, self.process.returncode, usage = os.wait4(self.process.pid, 0)
        cpu_seconds = usage.ru_utime + usage.ru_stime
        return Cost(time.monotonic() - self._began, cpu_seconds, usage.ru_maxrss / 1024)


def install(folder: Path, tree: Path, files: list[Path]) -> Path:
    for file in files:
        target = folder / "tree" / file.relative_to(tree)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, target)
    (folder / "gateway.toml").write_text(CONFIG)
    return folder / "gateway.toml"


def indexed(config: Path) -> int:
    location = load(config).data_dir / "index.db"
    if not location.exists():
        return 0
    with closing(open_store(location)) as store:
        return sum(store.counts().values())


def report(config: Path) -> SyncReport:
    with closing(open_database(load(config))) as db, db.read() as conn:
        return last_reports(conn)[0]


async def ask(
    url: str, questions: list[str], go_on: Callable[[int], bool], pause: float
) -> list[float]:
    """The seconds that each reply took; infinite for one that failed or said `unavailable`."""
    seconds: list[float] = []
    async with AgilClient(url, secret=SECRET) as agil:
        for question in cycle(questions):
            if not go_on(len(seconds)):
                break
            asker = os.urandom(4).hex()  # One person would soon reach the cap on held questions.
            request = samples.knowledge("acme", asker, question, asker)
            result = await agil.send(Route.KNOWLEDGE, samples.serialise(request))
            served = result.ok and result.outcome != "unavailable"
            seconds.append(result.seconds if served else float("inf"))
            await asyncio.sleep(pause)
    return seconds


def measure(data: Path, work: Path, every: int, pause: float) -> None:
    tree = data / "scale-vkcloud-docs" / "tree"
    files = sorted(tree.rglob("*.md"))[::every]
    lines = (data / "vkcloud-faq-ru" / "questions.jsonl").read_text().splitlines()
    questions = [json.loads(line)["question"] for line in lines]
    config = install(work / "whole", tree, files)

    run = Run(config)
    while run.running() and indexed(config) < len(files) / 2:
        time.sleep(1)
    os.kill(run.process.pid, 9)
    killed, kept = run.cost(), indexed(config)
    with serve(config, env=os.environ | {"AGIL_AI_AGENT_HMAC_SECRET": SECRET}) as server:
        run = Run(config)
        busy = asyncio.run(ask(server.url, questions, lambda _: run.running(), pause))
        resumed, rest = run.cost(), report(config)
        idle = asyncio.run(ask(server.url, questions, lambda count: count < len(busy), 0))
    unchanged = Run(config).cost()
    tenth = Run(install(work / "tenth", tree, files[::10])).cost()

    first = Cost(
        killed.seconds + resumed.seconds,
        killed.cpu_seconds + resumed.cpu_seconds,
        max(killed.peak_mb, resumed.peak_mb),
    )
    print("| Sync | Files | Time, s | CPU, s | Peak memory, MB |\n|---|---|---|---|---|")
    for name, count, cost in (
        ("First, of a tenth", len(files[::10]), tenth),
        ("First, killed halfway and resumed", len(files), first),
        ("With no change", len(files), unchanged),
    ):
        figures = f"{cost.seconds:.1f} | {cost.cpu_seconds:.1f} | {cost.peak_mb:.0f}"
        print(f"| {name} | {count} | {figures} |")
    print(
        f"\n- No change costs {unchanged.seconds / first.seconds:.2%} of the first sync's time,"
        f" and {unchanged.cpu_seconds / first.cpu_seconds:.2%} of its CPU."
        f"\n- Ten times the files take {first.peak_mb / tenth.peak_mb:.2f} times the memory."
        f"\n- The killed sync kept {kept} documents; the next added {rest.added},"
        f" for {indexed(config)} in all.\n"
    )
    budget = load(config).budgets.knowledge
    print(f"| Questions | Asked | Median, ms | Slowest, ms | Failed or over {budget:g} s |")
    print("|---|---|---|---|---|")
    for name, seconds in (("During the sync", busy), ("After it", idle)):
        figures = f"{statistics.median(seconds) * 1000:.0f} | {max(seconds) * 1000:.0f}"
        print(f"| {name} | {len(seconds)} | {figures} | {sum(s > budget for s in seconds)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds scale-vkcloud-docs and vkcloud-faq-ru")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth file")
    parser.add_argument("--pause", type=float, default=1, help="seconds between questions")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the indexes")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(options.data, options.keep or Path(scratch), options.every, options.pause)


if __name__ == "__main__":
    main()
