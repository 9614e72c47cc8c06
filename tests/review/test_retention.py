import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from gateway.audit import AuditAction
from gateway.drafts import Outcome
from gateway.erasure import erase
from gateway.review.answers.publishing import Reuse
from gateway.review.approvals.meetings import Meeting
from tests.review.test_meetings import prose
from tests.support.clock import DAY


@pytest.fixture
def marker():
    return f"zebra{uuid.uuid4().hex[:8]}"


def leave_traces(desk, marker, user="boris", room="room"):
    """Words with the marker, by every way in which review stores any."""
    who = {"user": user, "room": room}
    desk.ask(f"Sent {marker}?", pages=["it/vpn"], **who)
    desk.ask(f"Gap {marker}?", pages=[], **who)
    # The numbers keep the matcher from taking these for one question, whatever the marker is.
    decided = desk.hold(f"Decided 2 {marker}?", transcript_tail=marker, **who)
    desk.review.decisions.escalate(desk.vera, decided, desk.head.name, marker)
    desk.approve(decided, edited=marker, reuse=Reuse(days=1), comment=marker)
    desk.reject(desk.hold(f"Rejected 3 {marker}?", **who), comment=marker)
    waiting = desk.ask(f"Open 4 {marker}?", **who)
    meeting = Meeting(desk.tenant, room, "m")
    prose(desk, meeting, marker, transcript=marker, speakers=meeting.people([user, "ida"]))
    with desk.db.write() as conn:
        desk.review.submissions.record_injection(
            conn, desk.prepare(f"Ignore {marker}", **who).question
        )
    assert len(desk.tables_with(marker)) == 6
    return decided, waiting


def wipe(desk, **whose):
    return erase(desk.settings, desk.db, desk.clock, desk.tenant, **whose)


@pytest.mark.parametrize("by", ["users", "rooms"])
def test_erasure_removes_the_text_everywhere_and_keeps_the_bare_decisions(desk, marker, by):
    user, room = f"user-{desk.tenant}", f"room-{desk.tenant}"
    desk.move(user, "dev")
    decided, waiting = leave_traces(desk, marker, user, room)
    bystander = desk.hold("Someone else's?", "olga", room="elsewhere")
    wipe(desk, **{by: [user if by == "users" else room]})

    assert desk.tables_with(marker) == desk.tables_with(user) == []
    detail = desk.detail(decided)
    assert (detail.texts, detail.item.status, detail.item.decided_by) == (
        None,
        "edited",
        desk.admin.name,
    )
    assert [entry.action for entry in detail.history] == ["held", "escalated", "edited"]
    assert (desk.follow(waiting), desk.listed(status="open")) == (None, [bystander])
    assert desk.detail(bystander).texts.question.text == "Someone else's?"
    assert len(desk.audit(action=AuditAction.ERASED)) == 1


def test_erasure_is_for_one_tenant(desk, other_desk):
    item = other_desk.hold()
    wipe(desk, users=["boris"], rooms=["room"])
    assert other_desk.listed(status="open") == [item]


@pytest.mark.parametrize("pages", [["hr/leave"], ["it/vpn"], []], ids=["held", "sent", "gap"])
def test_work_that_began_before_an_erasure_writes_nothing_back(desk, marker, pages):
    running = desk.prepare(marker, pages=pages)
    desk.clock.advance(1)
    wipe(desk, users=["boris"])
    assert desk.settle(running).outcome is Outcome.UNAVAILABLE
    assert desk.tables_with(marker) == []
    desk.clock.advance(1)
    assert desk.ask("A new question?", pages=pages).outcome is not Outcome.UNAVAILABLE


def test_an_erasure_waits_for_a_hold_that_is_about_to_commit(desk, marker):
    prepared, erased = desk.prepare(marker), threading.Event()
    with ThreadPoolExecutor(1) as pool, desk.db.write() as conn:
        desk.review.submissions.submit(conn, prepared)
        pool.submit(lambda: (wipe(desk, users=["boris"]), erased.set()))
        erased.wait(0.1)
    assert erased.is_set() and desk.tables_with(marker) == []


def test_items_are_reminded_of_once_and_then_expire(desk):
    item = desk.hold("Bands?", "anna", ["payroll/bands"])
    for days, letters, status in [(0.9, 0, "pending"), (0.1, 2, "pending"), (6, 2, "expired")]:
        desk.clock.advance(days * DAY)
        desk.review.housekeeping.run()
        assert (len(desk.messages("notice.waiting")), desk.listed(status=status)) == (
            letters,
            [item],
        )
    assert [event["data"]["status"] for event in desk.messages("approval.decided")] == ["expired"]
    assert [entry.action for entry in desk.audit(item_id=item)] == ["held", "expired"]


def test_text_goes_after_the_retention_period_and_trust_stays(desk, marker, monkeypatch):
    monkeypatch.setattr("gateway.review.retention._AT_ONCE", 2)
    decided, _ = leave_traces(desk, marker)
    desk.approve(desk.hold("Sick?", pages=["hr/sick"]))
    desk.clock.advance(89 * DAY)
    desk.review.housekeeping.run()
    assert len(desk.tables_with(marker)) == 6
    desk.clock.advance(9 * DAY)  # The open items were closed when they expired, on day 7.
    desk.review.housekeeping.run()
    assert desk.tables_with(marker) == []
    assert desk.detail(decided).item.status == "edited"
    assert desk.ask("Sick?", pages=["hr/sick"]).reasons == ("not_autonomous",)
