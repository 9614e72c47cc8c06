"""A decision is taken back, and with it all that it taught."""

import random
from dataclasses import replace

import pytest

from gateway.audit import AuditAction
from gateway.denials import Denial
from gateway.drafts import Draft, Outcome
from gateway.review.answers.publishing import Edit, Reuse
from gateway.review.answers.verified import State
from gateway.review.approvals.asker_status import Stage
from gateway.review.approvals.decisions import Choice
from gateway.review.approvals.items import Status
from gateway.review.approvals.meetings import Meeting, MeetingText
from gateway.review.gate import Reason
from gateway.runtime import DAY
from tests.review.desk import EXTRACTIVE, LEAVE


def withdraw(desk, item_id, by=None, **more):
    return desk.review.withdrawals.withdraw(by or desk.admin, item_id, **more).item


@pytest.mark.parametrize("choice", list(Choice))
def test_the_asker_waits_again_and_gets_the_corrected_answer_at_the_same_link(desk, choice):
    held = desk.ask()
    desk.clock.advance(6 * DAY)
    desk.decide(held.approval_id, choice, desk.vera)
    withdraw(desk, held.approval_id, desk.vera, comment="Wrong button")
    assert (desk.follow(held).stage, desk.ask().outcome) == (Stage.WAITING, Outcome.HELD)
    assert desk.listed(status="open") == [held.approval_id]

    desk.clock.advance(6 * DAY)
    desk.approve(held.approval_id, desk.vera, edited="31 days.")
    desk.clock.advance(6 * DAY)
    assert desk.follow(held).answer.text == "31 days."
    *_, first, reopened, second = desk.detail(held.approval_id).history
    assert (reopened.action, reopened.actor) == (AuditAction.REOPENED, desk.vera.name)
    assert (reopened.details["was"], reopened.words.comment) == (first.action, "Wrong button")
    assert (second.action, len(desk.messages("approval.reopened"))) == (AuditAction.EDITED, 1)


def test_a_withdrawn_approval_ends_the_autonomy_that_it_completed(desk):
    desk.earn_autonomy()
    withdraw(desk, desk.listed(status="approved")[-1])
    assert Reason.NOT_AUTONOMOUS in desk.ask().reasons


def test_a_withdrawn_rejection_gives_back_the_trust_and_the_draft(desk):
    desk.earn_autonomy()
    desk.reject(item := desk.hold(user="olga"))
    assert set(desk.ask(user="lev").reasons) >= {Reason.NOT_AUTONOMOUS, Reason.PREVIOUSLY_REJECTED}
    withdraw(desk, item)
    desk.clock.advance(1)
    assert desk.ask().outcome is Outcome.ANSWERED


def test_an_asker_is_new_again_only_when_their_last_answer_is_withdrawn(desk):
    answered = [desk.approve(desk.hold(f"Leave, case {n}?")).id for n in range(2)]
    for number, is_new in ((0, False), (1, True)):
        withdraw(desk, answered[number])
        assert (Reason.FIRST_INTERACTION in desk.ask(f"Leave in {number}?").reasons) == is_new


@pytest.mark.parametrize("seed", range(3))
def test_trust_is_what_it_would_be_had_the_decisions_never_been_made(desk, other_desk, seed):
    chance = random.Random(seed)
    quotes = [f"Sentence {chance.randrange(7)}." for _ in range(12)]
    story = [("hold", n) for n in range(12)]
    for n in range(12):
        step = chance.choice(["approve", "approve", "reject"]), n
        story.insert(chance.randint(story.index(("hold", n)) + 1, len(story)), step)

    story.insert(chance.randint(1, 8), ("reset", None))

    def play(at, steps):
        ids = {}
        at.restart(threshold=100)
        for action, n in steps:
            if action == "hold":
                ids[n] = at.hold(f"Leave, case {n}?", quote=quotes[n])
            elif action == "reset":
                at.review.trust.reset(at.admin, "hr", at.trust().intent.name)
            else:
                getattr(at, action)(ids[n])
        return ids

    ids = play(desk, story)
    odds = {"approve": 0.3, "reject": 0.85}
    undone = [step for step in story if chance.random() < odds.get(step[0], 0)]
    chance.shuffle(undone)
    for _, n in undone:
        withdraw(desk, ids[n])
    play(other_desk, [step for step in story if step not in undone])
    assert desk.trust().successful_count == other_desk.trust().successful_count

    for at in (desk, other_desk):
        for item in at.listed(status="open"):
            at.approve(item)
    assert desk.trust().successful_count == other_desk.trust().successful_count


def test_its_verified_answer_is_retired_and_those_who_got_it_get_the_correction(desk):
    waiting, dismissed = desk.ask(user="olga"), desk.ask(user="lev")
    desk.decide(dismissed.approval_id, Choice.DISMISS)
    item = desk.approve(desk.hold(), edited="82 days.", reuse=Reuse())
    assert [desk.follow(each).answer.text for each in (waiting, dismissed)] == ["82 days."] * 2

    withdraw(desk, item.id)
    assert desk.review.verified.get(desk.admin, item.verified_id).state is State.RETIRED
    stages = [desk.follow(each).stage for each in (waiting, dismissed)]
    assert (stages, desk.ask(user="anna").outcome) == ([Stage.WAITING, Stage.DECLINED], "held")
    desk.approve(item.id, edited="28 days.", reuse=Reuse())
    assert [desk.follow(each).answer.text for each in (waiting, dismissed)] == ["28 days."] * 2


