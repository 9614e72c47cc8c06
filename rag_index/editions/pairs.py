"""Whether two documents are editions of one, and which is the later.

A wrong guess either sends a repealed text or hides a valid one. So an order is given only where
nothing speaks against it. The rest are rivals: both stay, and a person settles where they differ.
"""

import re
from dataclasses import dataclass
from functools import cached_property

from rag_index.documents import DocumentInfo
from rag_index.editions.clues import Clues, overlap
from rag_index.editions.dates import compared
from rag_index.editions.names import GENERIC, STORAGE, Name, file_name, folder_names, read_name
from rag_index.text.forms import morphology

_RELATED = 0.2
"""The overlap of two texts under one title, however thoroughly one was rewritten."""
_SIMILAR = 0.35
_ALIKE = 0.45
_COPY = 0.85
_STUB = 8
"""Texts of fewer words than this are all alike."""
_LANGUAGES = frozenset({"ru", "rus", "en", "eng"})
_PAGE_ID = re.compile(r"(?<![^/])\d+(?![^/])")
_ABOUT_THE_ARCHIVE = re.compile(r"\w (?:из архива|в архиве|(?:from|in) the archives?)$")
"""Such a title names a department, and so does its folder."""
_SUPERSEDES_ALL = re.compile(r"(?:previous|earlier|prior|предыдущ\w+|прежн\w+|ранее) (?:\w+ )?\w+")


@dataclass(frozen=True)
class Profile:
    """All that is known of a document without reading it again."""

    document: DocumentInfo
    clues: Clues

    @cached_property
    def title(self) -> Name:
        return read_name(self.document.title)

    @cached_property
    def path(self) -> str:
        """Page 2031 of a wiki is told from other pages by that number, and not dated by it."""
        path = self.document.path
        return path if self.clues.is_file else _PAGE_ID.sub(r"id\g<0>", path)

    @cached_property
    def file(self) -> Name:
        return file_name(self.path)

    @cached_property
    def folders(self) -> list[Name]:
        return folder_names(self.path)

    @cached_property
    def topic(self) -> frozenset[str]:
        return self.title.subject - GENERIC or self.title.subject

    @cached_property
    def topics(self) -> set[frozenset[str]]:
        """With that of its first heading, where that spells out a file's name."""
        headed = read_name(self.clues.heading).subject - GENERIC
        return {self.topic, headed} if len(headed) > 1 and headed & self.topic else {self.topic}

    @cached_property
    def is_serial(self) -> bool:
        is_numbered = self.file.date or not all(map(str.isalpha, self.file.subject))
        return self.title.is_serial or (self.file.is_serial and bool(is_numbered))

    @cached_property
    def is_old(self) -> bool:
        if _ABOUT_THE_ARCHIVE.search(self.document.title):
            return False
        filed_away = any(folder.is_old and not folder.subject - STORAGE for folder in self.folders)
        return self.title.is_old or self.file.is_old or (filed_away and not self.is_serial)

    @cached_property
    def is_draft(self) -> bool:
        filed = any(folder.is_draft and not folder.subject for folder in self.folders)
        return self.clues.is_draft or self.title.is_draft or self.file.is_draft or filed

    @cached_property
    def named_date(self) -> str:
        folders = (folder.date for folder in reversed(self.folders) if not folder.subject)
        return self.file.date or self.title.date or next(filter(None, folders), "")

    @cached_property
    def date(self) -> str:
        return self.clues.starts or self.named_date or self.clues.signed

    @cached_property
    def version(self) -> tuple[int, ...]:
        written = self.file.version or self.title.version or self.clues.version
        return tuple(int(part) for part in written.split(".") if part)

    @cached_property
    def naming(self) -> frozenset[str]:
        """Every term by which it is called."""
        places = (term for folder in self.folders for term in folder.subject)
        return self.title.subject.union(self.file.subject, places, self.clues.names, *self.topics)


def are_editions(one: Profile, other: Profile) -> bool:
    if _are_translations(one, other) or min(len(e.clues.sketch) for e in (one, other)) < _STUB:
        return False
    shared = overlap(one.clues.sketch, other.clues.sketch)
    if shared < _RELATED or _are_about_others(one, other, shared):
        return False
    if one.is_serial or other.is_serial:
        return shared >= _ALIKE and _are_one_issue(one, other)
    if one.topic and one.topic == other.topic:
        return shared >= _ALIKE or bool(order(one, other))
    if _is_marked(one, other):
        return shared >= _SIMILAR
    # Under other titles it takes much shared text, and one heading or one name in one folder.
    is_one_file = one.file.subject == other.file.subject and one.folders == other.folders
    is_renamed = is_one_file and one.file != other.file and _is_reworded(one.topic, other.topic)
    return shared >= _ALIKE and (is_renamed or any(one.topics & other.topics))


