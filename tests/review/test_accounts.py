from dataclasses import replace

import pytest

from gateway.accounts.reviewers import Purpose, Reviewer, Role
from gateway.audit import AuditAction
from gateway.denials import Denial
from tests.support.clock import DAY

PASSWORD = "верный конь и батарея"


def secret_of(link):
    return link.rpartition("/")[2]


def test_a_password_is_set_once_through_the_newest_link(desk, declined):
    tokens, name = desk.tokens, desk.vera.name
    old, new = (secret_of(tokens.password_link(None, name)) for _ in range(2))
    with declined(Denial.LINK_EXPIRED):
        tokens.set_password(old, PASSWORD)
    with declined(Denial.BAD_PASSWORD):
        tokens.set_password(new, "short")
    assert tokens.set_password(new, PASSWORD).sessions_from == desk.clock()
    with declined(Denial.LINK_EXPIRED):
        tokens.set_password(new, PASSWORD)
    assert tokens.check_password(name.upper(), PASSWORD).name == name
    assert tokens.check_password(name, "wrong") is tokens.check_password(desk.lev.name, "") is None


def test_secrets_are_stored_hashed_serve_one_purpose_and_expire(desk):
    tokens, name = desk.tokens, desk.vera.name
    token, link = (
        tokens.issue_token(None, name, days=4),
        secret_of(tokens.password_link(None, name)),
    )
    assert desk.tables_with(token[-20:]) == desk.tables_with(link[-20:]) == []
    assert tokens.holder(token) == tokens.holder(link, Purpose.PASSWORD) == desk.vera
    assert tokens.holder(link) is tokens.holder(token, Purpose.SIGN_IN) is None
    desk.clock.advance(3 * DAY)
    assert (tokens.holder(token), tokens.holder(link, Purpose.PASSWORD)) == (desk.vera, None)
    desk.clock.advance(DAY)
    assert tokens.holder(token) is None


def test_disabling_ends_sessions_and_tokens_for_good(desk, declined):
    accounts, tokens, name = desk.accounts, desk.tokens, desk.vera.name
    token = tokens.issue_token(None, name)
    accounts.change(desk.admin, name, disabled=True)
    assert accounts.active(name) is tokens.holder(token) is None
    with declined(Denial.DISABLED):
        tokens.issue_token(None, name)
    assert accounts.change(desk.admin, name, disabled=False).sessions_from == desk.clock()
    assert tokens.holder(token) is None


def test_one_token_can_be_revoked(desk):
    tokens, name = desk.tokens, desk.vera.name
    first = tokens.issue_token(desk.vera, name)
    desk.clock.advance(1)
    second = tokens.issue_token(desk.vera, name)
    tokens.revoke_tokens(desk.vera, name, tokens.tokens(desk.vera, name)[0].id)
    assert (tokens.holder(first), tokens.holder(second)) == (None, desk.vera)


def test_accounts_are_managed_only_by_an_admin_of_the_whole_tenant(desk, other_desk, declined):
    accounts, tokens = desk.accounts, desk.tokens
    for reviewer in (desk.head, desk.hire("of-hr", Role.ADMIN, namespaces=("hr",))):
        with declined(Denial.FORBIDDEN):
            accounts.change(reviewer, reviewer.name, role=Role.ADMIN, namespaces=())
        with declined(Denial.FORBIDDEN):
            tokens.password_link(reviewer, desk.admin.name)
        with declined(Denial.FORBIDDEN):
            accounts.add(reviewer, Reviewer("new", desk.tenant, Role.ADMIN))
    with declined(Denial.NOT_FOUND):
        tokens.issue_token(other_desk.admin, desk.vera.name)
    with declined(Denial.OWN_ACCOUNT):
        accounts.change(desk.admin, desk.admin.name, role=Role.APPROVER)


def test_an_identity_provider_cannot_take_over_or_revive_an_account(desk, declined):
    accounts = desk.accounts
    claimed = Reviewer(desk.admin.name.upper(), desk.tenant, Role.APPROVER, external_id=desk.tenant)
    with declined(Denial.NAME_TAKEN):
        accounts.admit(claimed, "oidc")
    first = accounts.admit(replace(claimed, name=f"sso.{desk.tenant}"), "oidc")
    promoted = accounts.admit(replace(claimed, role=Role.DEPT_HEAD), "oidc")
    assert (promoted.name, promoted.role) == (first.name, Role.DEPT_HEAD)
    accounts.change(desk.admin, first.name, disabled=True)
    with declined(Denial.DISABLED):
        accounts.admit(claimed, "oidc")


def test_an_account_with_company_sign_in_gets_no_password(desk, declined):
    claimed = Reviewer(f"sso.{desk.tenant}", desk.tenant, Role.APPROVER, external_id=desk.tenant)
    with declined(Denial.INVALID):
        desk.tokens.password_link(None, desk.accounts.admit(claimed, "oidc").name)


def test_a_renamed_account_keeps_its_token_and_its_work(desk, declined):
    name, token = f"new.{desk.tenant}", desk.tokens.issue_token(None, desk.vera.name)
    desk.approve(item := desk.hold(), desk.vera)
    with declined(Denial.NAME_TAKEN):
        desk.accounts.rename(desk.admin, desk.vera.name, desk.lev.name.upper())
    with declined(Denial.FORBIDDEN):
        desk.accounts.rename(desk.vera, desk.vera.name, name)
    renamed = desk.accounts.rename(desk.admin, desk.vera.name, name)
    assert (desk.tokens.holder(token), desk.accounts.active(desk.vera.name)) == (renamed, None)
    assert desk.detail(item).item.decided_by == name


def test_the_next_holder_of_a_name_inherits_nothing(desk, declined):
    name, token = desk.vera.name, desk.tokens.issue_token(desk.vera, desk.vera.name)
    desk.approve(item := desk.hold(), desk.vera)
    assert desk.audit(desk.vera, action=AuditAction.TOKEN_ISSUED)
    with declined(Denial.OWN_ACCOUNT):
        desk.accounts.remove(desk.admin, desk.admin.name)
    desk.accounts.remove(desk.admin, name)
    desk.clock.advance(1)
    namesake = desk.accounts.add(None, Reviewer(name, desk.tenant, Role.APPROVER))
    assert desk.tokens.holder(token) is None
    assert desk.audit(namesake, action=AuditAction.TOKEN_ISSUED) == []
    assert desk.detail(item).item.decided_by == f"({name})"


@pytest.mark.parametrize(
    ("wrong", "problem"),
    [
        ({"name": "(command line)"}, Denial.BAD_NAME),
        ({"namespaces": ("hrr",)}, Denial.BAD_NAMESPACE),
        ({"email": "a@b, c@d"}, Denial.BAD_EMAIL),
    ],
)
def test_a_wrong_account_is_refused(desk, declined, wrong, problem):
    with declined(problem):
        desk.accounts.add(None, replace(Reviewer("new", desk.tenant, Role.ADMIN), **wrong))
