"""Reviewers: who may decide what."""

from dataclasses import replace
from urllib.parse import quote

from starlette.responses import Response

from gateway.accounts.management import Changes
from gateway.accounts.reviewers import Permission, Reviewer, Role
from gateway.accounts.tokens import LINK_DAYS
from gateway.web.console.request import ConsoleRequest
from gateway.web.console.serving import Page


def show(request: ConsoleRequest) -> Response:
    return request.show("reviewers", accounts=request.gateway.accounts.all(request.reviewer))


def show_new(request: ConsoleRequest) -> Response:
    blank = Reviewer("", request.reviewer.tenant, Role.APPROVER)
    return request.show("reviewer", account=_as_typed(request, blank), roles=list(Role), tokens=[])


def add(request: ConsoleRequest) -> Response:
    new = Reviewer(request.form.text("name"), request.reviewer.tenant, **_changes(request))
    added = request.gateway.accounts.add(request.reviewer, new)
    request.tell("reviewers.added", name=added.name)
    return _password_link(request, added)


def show_one(request: ConsoleRequest) -> Response:
    account = _account(request)
    tokens = request.gateway.tokens.tokens(request.reviewer, account.name)
    account = _as_typed(request, account)
    return request.show("reviewer", account=account, roles=list(Role), tokens=tokens)


def save(request: ConsoleRequest) -> Response:
    request.gateway.accounts.change(request.reviewer, request.part("name"), **_changes(request))
    return _done(request, "reviewers.saved")


def disable(request: ConsoleRequest) -> Response:
    request.gateway.accounts.change(request.reviewer, request.part("name"), disabled=True)
    return _done(request, "reviewers.was_disabled")


def enable(request: ConsoleRequest) -> Response:
    request.gateway.accounts.change(request.reviewer, request.part("name"), disabled=False)
    return _done(request, "reviewers.was_enabled")


def revoke(request: ConsoleRequest) -> Response:
    token_id = request.form.text("token") or None
    count = request.gateway.tokens.revoke_tokens(request.reviewer, request.part("name"), token_id)
    return _done(request, "reviewers.revoked", n=count)


def new_link(request: ConsoleRequest) -> Response:
    return _password_link(request, _account(request))


def _password_link(request: ConsoleRequest, account: Reviewer) -> Response:
    """Shown in the reply itself, so that the link is stored nowhere."""
    # A password would let its owner in after the identity provider has shut them out.
    if account.external_id or not request.gateway.settings.console.passwords:
        request.warn(request.t("password.off"))
        return request.redirect(request.url(f"/reviewers/named/{quote(account.name)}"))
    link = request.gateway.tokens.password_link(request.reviewer, account.name)
    return request.show("invitation", account=account, link=link, days=LINK_DAYS)


def _account(request: ConsoleRequest) -> Reviewer:
    return request.gateway.accounts.get(request.reviewer, request.part("name"))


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


_ACTIONS = {"save": save, "disable": disable, "enable": enable, "revoke": revoke, "link": new_link}

PAGES = [
    Page("/reviewers", show, need=Permission.MANAGE_REVIEWERS),
    Page("/reviewers/new", show_new, {"add": add}, Permission.MANAGE_REVIEWERS),
    Page("/reviewers/named/{name}", show_one, _ACTIONS, Permission.MANAGE_REVIEWERS),
]
