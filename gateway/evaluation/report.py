"""What `eval` prints and draws."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from zlib import crc32

from gateway.evaluation.trials import Attempt
from rag_index.calibration import Calibration, Example, fit
from rag_index.evaluation import Bin, Trial, calibration_error, reliability

_FOLDS = 5
_BAR = 30
_SHOWN_MISTAKES = 10


@dataclass(frozen=True)
class Report:
    """Each share is `None` when there is nothing to take it of."""

    questions: int
    threshold: float
    accuracy: float | None
    """Of answerable questions, those with the right passage first."""
    sent: float | None
    """Of answerable questions, those that reach the threshold."""
    wrongly_sent: float | None
    """Of the answers that reach it, unanswerable questions included, those that are wrong."""
    unanswerable_sent: float | None
    removed_sent: float | None
    calibration_error: float
    reliability: list[Bin]
    mistakes: list[tuple[str, str, float]]
    """Wrongly sent, most confident first: question, path found, confidence."""


def summarize(attempts: Sequence[Attempt], threshold: float) -> Report:
    def reaching(kind: str) -> float | None:
        return _share([a.trial.confidence >= threshold for a in attempts if a.kind == kind])

    asked = [attempt for attempt in attempts if attempt.kind != "removed"]
    sent = [attempt for attempt in asked if attempt.trial.confidence >= threshold]
    trials = [attempt.trial for attempt in attempts]
    mistakes = [(a.question, a.found, a.trial.confidence) for a in sent if not a.trial.right]
    return Report(
        questions=len(asked),
        threshold=threshold,
        accuracy=_share([a.trial.right for a in attempts if a.kind == "answerable"]),
        sent=reaching("answerable"),
        wrongly_sent=_share([not attempt.trial.right for attempt in sent]),
        unanswerable_sent=reaching("unanswerable"),
        removed_sent=reaching("removed"),
        calibration_error=calibration_error(trials),
        reliability=reliability(trials),
        mistakes=sorted(mistakes, key=lambda mistake: -mistake[2]),
    )


def refit(
    attempts: Sequence[Attempt], encoders: str, start: Calibration | None
) -> tuple[Calibration, list[Attempt]]:
    """A new calibration, and each attempt as judged by a fit that never saw its question."""

    def fold(attempt: Attempt) -> int:
        return crc32(attempt.question.encode()) % _FOLDS

    def examples(left_out: int | None) -> list[Example]:
        return [(a.evidence, a.trial.right) for a in attempts if a.evidence and fold(a) != left_out]

    whole = fit(examples(None), encoders, start)
    partial = [fit(examples(number), encoders, start, at_least=0) for number in range(_FOLDS)]
    return whole, [
        replace(a, trial=Trial(partial[fold(a)].probability(a.evidence), a.trial.right))
        if a.evidence
        else a
        for a in attempts
    ]


def as_text(report: Report) -> str:
    shares = {
        "Right passage first": report.accuracy,
        f"Sent (confidence of {report.threshold:g} or more)": report.sent,
        "Wrong, of those sent": report.wrongly_sent,
        "Sent, of the unanswerable": report.unanswerable_sent,
        "Sent with the right page removed": report.removed_sent,
    }
    lines = [
        f"{'Questions':36}{report.questions:>6}",
        *(f"{name:36}{share:>6.1%}" for name, share in shares.items() if share is not None),
        f"{'Calibration error':36}{report.calibration_error:>6.3f}",
        "",
        "Confidence  Searches  Right   (# right, | as the confidence promised)",
        *map(_bar, report.reliability),
    ]
    if report.mistakes:
        lines += ["", "Wrongly sent:"]
        lines += [
            f"  {confidence:.2f}  {question}  ->  {found}"
            for question, found, confidence in report.mistakes[:_SHOWN_MISTAKES]
        ]
    return "\n".join(lines)


def as_svg(report: Report) -> str:
    """The reliability plot. Dots on the diagonal mean that confidence can be taken at its word."""
    most = max(each.trials for each in report.reliability)
    dots = "".join(
        f'<circle cx="{each.confidence * 300:.1f}" cy="{300 - each.accuracy * 300:.1f}" '
        f'r="{3 + 9 * (each.trials / most) ** 0.5:.1f}" fill="#2563eb" fill-opacity=".7">'
        f"<title>{each.trials} searches, {each.accuracy:.0%} right</title></circle>"
        for each in report.reliability
    )
    ticks = "".join(
        f'<text x="{step * 60}" y="322">{step / 5:g}</text>'
        f'<text x="-22" y="{304 - step * 60}">{step / 5:g}</text>'
        for step in range(6)
    )
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="-60 -40 390 390" width="480" '
        'font-family="sans-serif" font-size="12" text-anchor="middle">'
        '<rect x="-60" y="-40" width="390" height="390" fill="white"/>'
        '<path d="M0 0H300V300H0ZM0 300L300 0" fill="none" stroke="#999"/>'
        f'<path d="M{report.threshold * 300:.1f} 0V300" stroke="#dc2626" stroke-dasharray="4"/>'
        f'<text x="150" y="-20">Calibration error {report.calibration_error:.3f}</text>'
        '<text x="150" y="342">Confidence</text>'
        '<text transform="rotate(-90)" x="-150" y="-44">Share right</text>'
        f"{ticks}{dots}</svg>\n"
    )


def _bar(each: Bin) -> str:
    cells = list(f"{'#' * round(each.accuracy * _BAR):{_BAR + 1}}")
    cells[round(each.confidence * _BAR)] = "|"
    span = f"{each.number / 10:.1f}-{(each.number + 1) / 10:.1f}"
    return f"{span:10}{each.trials:>10}{each.accuracy:>7.0%}   {''.join(cells)}".rstrip()


def _share(flags: Sequence[bool]) -> float | None:
    return fmean(flags) if flags else None
