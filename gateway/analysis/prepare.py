"""The slow half of a request: rules, notes, and as much model work as the budget allows."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Self

from gateway import injection
from gateway.analysis.compliance import findings
from gateway.analysis.compliance.findings import Breach
from gateway.analysis.compliance.rules import check
from gateway.analysis.model import queue
from gateway.analysis.model.analyst import Analyst, clauses, rule_names
from gateway.analysis.model.tasks import Judged, Result, Task
from gateway.analysis.notes.extraction import Extract, extract
from gateway.analysis.notes.speaker_names import SpeakerNames
from gateway.analysis.notes.tagger import Tagger
from gateway.analysis.room_memory import RoomMemory
from gateway.analysis.speech import Line, short_digest, typed
from gateway.analysis.transcript import Transcript, masked_name
from gateway.contract import AnalysisRequest, Finding
from gateway.llm import LlmError
from gateway.runtime import Deadline

_MOST_NAMES = 300
_EMBEDDING_SHARE = 0.25
"""Of the budget. The rules come after it, and matter more."""


@dataclass(frozen=True, slots=True)
class Batch:
    lines: list[Line]
    """Every segment, and the chat messages not read before. Masked."""
    fresh: list[Line]
    tail: list[Line]
    breaches: list[Breach]
    notices: list[Finding]
    extract: Extract
    beginnings: dict[str, str]
    """See `Transcript.beginnings`."""

    @property
    def speakers(self) -> set[str]:
        return {line.speaker for line in (*self.lines, *self.tail) if line.speaker}

    def without(self, speakers: Collection[str | None]) -> Self:
        return replace(
            self,
            lines=[line for line in self.lines if line.speaker not in speakers],
            fresh=[line for line in self.fresh if line.speaker not in speakers],
            tail=[line for line in self.tail if line.speaker not in speakers],
            breaches=[breach for breach in self.breaches if breach.speaker not in speakers],
            extract=self.extract.without(speakers),
        )


def examine(
    request: AnalysisRequest,
    transcript: Transcript,
    room: RoomMemory,
    tagger: Tagger,
    deadline: Deadline,
) -> Batch:
    """Rules run on resent segments too, since a moderator asked; notes are taken only once."""
    fresh = room.fresh(transcript.lines)
    speech = [line for line in fresh if not line.chat]
    names = {p.id: masked_name(p.name) for p in islice(request.participants, _MOST_NAMES)}
    roster = SpeakerNames(names | {line.speaker or "": line.name for line in speech})
    share = Deadline.after(deadline.remaining * _EMBEDDING_SHARE)
    notes = extract(speech, room.tail, roster, tagger, share) if speech else Extract()
    checked = check(request.policy.rules, transcript, request.locale, deadline)
    return Batch(
        transcript.lines,
        fresh,
        transcript.tail(),
        checked.breaches,
        checked.notices,
        notes,
        transcript.beginnings(),
    )


@dataclass(slots=True)
class Work:
    """What a request has come to before it commits."""

    request: AnalysisRequest
    speech: list[Line]
    batch: Batch
    policy: str
    """A digest of the clauses for the model."""
    for_model: list[str]
    """The names of the rules that only a model can check."""
    tasks: list[Task] = field(default_factory=list)
    too_much: bool = False
    """There was more for the model to check than its queue holds."""
    results: list[Result] = field(default_factory=list)
    failure: str | None = None

    def unchecked(self, why: str) -> list[Finding]:
        lang = self.request.locale
        asked = self.for_model and self.batch.lines
        return [findings.unchecked(why, self.for_model, lang)] if asked else []

    def without(self, speakers: Collection[str | None]) -> Self:
        """What the model has done may quote them, so it is to be done again on the rest."""
        tasks = [*(result.task for result in self.results), *self.tasks]
        for speaker in speakers:
            tasks = [rest for task in tasks if (rest := task.without(speaker))]
        return replace(self, batch=self.batch.without(speakers), tasks=tasks, results=[])


def draft(
    request: AnalysisRequest,
    speech: list[Line],
    room: RoomMemory,
    tagger: Tagger,
    analyst: Analyst | None,
    deadline: Deadline,
) -> Work:
    transcript = Transcript([*speech, *room.fresh(typed(request))], room.tail)
    batch = examine(request, transcript, room, tagger, deadline)
    lang = request.locale
    policy = clauses(request.policy, lang)
    version = short_digest(*((clause.rule.id, clause.text) for clause in policy))
    sealed = set(room.sealed)
    unjudged = batch.fresh if analyst and version == room.policy else batch.lines
    work = Work(request, speech, batch, version, rule_names(policy))
    if analyst and unjudged:
        injected = _has_injection(transcript, deadline)
        lines = [line for line in unjudged if line.key not in sealed]
        judging = analyst.judging(policy, lines, lang, injected=injected) if policy else iter(())
        work.tasks += islice(judging, queue.MOST_TASKS)
        work.too_much = next(judging, None) is not None
        work.tasks += analyst.noting(batch.extract, lang, injected=injected)
    return work


def _has_injection(transcript: Transcript, deadline: Deadline) -> bool:
    """What there was no time to read may have one."""
    names = {line.name for line in transcript.lines}  # People choose their own.
    texts = [*names, *(turn.text for turn in transcript.turns)]
    return any(not deadline.remaining or injection.find(text) for text in texts)


async def consult(work: Work, analyst: Analyst, at_once: int, deadline: Deadline) -> None:
    """Move tasks to results, compliance first, until the model fails or runs out of time."""
    while work.tasks and not work.failure:
        wave, later = work.tasks[:at_once], work.tasks[at_once:]
        outcomes = await asyncio.gather(*(_attempt(analyst, task, deadline) for task in wave))
        work.tasks = [*_unfinished(work, wave, outcomes), *later]


async def _attempt(analyst: Analyst, task: Task, deadline: Deadline) -> Result | LlmError:
    try:
        return await analyst.do(task, deadline)
    except LlmError as error:
        return error


def _unfinished(
    work: Work, wave: Sequence[Task], outcomes: Sequence[Result | LlmError]
) -> list[Task]:
    left = []
    for task, outcome in zip(wave, outcomes, strict=True):
        if isinstance(outcome, LlmError):
            work.failure = outcome.cause
            left.append(task)
        elif isinstance(outcome, Judged) and outcome.rest:
            work.results.append(Judged(outcome.task, outcome.violations, None))
            left.append(outcome.rest)
        else:
            work.results.append(outcome)
    return left
