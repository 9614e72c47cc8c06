"""The extractive answer: the part of a passage that answers the question, verbatim.

Search gives each sentence a probability of holding the answer. The run that holds the most for its
length is taken, and then widened until it makes sense on its own.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby
from statistics import median

from rag_index.passages import NUMBERED, Passage, Sentence
from rag_index.search import Hit, SearchResult
from rag_index.text import words

_WHOLE_CHARS = 330
"""A passage or paragraph this short is quoted whole."""
_RUN_CHARS = 650
_LIST_CHARS = 700
_WORTH_CHARS = 2500
"""What the certainty of holding the answer is worth: one more percent buys 25 characters."""
_FEW = 8

_QUALIFIES = frozenset(words("but however except unless otherwise но однако иначе исключение"))
_LOOKS_BACK = _QUALIFIES | frozenset(
    words(
        """
        also and he her his instead it its she so such that their then therefore these they this
        those thus а его ее затем и их он она они оно поэтому такая также такие такое такой там
        тогда эта эти это этого этом этому этот
        """
    )
)
_PREPOSITIONS = frozenset(words("after for in в для к по после при"))
_GAP = "…"


@dataclass(frozen=True, slots=True)
class Excerpt:
    text: str
    sentences: tuple[str, ...]
    """What it quotes, each as it stands in the passage."""
    hit: Hit


def excerpt(result: SearchResult, max_chars: int = 4000) -> Excerpt:
    """The part of the first hit that answers the question. There must be a hit."""
    assert result.reading
    hit = result.hits[0]
    passage, sentences = hit.passage, hit.passage.sentences()
    whole = _render(passage, sentences)
    has_rows = any(block.kind == "table_row" for block in passage.blocks)
    if len(whole) <= min(_WHOLE_CHARS, max_chars) and not has_rows:
        return Excerpt(whole, tuple(sentence.text for sentence in sentences), hit)

    odds, best = result.reading.odds, result.reading.best
    if passage.blocks[sentences[best].block].kind == "table_row":
        # The next row is about something else, and its figure would be read as the answer.
        core = [at for at, chance in enumerate(odds) if chance >= odds[best] / 2][:4]
        core += _catch_all(sentences, core) if result.reading.lacks_a_term else ()
    else:
        core = list(_best_run(odds, sentences))
    core.sort(key=lambda at: -odds[at])

    stands_out = sum(chance > odds[best] / 2 for chance in odds) <= 2
    # Most needed first, so that a tight limit drops context before the answer.
    taken: list[Sentence] = []
    for at in dict.fromkeys([*core, *_context(passage, sentences, sorted(core), stands_out)]):
        wider = sorted([*taken, sentences[at]])
        if taken and len(_render(passage, wider)) > max_chars:
            break
        taken = wider
    text = _render(passage, taken)
    if len(text) > max_chars:
        text = (text[: max(max_chars - 1, 0)].rsplit(" ", 1)[0] + _GAP)[: max(max_chars, 0)]
    return Excerpt(text, tuple(sentence.text for sentence in taken), hit)


def _catch_all(sentences: Sequence[Sentence], core: Sequence[int]) -> list[int]:
    rows = (at for at, each in enumerate(sentences) if each.is_catch_all)
    return [at for at in rows if at not in core][:1]


def _best_run(odds: Sequence[float], sentences: Sequence[Sentence]) -> range:
    # A dozen unlikely sentences add up, but quoting them would only bury the likely one.
    floor = min(median(odds), max(odds) / 2) if len(odds) > _FEW else 0.0
    mass = [0.0, *accumulate(max(chance - floor, 0.0) for chance in odds)]
    size = [0, *accumulate(len(sentence.text) + 1 for sentence in sentences)]
    _, start, end = max(
        (mass[end] - mass[start] - (size[end] - size[start]) / _WORTH_CHARS, start, end)
        for start in range(len(odds))
        for end in range(start + 1, len(odds) + 1)
        if end == start + 1 or size[end] - size[start] <= _RUN_CHARS
    )
    return range(start, end)


def _context(
    passage: Passage, sentences: Sequence[Sentence], core: Sequence[int], stands_out: bool
) -> Iterator[int]:
    """The sentences without which the core would puzzle or mislead."""
    blocks = passage.blocks
    first, last = core[0], core[-1]

    def within(numbers: Sequence[int]) -> list[int]:
        return [at for at, sentence in enumerate(sentences) if sentence.block in numbers]

    if first and _opens_with(sentences[first], _LOOKS_BACK):
        yield first - 1
    for at in (first, last):
        number = sentences[at].block
        if blocks[number].kind == "list_item" or len(blocks[number].text) <= _WHOLE_CHARS:
            yield from within([number])
            last = max(last, within([number])[-1])
        if blocks[number].kind != "paragraph":
            yield from within(_parents(passage, number))
            group = _group(passage, number)
            if (lead := within(group)[0] - 1) >= 0 and _introduces(sentences[lead]):
                yield lead
            if blocks[number].kind == "list_item":
                yield from within(_items_with(passage, number, group, stands_out))

    if (following := last + 1) < len(sentences):
        if _introduces(sentences[last]):
            yield from within(_group(passage, sentences[following].block))
        elif _opens_with(sentences[following], _QUALIFIES):
            yield following


def _group(passage: Passage, number: int) -> list[int]:
    """The blocks of the list or table that a block is in, or the block alone."""
    kind = passage.blocks[number].kind
    if kind != "paragraph":
        for _, run in groupby(range(len(passage.blocks)), lambda at: passage.blocks[at].kind):
            if number in (numbers := list(run)):
                return numbers
    return [number]


def _parents(passage: Passage, number: int) -> list[int]:
    """The list items under which a block is nested."""
    found, level = [], passage.blocks[number].level
    for at in reversed(_group(passage, number)):
        if at < number and passage.blocks[at].level < level:
            found.append(at)
            level = passage.blocks[at].level
    return found


def _items_with(passage: Passage, number: int, group: list[int], stands_out: bool) -> list[int]:
    """A part would pass for the whole. Only an item that answers by itself leaves a long list."""
    blocks = passage.blocks
    if (
        NUMBERED.match(blocks[number].text)
        or not stands_out
        or sum(len(blocks[at].text) for at in group) <= _LIST_CHARS
    ):
        return group
    return [at for at in group if number in _parents(passage, at)]


def _introduces(sentence: Sentence) -> bool:
    return sentence.text.endswith((":", "?"))


def _opens_with(sentence: Sentence, openers: frozenset[str]) -> bool:
    opening = [word for word in words(sentence.text)[:2] if word not in _PREPOSITIONS]
    return bool(opening) and opening[0] in openers


def _render(passage: Passage, sentences: Sequence[Sentence]) -> str:
    """Plain text with a line for each block. What is skipped inside a block or a list is marked."""
    lines = []
    quoted = {sentence.block for sentence in sentences}
    for number, run in groupby(sentences, lambda sentence: sentence.block):
        block = passage.blocks[number]
        head, *rest = run
        line, end = head.text, head.end
        for sentence in rest:
            between = block.text[end : sentence.start]
            line += (f" {_GAP} " if between.strip() else between) + sentence.text
            end = sentence.end
        if block.kind != "list_item":
            lines.append(line)
            continue
        group = _group(passage, number)
        if number - 1 in group and number - 1 not in quoted and lines[-1:] != [_GAP]:
            lines.append(_GAP)
        lines.append("  " * block.level + ("" if NUMBERED.match(block.text) else "• ") + line)
        if number + 1 in group and number + 1 not in quoted:
            lines.append(_GAP)
    return "\n".join(lines)
