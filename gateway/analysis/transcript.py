"""A batch with its personal data located, from which text leaves only masked."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from gateway.analysis import personal
from gateway.analysis.speech import Line, Turn, turns

TAIL_LINES = 8
TAIL_CHARS = 300
_QUOTE_MARGIN = 150
_QUOTE_CHARS = 560


class Transcript:
    """`lines`, read after the `tail` of the batch before, so that a turn can span the two."""

    def __init__(self, lines: Sequence[Line], tail: Sequence[Line] = ()) -> None:
        self.keys = frozenset(line.key for line in lines)
        self.turns = turns([*(line for line in tail if line.key not in self.keys), *lines])
        self.details = {turn: personal.find(turn.text) for turn in self.turns}
        masked = {line.key: line for line in self._masked(doubtful=True)}
        self.lines = [masked[line.key] for line in lines]
        """The batch, masked."""

    def tail(self) -> list[Line]:
        """What the next batch may continue. Half a number stays readable, to be completed."""
        speech = (line for line in self._masked(doubtful=False) if not line.chat)
        last = sorted(speech, key=lambda line: line.ts)[-TAIL_LINES:]
        return [replace(line, text=_ending(line.text)) for line in last]

    def quote(self, turn: Turn, start: int, end: int) -> str:
        """A stretch of a turn with the words around it, masked."""
        first, last = turn.bounds(turn.index_at(start))[0], turn.bounds(turn.index_at(end))[1]
        low = max(first, start - _QUOTE_MARGIN)
        high = min(last, end + _QUOTE_MARGIN, low + _QUOTE_CHARS)
        if low > first:
            low = turn.text.find(" ", low, start) + 1 or low
        if high < last:
            high = max(turn.text.rfind(" ", end, high), min(end, high))
        quoted = personal.cover(turn.text, self.details[turn], low, high).replace("\n", " ")
        return "…" * (low > first) + quoted.strip() + "…" * (high < last)

    def _masked(self, *, doubtful: bool) -> Iterator[Line]:
        for turn, found in self.details.items():
            # A detail goes to each line that it touches, so a long turn is not walked per line.
            by_line: list[list[personal.Detail]] = [[] for _ in turn.lines]
            for detail in found:
                if doubtful or detail.kind or detail.end < len(turn.flowing.rstrip(" .,…-")):
                    for index in range(turn.index_at(detail.start), turn.index_at(detail.end) + 1):
                        by_line[index].append(detail)
            for index, line in enumerate(turn.lines):
                text = personal.cover(turn.text, by_line[index], *turn.bounds(index))
                yield replace(line, text=text, name=masked_name(line.name))


def masked_name(name: str) -> str:
    """A caller who dials in is named by their phone number, and some people by their e-mail."""
    return name if name.replace(" ", "").isalpha() else personal.mask(name)


def _ending(text: str) -> str:
    return text if len(text) <= TAIL_CHARS else text[-TAIL_CHARS:].partition(" ")[2]
