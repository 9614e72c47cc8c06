"""The review console: server-rendered pages over the use cases that the REST API also calls.

Each module of `pages` declares its `PAGES`. `serving` takes a request to one of them, by way of
the session, the CSRF check and the permission, and hands it a `ConsoleRequest`.
"""

from starlette.routing import BaseRoute

from gateway.web.console import serving
from gateway.web.console.pages import (
    audit,
    demo,
    item,
    knowledge,
    meetings,
    overview,
    playground,
    queue,
    reviewers,
    sign_in,
    trust,
)
from gateway.web.console.pages.demo import Demo

__all__ = ["Demo", "routes"]

_AREAS = (sign_in, queue, item, trust, knowledge, meetings, overview, audit, reviewers, playground)


def routes() -> list[BaseRoute]:
    """They need `app.state.gateway` and `.bodies`. `app.state.demo` adds the asker page."""
    return serving.routes(page for area in (*_AREAS, demo) for page in area.PAGES)
