import pytest
from sqlalchemy.exc import DBAPIError

from gateway.accounts.reviewers import Role
from gateway.audit import AuditAction
from gateway.denials import Denial
from gateway.review.approvals.queue import QueueFilter
from gateway.review.paging import Paging
from gateway.storage.tables.review import audit


def test_a_reviewer_sees_only_items_whose_sources_they_may_all_read(desk, declined):
    leave = desk.hold()
    mixed = desk.hold("Pay on leave?", "anna", ["hr/leave", "payroll/bands"])
    assert desk.listed(desk.vera) == desk.listed(desk.admin) == [leave, mixed]
    assert desk.listed(desk.lev) == [leave]
    assert desk.listed(desk.hire("unlinked")) == []
    assert desk.listed(desk.hire("of-hr", user_id="vera", namespaces=("hr",))) == [leave]
    assert {entry.item.id for entry in desk.audit(desk.lev)} == {leave}
    with declined(Denial.NOT_FOUND):
        desk.approve(mixed, desk.lev)
    desk.move("vera", "sales")
    assert desk.listed(desk.vera) == [leave]


def test_opening_a_rewritten_page_does_not_open_the_drafts_of_its_old_text(desk):
    desk.write("hr/plan", "Forty people go in May.", ["group:hr"])
    item = desk.hold("The plan?", "anna", ["hr/plan"])
    desk.write("hr/plan", "There is a plan.")
    assert (desk.listed(desk.lev), desk.listed(desk.vera)) == ([], [item])
    desk.delete("hr/plan")
    assert (desk.listed(desk.lev), desk.listed(desk.vera)) == ([], [item])


def test_items_with_no_source_go_to_the_reviewer_group_else_to_admins(desk):
    item = desk.hold("May I file a lawsuit?", pages=[])
    assert (desk.listed(desk.lev), desk.listed(desk.admin)) == ([], [item])
    desk.restart(tenant={"reviewer_group": "Legal"})
    assert (desk.listed(desk.lev), desk.listed(desk.vera)) == ([item], [])


def test_another_tenant_has_no_such_item(desk, other_desk, declined):
    item = desk.hold()
    assert other_desk.listed() == []
    with declined(Denial.NOT_FOUND):
        other_desk.approve(item)


def test_nobody_decides_their_own_question_or_reads_why_it_was_rejected(desk, declined):
    item = desk.hold(user="vera")
    with declined(Denial.OWN_QUESTION):
        desk.approve(item, desk.vera)
    desk.reject(item, desk.lev, comment="Vera should know this.")
    assert desk.detail(item, desk.head).history[-1].words.comment == "Vera should know this."
    assert "should know" not in repr([desk.detail(item, desk.vera), desk.audit(desk.vera)])


def test_a_changed_source_can_only_be_answered_by_an_edit(desk, declined):
    item = desk.hold()
    old = desk.pages["hr/leave"]
    desk.write("hr/leave", "Annual leave is 30 days.")
    for edited in (None, old):
        with declined(Denial.SOURCE_CHANGED):
            desk.approve(item, edited=edited)
    desk.approve(item, edited="It is 30 days now.")
    assert desk.ask().answer.text == "It is 30 days now."
    assert desk.detail(item).texts.draft.text == old


def test_an_item_with_no_draft_needs_a_written_answer(desk, declined):
    item = desk.hold("May I file a lawsuit?", pages=[])
    with declined(Denial.NO_DRAFT):
        desk.approve(item)
    with declined(Denial.EMPTY_ANSWER):
        desk.approve(item, edited=" \n")
    desk.approve(item, edited="Talk to Lev.")
    assert desk.ask("May I file a lawsuit?", pages=[]).answer.text == "Talk to Lev."


