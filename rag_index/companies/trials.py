"""Asking the built-in companies' questions, to calibrate any encoders on their first day."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from rag_index.calibration import Calibration, Example, fit
from rag_index.companies import Asked, Company, built_in
from rag_index.encoders import Encoders
from rag_index.excerpts import excerpt
from rag_index.index import Index
from rag_index.search import SearchResult
from rag_index.stores import open_store
from rag_index.understanding import halves, is_follow_up


def trials(
    encoders: Encoders, calibration: Calibration | None, companies: Sequence[Company] = ()
) -> Iterator[tuple[Asked, SearchResult]]:
    """Shuffled, so that the first few are a fair sample. Questions of two parts are left out."""
    companies = companies or built_in()
    questions = [(company, asked) for company in companies for asked in company.questions]
    random.Random(0).shuffle(questions)
    with (
        TemporaryDirectory() as scratch,
        closing(Index(open_store(Path(scratch) / "index.db"), encoders, calibration)) as index,
    ):
        index.put(document for company in companies for document in company.documents)
        for company, asked in questions:
            *earlier, last = asked.turns
            if len(halves(last)) == 1:
                earlier = earlier if is_follow_up(last) else []
                yield asked, index.search(company.scope, last, earlier=earlier)


def examples(found: Iterator[tuple[Asked, SearchResult]]) -> Iterator[Example]:
    for asked, result in found:
        if result.evidence:
            yield from [
                (result.evidence, asked.is_answered_in(excerpt(result).text))
            ] * asked.weight


def calibrate(encoders: Encoders, progress: Callable[[int, int], None]) -> Calibration:
    companies, found = built_in(), []
    total = sum(asked.weight for each in companies for asked in each.questions)
    for example in examples(trials(encoders, None, companies)):
        found.append(example)
        progress(len(found), total)
    return fit(found, encoders.identity)
