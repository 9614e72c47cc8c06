"""The rules that need no model: phrases, patterns and personal data."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from gateway.analysis.compliance import agil, findings
from gateway.analysis.compliance.findings import Breach
from gateway.analysis.compliance.patterns import BadPattern, Pattern, translate
from gateway.analysis.personal import Kind, mask
from gateway.analysis.speech import Turn, fold
from gateway.analysis.transcript import Transcript
from gateway.contract import Finding, Lang, Rule, Severity
from gateway.i18n import say
from gateway.runtime import Deadline
from rag_index.text.phrases import Phrases

SECONDS_FOR_A_PATTERN = 0.25
_PATTERNS_SHARE = 0.75
_PIECED_TOGETHER = 0.9
"""The confidence in a match that spans segments."""

# As in AGIL, a rule names its kinds in its id or pattern, and "inn" covers SNILS too.
_KIND_NAMES: dict[Kind, re.Pattern[str]] = {
    "email": re.compile("e-?mail|почт"),
    "phone": re.compile("phone|телефон"),
    "card": re.compile("card|карт"),
    "inn": re.compile(r"inn|\bинн\b"),
    "snils": re.compile("snils|снилс|inn"),
}


@dataclass(frozen=True, slots=True)
class Checked:
    breaches: list[Breach]
    notices: list[Finding]
    """Rules that could not be run."""


def check(rules: Sequence[Rule], transcript: Transcript, lang: Lang, deadline: Deadline) -> Checked:
    """Run the enabled rules. Patterns share the time that is left after the others."""
    by_type: dict[str, list[Rule]] = defaultdict(list)
    for rule in rules:
        if rule.enabled:
            by_type[rule.type].append(rule)
    search = _Search(transcript, lang)
    search.phrases(by_type["phrase"], deadline)
    search.personal_data(by_type["pii"])
    search.patterns(by_type["regex"], Deadline.after(deadline.remaining * _PATTERNS_SHARE))
    return Checked(search.breaches(), search.notices)


@dataclass(eq=False, slots=True)
class _Hit:
    """Cheap to make: a request can have tens of thousands, and few become findings."""

    rule: Rule
    turn: Turn
    start: int
    end: int
    line_key: str
    kind: str
    split: bool
    agil_finds_it: bool

    @property
    def rule_id(self) -> str:
        return self.rule.id

    @property
    def severity(self) -> Severity:
        return self.rule.severity


@dataclass(slots=True)
class _Search:
    transcript: Transcript
    lang: Lang
    hits: dict[tuple[str, str, str], _Hit] = field(default_factory=dict)
    notices: list[Finding] = field(default_factory=list)

    def phrases(self, rules: Sequence[Rule], deadline: Deadline) -> None:
        by_phrase: dict[str, list[Rule]] = defaultdict(list)
        for rule in rules:
            if any(map(str.isalnum, rule.pattern)):
                by_phrase[rule.pattern].append(rule)
            else:
                self._broken(rule, "bad_pattern", "it has no word")
        if not by_phrase:
            return
        phrases = _compiled(tuple(by_phrase))
        for turn in self.transcript.turns:
            if not deadline.remaining:
                names = (rule.name for same in by_phrase.values() for rule in same)
                self.notices.append(findings.unchecked("unchecked_rules", names, self.lang))
                return
            found = phrases.find(turn.flowing)
            for match in {(m.phrase, turn.index_at(m.end - 1)): m for m in found}.values():
                for rule in by_phrase[match.phrase]:
                    plain = agil.finds_phrase(rule, turn.text[match.start : match.end])
                    self._add(rule, turn, match.start, match.end, plain)

    def personal_data(self, rules: Sequence[Rule]) -> None:
        asking: dict[Kind, list[Rule]] = defaultdict(list)
        for rule in rules:
            for wanted in _kinds(rule):
                asking[wanted].append(rule)
        for turn, by_line in self.transcript.details.items():
            for details in by_line:
                for kind, detail in {d.kind: d for d in details if d.kind}.items():
                    matched = turn.text[detail.start : detail.end]
                    for rule in asking[kind]:
                        plain = agil.finds_detail(rule, kind, matched)
                        self._add(rule, turn, detail.start, detail.end, plain, kind)

    def patterns(self, rules: Sequence[Rule], deadline: Deadline) -> None:
        """Each rule gets a fair share of the time; then the unfinished share what is left."""
        if not rules:
            return
        lines = [
            (turn, offset, line.text, fold(line.text))
            for turn in self.transcript.turns
            for offset, line in zip(turn.starts, turn.lines, strict=True)
            if line.key in self.transcript.keys
        ]
        waiting = [(rule, pattern, lines[::-1]) for rule, pattern in self._translated(rules)]
        for _ in range(2):
            for place, (rule, pattern, unread) in enumerate(waiting):
                share = deadline.remaining / (len(waiting) - place)
                self._scan(rule, pattern, unread, Deadline.after(min(share, SECONDS_FOR_A_PATTERN)))
            waiting = [(rule, pattern, unread) for rule, pattern, unread in waiting if unread]
        for rule, _, _ in waiting:
            self._broken(rule, "slow_pattern")

    def breaches(self) -> list[Breach]:
        lines = {line.key: line for line in self.transcript.lines}
        kept = findings.gravest(self.hits.values(), findings.MOST_IN_MEETING)
        # A reply may leave out all that AGIL finds, and must still have the rest.
        ours = (hit for hit in self.hits.values() if not hit.agil_finds_it)
        kept += findings.gravest(ours, findings.MOST_IN_REPLY)
        return [
            findings.breach(
                hit.rule,
                lines[hit.line_key],
                self.transcript.quote(hit.turn, hit.start, hit.end),
                self._advice(hit),
                self.lang,
                confidence=_PIECED_TOGETHER if hit.split else 1,
                aspect=hit.kind,
                agil_finds_it=hit.agil_finds_it,
            )
            for hit in dict.fromkeys(kept)
        ]

    def _translated(self, rules: Sequence[Rule]) -> Iterator[tuple[Rule, Pattern]]:
        for rule in rules:
            try:
                yield rule, translate(rule.pattern)
            except BadPattern as error:
                self._broken(rule, "bad_pattern", str(error))

    def _scan(
        self,
        rule: Rule,
        pattern: Pattern,
        unread: list[tuple[Turn, int, str, str]],
        until: Deadline,
    ) -> None:
        """Take lines off the end of `unread`. One that stalls the pattern goes to the back."""
        while unread and (seconds := until.remaining):
            turn, offset, text, folded = line = unread.pop()
            try:
                span = pattern.search(text, folded, seconds)
            except TimeoutError:
                unread.insert(0, line)
                return
            if span:
                start, end = span
                plain = agil.finds_pattern(rule, text[max(0, start - 1) : end + 1])
                self._add(rule, turn, offset + start, offset + end, plain)

    def _add(
        self, rule: Rule, turn: Turn, start: int, end: int, plain: bool, kind: str = ""
    ) -> None:
        """A match belongs to the line where it ends, so the tail's own are not made again."""
        last = turn.index_at(max(start, end - 1))
        line, split = turn.lines[last], start < turn.starts[last]
        if line.key in self.transcript.keys:
            plain = plain and not split and not line.chat
            hit = _Hit(rule, turn, start, end, line.key, kind, split, plain)
            self.hits.setdefault((rule.id, line.key, kind), hit)

    def _advice(self, hit: _Hit) -> str:
        if hit.kind:
            return say("analysis.personal", self.lang, kind=say(f"analysis.{hit.kind}", self.lang))
        return say(f"analysis.{hit.rule.type}", self.lang, pattern=_shown(hit.rule.pattern))

    def _broken(self, rule: Rule, problem: str, cause: str = "") -> None:
        self.notices.append(findings.broken_rule(rule, problem, self.lang, cause))


@lru_cache(maxsize=64)
def _compiled(phrases: tuple[str, ...]) -> Phrases:
    return Phrases(phrases)


_shown = lru_cache(maxsize=1024)(mask)


def _kinds(rule: Rule) -> list[Kind]:
    names = fold(f"{rule.id} {rule.pattern}")
    return [kind for kind, name in _KIND_NAMES.items() if name.search(names)] or [*_KIND_NAMES]
