"""The page on which an asker waits for a held answer. Its address is the only credential."""

import base64
import hashlib
from importlib import resources

import jinja2
from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import BaseRoute, Route

from gateway.i18n import say
from gateway.review.approvals.asker_status import STATUS_PATH, Stage

_FILES = resources.files("gateway.web")
_STYLE = (_FILES / "status.css").read_text("utf-8")
_PAGE = jinja2.Template((_FILES / "status.html").read_text("utf-8"), autoescape=True)

_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
_HEADERS = {
    "cache-control": "no-store",
    "content-security-policy": (
        f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; img-src data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "referrer-policy": "no-referrer",  # Or a cited site would learn this address.
    "x-content-type-options": "nosniff",
    "x-robots-tag": "noindex",
}


async def show(request: Request) -> Response:
    gateway, token = request.app.state.gateway, request.path_params["token"]
    progress = await gateway.db.call_aside(lambda: gateway.review.follow_link(token))
    if progress:
        language, stage = progress.question.language, progress.stage
    else:
        russian = request.headers.get("accept-language", "").lower().startswith("ru")
        language, stage = "ru" if russian else "en", "missing"
    page = _PAGE.render(
        language=language,
        stage=stage,
        t=lambda key: say(f"status_page.{key}", language),
        progress=progress,
        style=Markup(_STYLE),
    )
    headers = _HEADERS | ({"refresh": "20"} if stage is Stage.WAITING else {})
    return HTMLResponse(page, 200 if progress else 404, headers)


def routes() -> list[BaseRoute]:
    return [Route(STATUS_PATH + "{token}", show, name="status")]
