"""Passages of other documents that answer as well as the best one, with other figures."""

import re
from collections.abc import Iterator

from rag_index.passages import NUMBERED
from rag_index.reading import Reading
from rag_index.reranking import Ranked, Ranking

_RIVALS = 3
_ANSWERS = 1.0
"""A logit."""
_GAP = 3.0
_FIGURE = re.compile(r"\d+(?:[ ,.:]\d+)*")


def contrary(ranking: Ranking, reading: Reading) -> Iterator[Ranked]:
    """This is how a rewritten edition shows itself, when nothing says that it is one."""
    best, *others = ranking.entries[: _RIVALS + 1]
    found = best.scored.candidate
    own = _figures(found.passage.sentences()[reading.best].text)
    for other in others if own else ():
        rival = other.scored.candidate
        answers = other.is_read and other.logit > max(_ANSWERS, best.logit - _GAP)
        theirs = _figures(*(block.text for block in rival.passage.blocks))
        if answers and rival.document.id != found.document.id and theirs and not own & theirs:
            yield other


def _figures(*texts: str) -> set[str]:
    unnumbered = (
        text[match.end() :] if (match := NUMBERED.match(text)) else text for text in texts
    )
    return {re.sub("[ ,]", "", each) for text in unnumbered for each in _FIGURE.findall(text)}
