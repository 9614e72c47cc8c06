"""Asking each question with and without its answer, of a whole set and of five pages of it."""

import random
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal

from benchmarks.search.memo import remembering
from benchmarks.search.sets import QuestionSet
from rag_index import Index, SearchResult
from rag_index.encoders import load
from rag_index.evaluation import Case
from rag_index.stores import open_store

Wiki = Literal["whole", "random", "neighbours", "misleading"]
"""A whole set, or the right page and a few others. See `_pages`."""


@contextmanager
def remembering_index(
    work: Path, threads: int | None, store: Path | str | None = None
) -> Iterator[Index]:
    work.mkdir(parents=True, exist_ok=True)
    encoders = remembering(load(threads=threads), work / "memo.db")
    with closing(Index(open_store(store or work / "index.db"), encoders)) as index:
        yield index


def fill(index: Index, questions: QuestionSet) -> None:
    if len(index.listing(questions.collection)) != len(questions.documents):
        index.put(questions.documents)


def ask(
    index: Index,
    questions: QuestionSet,
    *,
    removed: bool = False,
    wiki: Wiki = "whole",
    depth: int | None = None,
) -> Iterator[tuple[Case, SearchResult]]:
    """Statistics are counted within a scope, so a scope of five pages is an index of five."""
    rng = random.Random(1)
    for case in questions.cases:
        paths = _pages(index, questions, case, wiki, rng)
        if not removed:
            paths |= set(case.paths)
        yield case, index.search(questions.scope(paths), case.question, depth=depth)


def _pages(
    index: Index, questions: QuestionSet, case: Case, wiki: Wiki, rng: random.Random
) -> frozenset[str]:
    """The pages of the wiki that do not answer."""
    wrong = questions.paths - set(case.paths)

    def likeliest() -> str:
        return index.search(questions.scope(wrong), case.question).hits[0].document.path

    def around(count: int) -> list[str]:
        """The same folder or article as the answer, or as what is most like one."""
        place = {document.path: at for at, document in enumerate(questions.documents)}
        middle = place[case.paths[0] if case.paths else likeliest()]
        return sorted(wrong, key=lambda path: (abs(place[path] - middle), path))[:count]

    match wiki:
        case "whole":
            return wrong
        case "random":
            return frozenset(rng.sample(sorted(wrong), 4))
        case "neighbours":
            return frozenset(around(4))
        case "misleading":
            return frozenset([likeliest(), *rng.sample(sorted(wrong), 4)[1:]])
