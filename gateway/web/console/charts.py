"""The geometry of column charts, in percent of the plot, so that they fit any width."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count

_FILLED = 0.68  # Of a column's slot.
_MOST_LABELS = 5
_TIME_STEPS = (1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200, 21_600, 43_200)


@dataclass(frozen=True, slots=True)
class Bar:
    series: int
    x: float
    y: float
    width: float
    height: float
    tip: str


@dataclass(frozen=True, slots=True)
class Chart:
    names: list[str]
    bars: list[Bar]
    levels: list[tuple[float, str]]
    """The grid's lines: a height, and its label."""
    labels: list[tuple[float, str]]
    table: list[list[str]]
    """The same figures in words, a row for each column."""


def columns(
    labels: Sequence[str],
    series: Mapping[str, Sequence[float | None]],
    show: Callable[[float], str],
    *,
    top: Callable[[float], float],
    stacked: bool = True,
) -> Chart:
    """Series that are not `stacked` stand one in front of another, so the tallest goes first."""
    rows = list(zip(*series.values(), strict=True))
    tallest = max((sum if stacked else max)(value or 0 for value in row) for row in rows)
    ceiling, slot = top(tallest), 100 / len(rows)
    bars = []
    for place, (label, row) in enumerate(zip(labels, rows, strict=True)):
        x, floor = slot * (place + (1 - _FILLED) / 2), 100.0
        for number, (name, value) in enumerate(zip(series, row, strict=True)):
            if value:
                height, tip = 100 * value / ceiling, f"{label} · {name}: {show(value)}"
                bars.append(Bar(number, x, floor - height, slot * _FILLED, height, tip))
                floor -= height * stacked
    every = math.ceil(len(rows) / _MOST_LABELS)
    return Chart(
        names=list(series),
        bars=bars,
        levels=[(0, show(ceiling)), (50, show(ceiling / 2)), (100, "0")],
        labels=[(slot * (n + 0.5), labels[n]) for n in range(len(rows) - 1, -1, -every)],
        table=[
            [label, *("—" if value is None else show(value) for value in row)]
            for label, row in zip(labels, rows, strict=True)
        ],
    )


def round_top(tallest: float, least: float = 1) -> float:
    """A ceiling whose half is a round multiple of `least`."""
    return 2 * next(step for step in _round_steps(least) if 2 * step >= tallest)


def time_top(seconds: float) -> float:
    whole = (2 * step for step in _TIME_STEPS if 2 * step >= seconds)
    return next(whole, None) or round_top(seconds, 2 * 86_400)


def _round_steps(least: float) -> Iterator[float]:
    return (least * digit * 10**power for power in count() for digit in (1, 2, 3, 4, 5))
