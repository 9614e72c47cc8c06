"""A list that runs over several passages, put together again."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import takewhile

from rag_index.documents import Block
from rag_index.passages import PASSAGE_CHARS, Passage
from rag_index.reading import Reading
from rag_index.stores.base import Candidate, Store


def with_whole_list(store: Store, best: Candidate, reading: Reading) -> tuple[Passage, Reading]:
    """The passage, with the rest of the list that answers. Steps 1 to 6 must not pass for all."""
    passage, blocks = best.passage, best.passage.blocks
    at = passage.sentences()[reading.best].block
    runs_on = _is_item(blocks[-1]) and all(map(_is_item, blocks[at + 1 :]))
    ran_in = _is_item(blocks[at]) and all(map(_is_item, blocks[1:at]))
    if len(passage.text) < PASSAGE_CHARS / 3 or not (runs_on or ran_in):
        return passage, reading
    whole = store.passages(best.document.collection, best.document.id)
    if passage not in whole:  # A sync has just replaced it.
        return passage, reading
    place = whole.index(passage)
    before, after = (
        [each for each in side if each.headings == passage.headings]
        for side in (whole[max(0, place - 1) : place], whole[place + 1 : place + 2])
    )
    # A list that runs on repeats the line that introduces it.
    lead = blocks[:1] if not _is_item(blocks[0]) else ()
    is_carried = bool(before) and (not lead or lead[0].text in before[0].text)
    earlier = list(_items(reversed(before[0].blocks)))[::-1] if ran_in and is_carried else []
    later = list(_items(_past_lead_in(after[0], passage))) if runs_on and after else []
    merged = replace(passage, blocks=(*lead, *earlier, *blocks[len(lead) :], *later))
    start, count = len(lead), len(blocks) - len(lead)
    is_added = [False] * start + [True] * len(earlier) + [False] * count + [True] * len(later)
    own = iter(reading.odds)
    odds = tuple(0.0 if is_added[each.block] else next(own) for each in merged.sentences())
    return merged, replace(reading, odds=odds)


def _past_lead_in(following: Passage, passage: Passage) -> tuple[Block, ...]:
    first = following.blocks[0]
    return (
        following.blocks[1:]
        if not _is_item(first) and first.text in passage.text
        else following.blocks
    )


def _items(blocks: Iterable[Block]) -> Iterator[Block]:
    return takewhile(_is_item, blocks)


def _is_item(block: Block) -> bool:
    return block.kind == "list_item"
