"""Who the reviewers are."""

from gateway.accounts.reviewers import Permission
from gateway.web.api.endpoint import Call, Endpoints, Model
from gateway.web.api.models import Account

ENDPOINTS = Endpoints("Reviewers")


class Accounts(Model):
    items: list[Account]


@ENDPOINTS.add("GET", "/me", reply=Account)
def who_am_i(call: Call[None, None]) -> Account:
    """Read the account that this token belongs to."""
    return Account.of(call.reviewer)


@ENDPOINTS.add("GET", "/reviewers", reply=Accounts, permission=Permission.MANAGE_REVIEWERS)
def list_reviewers(call: Call[None, None]) -> Accounts:
    """List the tenant's reviewers."""
    return Accounts(items=list(map(Account.of, call.gateway.accounts.all(call.reviewer))))