def order(one: Profile, other: Profile) -> int:
    """1 if the first is the later edition, -1 if the other is, and 0 if that is not known."""
    a, b = one.clues, other.clues
    if stated := (b.is_void - a.is_void) or (other.is_draft - one.is_draft):
        return stated
    marked = other.is_old - one.is_old
    if not marked and (_are_parallel(one, other) or _are_for_others(one, other)):
        return 0
    versions = _sign(one.version, other.version) if one.version and other.version else 0
    in_text = compared(a.starts, b.starts) or compared(a.signed, b.signed)
    dated = in_text or compared(one.named_date, other.named_date) or compared(one.date, other.date)
    if votes := {marked, versions, dated, bool(b.ends) - bool(a.ends) if not dated else 0} - {0}:
        return votes.pop() if len(votes) == 1 else 0
    if touched := compared(a.updated or one.date, b.updated or other.date):
        return touched
    hints = {
        _is_numbered_on(one) - _is_numbered_on(other),
        _supersedes(one) - _supersedes(other),
        _is_new(one) - _is_new(other),
    } - {0}
    return hints.pop() if len(hints) == 1 else 0


def _are_translations(one: Profile, other: Profile) -> bool:
    """Also where the translation is still to be made."""
    own, theirs = (each.naming & _LANGUAGES for each in (one, other))
    return one.clues.language != other.clues.language or bool(own - theirs and theirs - own)


def _are_about_others(one: Profile, other: Profile, shared: float) -> bool:
    """Each names a place, a client or a role that the other does not."""
    own, theirs = (set(a.clues.names) - b.naming - GENERIC for a, b in ((one, other), (other, one)))
    in_paths = _apart(one, other), _apart(other, one)
    if all(any(map(_is_place, words)) for words in in_paths):
        return True
    echoed = (
        words.intersection(e.clues.echoes) for words, e in zip(in_paths, (one, other), strict=True)
    )
    enough = all if one.date and other.date else any
    # Two teams may each keep a copy, in a folder whose name the text happens to use.
    are_copies = shared >= _COPY and one.title == other.title and not (one.date or other.date)
    if all(in_paths) and enough(echoed) and not (are_copies or _is_marked(one, other)):
        return True
    return bool(own and theirs) and (
        not _is_marked(one, other) or any(map(_is_place, own | theirs))
    )


def _are_for_others(one: Profile, other: Profile) -> bool:
    """As the handbooks of two intakes are, unless a start or a repeal orders them."""
    if one.clues.still_applies != other.clues.still_applies:
        return True
    own, theirs = (set(each.clues.scope) for each in (one, other))
    pair = one, other
    is_ordered = any(map(_supersedes, pair)) or all(
        each.clues.starts or (each.file.version and not each.title.version) for each in pair
    )
    return bool(own - theirs and theirs - own) and not is_ordered


def _are_one_issue(one: Profile, other: Profile) -> bool:
    """Such as two drafts of one year's budget."""
    is_marked = _is_marked(one, other) or any(e.is_draft or e.file.version for e in (one, other))
    same = [
        (each.title, each.file.subject, each.named_date, each.clues.references)
        for each in (one, other)
    ]
    return is_marked and same[0] == same[1] and not _are_parallel(one, other)


def _are_parallel(one: Profile, other: Profile) -> bool:
    """Side by side, under names that may be cities or clients: `Vega/x` and `Orion/x`."""
    if one.folders[:-1] != other.folders[:-1] and one.folders[-1:] != other.folders[-1:]:
        return False
    if set(one.clues.references) & set(other.clues.references):
        return False
    apart = _apart(one, other), _apart(other, one)
    # `Returns` beside `Returns - Christmas`, where the text is of Christmas too.
    echoed = (words & set(e.clues.echoes) for words, e in zip(apart, (one, other), strict=True))
    return all(apart) or (one.folders == other.folders and any(echoed))


def _apart(one: Profile, other: Profile) -> frozenset[str]:
    """The terms of a path that the other document is not called by."""
    places = (term for folder in one.folders for term in folder.subject)
    return one.file.subject.union(places) - other.naming - STORAGE


def _is_reworded(one: frozenset[str], other: frozenset[str]) -> bool:
    """Titles that differ in a number, or each in a word, are of two models or two parts."""
    return all(map(str.isalpha, one ^ other)) and (one < other or other < one)


def _is_marked(*profiles: Profile) -> bool:
    return any(each.is_old or each.clues.is_void for each in profiles)


def _supersedes(profile: Profile) -> bool:
    return any(map(_SUPERSEDES_ALL.search, profile.clues.repeals))


def _is_numbered_on(profile: Profile) -> bool:
    """`Travel v2` is later than `Travel`."""
    return bool(profile.file.version or profile.title.version) and profile.version > (1, 0)


def _is_new(profile: Profile) -> bool:
    return profile.file.is_new or profile.title.is_new


def _is_place(term: str) -> bool:
    forms = (term + ending for ending in ("", "а", "ь", "ов", "и")) if not term.isascii() else ()
    known = (form for form in forms if morphology().word_is_known(form))
    return any("Geox" in morphology().parse(form)[0].tag for form in known)


def _sign(one: tuple[int, ...], other: tuple[int, ...]) -> int:
    one, other = ((*each, 0, 0)[:3] for each in (one, other))
    return (one > other) - (one < other)
