"""Trust: how far each intent is from autonomy, and its settings."""

from starlette.responses import Response

from gateway.accounts.reviewers import Permission
from gateway.review.autonomy.intents import MAX_EXAMPLES
from gateway.web.console.serving import Page, missing
from gateway.web.console.visit import Visit


def show(visit: Visit) -> Response:
    named = {(d.namespace, d.name) for d in visit.review.intents.definitions(visit.reviewer)}
    return visit.show("trust", matrix=visit.review.trust.matrix(visit.reviewer), named=named)


def show_new(visit: Visit) -> Response:
    return visit.show("intent", trust=None, examples=(), max_examples=MAX_EXAMPLES)


def add(visit: Visit) -> Response:
    namespace, name = visit.form.text("namespace"), visit.form.text("name")
    if _examples(visit, namespace, name) is not None:
        raise visit.refusal(409, "problem.name_taken", name=name)
    visit.review.intents.save(visit.reviewer, namespace, name, _typed_examples(visit))
    return _done(visit, "trust.saved")


def show_one(visit: Visit) -> Response:
    namespace, name = _named(visit)
    matrix = visit.review.trust.matrix(visit.reviewer, namespace)
    if not (trust := next((each for each in matrix if each.intent.name == name), None)):
        raise missing()
    examples = _examples(visit, namespace, name)
    return visit.show("intent", trust=trust, examples=examples, max_examples=MAX_EXAMPLES)


def configure(visit: Visit) -> Response:
    threshold, percent = visit.number("threshold"), visit.number("sampling")
    visit.review.trust.configure(
        visit.reviewer,
        *_named(visit),
        threshold=None if threshold is None else round(threshold),
        sampling_rate=None if percent is None else percent / 100,
    )
    return _done(visit, "trust.saved")


def save_examples(visit: Visit) -> Response:
    visit.review.intents.save(visit.reviewer, *_named(visit), _typed_examples(visit))
    return _done(visit, "trust.saved")


def reset(visit: Visit) -> Response:
    visit.review.trust.reset(visit.reviewer, *_named(visit))
    return _done(visit, "trust.was_reset")


def delete(visit: Visit) -> Response:
    visit.review.intents.delete(visit.reviewer, *_named(visit))
    return _done(visit, "trust.deleted")


def _named(visit: Visit) -> tuple[str, str]:
    return visit.query.get("namespace", ""), visit.query.get("name", "")


def _examples(visit: Visit, namespace: str, name: str) -> tuple[str, ...] | None:
    """`None` for an intent that is a document, or is not there."""
    definitions = visit.review.intents.definitions(visit.reviewer, namespace)
    return next((each.examples for each in definitions if each.name == name), None)


def _typed_examples(visit: Visit) -> list[str]:
    return visit.form.text("examples").splitlines()


def _done(visit: Visit, key: str) -> Response:
    visit.tell(key)
    return visit.redirect(visit.url("/trust"))


_ACTIONS = {"configure": configure, "examples": save_examples, "reset": reset, "delete": delete}

PAGES = [
    Page("/trust", show, need=Permission.MANAGE_NAMESPACES),
    Page("/trust/new", show_new, {"add": add}, Permission.MANAGE_NAMESPACES),
    Page("/trust/intent", show_one, _ACTIONS, Permission.MANAGE_NAMESPACES),
]
