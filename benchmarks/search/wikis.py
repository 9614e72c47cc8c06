"""Questions as people ask them, on three real wikis, as Markdown tables."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from benchmarks.search import episodes
from benchmarks.search.quality import CONFIDENCE, THRESHOLD, confidence_row, table, trials
from benchmarks.search.sets import QuestionSet
from rag_index import Index

_THRESHOLDS = (0.5, 0.6, 0.7, 0.8)


def report(index: Index, sets: Sequence[QuestionSet]) -> None:
    ways = defaultdict(list)
    for questions in sets:
        episodes.fill(index, questions)
        ways[questions.name].append(questions)
    table(
        f"Asked as | {CONFIDENCE} | Right first | No answer anywhere, yet reach 0.7",
        (_row(index, name, some) for name, some in {**ways, "Pooled": list(sets)}.items()),
    )

    present, removed = trials(index, [each.where(answerable=True) for each in sets])
    table(
        "Threshold | Sent | Right, of those | Sent, answer removed",
        (
            (
                str(threshold),
                fmean(trial.confidence >= threshold for trial in present),
                fmean(trial.right for trial in present if trial.confidence >= threshold),
                fmean(trial.confidence >= threshold for trial in removed),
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
