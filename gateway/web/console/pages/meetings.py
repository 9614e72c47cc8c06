"""Meetings: each room's notes and findings."""

from starlette.responses import Response

from gateway.accounts.reviewers import Permission
from gateway.web.console.serving import Page
from gateway.web.console.visit import Visit

_PAGE = 50


def show(visit: Visit) -> Response:
    typed = visit.query.text("from")[:9]
    offset = int(typed) if typed.isdecimal() else 0
    found = visit.gateway.analysis.rooms.recent(visit.reviewer, _PAGE + 1, offset)
    following = offset + _PAGE if len(found) > _PAGE else None
    return visit.show("meetings", meetings=found[:_PAGE], following=following)


def show_room(visit: Visit) -> Response:
    room_id, meeting_id = visit.query.get("id", ""), visit.query.text("meeting") or None
    room = visit.gateway.analysis.rooms.read(visit.reviewer, room_id, meeting_id)
    return visit.show("room", room=room)


PAGES = [
    Page("/meetings", show, need=Permission.REVIEW_MEETINGS),
    Page("/meetings/room", show_room, need=Permission.REVIEW_MEETINGS),
]
