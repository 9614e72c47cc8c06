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

Wiki = Literal["whole", "random", "misleading"]
"""A whole set; or the right page and four others, of which one may be the likeliest wrong one."""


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
        paths = questions.paths - set(case.paths)
        if wiki != "whole":
            others = rng.sample(sorted(paths), 4)
            if wiki == "misleading":
                nearest = index.search(questions.scope(paths), case.question, limit=1).hits
                others[: len(nearest)] = [hit.document.path for hit in nearest]
            paths = frozenset(others)
        if not removed:
            paths |= set(case.paths)
        yield case, index.search(questions.scope(paths), case.question, limit=1, depth=depth)
