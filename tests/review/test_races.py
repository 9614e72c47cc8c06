import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from gateway.accounts.reviewers import Role
from gateway.audit import AuditAction
from gateway.denials import Declined, Denial
from gateway.drafts import Outcome
from gateway.review.approvals.decisions import Choice
from gateway.storage.tables.outbox import outbox
from tests.support.clock import DAY


def at_once(*calls):
    """Each call's result, or the problem that it was declined with."""
    gate = threading.Barrier(len(calls))

    def run(call):
        gate.wait()
        try:
            return call()
        except Declined as declined:
            return declined.problem

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


def test_twenty_decisions_give_one_winner_trust_step_audit_row_and_delivery(desk):
    item = desk.hold()
    clients = [desk.http(reviewer) for reviewer in (desk.vera, desk.lev, desk.head, desk.admin)]
    replies = at_once(*[lambda c=c: c.post(f"/approvals/{item}/approve") for c in clients * 5])
    assert Counter(reply.status_code for reply in replies) == {200: 1, 409: 19}
    assert desk.trust().successful_count == 1
    assert [entry.action for entry in desk.audit(item_id=item)] == [
        AuditAction.HELD,
        AuditAction.APPROVED,
    ]
    with desk.db.read() as conn:
        query = outbox.select().filter_by(tenant=desk.tenant, type="approval.decided")
        assert len(conn.execute(query).all()) == 1


def test_of_opposite_decisions_only_the_winners_effects_happen(desk):
    desk.approve(desk.hold("Earlier?", quote="28 days."))
    item = desk.hold()
    results = at_once(*[lambda c=choice: desk.decide(item, c) for choice in list(Choice) * 4])
    (winner,) = [result for result in results if result is not Denial.ALREADY_DECIDED]
    expected = {"approved": 2, "dismissed": 1, "rejected": 0}[winner.status]
    assert desk.trust().successful_count == expected


def test_approvals_of_different_items_are_all_counted(desk):
    items = [desk.hold(f"Case {n}?", quote=f"Sentence {n}.") for n in range(12)]
    at_once(*[lambda item=item: desk.approve(item) for item in items])
    assert desk.trust().successful_count == 12


def test_one_question_asked_many_times_at_once_is_one_item_with_one_strangers_link(desk):
    desk.restart(tenant={"trust_user_ids": False})
    verdicts = at_once(*[lambda: desk.ask(pages=["public/visiting"])] * 12)
    assert {verdict.approval_id for verdict in verdicts} == set(desk.listed())
    assert len(desk.listed()) == sum(verdict.status_url is not None for verdict in verdicts) == 1


def test_a_cap_holds_under_a_burst(desk):
    desk.restart(max_open_per_asker=3)
    verdicts = at_once(*[lambda n=number: desk.ask(f"Case {n}?") for number in range(12)])
    outcomes = Counter(verdict.outcome for verdict in verdicts)
    assert outcomes == {Outcome.HELD: 3, Outcome.UNAVAILABLE: 9}


def test_several_workers_expire_and_remind_once(desk):
    desk.hold("Old?")
    desk.clock.advance(6 * DAY)
    desk.hold("Newer?")
    desk.clock.advance(DAY)
    at_once(*[desk.review.housekeeping.run] * 4)
    assert len(desk.messages("approval.decided")) == len(desk.messages("notice.waiting")) / 3 == 1


def test_a_one_time_link_works_once(desk):
    token = desk.tokens.sign_in_link(None, desk.vera.name).rpartition("/")[2]
    results = at_once(*[lambda: desk.tokens.sign_in_by_link(token)] * 8)
    assert Counter(results) == {desk.vera: 1, Denial.LINK_EXPIRED: 7}


def test_two_admins_cannot_lock_each_other_out(desk):
    accounts, one, other = desk.accounts, desk.admin, desk.hire("other", Role.ADMIN)
    at_once(
        lambda: accounts.change(one, other.name, disabled=True),
        lambda: accounts.change(other, one.name, disabled=True),
    )
    assert [accounts.active(each.name) for each in (one, other)].count(None) == 1