def test_escalation_goes_up_to_someone_who_may_decide(desk, declined):
    item = desk.hold("Bands?", "anna", ["payroll/bands"])
    outsider = desk.hire("sales-head", Role.DEPT_HEAD, user_id="olga")
    asker = desk.hire("asker", Role.DEPT_HEAD, user_id="anna")
    peer = desk.hire("peer", user_id="ida")
    for target in (outsider.name, asker.name, peer.name, "nobody"):
        with declined(Denial.BAD_ASSIGNEE):
            desk.review.decisions.escalate(desk.vera, item, target)
    desk.review.decisions.escalate(desk.vera, item, desk.head.name, "A legal matter.")
    assert [letter["to"] for letter in desk.messages("notice.escalated")] == ["ida@corp.example"]
    assert desk.listed(status="escalated") == desk.listed(status="open") == [item]
    for reviewer in (desk.vera, desk.hire("other-head", Role.DEPT_HEAD, user_id="vera")):
        with declined(Denial.ESCALATED):
            desk.approve(item, reviewer)
    assert desk.approve(item, desk.head).decided_by == desk.head.name


def test_an_escalated_item_is_not_stuck_when_its_assignee_leaves(desk, declined):
    item, second = desk.hold(), desk.hire("second", Role.ADMIN)
    desk.review.decisions.escalate(desk.vera, item, desk.admin.name)
    with declined(Denial.ESCALATED):
        desk.approve(item, second)
    desk.accounts.change(None, desk.admin.name, disabled=True)
    assert desk.approve(item, second).status == "approved"


def test_a_decision_that_fails_halfway_changes_nothing(desk, monkeypatch):
    def broken(*_, **__):
        raise OSError("disk full")

    item = desk.hold()
    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr("gateway.delivery.Outbox.publish", broken)
        desk.approve(item)
    assert desk.listed(status="pending") == [item]
    assert (desk.trust().successful_count, desk.audit(action=AuditAction.APPROVED)) == (0, [])


def test_the_context_has_only_the_recent_questions_that_the_reviewer_may_see(desk):
    desk.hold("Bands?", "anna", ["payroll/bands"])
    desk.hold("Sick days?", "anna", ["hr/sick"])
    desk.hold("Someone else's?")
    item = desk.hold(user="anna")

    def recent(reviewer):
        return [each.texts.question.text for each in desk.detail(item, reviewer).recent]

    assert (recent(desk.vera), recent(desk.lev)) == (["Sick days?", "Bands?"], ["Sick days?"])


def test_identical_drafts_are_grouped_and_the_next_item_is_one_that_may_be_decided(desk):
    first, sick, own = desk.hold(), desk.hold("Sick?", pages=["hr/sick"]), desk.hold(user="vera")
    queue = desk.review.queue
    waiting = queue.waiting(desk.vera, QueueFilter())
    assert [[each.item.id for each in group] for group in waiting.groups] == [[first, own], [sick]]
    after = desk.approve(sick, desk.vera)
    assert queue.next_to_decide(desk.vera, QueueFilter(), after).id == first
    after = desk.approve(first, desk.vera)
    assert queue.next_to_decide(desk.vera, QueueFilter(), after) is None


def test_admins_are_told_of_items_that_reach_no_reviewer(desk):
    desk.write("hr/board", "The board meets in May.", ["user:boris"])
    hidden = desk.hold("The board?", pages=["hr/board"])
    desk.hold()
    desk.hold("A complaint?", pages=[])
    assert [item.id for item in desk.review.queue.unattended(desk.admin)] == [hidden]


@pytest.mark.parametrize("newest_first", [False, True])
def test_paging_loses_nothing_however_little_a_reviewer_sees(desk, monkeypatch, newest_first):
    monkeypatch.setattr("gateway.review.approvals.queue.MAX_SCAN", 4)
    visible = []
    for number, shown in enumerate("x.....xx.x"):
        item = desk.hold(
            f"Case {number}?", "anna", ["hr/leave" if shown == "x" else "payroll/bands"]
        )
        visible += [item] * (shown == "x")
    seen, cursor = [], ""
    while cursor is not None:
        page = desk.review.queue.page(desk.lev, QueueFilter(), Paging(cursor, 2, newest_first))
        seen, cursor = seen + [each.item.id for each in page.items], page.next_cursor
    assert seen == (visible[::-1] if newest_first else visible)


@pytest.mark.parametrize("change", [audit.delete(), audit.update().values(actor="nobody")])
def test_the_database_refuses_to_change_the_audit_log(desk, change):
    with pytest.raises(DBAPIError, match="append-only"), desk.db.write() as conn:
        conn.execute(change)
