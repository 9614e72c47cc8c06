"""Meetings: each room's notes and findings."""

from starlette.responses import Response

from gateway.accounts.reviewers import Permission
from gateway.web.console.request import ConsoleRequest
from gateway.web.console.serving import Page

_PAGE = 50


def show(request: ConsoleRequest) -> Response:
    typed = request.query.text("from")[:9]
    offset = int(typed) if typed.isdecimal() else 0
    found = request.gateway.analysis.rooms.recent(request.reviewer, _PAGE + 1, offset)
    following = offset + _PAGE if len(found) > _PAGE else None
    return request.show("meetings", meetings=found[:_PAGE], following=following)


def show_room(request: ConsoleRequest) -> Response:
    room_id, meeting_id = request.query.get("id", ""), request.query.text("meeting") or None
    room = request.gateway.analysis.rooms.read(request.reviewer, room_id, meeting_id)
    return request.show("room", room=room)


PAGES = [
    Page("/meetings", show, need=Permission.REVIEW_MEETINGS),
    Page("/meetings/room", show_room, need=Permission.REVIEW_MEETINGS),
]
