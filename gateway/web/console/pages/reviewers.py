"""Reviewers: who may decide what."""

from dataclasses import replace
from urllib.parse import quote

from starlette.responses import Response

from gateway.accounts.management import Changes
from gateway.accounts.reviewers import Permission, Reviewer, Role
from gateway.accounts.tokens import LINK_DAYS
from gateway.web.console.serving import Page
from gateway.web.console.visit import Visit


def show(visit: Visit) -> Response:
    return visit.show("reviewers", accounts=visit.gateway.accounts.all(visit.reviewer))


def show_new(visit: Visit) -> Response:
    blank = Reviewer("", visit.reviewer.tenant, Role.APPROVER)
    return visit.show("reviewer", account=_as_typed(visit, blank), roles=list(Role), tokens=[])


def add(visit: Visit) -> Response:
    new = Reviewer(visit.form.text("name"), visit.reviewer.tenant, **_changes(visit))
    added = visit.gateway.accounts.add(visit.reviewer, new)
    visit.tell("reviewers.added", name=added.name)
    return _password_link(visit, added)


def show_one(visit: Visit) -> Response:
    account = _account(visit)
    tokens = visit.gateway.tokens.tokens(visit.reviewer, account.name)
    account = _as_typed(visit, account)
    return visit.show("reviewer", account=account, roles=list(Role), tokens=tokens)


def save(visit: Visit) -> Response:
    visit.gateway.accounts.change(visit.reviewer, visit.part("name"), **_changes(visit))
    return _done(visit, "reviewers.saved")


def disable(visit: Visit) -> Response:
    visit.gateway.accounts.change(visit.reviewer, visit.part("name"), disabled=True)
    return _done(visit, "reviewers.was_disabled")


def enable(visit: Visit) -> Response:
    visit.gateway.accounts.change(visit.reviewer, visit.part("name"), disabled=False)
    return _done(visit, "reviewers.was_enabled")


def revoke(visit: Visit) -> Response:
    token_id = visit.form.text("token") or None
    count = visit.gateway.tokens.revoke_tokens(visit.reviewer, visit.part("name"), token_id)
    return _done(visit, "reviewers.revoked", n=count)


def new_link(visit: Visit) -> Response:
    return _password_link(visit, _account(visit))


def _password_link(visit: Visit, account: Reviewer) -> Response:
    """Shown in the reply itself, so that the link is stored nowhere."""
    # A password would let its owner in after the identity provider has shut them out.
    if account.external_id or not visit.gateway.settings.console.passwords:
        visit.warn(visit.t("password.off"))
        return visit.redirect(visit.url(f"/reviewers/named/{quote(account.name)}"))
    link = visit.gateway.tokens.password_link(visit.reviewer, account.name)
    return visit.show("invitation", account=account, link=link, days=LINK_DAYS)


def _account(visit: Visit) -> Reviewer:
    return visit.gateway.accounts.get(visit.reviewer, visit.part("name"))


def _changes(visit: Visit) -> Changes:
    form = visit.form
    return Changes(
        role=form.choice("role", Role) or Role.APPROVER,
        user_id=form.text("user_id") or None,
        email=form.text("email") or None,
        namespaces=tuple(form.getlist("namespace")),
        reviews_meetings={"yes": True, "no": False}.get(form.text("meetings")),
    )


def _as_typed(visit: Visit, account: Reviewer) -> Reviewer:
    return replace(account, **_changes(visit)) if "role" in visit.form else account


def _done(visit: Visit, key: str, **values: object) -> Response:
    visit.tell(key, **values)
    return visit.redirect(visit.here())


_ACTIONS = {"save": save, "disable": disable, "enable": enable, "revoke": revoke, "link": new_link}

PAGES = [
    Page("/reviewers", show, need=Permission.MANAGE_REVIEWERS),
    Page("/reviewers/new", show_new, {"add": add}, Permission.MANAGE_REVIEWERS),
    Page("/reviewers/named/{name}", show_one, _ACTIONS, Permission.MANAGE_REVIEWERS),
]
