"""The part of a form that says who gets a verified answer, and for how long."""

from gateway.review.answers.verified import Reuse
from gateway.web.console.request import ConsoleRequest
from rag_index.access import EVERYONE, STAFF


def terms(request: ConsoleRequest) -> Reuse:
    audience = None
    if (chosen := request.form.text("audience")) in (EVERYONE, STAFF):
        audience = [chosen]
    elif chosen == "groups":
        names = filter(None, map(str.strip, request.form.text("groups").split(",")))
        audience = [name if ":" in name else f"group:{name}" for name in names]
    return Reuse(audience, request.number("days"))
