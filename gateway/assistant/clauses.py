"""A message cut into clauses that each stand alone, with what they leave unsaid filled in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from gateway.assistant.lexicon import Kind, Word

Words = tuple[Word, ...]

_ENDS = (".", "?")
_ASKING = ("how", "where", "what", "whether")
_AUXILIARIES = ("is", "are", "am", "do", "does", "did", "should", "must", "may", "можно")
_AROUND_A_NAME = ("my", "panel", "call", "window")


@dataclass(frozen=True, slots=True)
class Clause:
    words: Words
    joint: str = "."
    """What ties it to the clause before: `.` `,` `and` `then` `so` or `if`."""
    sentence: int = 0
    questioned: bool = False
    """A question mark follows it."""

    def has(self, *meanings: str) -> bool:
        return any(word.meaning in meanings for word in self.words)

    @property
    def controls(self) -> list[Word]:
        return [word for word in self.words if word.is_control]

    @property
    def has_verb(self) -> bool:
        return any(word.is_verb for word in self.words)

    @property
    def has_unknown(self) -> bool:
        return any(word.is_unknown for word in self.words)

    @property
    def is_name(self) -> bool:
        """It names a control and says nothing about it."""
        return bool(self.controls) and all(
            word.is_control or word.meaning in _AROUND_A_NAME for word in self.words
        )

    @property
    def asks(self) -> bool:
        return (
            self.has(*_ASKING)
            or self.words[0].text in _AUXILIARIES
            or (self.questioned and (self.joint == "." or self.words[0].meaning == "can"))
        )


def clauses(words: Sequence[Word]) -> list[Clause]:
    found = [part for clause in _cut(words) for part in _run_on(clause)]
    for at in reversed(range(len(found) - 1)):
        found[at] = _borrow_ending(found[at], found[at + 1])
    for at, clause in enumerate(found):
        if earlier := next((other for other in reversed(found[:at]) if _topical(other)), None):
            found[at] = _borrow_control(_borrow_verb(clause, earlier), earlier)
    return found


def _topical(clause: Clause) -> bool:
    return bool(clause.controls) or clause.has("mute", "unmute", "record")


def _cut(words: Sequence[Word]) -> Iterator[Clause]:
    clause = Clause(())
    for word, following in zip(words, [*words[1:], None], strict=False):
        # «покажи, кто здесь» and "make it so that nobody hears me" are one clause each.
        complete = _topical(clause) or clause.has("hear", "see", "window", "background")
        if word.meaning == "if" and complete:
            yield clause
            clause = Clause((), "if", clause.sentence)
        elif word.meaning == "if" and not clause.words and clause.joint == ",":
            clause = replace(clause, joint="if")
        elif word.kind is not Kind.JOINT or (
            word.meaning == "so" and clause.words and not complete and not _is_reason(word)
        ):
            clause = replace(clause, words=(*clause.words, word))
        elif word.meaning == "," and following and _completes(following) and not complete:
            continue
        else:
            if clause.words:
                yield replace(clause, questioned=word.meaning == "?")
            if word.meaning in _ENDS:
                clause = Clause((), ".", clause.sentence + 1)
            elif clause.words or clause.joint == ",":
                clause = Clause((), word.meaning, clause.sentence)
    if clause.words:
        yield clause


def _is_reason(word: Word) -> bool:
    return word.text not in ("so", "чтобы", "чтоб")


def _completes(word: Word) -> bool:
    return word.meaning in (*_ASKING, "if") or (word.meaning == "so" and not _is_reason(word))


def _run_on(clause: Clause) -> Iterator[Clause]:
    """Commands typed with nothing between them: "mic off camera on"."""
    words = clause.words
    if not clause.has_unknown and not clause.asks:
        verb_first = not words[0].is_control
        for at in range(2, len(words) - 1):
            head, tail = replace(clause, words=words[:at]), replace(clause, words=words[at:])
            starts = words[at].is_verb or words[at].text == "turn"
            if (starts if verb_first else words[at].is_control) and _apart(head, tail):
                yield replace(head, questioned=False)
                yield from _run_on(replace(tail, joint="and"))
                return
    yield clause


def _apart(head: Clause, tail: Clause) -> bool:
    return (
        all(part.has_verb and _topical(part) for part in (head, tail))
        and tail.words[0].meaning not in ("on", "off")
        and head.words[-1].meaning not in ("not", "to")
    )


def _borrow_ending(clause: Clause, following: Clause) -> Clause:
    """The first half of "turn my mic and camera off", or of "open mic and camera settings"."""
    named = next((at for at, word in enumerate(following.words) if word.meaning != "my"), 0)
    ending = following.words[named + 1 :]
    shared = (
        following.joint in (",", "and")
        and clause.words[-1].is_control
        and following.words[named].is_control
        and (not clause.has_verb or any(word.meaning == "settings" for word in ending))
        and any(word.is_verb or word.meaning == "settings" for word in ending)
    )
    return replace(clause, words=clause.words + ending) if shared else clause


def _borrow_verb(clause: Clause, earlier: Clause) -> Clause:
    """The second half of "turn off my mic and camera"."""
    if not clause.is_name or clause.joint not in (",", "and") or earlier.is_name:
        return clause
    if not earlier.controls:
        said = tuple(word for word in earlier.words if word.meaning != "me")
        return replace(clause, words=said + clause.words)
    at = earlier.words.index(earlier.controls[-1])
    return replace(clause, words=(*earlier.words[:at], *clause.controls, *earlier.words[at + 1 :]))


def _borrow_control(clause: Clause, earlier: Clause) -> Clause:
    """The second half of "my mic is noisy, turn it off"."""
    # In "Anna's mic is noisy, mute it" the name is all that tells whose mic it is.
    whose = () if earlier.has("my", "me", "i") else _owners(earlier)
    if clause.controls or not clause.has_verb or not earlier.controls:
        return clause
    named = (*whose, earlier.controls[-1])
    if clause.has("it"):
        at = next(at for at, word in enumerate(clause.words) if word.meaning == "it")
        return replace(clause, words=(*clause.words[:at], *named, *clause.words[at + 1 :]))
    return replace(clause, words=clause.words + named) if len(clause.words) == 1 else clause


def _owners(clause: Clause) -> Words:
    return tuple(word for word in clause.words if word.is_unknown or word.meaning == "them")
