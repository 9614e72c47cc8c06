"""Which documents a sentence such as «приказ № 47 признать утратившим силу» puts out of force."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rag_index.editions import phrases
from rag_index.editions.clues import overlap
from rag_index.editions.dates import compared, dates, first_day
from rag_index.editions.names import GENERIC
from rag_index.editions.pairs import Profile
from rag_index.editions.status import ALREADY
from rag_index.text import terms

_PART = re.compile(
    r"\b(?:(?:под)?пункт|(?<!-)п\.|раздел|стать[юяи]|абзац|глав[ауы]|приложени|в части|clause"
    r"|section|paragraph|appendix|annex|table|таблиц)"
)
_NOT = re.compile(r"(?:\bnot|n't|\bnever|\bне|\bnothing in .*)\s+(?:\w+ )?$")
_PASSIVE = re.compile(r"(?:ed|n) by\b")
_SUCCESSOR = re.compile(r"\b(?:and|а|и) .*\b(?:place|instead|вместо|взамен|ввести|вводится)\b")
_FROM = re.compile(rf"{phrases.FROM}|\bon $")
_COPIES = 0.9


class Repeal(NamedTuple):
    by: Profile
    on: str


def repeals(profiles: Sequence[Profile], rulings: Mapping[str, bool]) -> dict[str, Repeal]:
    """The earliest repeal of each document, by its id. A draft repeals nothing yet."""
    profiles = [each for each in profiles if rulings.get(each.document.id, True)]
    # Whatever names a title has its rarest word, so that one word is enough to look it up by.
    by_word: dict[str, list[Profile]] = defaultdict(list)
    for each in profiles:
        for word in (*each.topic, *each.clues.references):
            by_word[word].append(each)
    named: dict[str, list[Profile]] = defaultdict(list)
    for each in profiles:
        rarest = [min(topic, key=lambda w: (len(by_word[w]), w)) for topic in each.topics if topic]
        for word in (*rarest, *each.clues.references):
            named[word].append(each)
    found = [
        (target.document.id, Repeal(by, _day(by, sentence)))
        for by in profiles
        if rulings.get(by.document.id, not by.is_draft)
        for sentence in by.clues.repeals
        for target in _targets(by, sentence, named)
    ]
    return dict(sorted(found, key=lambda pair: pair[1].on, reverse=True))


def _targets(by: Profile, sentence: str, named: dict[str, list[Profile]]) -> Iterator[Profile]:
    verb = phrases.REPEALS.search(sentence)
    if not verb or _PART.search(sentence) or _NOT.search(sentence[: verb.start()]):
        return
    # Only one side of "A replaces B", or of "B is replaced by A", is repealed.
    if passive := _PASSIVE.search(sentence, verb.start()):
        sentence = sentence[: passive.start()]
    elif phrases.REPEALS_WHAT_FOLLOWS.match(verb[0]):
        sentence = sentence[verb.start() :]
    elif successor := _SUCCESSOR.search(sentence, verb.end()):
        sentence = sentence[: successor.start()]
    said, numbers = terms(sentence), phrases.references(sentence)
    found = {e.document.id: e for word in (*said, *numbers) for e in named.get(word, ())}.values()
    others = [each for each in found if _may_precede(each, by)]
    numbered = [each for each in others if set(numbers) & set(each.clues.references[:2])]
    titled = [
        each for each in others if _is_named(each, said) and not (numbers and each.clues.references)
    ]
    matching = [each for each in numbered or titled if _agrees(each, sentence)]
    # Of several with that title, one may be the new edition. Their own order must say.
    if numbered or len({each.document.version for each in matching}) == 1:
        yield from matching


def _may_precede(target: Profile, by: Profile) -> bool:
    """Not itself, a copy in another format, or a later edition that still has the sentence."""
    is_copy = overlap(target.clues.sketch, by.clues.sketch) >= _COPIES and target.date == by.date
    is_later = compared(target.date, by.date) > 0 or (
        len(target.date) > 4 and target.date in (by.clues.signed, by.clues.starts)
    )
    shares = set(target.clues.repeals) & set(by.clues.repeals)
    return not (target is by or is_later or (shares and is_copy))


def _is_named(target: Profile, said: Sequence[str]) -> bool:
    """By its whole title, and as a document: "email replaces paper forms" repeals no page."""
    for topic in (topic for topic in target.topics if topic and topic <= set(said)):
        places = [at for at, term in enumerate(said) if term in topic]
        is_document = not GENERIC.isdisjoint(said[max(0, places[0] - 2) : places[-1] + 3])
        if is_document and (len(topic) > 1 or target.title.subject <= set(said)):
            return True
    return False


def _agrees(target: Profile, sentence: str) -> bool:
    """A year or a version in the sentence must be the target's, if it has any."""
    years = {e.iso[:4] for e in dates(sentence) if not _FROM.search(sentence[: e.start])}
    own = {day[:4] for day in (target.named_date, target.clues.starts, target.clues.signed) if day}
    versions = phrases.versions(sentence)
    is_other = versions and target.clues.version and target.clues.version not in versions
    return not (is_other or (years and own and years.isdisjoint(own)))


def _day(by: Profile, sentence: str) -> str:
    stated = (
        e.iso for e in dates(sentence) if len(e.iso) > 4 and _FROM.search(sentence[: e.start])
    )
    return first_day(next(stated, by.clues.starts)) or ALREADY
