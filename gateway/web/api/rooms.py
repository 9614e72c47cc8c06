"""Meetings' notes and findings."""

from pydantic import Field

from gateway.accounts.reviewers import Permission
from gateway.analysis.views import MeetingHeader, RoomView
from gateway.web.api.endpoint import Call, Endpoints, Model

ENDPOINTS = Endpoints("Meetings", Permission.REVIEW_MEETINGS)


class MeetingsQuery(Model):
    limit: int = Field(50, ge=1, le=200)
    offset: int = Field(0, ge=0, le=1_000_000)


class MeetingList(Model):
    items: list[MeetingHeader]


class RoomQuery(Model):
    meeting_id: str | None = None
    """One of `otherMeetings`. The default is the latest."""


@ENDPOINTS.add("GET", "/rooms", query=MeetingsQuery, reply=MeetingList)
def list_meetings(call: Call[MeetingsQuery, None]) -> MeetingList:
    """List the meetings still kept, the most recently active first."""
    rooms = call.gateway.analysis.rooms
    return MeetingList(items=rooms.recent(call.reviewer, call.query.limit, call.query.offset))


@ENDPOINTS.add("GET", "/rooms/{id:path}", query=RoomQuery, reply=RoomView)
def read_room(call: Call[RoomQuery, None]) -> RoomView:
    """Read the notes and findings of a room's meeting.

    They include what the model finished, and what reviewers approved, after AGIL's last call.
    """
    return call.gateway.analysis.rooms.read(call.reviewer, call.path["id"], call.query.meeting_id)
