"""Ranking, confidence and excerpts on the reported sets, as Markdown tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean, median

import numpy as np

from benchmarks.search import episodes
from benchmarks.search.sets import QuestionSet
from rag_index import Index, excerpt
from rag_index.evaluation import Trial, calibration_error
from rag_index.text import terms, words

THRESHOLD = 0.7
_VARIED = 50
"""How many questions of each set are also asked in the other conditions."""

Rankings = Mapping[tuple[str, str], Sequence[tuple[str, float]]]


def table(header: str, rows: Iterable[Sequence[object]]) -> None:
    print(f"\n| {header} |\n|{'---|' * (header.count('|') + 1)}", flush=True)
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


def ranking(index: Index, sets: Sequence[QuestionSet], theirs: Rankings) -> None:
    def row(questions: QuestionSet) -> Sequence[object]:
        ours, pairs, fooled = [], [], []
        for case, result in episodes.ask(index, questions):
            ours.append(bool(result.hits) and result.hits[0].document.path in case.paths)
            if ranked := theirs.get((questions.collection, case.question)):
                pairs.append((ours[-1], ranked[0][0] in case.paths))
                fooled.append(any(s >= THRESHOLD and p not in case.paths for p, s in ranked))
        if not pairs:
            return questions.name, len(ours), fmean(ours), 0, "", "", ""
        gains = np.array([int(us) - int(them) for us, them in pairs])
        resampled = np.random.default_rng(0).choice(gains, (10_000, len(gains))).mean(axis=1)
        low, high = np.percentile(resampled, [2.5, 97.5])
        gain = f"{gains.mean():+.3f} ({low:+.3f} to {high:+.3f})"
        haystack = fmean(them for _, them in pairs)
        return questions.name, len(ours), fmean(ours), len(pairs), haystack, gain, fmean(fooled)

    table(
        "Set | Questions | Right first | Paired | Haystack | Difference (95% interval)"
        " | Haystack at 0.7, answer removed",
        map(row, sets),
    )


CONFIDENCE = (
    "Questions | Reach 0.7 | Right, of those | Reach 0.7, answer removed | Calibration error"
)


def confidence_row(name: str, present: list[Trial], removed: list[Trial]) -> Sequence[object]:
    sent = [trial.right for trial in present if trial.confidence >= THRESHOLD]
    return (
        name,
        len(present),
        len(sent) / len(present),
        fmean(sent) if sent else "",
        fmean(trial.confidence >= THRESHOLD for trial in removed),
        calibration_error(present + removed),
    )


def trials(
    index: Index,
    sets: Sequence[QuestionSet],
    *,
    wiki: episodes.Wiki = "whole",
    depth: int | None = None,
) -> tuple[list[Trial], list[Trial]]:
    """With the answers present, and with them removed."""
    present, removed = (
        [
            Trial.of(case, result)
            for questions in sets
            for case, result in episodes.ask(index, questions, removed=gone, wiki=wiki, depth=depth)
        ]
        for gone in (False, True)
    )
    return present, removed


def confidence(index: Index, sets: Sequence[QuestionSet]) -> None:
    def rows() -> Iterator[Sequence[object]]:
        pooled: tuple[list[Trial], list[Trial]] = [], []
        for questions in sets:
            present, removed = trials(index, [questions])
            pooled[0].extend(present)
            pooled[1].extend(removed)
            yield confidence_row(questions.name, present, removed)
        yield confidence_row("Pooled", *pooled)
        print(f"\nCalibration error with every answer present: {calibration_error(pooled[0]):.3f}")

    table(f"Set | {CONFIDENCE}", rows())


def conditions(index: Index, sets: Sequence[QuestionSet], unanswerable: QuestionSet) -> None:
    some = [questions.sample(_VARIED) for questions in sets]

    def rows() -> Iterator[Sequence[object]]:
        yield confidence_row("As above", *trials(index, some))
        yield confidence_row("Reranking two at most", *trials(index, some, depth=2))
        yield confidence_row("Five pages", *trials(index, some, wiki="random"))
        yield confidence_row("Five adjacent pages", *trials(index, some, wiki="neighbours"))
        misleading = trials(index, some, wiki="misleading")
        yield confidence_row("Five pages, one the set's most misleading", *misleading)
        yield confidence_row("Three keywords", *trials(index, [_keywords(each) for each in some]))

    table(f"Condition | {CONFIDENCE}", rows())
    episodes.fill(index, unanswerable)
    sent = [result.confidence >= THRESHOLD for _, result in episodes.ask(index, unanswerable)]
    print(f"\n{unanswerable.name}: {fmean(sent):.3f} of {len(sent)} reach 0.7")


def excerpts(index: Index, sets: Sequence[QuestionSet]) -> None:
    def row(questions: QuestionSet) -> Sequence[object]:
        quoted = [
            (case, excerpt(result).text)
            for case, result in episodes.ask(index, questions)
            if result.hits and result.hits[0].document.path in case.paths
        ]
        holds = fmean(case.is_quoted_in(text) for case, text in quoted)
        return questions.name, len(quoted), holds, round(median(len(text) for _, text in quoted))

    table(
        "Set | Right passage found | Holds the gold string | Median characters",
        (row(questions) for questions in sets if questions.cases[0].answers),
    )


def _keywords(questions: QuestionSet) -> QuestionSet:
    """Each question as its three longest words that are not stop words."""

    def shortened(question: str) -> str:
        content = [word for word in words(question) if terms(word)]
        longest = sorted(content, key=len, reverse=True)[:3]
        return " ".join(word for word in content if word in longest)

    cases = tuple(replace(case, question=shortened(case.question)) for case in questions.cases)
    return replace(questions, cases=cases)
