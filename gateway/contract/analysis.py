"""The analysis route: a batch of speech and chat in, findings and notes out."""

from typing import Annotated, Literal

from pydantic import Field

from gateway.contract.fields import (
    Confidence,
    EchoedId,
    EpochMs,
    Fit,
    Flag,
    Id,
    Label,
    Lang,
    Name,
    Number,
    Offset,
    ReplyPart,
    Role,
    Seconds,
    ShortId,
    Wire,
)

Severity = Literal["info", "warn", "critical"]
RuleAction = Literal["flag", "warn", "mute", "block"]
RuleType = Literal["phrase", "regex", "pii", "external"]
ExcerptKind = Literal["key_point", "decision", "action_item", "risk", "question"]
Sentiment = Literal["positive", "neutral", "negative"]

_Key = Annotated[str, Fit(64, least=1)]
_Short = Annotated[str, Fit(64)]
_Line = Annotated[str, Fit(600)]
_FilledLine = Annotated[str, Fit(600, least=1)]
_Summary = Annotated[str, Fit(4000)]


class Participant(Wire):
    """Someone in the room now; speakers who have left are not listed."""

    id: str
    name: Name
    role: Role
    country: Annotated[str, Field(min_length=2, max_length=2)] | None = None
    verified: Flag = False


class Translation(Wire):
    """A segment in the other language."""

    text: Annotated[str, Field(min_length=1, max_length=8000)]
    lang: Lang
    provider: Literal["local", "llm", "stub"]
    engine: Name | None = None


class Segment(Wire):
    """One utterance. `start` and `end` are seconds into the call."""

    id: ShortId
    participant_id: ShortId
    participant_name: Name
    text: Annotated[str, Field(min_length=1, max_length=4000)]
    start: Seconds
    end: Seconds
    is_final: Flag = True
    lang: Lang | None = None
    ts: EpochMs
    translation: Translation | None = None


class ChatMessage(Wire):
    """A chat line. AGIL sends the latest 200 with every batch, so they repeat."""

    id: str
    from_name: Name
    text: Annotated[str, Field(max_length=4000)]
    ts: EpochMs


class Rule(Wire):
    """A compliance rule of the tenant. Disabled rules are sent too."""

    id: ShortId
    name: Annotated[str, Field(min_length=1, max_length=120)]
    type: RuleType
    pattern: Annotated[str, Field(max_length=500)] = ""
    severity: Severity
    action: RuleAction = "flag"
    enabled: Flag = True


class Policy(Wire):
    """The tenant's compliance policy, as prose and as rules."""

    policy_text: Annotated[str, Field(max_length=20_000)] = ""
    rules: list[Rule] = Field(default=[], max_length=100, fail_fast=True)


class MeetingContext(Wire):
    """When the call began and who hosts it."""

    started_at: EpochMs | None = None
    host_name: Name | None = None


class AnalysisRequest(Wire):
    """The speech since AGIL's last run, with the policy to check it against."""

    request_id: Id
    tenant_id: Id
    room_id: Id
    room_name: Name = ""
    locale: Lang = "ru"
    participants: list[Participant] = Field(default=[], fail_fast=True)
    segments: Annotated[list[Segment], Field(max_length=200, fail_fast=True)]
    chat: list[ChatMessage] = Field(default=[], max_length=200, fail_fast=True)
    policy: Policy = Policy()
    meeting_context: MeetingContext | None = None


class Finding(ReplyPart):
    """A breach of policy, shown to moderators."""

    rule_id: _Key = "ai.custom"
    rule_name: Annotated[str, Fit(160, least=1)]
    severity: Severity
    action: RuleAction = "flag"
    participant_id: _Short | None = None
    excerpt: _Line
    confidence: Confidence | None = None
    recommendation: _Line | None = None


class Excerpt(ReplyPart):
    """A quoted moment of the call."""

    id: _Key
    kind: ExcerptKind
    text: _FilledLine
    start: Offset
    end: Offset
    participant_id: _Short | None = None
    participant_name: Label | None = None
    note: _Line | None = None


class ActionItem(ReplyPart):
    """A task agreed in the call. `sourceTs` is epoch milliseconds."""

    id: _Key
    text: _FilledLine
    owner: Label | None = None
    due: _Short | None = None
    source_ts: Number | None = None
    excerpt_id: _Short | None = None


class Notes(ReplyPart):
    """Replaces the room's notes. An omitted key keeps AGIL's own value; an empty one clears it."""

    summary: _Summary | None = None
    excerpts: Annotated[list[Excerpt], Fit(50)] | None = None
    action_items: Annotated[list[ActionItem], Fit(50)] | None = None
    decisions: Annotated[list[_Line], Fit(50)] | None = None
    risks: Annotated[list[_Line], Fit(50)] | None = None
    topics: Annotated[list[Label], Fit(30)] | None = None
    sentiment: Sentiment | None = None
    language: Lang | None = None


class AnalysisResponse(ReplyPart):
    """Findings, which AGIL appends to its own, and notes."""

    request_id: EchoedId
    findings: Annotated[list[Finding], Fit(50)]
    summary: _Summary | None = None
    notes: Notes | None = None
    provider: Label | None = None
    model: Label | None = None
