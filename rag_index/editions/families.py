"""Comparing all of a collection's documents, to give each its status."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import combinations
from pathlib import PurePosixPath

from rag_index.documents import DocumentInfo
from rag_index.editions.clues import Clues
from rag_index.editions.dates import first_day
from rag_index.editions.names import GENERIC, STORAGE
from rag_index.editions.pairs import Profile, are_editions, order
from rag_index.editions.repeals import repeals
from rag_index.editions.status import ALREADY, Cause, Status
from rag_index.text import terms, words

_LARGEST_GROUP = 40
"""More documents than this under one title are made from a template, and are not compared."""
_MOST_RIVALS = 3
"""A title that more documents have is a part of a site's layout, such as "Pricing"."""
_BANDS = 8


def compare(documents: Sequence[DocumentInfo], rulings: Mapping[str, bool]) -> dict[str, Status]:
    """By id. `rulings` are the operator's, by id: whether a document is in force."""
    profiles = [Profile(each, Clues.model_validate_json(each.clues)) for each in documents]
    labels = _labels(documents)
    found = {
        p.document.id: replace(_alone(p), label=labels.get(p.document.id, "")) for p in profiles
    }

    def end(old: Profile, new: Profile, day: str, cause: Cause) -> None:
        status = found[old.document.id]
        if not status.ends or day < status.ends:
            status = replace(status, ends=day, cause=cause)
        found[old.document.id] = _beside(status, old, new, "instead")

    namesakes = Counter(each.topic for each in profiles)
    repealed = repeals(profiles, rulings)
    for each in profiles:
        if repeal := repealed.get(each.document.id):
            end(each, repeal.by, repeal.on, "repealed")
    for one, other in _pairs(profiles):
        ids = one.document.id, other.document.id
        if one.document.version == other.document.version or not are_editions(one, other):
            continue
        later = _ruled_order(*(rulings.get(own, False if own in repealed else None) for own in ids))
        if later is None:
            continue
        if later := later or order(one, other):
            old, new = (other, one) if later > 0 else (one, other)
            start = _start(new, old)
            end(old, new, start or ALREADY, "draft" if old.is_draft else "older")
            if start:  # Until then the old one counts.
                status = replace(found[new.document.id], starts=start)
                found[new.document.id] = _beside(status, new, old, "instead")
        elif namesakes[one.topic] <= _MOST_RIVALS:
            found[ids[0]] = _beside(found[ids[0]], one, other, "rivals")
            found[ids[1]] = _beside(found[ids[1]], other, one, "rivals")
    for own, is_in_force in rulings.items():
        ended = replace(found[own], ends=ALREADY, cause="operator")
        found[own] = Status(found[own].label) if is_in_force else ended
    return found


def _ruled_order(one: bool | None, other: bool | None) -> int | None:
    """By what is already settled of each. `None` if that leaves nothing to compare."""
    if one is not None and one == other:
        return None
    rank = {True: 1, None: 0, False: -1}
    return rank[one] - rank[other]


def _alone(profile: Profile) -> Status:
    """What a document's own words settle. A contract or an order that has run out is a record."""
    clues = profile.clues
    marks = _marks(profile)
    if clues.is_void:
        return Status(ends=ALREADY, cause="marked", marks=marks)
    if profile.is_serial:
        return Status()
    starts = first_day(clues.starts) if clues.says_it_starts else ""
    if len(clues.ends) > len("2000-01") and clues.says_it_ends:
        day_after = date.fromisoformat(clues.ends) + timedelta(days=1)
        return Status(starts=starts, ends=day_after.isoformat(), cause="expired", marks=marks)
    return Status(starts=starts, marks=marks if starts else ())


def _start(new: Profile, old: Profile) -> str:
    """A later edition waits for its day, unless the earlier is plainly withdrawn."""
    named = "" if new.is_serial else new.named_date
    return "" if old.clues.is_void or old.is_draft else first_day(new.clues.starts or named)


def _beside(status: Status, own: Profile, other: Profile, relation: str) -> Status:
    if relation == "rivals":
        mine, theirs = ({*e.naming, *e.clues.scope, *_marks(e)} for e in (own, other))
        marks = (*status.marks, *sorted(mine - theirs - STORAGE))
        status = replace(status, rivals=(*status.rivals, other.document.id))
    else:
        marks = (*status.marks, *_marks(own))
        status = replace(status, instead=tuple(dict.fromkeys((*status.instead, other.document.id))))
    return replace(status, marks=tuple(dict.fromkeys(marks)))


def _marks(profile: Profile) -> tuple[str, ...]:
    days = (profile.named_date, profile.clues.starts, profile.clues.signed)
    version = "v" + ".".join(map(str, profile.version)) if profile.version else ""
    return tuple(dict.fromkeys(filter(None, (*(day[:4] for day in days), version))))


def _pairs(profiles: Sequence[Profile]) -> Iterator[tuple[Profile, Profile]]:
    """Those that share a title, a file name or much of their text."""
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for at, each in enumerate(profiles):
        name, sketch = each.file.subject - GENERIC, each.clues.sketch
        keys = [("file", name), ("place", name, tuple(each.folders)), *each.topics]
        for key in (*keys, *sketch[:_BANDS]):
            groups[key].append(at)
    small = (members for members in groups.values() if len(members) <= _LARGEST_GROUP)
    for one, other in sorted({pair for members in small for pair in combinations(members, 2)}):
        yield profiles[one], profiles[other]


def _labels(documents: Sequence[DocumentInfo]) -> dict[str, str]:
    """For documents that share a title: the nearest step of each path that no other has."""
    namesakes: dict[tuple[str, ...], list[DocumentInfo]] = defaultdict(list)
    for each in documents:
        namesakes[tuple(words(each.title))].append(each)
    labels = {}
    for group in (group for group in namesakes.values() if len(group) > 1):
        steps = {each.id: _steps(each) for each in group}
        uses = Counter(step for own in steps.values() for step in set(own))
        for each in group:
            unique = (step for step in steps[each.id] if uses[step] == 1)
            labels[each.id] = _without(next(unique, f"{each.source}/{each.path}"), each.title)
    return labels


def _steps(document: DocumentInfo) -> list[str]:
    path = PurePosixPath(document.path)
    names = [path.stem, *reversed(path.parent.parts), document.source.rpartition("/")[2]]
    # A wiki page's path is a number, which tells a reader least.
    return sorted([*names, path.name], key=lambda name: name.isdigit() and len(name) > 4)


def _without(step: str, title: str) -> str:
    """`Office guide - Samara` under the title "Office guide" is "Samara"."""
    known = set(terms(title))
    parts = step.replace("_", " ").split()
    own = [part for part in parts if terms(part) and not known.issuperset(terms(part))]
    return " ".join(own).strip("()[] ") or step
