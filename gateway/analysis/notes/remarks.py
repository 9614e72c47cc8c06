"""Sentences of a batch, each with the features by which it is scored."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gateway.analysis.notes.cues import cues
from gateway.analysis.notes.dates import due
from gateway.analysis.notes.owners import Named, named
from gateway.analysis.notes.speaker_names import SpeakerNames
from gateway.analysis.speech import Line, fold, wrap
from rag_index.text import sentences, terms

FEWEST_WORDS = 2

_INNER_STOP = re.compile(r"[.!?…]\s|\n")
_FILLERS = re.compile(r"(?<![\w'])(?:u+[hm]+|m+(?:-hmm)?|you know|э+м?|как бы)\b,? ?")

_ASSENT = re.compile(
    r"(?:(?:yes|yeah|yep|ok|okay|sure|right|will do|of course|no problem|да|ок|окей|хорошо|ладно"
    r"|конечно|соглас(?:ен|на)|принято|понял|поняла|без проблем)\b\W*)+",
    re.IGNORECASE,
)

_UNDERTAKES = frozenset({"i_will", "we_will", "you_will", "asks", "need", "lets"})
_SETS_A_TASK = frozenset({"undertakes", "names_doer", "task", "working", "you_can"})
_ASSIGNS = frozenset({"you_will", "they_will", "working", "task", "role"})
_SETTLES = frozenset({"decided", "chooses"})
_PLANS = frozenset({"we_will", "it_will", "wants", "chooses", "lets_change"})
_DOUBTS = frozenset({"undecided", "hedges", "if", "question", "habit"})


@dataclass(slots=True)
class Remark:
    line: Line
    number: int
    """Its place in the line."""
    text: str
    terms: list[str]
    features: set[str]
    named: Named
    due: str | None

    def may_be(self, kind: str) -> bool:
        """What no weight should overrule: a question decides nothing, and a task needs a doer."""
        features = self.features
        if "brief" in features:
            return False
        if kind == "decision":
            return not features & {"question", "undecided", "others_decided"}
        if kind == "action_item":
            listed = "closing" in features and bool(features & (_ASSIGNS | {"work"}))
            return (listed or bool(features & _SETS_A_TASK)) and not features & {"away", "refuses"}
        return True

    def assents_to(self, other: "Remark") -> bool:
        return self.line.speaker != other.line.speaker and _ASSENT.match(self.text) is not None


def remarks(lines: Sequence[Line], roster: SpeakerNames) -> list[Remark]:
    found = [
        _remark(line, number, text, roster)
        for line in lines
        for number, text in enumerate(_pieces(line.text))
    ]
    _add_surroundings(found)
    return found


def _pieces(text: str) -> Iterator[str]:
    """Sentences, verbatim. A short one ("Agreed.") stays with the next, which it is about."""
    start = end = 0
    for sentence in sentences(text) if _INNER_STOP.search(text) else [text]:
        end = text.find(sentence, end) + len(sentence)
        if len(text[start:end].split()) > FEWEST_WORDS:
            yield from wrap(text[start:end])
            start = end
    yield from wrap(text[start:])


def _remark(line: Line, number: int, text: str, roster: SpeakerNames) -> Remark:
    folded = fold(text)
    plain = _FILLERS.sub("", folded)
    assent = _ASSENT.match(plain)
    content = terms(plain[assent.end() :] if assent else plain)
    deadline, found = due(text), cues(plain)
    if deadline and fold(deadline) not in ("today", "сегодня"):
        found.discard("in_the_room")  # Slides for Friday are no part of this call.
    people = named(text, folded, roster, guess="work" in found)
    if people.addressee and "work" in found and not found & {"i_will", "we_will", "past"}:
        found |= cues(plain.partition(" ")[2]) & {"asks"}  # "tom send it", with no comma.
    # "Tom will" and "the designer will" set a task; "the market will" does not.
    delegates = {"they_will", "role"} <= found or (
        people.doer is not None
        and bool(found & {"they_will", "task", "work"})
        and "past" not in found
    )
    undertakes = (delegates or bool(found & _UNDERTAKES)) and "refuses" not in found
    firm = undertakes and not found & {"in_the_room", "if", "hedges", "away"}
    settles = bool(found & _SETTLES)
    derived = {
        "brief": len(content) < 2 and not (deadline and undertakes),
        "full": len(content) >= 4,
        "long": len(content) >= 8,
        "after_10_minutes": line.start > 600,
        "after_20_minutes": line.start > 1200,
        "hesitant": plain != folded,
        "due": deadline is not None,
        "undertakes": undertakes,
        "undertakes_work": firm and "work" in found,
        "undertakes_by": firm and deadline is not None,
        "volunteers": firm and "i_will" in found,
        "asks_someone": firm and people.addressee is not None,
        "names_doer": people.doer is not None and not found & {"past", "away"},
        "settles": settles and not found & _DOUBTS,
        "settles_vaguely": settles and bool(found & _DOUBTS),
        "lets_change": {"lets", "changes"} <= found,
        "so_we": "concludes" in found and bool(found & {"we_will", "lets", "wants", "it_will"}),
    }
    features = found | {name for name, holds in derived.items() if holds}
    return Remark(line, number, text, content, features, people, deadline)


def _add_surroundings(found: Sequence[Remark]) -> None:
    """Tasks are handed out together, as a meeting closes; decisions come in clusters too."""
    said = Counter(term for remark in found for term in set(remark.terms) if len(term) > 3)
    for at, remark in enumerate(found):
        near = [*found[max(0, at - 4) : at], *found[at + 1 : at + 5]]
        own = [other for other in near if other.line.speaker == remark.line.speaker]
        assigning = sum(bool(other.features & _ASSIGNS) for other in own)
        surroundings = {
            "closing": any("wrapping_up" in r.features for r in found[max(0, at - 30) : at + 3]),
            "among_tasks": assigning >= 1,
            "among_many_tasks": assigning >= 2,
            "among_plans": sum(bool(other.features & _PLANS) for other in near) >= 2,
            "on_topic": sum(said[term] > 1 for term in set(remark.terms)) >= 2,
            "assented": any(other.assents_to(remark) for other in found[at + 1 : at + 3]),
            "thinking_aloud": any("hesitant" in other.features for other in [remark, *near]),
            "holds_the_floor": len(own) >= 5,
            "among_decisions": any(other.features & _SETTLES for other in near),
        }
        remark.features |= {name for name, holds in surroundings.items() if holds}
