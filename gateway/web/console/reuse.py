"""The part of a form that says who gets a verified answer, and for how long."""

from gateway.review.answers.verified import Reuse
from gateway.web.console.visit import Visit
from rag_index.access import EVERYONE, STAFF


def terms(visit: Visit) -> Reuse:
    audience = None
    if (chosen := visit.form.text("audience")) in (EVERYONE, STAFF):
        audience = [chosen]
    elif chosen == "groups":
        names = filter(None, map(str.strip, visit.form.text("groups").split(",")))
        audience = [name if ":" in name else f"group:{name}" for name in names]
    return Reuse(audience, visit.number("days"))
