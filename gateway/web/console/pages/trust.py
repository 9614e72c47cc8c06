"""Trust: how far each intent is from autonomy, and its settings."""

from starlette.responses import Response

from gateway.accounts.reviewers import Permission
from gateway.review.autonomy.intents import MAX_EXAMPLES
from gateway.web.console.request import ConsoleRequest
from gateway.web.console.serving import Page, missing


def show(request: ConsoleRequest) -> Response:
    named = {(d.namespace, d.name) for d in request.review.intents.definitions(request.reviewer)}
    return request.show("trust", matrix=request.review.trust.matrix(request.reviewer), named=named)


def show_new(request: ConsoleRequest) -> Response:
    return request.show("intent", trust=None, examples=(), max_examples=MAX_EXAMPLES)


def add(request: ConsoleRequest) -> Response:
    namespace, name = request.form.text("namespace"), request.form.text("name")
    if _examples(request, namespace, name) is not None:
        raise request.refusal(409, "problem.name_taken", name=name)
    request.review.intents.save(request.reviewer, namespace, name, _typed_examples(request))
    return _done(request, "trust.saved")


def show_one(request: ConsoleRequest) -> Response:
    namespace, name = _named(request)
    matrix = request.review.trust.matrix(request.reviewer, namespace)
    if not (trust := next((each for each in matrix if each.intent.name == name), None)):
        raise missing()
    examples = _examples(request, namespace, name)
    return request.show("intent", trust=trust, examples=examples, max_examples=MAX_EXAMPLES)


def configure(request: ConsoleRequest) -> Response:
    threshold, percent = request.number("threshold"), request.number("sampling")
    request.review.trust.configure(
        request.reviewer,
        *_named(request),
        threshold=None if threshold is None else round(threshold),
        sampling_rate=None if percent is None else percent / 100,
    )
    return _done(request, "trust.saved")


def save_examples(request: ConsoleRequest) -> Response:
    request.review.intents.save(request.reviewer, *_named(request), _typed_examples(request))
    return _done(request, "trust.saved")


def reset(request: ConsoleRequest) -> Response:
    request.review.trust.reset(request.reviewer, *_named(request))
    return _done(request, "trust.was_reset")


def delete(request: ConsoleRequest) -> Response:
    request.review.intents.delete(request.reviewer, *_named(request))
    return _done(request, "trust.deleted")


def _named(request: ConsoleRequest) -> tuple[str, str]:
    return request.query.get("namespace", ""), request.query.get("name", "")


def _examples(request: ConsoleRequest, namespace: str, name: str) -> tuple[str, ...] | None:
    """`None` for an intent that is a document, or is not there."""
    definitions = request.review.intents.definitions(request.reviewer, namespace)
    return next((each.examples for each in definitions if each.name == name), None)


def _typed_examples(request: ConsoleRequest) -> list[str]:
    return request.form.text("examples").splitlines()


def _done(request: ConsoleRequest, key: str) -> Response:
    request.tell(key)
    return request.redirect(request.url("/trust"))


_ACTIONS = {"configure": configure, "examples": save_examples, "reset": reset, "delete": delete}

PAGES = [
    Page("/trust", show, need=Permission.MANAGE_NAMESPACES),
    Page("/trust/new", show_new, {"add": add}, Permission.MANAGE_NAMESPACES),
    Page("/trust/intent", show_one, _ACTIONS, Permission.MANAGE_NAMESPACES),
]
