"""The way to a page: session, CSRF check, permission, action, and errors in plain words."""

import hmac
import inspect
import logging
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial

from sqlalchemy.exc import SQLAlchemyError
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from gateway.accounts.reviewers import Permission
from gateway.denials import Declined, Denial
from gateway.errors import Overloaded, Refusal
from gateway.web.console.rendering import assets
from gateway.web.console.visit import ROOT, Fields, Visit
from rag_index.errors import RagError

View = Callable[[Visit], Response | Awaitable[Response]]
"""One that is not a coroutine runs on a thread."""

MAX_FORM_BYTES = 2**19

_PROSE_FIELDS = ("text", "comment", "examples")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "content-security-policy": _POLICY,
    "cache-control": "no-store",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    "cross-origin-opener-policy": "same-origin",
}

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Page:
    """A page's forms post to the page itself, and name one of its `actions` in the field `do`.

    So an action that is refused shows the page again, with the cause and with what was typed.
    """

    path: str
    show: View
    actions: Mapping[str, View] = field(default_factory=dict)
    need: Permission | None = Permission.APPROVE
    """`None` makes the page public."""


def missing() -> Declined:
    return Declined(Denial.NOT_FOUND, what="page")


def routes(pages: Iterable[Page]) -> list[BaseRoute]:
    def route(path: str, page: Page) -> Route:
        return Route(path, partial(_serve, page), methods=["GET", "POST"], name=path)

    to_queue = Page("", lambda visit: visit.redirect(visit.url()), need=None)
    return [
        route("/", to_queue),
        route(ROOT, to_queue),
        *(route(ROOT + page.path, page) for page in pages),
        *(Route(f"{ROOT}/static/{name}", partial(_asset, name), name=name) for name in assets()),
        route(ROOT + "/{rest:path}", Page("", _nothing_here, need=None)),
    ]


async def _serve(page: Page, request: Request) -> Response:
    visit = Visit(request)
    try:
        response = await _answer(page, visit)
    except Refusal as refusal:
        response = _error(visit, refusal.status, visit.t.problem(refusal))
    except (SQLAlchemyError, RagError, Overloaded):
        log.exception("console page failed", extra={"page": page.path})
        response = _error(visit, 503, visit.t("problem.unavailable"))
    response.headers.update(_HEADERS)
    visit.add_cookies(response)
    return response


async def _answer(page: Page, visit: Visit) -> Response:
    request = visit.request
    # Before anything that can fail, so that an error page can give back what was typed.
    if request.method == "POST":
        visit.form = Fields.parse(await request.app.state.bodies.read(request, MAX_FORM_BYTES))
    resume = partial(visit.sessions.resume, visit.token, by_person=not visit.is_live_update)
    visit.session = await visit.call(resume)
    if visit.session:
        visit.notices += visit.session.notices
    if page.need:
        if not visit.session:
            sign_in = visit.url("/sign-in", next=visit.here())
            if _typed(visit):
                return _error(visit, 403, visit.t("problem.session_ended"), sign_in)
            return visit.redirect(sign_in)
        visit.reviewer.require(page.need)
    if request.method != "POST":
        return await _run(page.show, visit)

    if not _is_our_form(visit):
        raise visit.refusal(403, "problem.stale_form")
    if not (action := page.actions.get(visit.form.text("do"))):
        raise missing()
    try:
        return await _run(action, visit)
    except Refusal as refusal:
        visit.status = refusal.status
        visit.warn(visit.t.problem(refusal))
        return await _run(page.show, visit)


async def _run(view: View, visit: Visit) -> Response:
    is_async = inspect.iscoroutinefunction(view)
    result = view(visit) if is_async else await visit.call(partial(view, visit))
    return result if isinstance(result, Response) else await result


def _is_our_form(visit: Visit) -> bool:
    from_here = visit.request.headers.get("sec-fetch-site", "none") in ("same-origin", "none")
    signed = hmac.compare_digest(visit.form.text("csrf").encode(), visit.csrf.encode())
    return bool(visit.token) and from_here and signed


def _typed(visit: Visit) -> list[str]:
    """The form's prose, unless another site may have sent it. Its token may be out of date."""
    if visit.request.headers.get("sec-fetch-site") != "same-origin" and not _is_our_form(visit):
        return []
    return [text for name in _PROSE_FIELDS if (text := visit.form.text(name))]


def _error(visit: Visit, status: int, text: str, onwards: str | None = None) -> Response:
    visit.status, visit.notices = status, []
    return visit.show("error", text=text, typed=_typed(visit), onwards=onwards or visit.url())


def _nothing_here(visit: Visit) -> Response:
    raise missing()


async def _asset(name: str, request: Request) -> Response:
    asset = assets()[name]
    # During an upgrade an old replica must not pin its file under the new one's address.
    lasting = request.query_params.get("v") == asset.version
    caching = {"cache-control": "max-age=31536000, immutable" if lasting else "no-cache"}
    return Response(asset.content, headers=_HEADERS | caching, media_type=asset.media_type)
