"""Cutting a batch into tasks, and having the model do one."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import starmap
from typing import TypeVar

from pydantic import BaseModel

from gateway.analysis.model import checking, replies, selection
from gateway.analysis.model.tasks import (
    Clause,
    Condensing,
    Judged,
    Judging,
    Noting,
    Part,
    PolicyViolation,
    Prose,
    Result,
    Task,
    Written,
)
from gateway.analysis.notes.extraction import Extract
from gateway.analysis.notes.note import Note
from gateway.analysis.notes.running import Pick
from gateway.analysis.personal import mask
from gateway.analysis.speech import Line, wrap
from gateway.contract import Lang, Policy, Rule, clamp
from gateway.i18n import say
from gateway.llm import Llm, Message, Priority, estimate_tokens
from gateway.review.triggers import Triggers
from gateway.runtime import Deadline
from prompts import Prompts, fence

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)

POLICY_RULE_ID = "ai.policy"

# Ollama cannot be interrupted while it reads, and a question may be waiting behind the call.
_WINDOW_TOKENS = 1600
_POLICY_TOKENS = 3000
_WINDOW_LINES = 80
_REPLY_TOKENS = 800
_SCHEMA_TOKENS = 350
"""Where a server enforces no schema, it goes into the prompt."""
_NUMBER_TOKENS = 6
_LONGEST_PARAGRAPH = 800
_MARKS = {"action_item": "(task) ", "decision": "(decision) ", "risk": "(risk) "}


def clauses(policy: Policy, lang: Lang) -> list[Clause]:
    """All of a policy that only a model can check."""
    rules = [rule for rule in policy.rules if rule.enabled and rule.type == "external"]
    found = [Clause(rule, f"{rule.name}: {rule.pattern}".strip(": ")) for rule in rules]
    if text := policy.policy_text.strip():
        whole = Rule(
            id=POLICY_RULE_ID, name=say("analysis.policy", lang), type="external", severity="warn"
        )
        found.append(Clause(whole, text))
    return found


def rule_names(clauses: Iterable[Clause]) -> list[str]:
    return list(dict.fromkeys(clause.rule.name for clause in clauses))


class Analyst:
    def __init__(self, llm: Llm, prompts: Prompts, triggers: Triggers) -> None:
        self._triggers = triggers
        self._llm = llm
        self._prompts = prompts
        self.engine = llm.engine

    def judging(
        self, clauses: Sequence[Clause], lines: Sequence[Line], lang: Lang, *, injected: bool
    ) -> Iterator[Judging]:
        """Every clause meets every line. Lazy, since that can be thousands of tasks."""
        room = self._room("meeting_policy", lang, rules="")
        for_policy = min(_POLICY_TOKENS, room * 2 // 3)
        parts = [part for clause in clauses for part in _within(clause, for_policy)]
        groups = list(_packed(parts, lambda clause: clause.text, for_policy))
        pieces = (replace(line, text=piece) for line in lines for piece in wrap(line.text))
        for window in _packed(pieces, _spoken, min(_WINDOW_TOKENS, room - for_policy)):
            yield from (Judging(lang, injected, group, window) for group in groups)

    def noting(self, extract: Extract, lang: Lang, *, injected: bool) -> Iterator[Noting]:
        room = min(_WINDOW_TOKENS, self._room("meeting_notes", lang))
        known = {sentence.id: sentence for sentence in extract.sentences}

        def text(part: Part) -> str:
            return _marked(part, [known[id_] for id_ in part.lines])

        for parts in _packed(selection.parts(extract), text, room):
            ids = {id_ for part in parts for id_ in part.lines}
            yield Noting(lang, injected, [known[id_] for id_ in known if id_ in ids], tuple(parts))

    async def do(self, task: Task, deadline: Deadline | None) -> Result:
        """With no deadline it is background work. Raises `LlmError`."""
        match task:
            case Judging():
                return await self._judge(task, deadline)
            case Noting():
                return await self._note(task, deadline)
            case Condensing():
                system = self._prompts.render("meeting_digest", task.lang)
                texts = [paragraph.text for paragraph in task.paragraphs]
                notes = fence("notes", "\n".join(texts))
                digest = _tidy((await self._ask(system, notes, replies.Digest, deadline)).summary)
                cites = tuple(each for paragraph in task.paragraphs for each in paragraph.cites)
                is_sound = not checking.flaw(digest, texts)
                return Written(task, [self._prose(digest, cites)] * is_sound, [])

    async def _judge(self, task: Judging, deadline: Deadline | None) -> Judged:
        rules = _numbered(clause.text for clause in task.clauses)
        system = self._prompts.render("meeting_policy", task.lang, rules=rules)
        shape = replies.verdict(len(task.lines), len(task.clauses))
        verdict = await self._ask(system, _transcript(task.lines), shape, deadline)
        violations = [
            PolicyViolation(
                task.lines[found.line - 1],
                task.clauses[found.rule - 1].rule,
                found.confidence if 0 < found.confidence < 1 else found.confidence / 100,
            )
            for found in verdict.violations
        ]
        named = {violation.line for violation in violations}
        unnamed = [line for line in task.lines if line not in named]
        full = len({(v.line, v.rule.id) for v in violations}) >= replies.MOST_VIOLATIONS
        return Judged(task, violations, replace(task, lines=unnamed) if full and unnamed else None)

    async def _note(self, task: Noting, deadline: Deadline | None) -> Written:
        system = self._prompts.render("meeting_notes", task.lang)
        parts = task.numbered()
        items = tuple(number for number, (part, _) in parts.items() if part.kind in _MARKS)
        shape = replies.minutes(len(parts), items)
        transcript = fence("transcript", _numbered(starmap(_marked, parts.values())))
        minutes = await self._ask(system, transcript, shape, deadline)
        picks, summary = [], []
        for number, phrase in minutes.items:
            part, lines = parts[int(number)]
            if (text := _checked(phrase, lines, is_settled=True)) and not self._triggers.find(text):
                own = tuple(id_ for id_ in _ids(lines) if id_ not in part.context)
                picks.append(Pick(part.kind, text, own, lines[0].ts))
        for statement in minutes.summary:
            cited = [parts[number] for number in sorted(set(statement.parts))]
            lines = [line for _, some in cited for line in some]
            is_settled = any(part.kind in ("decision", "action_item") for part, _ in cited)
            # It takes the place of quoted items, so it must not be about small talk.
            is_apt = not items or not set(items).isdisjoint(statement.parts)
            if is_apt and (text := _checked(statement.text, lines, is_settled=is_settled)):
                summary.append(self._prose(text, _ids(lines)))
        return Written(task, summary, picks)

    def _prose(self, text: str, cites: tuple[str, ...]) -> Prose:
        return Prose(text, cites, bool(self._triggers.find(text)))

    async def _ask(self, system: str, data: str, shape: type[M], deadline: Deadline | None) -> M:
        return await self._llm.ask(
            [Message("system", system), Message("user", data)],
            shape,
            max_tokens=_REPLY_TOKENS,
            deadline=deadline,
            priority=Priority.ANALYSIS if deadline else Priority.BACKGROUND,
        )

    def _room(self, prompt: str, lang: Lang, **values: str) -> int:
        fixed = estimate_tokens(self._prompts.render(prompt, lang, **values)) + _SCHEMA_TOKENS
        return self._llm.prompt_budget(_REPLY_TOKENS) - fixed


def _checked(written: str, lines: Sequence[Note], *, is_settled: bool) -> str:
    """Nothing, if the lines do not bear it out."""
    text, said, names = _tidy(written), [each.text for each in lines], [each.name for each in lines]
    flaw = checking.flaw(text, said, names, is_settled=is_settled)
    return "" if flaw or checking.is_copied(text, names) else text


def _tidy(text: str) -> str:
    return clamp(mask(" ".join(text.split())), _LONGEST_PARAGRAPH)


def _ids(sentences: Iterable[Note]) -> tuple[str, ...]:
    return tuple(sentence.id for sentence in sentences)


def as_read(lines: Iterable[Line | Note]) -> str:
    return "\n".join(map(_spoken, lines))


def _spoken(line: Line | Note) -> str:
    """On one line, so that nobody can type a numbered line in another's name."""
    where = " (chat)" if isinstance(line, Line) and line.chat else ""
    return " ".join(f"{line.name}{where}: {line.text}".split())


def _marked(part: Part, lines: Sequence[Note]) -> str:
    return _MARKS.get(part.kind, "") + "\n   ".join(map(_spoken, lines))


def _transcript(lines: Iterable[Line]) -> str:
    return fence("transcript", _numbered(map(_spoken, lines)))


def _numbered(texts: Iterable[str]) -> str:
    return "\n".join(f"{number}. {text}" for number, text in enumerate(texts, 1))


def _within(clause: Clause, tokens: int) -> list[Clause]:
    if estimate_tokens(clause.text) + _NUMBER_TOKENS <= tokens:
        return [clause]
    parts = _packed(wrap(clause.text), str, tokens)
    return [replace(clause, text=" ".join(part)) for part in parts]


def _packed(items: Iterable[T], text: Callable[[T], str], tokens: int) -> Iterator[list[T]]:
    window: list[T] = []
    used = 0
    for item in items:
        size = estimate_tokens(text(item)) + _NUMBER_TOKENS
        if window and (used + size > tokens or len(window) == _WINDOW_LINES):
            yield window
            window, used = [], 0
        window.append(item)
        used += size
    if window:
        yield window
