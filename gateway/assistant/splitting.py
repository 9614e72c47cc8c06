"""A message cut into clauses that each stand alone, with what they leave unsaid filled in."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from gateway.assistant.clauses import QUESTION_WORDS, Clause, Words
from gateway.assistant.lexicon import Kind, Word

_ENDS = (".", "?")
_SO_THAT = ("so that", "чтобы", "чтоб")


def clauses(words: Sequence[Word]) -> list[Clause]:
    found = [part for clause in _cut(words) for part in _run_on(clause)]
    for at in reversed(range(len(found) - 1)):
        found[at] = _borrow_ending(found[at], found[at + 1])
    for at, clause in enumerate(found):
        if earlier := next((other for other in reversed(found[:at]) if other.is_topical), None):
            found[at] = _borrow_control(_borrow_verb(clause, earlier), earlier)
    return found


def _cut(words: Sequence[Word]) -> Iterator[Clause]:
    clause = Clause(())
    for at, word in enumerate(words):
        following = words[at + 1] if at + 1 < len(words) else None
        if word.text == "потом" and clause.words and (not following or following.meaning == "."):
            word = Word(word.text, Kind.COMMON, "later")  # Last, it is "later" and not "then".
        if joint := _unmarked_joint(clause, word):
            if clause.words:
                yield clause
            clause = Clause(() if joint == "if" else (word,), joint, clause.sentence)
        elif word.kind is not Kind.JOINT or _opens_complement(clause, word):
            clause = replace(clause, words=(*clause.words, word))
        elif word.meaning in (",", "and") and following and _continues(clause, word, following):
            continue
        else:
            if clause.words:
                yield replace(clause, questioned=word.meaning == "?")
            if word.meaning in _ENDS:
                clause = Clause((), ".", clause.sentence + 1)
            elif clause.words or clause.joint == "," or word.meaning == "because":
                clause = Clause((), word.meaning, clause.sentence)
    if clause.words:
        yield clause


def _unmarked_joint(clause: Clause, word: Word) -> str | None:
    """Where a clause begins with no comma: "mute me if it's noisy", "mute me I have to cough"."""
    if word.meaning == "if" and (clause.is_complete if clause.words else clause.joint == ","):
        return "if"
    said = clause.is_topical and clause.has_verb and not clause.asks
    if word.meaning == "i" and said and not clause.has("i", "that", "as", "want"):
        return ","
    return None


def _opens_complement(clause: Clause, word: Word) -> bool:
    """As in "make it so nobody hears me", «хочу, чтобы меня видели»."""
    opens = word.text in _SO_THAT or (word.text == "so" and clause.has("make"))
    return opens and bool(clause.words) and not clause.is_complete


def _continues(clause: Clause, joint: Word, following: Word) -> bool:
    """Whether the clause goes on past a comma: «покажи, кто здесь», «выключи, пожалуйста, звук»."""
    if clause.is_complete:
        return False
    if clause.words and clause.words[-1].is_verb and not clause.has("it"):
        return following.is_control or following.meaning in (",", "my", "me")
    return joint.meaning == "," and (
        following.meaning in (*QUESTION_WORDS, "if") or following.text in _SO_THAT
    )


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
        all(part.has_verb and part.is_topical for part in (head, tail))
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
