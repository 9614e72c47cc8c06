"""Which sentences of a batch the model reads. A local one reads only a few dozen tokens a second.

The code says which lines make an item, because a small model cites the wrong ones.
"""

from collections.abc import Iterator

from gateway.analysis.model.tasks import Part
from gateway.analysis.notes.extraction import Extract
from gateway.analysis.notes.note import SURE, best_first
from gateway.analysis.notes.threads import Thread, follow

_MOST_ITEMS = 12
_KEY_POINTS = 4


def parts(extract: Extract) -> list[Part]:
    """The likely items and the best of the other sentences, in the order of speech."""
    places = {sentence.id: place for place, sentence in enumerate(extract.sentences)}
    items = list(_items(extract, places))
    taken = {id_ for item in items for id_ in item.lines}
    rest = [each for each in extract.sentences if each.score and each.kind == "key_point"]
    points = sorted((each for each in rest if each.id not in taken), key=best_first)[:_KEY_POINTS]
    every = [*items, *(Part("key_point", (each.id,)) for each in points)]
    return sorted(every, key=lambda part: places[part.lines[0]])


def _items(extract: Extract, places: dict[str, int]) -> Iterator[Part]:
    threads: list[Thread] = []
    for mention in extract.mentions:
        follow(threads, mention)
    likely = sorted((each for each in threads if each.may_stand), key=lambda each: -each.score)
    spoken_for = {id_ for thread in threads for id_ in thread.sentences if thread.score >= SURE}
    outdated = {id_ for thread in threads for id_ in thread.outdated()}
    for thread in likely[:_MOST_ITEMS]:
        mentions = thread.credible()
        own = {each.said.id for each in mentions}
        context = {each.subject.id for each in mentions if each.subject} - outdated
        if first := mentions[0].place:
            context |= {extract.sentences[first - 1].id} - spoken_for
        lines = tuple(sorted(own | context, key=places.__getitem__))
        yield Part(thread.kind, lines, tuple(sorted(context - own)))
