"""Questions as people ask them, on three real wikis, as Markdown tables."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from unittest import mock

from benchmarks.search import episodes
from benchmarks.search.quality import CONFIDENCE, THRESHOLD, confidence_row, table, trials
from benchmarks.search.sets import QuestionSet
from rag_index import Hit, Index
from rag_index.access import Scope
from rag_index.evaluation import Case
from rag_index.stores.base import Candidate, Query, Statistics

_THRESHOLDS = (0.5, 0.6, 0.7, 0.8)


def report(index: Index, sets: Sequence[QuestionSet]) -> None:
    ways = defaultdict(list)
    for questions in sets:
        episodes.fill(index, questions)
        ways[questions.name].append(questions)
    table(
        f"Asked as | {CONFIDENCE} | Right passage first | No answer anywhere, yet reach 0.7",
        (_row(index, name, some) for name, some in {**ways, "Pooled": list(sets)}.items()),
    )

    answerable = [each.where(answerable=True) for each in sets]
    present, removed = trials(index, answerable)
    cut_out = [_without_passage(index, each, case) for each in answerable for case in each.cases]
    table(
        "Threshold | Sent | Right, of those | Sent, page removed | Sent, passage alone removed",
        (
            (
                str(threshold),
                fmean(trial.confidence >= threshold for trial in present),
                fmean(trial.right for trial in present if trial.confidence >= threshold),
                fmean(trial.confidence >= threshold for trial in removed),
                fmean(confidence >= threshold for confidence in cut_out),
            )
            for threshold in _THRESHOLDS
        ),
    )


def _row(index: Index, name: str, sets: Sequence[QuestionSet]) -> Sequence[object]:
    present, removed = trials(index, [each.where(answerable=True) for each in sets])
    unanswerable, _ = trials(index, [each.where(answerable=False) for each in sets])
    return (
        *confidence_row(name, present, removed),
        fmean(trial.right for trial in present),
        fmean(trial.confidence >= THRESHOLD for trial in unanswerable),
    )


def _without_passage(index: Index, questions: QuestionSet, case: Case) -> float:
    """The confidence when the page is there, but not its passages that answer.

    They still count in the term statistics, which makes their own words weigh a little less.
    """
    candidates = index.store.candidates

    def others(scope: Scope, query: Query) -> tuple[list[Candidate], Statistics]:
        found, statistics = candidates(scope, query)
        kept = [one for one in found if not case.is_answered_by(Hit(one.document, one.passage, 0))]
        return kept, statistics

    with mock.patch.object(index.store, "candidates", others):
        return index.search(questions.scope(questions.paths), case.question).confidence
