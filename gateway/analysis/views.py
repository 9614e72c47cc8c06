"""Meetings as reviewers and webhooks see them."""

from datetime import UTC, datetime
from typing import Literal, Self

from gateway.analysis.compliance.findings import Breach
from gateway.contract import Finding, Notes
from gateway.contract.fields import Wire


class FindingView(Finding):
    """A finding as AGIL got it, and where it came from."""

    id: str
    source: Literal["rule", "model"]
    channel: Literal["speech", "chat"]
    source_ts: float
    approval_id: str | None = None
    approval_status: str | None = None

    @classmethod
    def of(cls, breach: Breach, approval_status: str | None = None) -> Self:
        return cls(
            **dict(breach.finding),
            id=breach.key,
            source=breach.source,
            channel="chat" if breach.chat else "speech",
            source_ts=breach.ts,
            approval_id=breach.approval_id,
            approval_status=approval_status,
        )


class MeetingHeader(Wire):
    """One meeting in a room."""

    room_id: str
    room_name: str
    meeting_id: str
    began_at: datetime
    updated_at: datetime
    expires_at: datetime
    finding_count: int


class RoomView(MeetingHeader):
    """A meeting's notes and findings. Here `notes.summary` covers all of it."""

    summary: str
    notes: Notes
    findings: list[FindingView]
    pending_tasks: int
    other_meetings: list[MeetingHeader]


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
