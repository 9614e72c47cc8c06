from dataclasses import replace

import pytest

from gateway.accounts.reviewers import Reviewer, Role
from gateway.accounts.tokens import Purpose
from gateway.denials import Denial
from tests.support.clock import DAY

PASSWORD = "верный конь и батарея"


def secret_of(link):
    return link.rpartition("/")[2]


def test_a_password_is_set_once_through_the_newest_link(desk, declined):
    proofs, name = desk.tokens, desk.vera.name
    old, new = (secret_of(proofs.password_link(None, name)) for _ in range(2))
    with declined(Denial.LINK_EXPIRED):
        proofs.set_password(old, PASSWORD)
    with declined(Denial.BAD_PASSWORD):
        proofs.set_password(new, "short")
    assert proofs.set_password(new, PASSWORD).sessions_from == desk.clock()
    with declined(Denial.LINK_EXPIRED):
        proofs.set_password(new, PASSWORD)
    assert proofs.check_password(name.upper(), PASSWORD).name == name
    assert proofs.check_password(name, "wrong") is proofs.check_password(desk.lev.name, "") is None


def test_secrets_are_stored_hashed_serve_one_purpose_and_expire(desk):
    proofs, name = desk.tokens, desk.vera.name
    token, link = (
        proofs.issue_token(None, name, days=4),
        secret_of(proofs.password_link(None, name)),
    )
    assert desk.tables_with(token[-20:]) == desk.tables_with(link[-20:]) == []
    assert proofs.holder(token) == proofs.holder(link, Purpose.PASSWORD) == desk.vera
    assert proofs.holder(link) is proofs.holder(token, Purpose.SIGN_IN) is None
    desk.clock.advance(3 * DAY)
    assert (proofs.holder(token), proofs.holder(link, Purpose.PASSWORD)) == (desk.vera, None)
    desk.clock.advance(DAY)
    assert proofs.holder(token) is None


def test_disabling_ends_sessions_and_tokens_for_good(desk, declined):
    accounts, proofs, name = desk.accounts, desk.tokens, desk.vera.name
    token = proofs.issue_token(None, name)
    accounts.change(desk.admin, name, disabled=True)
    assert accounts.active(name) is proofs.holder(token) is None
    with declined(Denial.DISABLED):
        proofs.issue_token(None, name)
    assert accounts.change(desk.admin, name, disabled=False).sessions_from == desk.clock()
    assert proofs.holder(token) is None


def test_one_token_can_be_revoked(desk):
    proofs, name = desk.tokens, desk.vera.name
    first = proofs.issue_token(desk.vera, name)
    desk.clock.advance(1)
    second = proofs.issue_token(desk.vera, name)
    proofs.revoke_tokens(desk.vera, name, proofs.tokens(desk.vera, name)[0].id)
    assert (proofs.holder(first), proofs.holder(second)) == (None, desk.vera)


def test_accounts_are_managed_only_by_an_admin_of_the_whole_tenant(desk, other_desk, declined):
    accounts, proofs = desk.accounts, desk.tokens
    for reviewer in (desk.head, desk.hire("of-hr", Role.ADMIN, namespaces=("hr",))):
        with declined(Denial.FORBIDDEN):
            accounts.change(reviewer, reviewer.name, role=Role.ADMIN, namespaces=())
        with declined(Denial.FORBIDDEN):
            proofs.password_link(reviewer, desk.admin.name)
        with declined(Denial.FORBIDDEN):
            accounts.add(reviewer, Reviewer("new", desk.tenant, Role.ADMIN))
    with declined(Denial.NOT_FOUND):
        proofs.issue_token(other_desk.admin, desk.vera.name)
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
