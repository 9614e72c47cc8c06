"""How long a call will take, learnt from the last few."""

from collections import deque
from dataclasses import dataclass
from statistics import median_low

from gateway.llm.messages import Usage

_REMEMBERED = 5

# For a server that reports no timings, one total is split by these rules of thumb.
_READ_PER_WRITTEN = 20
_OVERHEAD_TOKENS = 30


@dataclass(frozen=True, slots=True)
class Pace:
    """Seconds for a token. Prompts count in estimated tokens, so the estimate's bias cancels."""

    reading: float
    writing: float

    @classmethod
    def of(cls, read: int, usage: Usage, seconds: float) -> "Pace":
        written = usage.completion_tokens
        if written and usage.writing_seconds:
            return cls(usage.reading_seconds / read, usage.writing_seconds / written)
        writing = seconds / (_OVERHEAD_TOKENS + written + read / _READ_PER_WRITTEN)
        return cls(writing / _READ_PER_WRITTEN, writing)

    def seconds(self, read: int, written: float) -> float:
        return read * self.reading + written * self.writing


class Speed:
    """Starts hopeful, and takes the median, so that one slow call turns nobody away."""

    def __init__(self) -> None:
        self._paces = deque([Pace(0, 0)], _REMEMBERED)
        # Each task has its own `max_tokens`, and tends to use the same share of it.
        self._written: dict[int, float] = {}

    def predict(self, read: int, max_tokens: int) -> float:
        written = self._usually_written(max_tokens)
        return median_low(pace.seconds(read, written) for pace in self._paces)

    def finished(self, read: int, max_tokens: int, usage: Usage, seconds: float) -> None:
        self._paces.append(Pace.of(read, usage, seconds))
        usual = self._written.get(max_tokens, usage.completion_tokens)
        self._written[max_tokens] = usual + 0.3 * (usage.completion_tokens - usual)

    def timed_out(self, read: int, max_tokens: int, seconds: float) -> None:
        """All we know is that it needed longer; assume twice as long."""
        if 2 * seconds > self.predict(read, max_tokens):
            usage = Usage(completion_tokens=round(self._usually_written(max_tokens)))
            self._paces.append(Pace.of(read, usage, 2 * seconds))

    def measured(self, pace: Pace) -> None:
        """Forget the past in favour of a fresh measurement."""
        self._paces = deque([pace], _REMEMBERED)

    def _usually_written(self, max_tokens: int) -> float:
        return self._written.get(max_tokens, max_tokens / 3)
