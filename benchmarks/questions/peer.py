"""Haystack on the same questions, at the same risk.

python -m benchmarks.questions.peer DATA --unanswerable-sent N

It gets our passages, and is right if the whole of its first one holds the answer. Its threshold is
chosen with hindsight, so that it sends as many unanswerable questions as we did.
"""

import argparse
import asyncio
from collections.abc import AsyncIterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from benchmarks.installation import TENANT, installed
from benchmarks.questions import companies
from benchmarks.search import haystack
from benchmarks.search.quality import table


@dataclass(frozen=True)
class First:
    score: float
    is_answerable: bool
    is_right: bool


async def passages(folder: companies.Folder, work: Path) -> dict[str, tuple[str, str]]:
    """The topic and the text of each."""
    async with installed(folder.path, work / "data" / folder.name) as site:
        index = site.gateway.index
        return {
            f"{document.path}#{number}": (passage.topic(document.name), passage.text)
            for document in index.listing(TENANT)
            for number, passage in enumerate(index.store.passages(TENANT, document.id))
        }


async def first_hits(options: argparse.Namespace) -> AsyncIterator[First]:
    with closing(haystack.Haystack(options.work)) as peer:
        for folder in companies.SETS[options.set](options.data, options.work):
            own, known = await passages(folder, options.work), haystack.rankings(options.work)
            if left := [a for a in folder.questions if (folder.name, a.turns[-1]) not in known]:
                peer.index(folder.name, {key: "\n".join(each) for key, each in own.items()})
                for asked in left:
                    peer.ask(asked.turns[-1])
            known = haystack.rankings(options.work)
            for asked in folder.questions:
                key, score = known[folder.name, asked.turns[-1]][0]
                yield First(score, bool(asked.path), folder.is_right(asked, own[key][1]))


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--set", choices=companies.SETS, default="reported")
    parser.add_argument("--work", type=Path, default=Path("build/questions"))
    parser.add_argument("--unanswerable-sent", type=int, required=True)
    options = parser.parse_args()
    options.work = options.work.absolute()
    options.work.mkdir(parents=True, exist_ok=True)
    hits = [each async for each in first_hits(options)]
    unanswerable = sorted((each.score for each in hits if not each.is_answerable), reverse=True)
    answerable = [each for each in hits if each.is_answerable]
    sent = [each for each in answerable if each.score > unanswerable[options.unanswerable_sent]]
    first, right = (sum(each.is_right for each in some) for some in (answerable, sent))
    table(
        "Answerable | Right passage first | Sent | Sent and right",
        [(len(answerable), first, len(sent), right)],
    )


if __name__ == "__main__":
    asyncio.run(main())
