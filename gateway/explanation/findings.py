"""Asking on the route that really answers, and looking at what its search could not use."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from gateway import contract
from gateway.bootstrap import Gateway
from gateway.checker import samples
from gateway.contract import Route
from gateway.drafts import Asker, Question
from gateway.errors import GatewayError
from gateway.random_names import ID_CHARS, random_name
from gateway.rehearsal import Rehearsal, rehearse
from gateway.review.approvals import items
from gateway.review.approvals.items import Listed
from gateway.runtime import Deadline
from gateway.scoped_index import ScopedIndex
from rag_index import Hit, SearchResult
from rag_index.lookup import look_up
from rag_index.text import language

_REFERENCE = re.compile(rf"[^\W_]{{4}}-[^\W_]{{4}}|[0-9a-z]{{{ID_CHARS}}}")
_HITS = 5
_FAR_BEHIND = 8


@dataclass(frozen=True, slots=True)
class Surroundings:
    """The searches behind a reply."""

    parts: tuple[SearchResult, ...]
    """The asker's own, one for each thing that the question asks."""
    forbidden: list[Hit]
    """Among the best for somebody who may read everything, but not for the asker."""
    set_aside: list[Hit]
    """Among the asker's best, were it not for their edition."""
    unsearched: list[str]
    """The sources that wait for a sync."""


def items_named(conn: Connection, text: str, now: float) -> list[Listed] | None:
    """`None` if the text does not look like a reference or an item's id."""
    if not _REFERENCE.fullmatch(text):
        return None
    found = items.find(conn, now, items.referred_to(text))
    texts = items.texts_of(conn, found)
    return [Listed(item, texts.get(item.seq)) for item in found]


async def ask(
    gateway: Gateway, route: Route, tenant: str, user: str | None, text: str
) -> Rehearsal:
    room = f"explain-{random_name(8)}"  # Nothing of a real meeting or stranger is recalled.
    build = samples.knowledge if route is Route.KNOWLEDGE else samples.assistant
    locale = language(text, gateway.settings.tenants[tenant].language)
    body = samples.serialise(build(tenant, room, text, user or room, locale=locale))
    try:
        request = contract.parse(route.request_model, body)
    except contract.ContractError as error:
        raise GatewayError(f"AGIL would never send this: {error}") from error
    deadline = Deadline.after(getattr(gateway.settings.budgets, route))
    prepared = await gateway.use_cases[route].prepare(request, deadline)
    with gateway.db.write(durable=False) as conn:
        return rehearse(gateway.review.submissions, conn, prepared)


def surroundings(index: ScopedIndex, question: Question) -> Surroundings:
    tenant, asker = question.tenant, question.asker

    def parts(reader: Asker, *, every_edition: bool = False) -> tuple[SearchResult, ...]:
        def search(turns: Sequence[str]) -> SearchResult:
            *before, last = turns
            return index.search(
                tenant, reader, last, limit=_HITS, earlier=before, every_edition=every_edition
            )

        return look_up(search, question.text).parts

    def is_forbidden(hit: Hit) -> bool:
        return not index.passage(hit).document.audience.admits(asker.principals)

    own = parts(asker)
    passed_over = {document_id for part in own for document_id in part.set_aside}
    for_anyone = _worth_a_look(parts(index.reader_of_all(tenant)))
    in_any_edition = _worth_a_look(parts(asker, every_edition=True)) if passed_over else []
    return Surroundings(
        own,
        forbidden=list(filter(is_forbidden, for_anyone)),
        set_aside=[hit for hit in in_any_edition if hit.document.id in passed_over],
        unsearched=index.unready(tenant, asker),
    )


def _worth_a_look(parts: Sequence[SearchResult]) -> list[Hit]:
    """The best hit of each document that is not far behind the first."""
    best: dict[str, Hit] = {}
    for part in parts:
        for hit in part.nearby:
            if part.hits[0].score - hit.score <= _FAR_BEHIND:
                best.setdefault(hit.document.id, hit)
    return list(best.values())
