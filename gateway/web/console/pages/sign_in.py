"""Ways in and out: a password, a one-time link, or the company's identity provider."""

import hmac
import logging
import math
from functools import partial
from urllib.parse import quote, unquote

from anyio import CapacityLimiter, to_thread
from starlette.responses import RedirectResponse, Response

from gateway.accounts.reviewers import Reviewer
from gateway.accounts.sessions import new_token
from gateway.accounts.throttle import Throttle
from gateway.accounts.tokens import MAX_PASSWORD_CHARS, MIN_PASSWORD_CHARS, Purpose
from gateway.config.console import OidcSettings
from gateway.denials import Declined, Denial
from gateway.errors import ConfigError
from gateway.web.console import oidc
from gateway.web.console.serving import Page, missing
from gateway.web.console.visit import Visit

_FLOW_SECONDS = 600

# Each hash takes 64 MiB and a core, and anyone may ask for one.
_HASHING = CapacityLimiter(1)

log = logging.getLogger(__name__)


def show(visit: Visit) -> Response:
    if visit.session and not visit.form:
        return visit.redirect(visit.back_to(visit.query.text("next")))
    return visit.show("sign_in", ways=visit.gateway.settings.console)


async def with_password(visit: Visit) -> Response:
    if not visit.gateway.settings.console.passwords:
        raise missing()
    name, password = visit.form.text("name")[:200], visit.form.get("password", "")
    address = visit.request.client.host if visit.request.client else ""
    if wait := await visit.call(partial(_throttle(visit).attempt, name, address)):
        raise visit.refusal(429, "sign_in.throttled", n=math.ceil(wait / 60))
    check = visit.gateway.tokens.check_password
    if not (reviewer := await to_thread.run_sync(check, name, password, limiter=_HASHING)):
        log.warning("sign-in failed", extra={"address": address})
        raise visit.refusal(403, "sign_in.wrong")
    await visit.call(partial(_throttle(visit).forgive, name, address))
    return await visit.call(partial(_let_in, visit, reviewer, visit.query.text("next")))


def show_link(visit: Visit) -> Response:
    """Opening a link does not use it up: chats and mail filters open links too."""
    holder = visit.gateway.tokens.holder(visit.part("token"), Purpose.SIGN_IN)
    if holder:
        return visit.show("enter", holder=holder)
    if visit.session and not visit.form:
        return visit.redirect(visit.url())
    raise Declined(Denial.LINK_EXPIRED)


def with_link(visit: Visit) -> Response:
    return _let_in(visit, visit.gateway.tokens.sign_in_by_link(visit.part("token")))


def show_new_password(visit: Visit) -> Response:
    holder = _password_holder(visit)
    return visit.show("password", holder=holder, least=MIN_PASSWORD_CHARS, most=MAX_PASSWORD_CHARS)


def set_password(visit: Visit) -> Response:
    _password_holder(visit)
    password = visit.form.get("password", "")
    if password != visit.form.get("again"):
        raise visit.refusal(400, "password.differ")
    reviewer = visit.gateway.tokens.set_password(visit.part("token"), password)
    _throttle(visit).forgive(reviewer.name)
    return _let_in(visit, reviewer)


async def to_provider(visit: Visit) -> Response:
    secret = new_token()
    try:
        address = await oidc.Provider(visit.gateway.settings, _oidc(visit)).address(secret)
    except ConfigError as error:
        log.error("oidc is misconfigured", extra={"cause": str(error)})
        raise visit.refusal(503, "sign_in.provider_failed") from error
    except oidc.ProviderError as error:
        raise visit.refusal(502, "sign_in.provider_failed") from error
    destination = quote(visit.back_to(visit.query.text("next")), safe="")
    visit.set_cookie("flow", f"{secret}.{destination}", _FLOW_SECONDS)
    return RedirectResponse(address, 303)


async def from_provider(visit: Visit) -> Response:
    settings, code = _oidc(visit), visit.query.text("code")
    secret, _, destination = visit.cookie("flow").partition(".")
    state, expected = visit.query.text("state"), oidc.derive(secret, "state")
    if not (secret and code and hmac.compare_digest(state.encode(), expected.encode())):
        raise visit.refusal(400, "sign_in.unfinished")
    visit.set_cookie("flow", "", 0)
    try:
        claims = await oidc.Provider(visit.gateway.settings, settings).claims(secret, code)
    except oidc.ProviderError as error:
        raise visit.refusal(502, "sign_in.provider_failed") from error
    if not (claimed := oidc.reviewer_from(claims, settings)):
        raise visit.refusal(403, "sign_in.no_role")
    reviewer = await visit.call(partial(visit.gateway.accounts.admit, claimed, "oidc"))
    return await visit.call(partial(_let_in, visit, reviewer, unquote(destination)))


def sign_out(visit: Visit) -> Response:
    visit.sessions.end(visit.token)
    visit.use_token(new_token())
    return visit.redirect(visit.url("/sign-in"))


def _let_in(visit: Visit, reviewer: Reviewer, destination: str = "") -> Response:
    if visit.session:
        visit.sessions.end(visit.token)
    visit.use_token(visit.sessions.start(reviewer))
    log.info("signed in", extra={"tenant": reviewer.tenant, "reviewer": reviewer.name})
    return visit.redirect(visit.back_to(destination))


def _password_holder(visit: Visit) -> Reviewer:
    if not visit.gateway.settings.console.passwords:
        raise visit.refusal(403, "password.off")
    if not (holder := visit.gateway.tokens.holder(visit.part("token"), Purpose.PASSWORD)):
        raise Declined(Denial.LINK_EXPIRED)
    return holder


def _throttle(visit: Visit) -> Throttle:
    return Throttle(visit.gateway.db, visit.gateway.clock)


def _oidc(visit: Visit) -> OidcSettings:
    if not (settings := visit.gateway.settings.console.oidc):
        raise missing()
    return settings


PAGES = [
    Page("/sign-in", show, {"sign_in": with_password, "sign_out": sign_out}, need=None),
    Page("/enter/{token}", show_link, {"enter": with_link}, need=None),
    Page("/password/{token}", show_new_password, {"set": set_password}, need=None),
    Page("/oidc/start", to_provider, need=None),
    Page(oidc.CALLBACK, from_provider, need=None),
]
