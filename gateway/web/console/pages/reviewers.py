"""Reviewers: who may decide what."""

from dataclasses import replace
from functools import partial
from typing import Unpack
from urllib.parse import quote

from starlette.responses import Response

from gateway.accounts.management import Changes
from gateway.accounts.reach import out_of_reach, reach
from gateway.accounts.reviewers import Permission, Purpose, Reviewer, Role
from gateway.accounts.tokens import LINK_DAYS, Token
from gateway.random_names import random_name, token_hash
from gateway.review.approvals.queue import QueueFilter
from gateway.web.console.request import ConsoleRequest
from gateway.web.console.serving import Page, View

_IDS_OFFERED = 5000


def show(request: ConsoleRequest) -> Response:
    return request.show("reviewers", accounts=request.gateway.accounts.all(request.reviewer))


def show_new(request: ConsoleRequest) -> Response:
    return _form(request, Reviewer("", request.reviewer.tenant, Role.APPROVER), [])


def add(request: ConsoleRequest) -> Response:
    new = Reviewer(request.form.text("name"), request.reviewer.tenant, **_changes(request))
    added = request.gateway.accounts.add(request.reviewer, new)
    request.tell("reviewers.added", name=added.name)
    _warn_if_out_of_reach(request, added)
    return _password_link(request, added)


def show_one(request: ConsoleRequest) -> Response:
    account = _account(request)
    return _form(request, account, request.gateway.tokens.tokens(request.reviewer, account.name))


def save(request: ConsoleRequest) -> Response:
    _warn_if_out_of_reach(request, _change(request, **_changes(request)))
    return _done(request, "reviewers.saved")


def disable(request: ConsoleRequest) -> Response:
    request.gateway.accounts.change(request.reviewer, request.part("name"), disabled=True)
    return _done(request, "reviewers.was_disabled")


def enable(request: ConsoleRequest) -> Response:
    _change(request, disabled=False)
    return _done(request, "reviewers.was_enabled")


def await_provider(awaits: bool, request: ConsoleRequest) -> Response:
    _change(request, awaits_provider=awaits)
    return _done(request, "reviewers.saved")


def rename(request: ConsoleRequest) -> Response:
    name, new_name = request.part("name"), request.form.text("new_name")
    renamed = request.gateway.accounts.rename(request.reviewer, name, new_name)
    request.tell("reviewers.saved")
    return request.redirect(_address(request, renamed))


def remove(request: ConsoleRequest) -> Response:
    request.gateway.accounts.remove(request.reviewer, request.part("name"))
    request.tell("reviewers.removed", name=request.part("name"))
    return request.redirect(request.url("/reviewers"))


def revoke(request: ConsoleRequest) -> Response:
    token_id = request.form.text("token") or None
    count = request.gateway.tokens.revoke_tokens(request.reviewer, request.part("name"), token_id)
    return _done(request, "reviewers.revoked", n=count)


def new_link(request: ConsoleRequest) -> Response:
    return _password_link(request, _account(request))


def show_link(request: ConsoleRequest) -> Response:
    account, tokens = _account(request), request.gateway.tokens
    token = _link_token(request, request.query.text("issue"))
    if tokens.holder(token, Purpose.PASSWORD) != account:
        request.warn(request.t("reviewers.link_gone"))
        return request.redirect(_address(request, account))
    link = tokens.password_address(token)
    return request.show("invitation", account=account, link=link, days=LINK_DAYS)


def _password_link(request: ConsoleRequest, account: Reviewer) -> Response:
    if account.external_id or not request.gateway.settings.console.passwords:
        request.warn(request.t("password.off"))
        return request.redirect(_address(request, account))
    token = _link_token(request, issue := random_name())
    request.gateway.tokens.password_link(request.reviewer, account.name, token)
    return request.redirect(f"{_address(request, account)}/link?issue={issue}")


def _link_token(request: ConsoleRequest, issue: str) -> str:
    """It derives from the admin's cookie, so a reload can show a link that is stored nowhere."""
    return token_hash(f"password:{issue}:{request.token}")


def _form(request: ConsoleRequest, stored: Reviewer, tokens: list[Token]) -> Response:
    account, people = _as_typed(request, stored), request.gateway.people
    ids = sorted(people.ids(account.tenant))[:_IDS_OFFERED]
    sees, everything = (
        request.review.queue.waiting(each, QueueFilter(), max_items=0).total
        for each in (replace(account, disabled=False), request.reviewer)
    )
    return request.show(
        "reviewer",
        account=account,
        version=stored.version,
        roles=list(Role),
        tokens=tokens,
        directory=[person for each in ids if (person := people.lookup(account.tenant, each))],
        person=people.lookup(account.tenant, account.user_id or ""),
        reach=reach(request.gateway.settings, people, account),
        sees=sees,
        everything=everything,
    )


def _warn_if_out_of_reach(request: ConsoleRequest, account: Reviewer) -> None:
    if closed := out_of_reach(request.gateway.settings, request.gateway.people, account):
        request.warn(request.t("reviewers.out_of_reach", names=", ".join(closed)))


def _address(request: ConsoleRequest, account: Reviewer) -> str:
    return request.url(f"/reviewers/named/{quote(account.name)}")


def _account(request: ConsoleRequest) -> Reviewer:
    return request.gateway.accounts.get(request.reviewer, request.part("name"))


def _change(request: ConsoleRequest, **changes: Unpack[Changes]) -> Reviewer:
    accounts = request.gateway.accounts
    return accounts.change(request.reviewer, request.part("name"), seen=request.seen, **changes)


def _changes(request: ConsoleRequest) -> Changes:
    form = request.form
    return Changes(
        role=form.choice("role", Role) or Role.APPROVER,
        user_id=form.text("user_id") or None,
        email=form.text("email") or None,
        namespaces=tuple(form.getlist("namespace")),
        reviews_meetings={"yes": True, "no": False}.get(form.text("meetings")),
    )


def _as_typed(request: ConsoleRequest, account: Reviewer) -> Reviewer:
    return replace(account, **_changes(request)) if "role" in request.form else account


def _done(request: ConsoleRequest, key: str, **values: object) -> Response:
    request.tell(key, **values)
    return request.redirect(request.here())


_ACTIONS: dict[str, View] = {
    "save": save,
    "disable": disable,
    "enable": enable,
    "revoke": revoke,
    "link": new_link,
    "preview": show_one,
    "rename": rename,
    "remove": remove,
    "await_provider": partial(await_provider, True),
    "keep_local": partial(await_provider, False),
}

PAGES = [
    Page("/reviewers", show, need=Permission.MANAGE_REVIEWERS),
    Page(
        "/reviewers/new", show_new, {"add": add, "preview": show_new}, Permission.MANAGE_REVIEWERS
    ),
    Page("/reviewers/named/{name}", show_one, _ACTIONS, Permission.MANAGE_REVIEWERS),
    Page("/reviewers/named/{name}/link", show_link, need=Permission.MANAGE_REVIEWERS),
]