def test_a_verified_answer_that_others_vouch_for_stays(desk):
    verified, other = desk.review.verified, "Is there time off for a wedding?"
    made = desk.approve(desk.hold(), desk.vera, edited="28 days.", reuse=Reuse())
    borrowed = desk.approve(desk.hold(other), desk.vera, verified_id=made.verified_id)
    withdraw(desk, borrowed.id)
    assert verified.get(desk.admin, made.verified_id).questions == (LEAVE,)

    desk.review.publishing.edit(desk.head, made.verified_id, Edit("28 calendar days."))
    withdraw(desk, made.id)
    assert desk.ask(user="olga").answer.text == "28 calendar days."


def test_a_suggestion_that_was_accepted_by_mistake_is_taken_from_those_who_asked_the_same(desk):
    other = "Where do I park my bicycle?"
    made = desk.approve(desk.hold(), edited="28 days.", reuse=Reuse())
    waiting = desk.ask(other, "olga")
    borrowed = desk.approve(desk.hold(other), verified_id=made.verified_id)
    assert desk.follow(waiting).answer.text == "28 days."
    withdraw(desk, borrowed.id)
    assert desk.follow(waiting).stage is Stage.WAITING


@pytest.mark.parametrize("how", ["withdrawn", "excluded"])
@pytest.mark.parametrize("sent", ["approved", "released"])
def test_an_answer_stands_again_when_its_correction_was_a_mistake(desk, sent, how):
    unsure = {"pages": ["it/vpn"], "confidence": 0.3}
    asked, other = "Where is the VPN client?", "Who signs my timesheet?"
    inquiry = replace(desk.prepare(asked, "olga", **unsure), awaits_model=True)
    inquiry = replace(inquiry, found=replace(inquiry.found, turns=(asked,)))
    first, second = desk.settle(inquiry), desk.hold(asked, **unsure)
    if sent == "approved":
        desk.approve(first.approval_id)
    else:
        releases = desk.review.releases
        releases.release(releases.take(), desk.prepare(asked, "olga", ["it/vpn"]))
    before = desk.follow(first).answer

    made = desk.approve(second, edited="Ask IT.", reuse=Reuse())
    assert before and desk.follow(first).answer != before
    if how == "withdrawn":
        withdraw(desk, second)
    else:
        edit = Edit("Ask IT.", questions=[other], excluded=[asked])
        desk.review.publishing.edit(desk.admin, made.verified_id, edit)
    assert desk.follow(first).answer == before


def test_a_strangers_correction_is_read_only_at_their_first_link(desk):
    desk.restart(tenant={"trust_user_ids": False})
    visit = {"text": "Where do I check in?", "user": "guest", "pages": ["public/visiting"]}
    held = desk.ask(**visit)
    desk.approve(held.approval_id)
    token = desk.ask(**visit, max_chars=20).whole_answer_url.rpartition("/")[2]
    assert desk.review.follow_link(token).answer
    withdraw(desk, held.approval_id)
    desk.approve(held.approval_id, edited="Your door code is 4711.")
    assert desk.review.follow_link(token) is None
    assert desk.follow(held).answer.text == "Your door code is 4711."


def test_a_meetings_text_leaves_its_notes_with_the_approval(desk):
    meetings, meeting = desk.review.meetings, Meeting(desk.tenant, "room", "1")
    prose = MeetingText(Draft("A lawsuit looms.", 1, EXTRACTIVE), (Reason.TRIGGER_WORD,))
    with desk.db.write() as conn:
        item = meetings.hold_prose(conn, meeting, "batch", prose)
    desk.approve(item)
    withdraw(desk, item)
    with desk.db.read() as conn:
        (now,) = meetings.items_of(conn, meeting)
    assert (now.status, now.text) == (Status.PENDING, None)


def test_who_may_withdraw(desk, other_desk, declined):
    item = desk.hold(user="lev")
    with declined(Denial.NOT_WITHDRAWABLE):
        withdraw(desk, item)
    desk.approve(item, desk.head)
    for by, problem in (
        (desk.vera, Denial.OUTRANKED),
        (desk.lev, Denial.OWN_QUESTION),
        (other_desk.admin, Denial.NOT_FOUND),
    ):
        with declined(problem):
            (other_desk if by is other_desk.admin else desk).review.withdrawals.withdraw(by, item)
    assert withdraw(desk, item).status is Status.PENDING


def test_an_escalated_item_returns_to_its_assignee(desk):
    item = desk.hold()
    desk.review.decisions.escalate(desk.vera, item, desk.head.name)
    desk.reject(item, desk.head)
    assert withdraw(desk, item, desk.head).status is Status.ESCALATED


def test_the_api_withdraws_only_the_decision_that_was_read(desk):
    admin, path = desk.http(desk.admin), f"/approvals/{desk.hold()}"
    waiting = {"if-match": admin.get(path).headers["etag"]}
    first = {"if-match": admin.post(f"{path}/reject", headers=waiting).headers["etag"]}
    assert admin.post(f"{path}/withdraw", headers=first).json()["status"] == "pending"
    assert admin.post(f"{path}/reject", headers=waiting).status_code == 412
    assert admin.post(f"{path}/approve").status_code == 200
    assert admin.post(f"{path}/withdraw", headers=first).status_code == 412
