"""Search on PostgreSQL beside search on SQLite: quality, calibration, recall and speed.

python -m benchmarks.postgres.run DATA URL [--questions N] [--pages N] [--cache FILE]

URL is an empty PostgreSQL database. Each question set is searched among the pages of two
handbooks, so that the index is large enough for HNSW to be used.
"""

import argparse
import random
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from statistics import fmean, median, quantiles

from benchmarks.search.memo import remembering
from benchmarks.search.sets import QuestionSet, reported, tree
from rag_index import Index
from rag_index.access import Audience, Scope
from rag_index.documents import Document
from rag_index.encoders import load
from rag_index.evaluation import Case, Trial, calibration_error
from rag_index.passages import cut
from rag_index.search import SearchResult
from rag_index.stores import Store, open_store
from rag_index.stores.base import Query
from rag_index.stores.copying import copy_index
from rag_index.text import terms

CANDIDATES = 24
COLLECTION, OTHERS = "company", "others"
EVERYTHING, ONE_PERCENT, ALL_BUT_THE_ANSWER = "everything", "1%", "all but the answer"


@dataclass(frozen=True)
class Ask:
    set_name: str
    reader: str
    scope: Scope
    case: Case


def shelve(document: Document, source: str, group: str) -> Document:
    path = f"{document.collection}/{document.path}" if source == OTHERS else document.path
    audience = Audience.of([f"group:{group}"])
    return replace(document, collection=COLLECTION, source=source, path=path, audience=audience)


def other_pages(data: Path, manual_pages: int) -> list[Document]:
    pages = [
        *tree(data / "handbook-tts-en/tree", "tts"),
        *tree(data / "handbook-tlroadmap-ru/tree", "tlroadmap"),
        *islice(tree(data / "scale-vkcloud-docs/tree", "manual"), manual_pages),
    ]
    return [shelve(page, OTHERS, OTHERS) for page in pages]


def size(documents: list[Document]) -> int:
    return sum(len(list(cut(document))) for document in documents)


def departments(questions: QuestionSet, passages: int) -> list[Document]:
    """The set's documents, dealt to groups that may each read at most this many passages."""
    dealt, group, held = [], 0, 0
    for document in questions.documents:
        if (held := held + size([document])) > passages:
            group, held = group + 1, size([document])
        dealt.append(shelve(document, questions.collection, f"{questions.collection}-{group}"))
    return dealt


def asks(questions: QuestionSet, documents: list[Document], count: int) -> Iterator[Ask]:
    group_of = {document.path: document.audience.lists[0][0] for document in documents}
    every_group = {f"group:{OTHERS}", *group_of.values()}
    sources = frozenset({questions.collection, OTHERS})
    for case in random.Random(0).sample(questions.cases, min(count, len(questions.cases))):
        readers = {
            EVERYTHING: every_group,
            ONE_PERCENT: {group_of[case.paths[0]]},
            ALL_BUT_THE_ANSWER: every_group - {group_of[path] for path in case.paths},
        }
        for name, groups in readers.items():
            yield Ask(questions.name, name, Scope(COLLECTION, sources, frozenset(groups)), case)


def right(asked: list[Ask], found: dict[Ask, SearchResult], top: int) -> str:
    return f"{fmean(any(map(a.case.is_answered_by, found[a].hits[:top])) for a in asked):.1%}"


def quality(indexes: list[Index], asked: list[Ask]) -> None:
    results = [{a: index.search(a.scope, a.case.question) for a in asked} for index in indexes]
    print("\n| Set | Reader of | Questions | Right first | Right in five | Same first hit |")
    print("|---|---|---|---|---|---|")
    for reader in (EVERYTHING, ONE_PERCENT):
        for name in [*dict.fromkeys(ask.set_name for ask in asked), "all"]:
            own = [a for a in asked if a.reader == reader and name in (a.set_name, "all")]
            cells = [" / ".join(right(own, found, top) for found in results) for top in (1, 5)]
            same = fmean(len({found[a].hits[0].passage for found in results}) == 1 for a in own)
            print(f"| {name} | {reader} | {len(own)} | {' | '.join(cells)} | {same:.1%} |")

    print("\n| Engine | Calibration error | Right at 0.7 or more | Unanswerable at 0.7 or more |")
    print("|---|---|---|---|")
    for engine, found in zip(("SQLite", "PostgreSQL"), results, strict=True):
        trials = [Trial.of(a.case, found[a]) for a in asked if a.reader != ONE_PERCENT]
        sure = [trial.right for trial in trials if trial.confidence >= 0.7] or [False]
        hidden = [found[a].confidence >= 0.7 for a in asked if a.reader == ALL_BUT_THE_ANSWER]
        print(
            f"| {engine} | {calibration_error(trials):.3f} | {fmean(sure):.1%} |"
            f" {fmean(hidden):.1%} |"
        )


def candidates(sqlite: Index, postgres: Store, asked: list[Ask]) -> None:
    """The stores alone, asked in turn so that noise falls on both."""
    print("\n| Reader of | SQLite's candidates found | SQLite, ms | PostgreSQL, ms | Ratio |")
    print("|---|---|---|---|---|")
    embedder = sqlite.encoders.embedder
    for reader in (EVERYTHING, ONE_PERCENT):
        times: tuple[list[float], list[float]] = ([], [])
        kept = []
        for ask in (ask for ask in asked if ask.reader == reader):
            vector = embedder.embed([ask.case.question], "query")[0]
            query = Query(embedder.identity, vector, [*{*terms(ask.case.question)}], CANDIDATES)
            sets = []
            for store, own in zip((sqlite.store, postgres), times, strict=True):
                started = time.perf_counter()
                found, _ = store.candidates(ask.scope, query)
                own.append(1000 * (time.perf_counter() - started))
                sets.append({(each.document.id, each.passage) for each in found})
            kept.append(len(sets[0] & sets[1]) / len(sets[0]))
        cells = " | ".join(f"{median(own):.1f} ({quantiles(own, n=20)[-1]:.1f})" for own in times)
        ratio = median(times[1]) / median(times[0])
        print(f"| {reader} | {fmean(kept):.1%} | {cells} | {ratio:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("url", help="an empty PostgreSQL database")
    parser.add_argument("--questions", type=int, default=150, help="from each set")
    parser.add_argument("--pages", type=int, default=0, help="to add from the VK Cloud manual")
    parser.add_argument("--cache", type=Path, help="keeps the encoders' results between runs")
    options = parser.parse_args()

    documents = other_pages(options.data, options.pages)
    one_percent, asked = size(documents) // 100, []
    for questions in reported(options.data)[:4]:
        own = departments(questions, one_percent)
        documents += own
        asked += asks(questions, own, options.questions)

    with tempfile.TemporaryDirectory() as folder, closing(open_store(options.url)) as postgres:
        if postgres.counts():
            parser.error("the database already holds an index, which this would replace")
        encoders = remembering(load(threads=1), options.cache or Path(folder, "cache.db"))
        sqlite = Index(open_store(Path(folder, "index.db")), encoders)
        for start in range(0, len(documents), 100):
            sqlite.put(documents[start : start + 100])
        started = time.perf_counter()
        copy_index(sqlite.store, postgres)
        seconds = time.perf_counter() - started
        print(f"{size(documents):,} passages, copied and verified in {seconds:.0f} s.")
        print("Pairs are SQLite / PostgreSQL. Times are medians, with the 95th percentile.")
        quality([sqlite, Index(postgres, encoders)], asked)
        candidates(sqlite, postgres, asked)


if __name__ == "__main__":
    main()
