"""What an asker may learn of their held question, whether they ask again or follow the link."""

from dataclasses import dataclass, replace
from enum import StrEnum

import sqlalchemy as sa
from sqlalchemy import Connection

from gateway.drafts import LOCAL_PROVIDER, Asker, Draft, Question
from gateway.random_names import random_name, token_hash
from gateway.review.approvals import items
from gateway.review.approvals.items import Item, Status, Texts
from gateway.review.autonomy import rejections
from gateway.review.context import Context
from gateway.runtime import DAY
from gateway.storage.tables.review import approvals, status_links

STATUS_PATH = "/s/"
TOKEN_CHARS = 24  # 120 bits.


class Stage(StrEnum):
    WAITING = "waiting"
    ANSWERED = "answered"
    DECLINED = "declined"
    EXPIRED = "expired"
    """Nobody decided in time."""
    OUTDATED = "outdated"
    """The decision no longer stands: a source changed, or the asker may no longer read it."""


@dataclass(frozen=True, slots=True)
class AskerStatus:
    stage: Stage
    item: Item
    question: Question
    answer: Draft | None = None
    is_personal: bool = False
    """The answer may hold more than anyone could get by asking the same thing."""


def status_of(
    context: Context, conn: Connection, item: Item, asker: Asker | None = None
) -> AskerStatus | None:
    """As things stand now for its asker. `None` once the decision is too old to give."""
    if not (texts := items.texts(conn, item)) or not (question := texts.question):
        return None
    asker = asker or asker_today(context, question)
    if item.closed_at is None:
        return AskerStatus(Stage.WAITING, item, question)
    if context.clock() >= item.closed_at + context.rules.decision_days * DAY:
        return None
    if item.status is Status.EXPIRED and not texts.answer:
        return AskerStatus(Stage.EXPIRED, item, question)

    if answer := texts.answer:
        current = context.current(conn, item.tenant, answer.sources)
        draft, is_withdrawn = answer.as_draft(), item.withdrawn
        if item.is_unreviewed:
            draft = replace(draft, confidence=item.confidence or 0)
            is_withdrawn = rejections.turned_down_since(
                conn, item.draft_key or "", question.arrived_at
            )
        if not is_withdrawn and answer.serves(asker.principals, current):
            return AskerStatus(Stage.ANSWERED, item, question, draft, _is_personal(item, texts))
    else:
        current = context.current(conn, item.tenant, item.sources)
        unchanged = not any(current.changed(source, texts.passages) for source in item.sources)
        if unchanged and current.readable(item.sources, asker.principals):
            return AskerStatus(Stage.DECLINED, item, question)
    return AskerStatus(Stage.OUTDATED, item, question)


def asker_today(context: Context, question: Question) -> Asker:
    """The asker with the rights that they have now. One who was a stranger stays one."""
    user_id = question.asker.id
    return context.people.identify(question.tenant, user_id) if user_id else Asker()


def _is_personal(item: Item, texts: Texts) -> bool:
    # The item that made a verified answer has a copy of its own, with no such limit.
    if item.verified_id and not item.published_id and texts.answer and texts.answer.audience:
        return False  # It is served to all of that audience.
    by_model = texts.draft is not None and texts.draft.engine.provider != LOCAL_PROVIDER
    return item.status is Status.EDITED or (by_model and bool(texts.about.transcript_tail))


def new_link(context: Context, conn: Connection, item: Item) -> str:
    """Whoever has the address may read the answer, so only its hash is kept."""
    token = random_name(TOKEN_CHARS)
    row = {"token_hash": token_hash(token), "approval": item.seq}
    conn.execute(status_links.insert(), {**row, "expires_at": _link_end(context, item)})
    return context.settings.public_url + STATUS_PATH + token


def renew_links(context: Context, conn: Connection, item: Item) -> None:
    """For an item that waits again. A stranger keeps only their first link, which lasts longest:
    any other came with a long answer, to whoever claimed their id.
    """
    own, end = status_links.c.approval == item.seq, status_links.c.expires_at
    texts = items.texts(conn, item)
    if texts and texts.question and texts.question.asker.id is None:
        latest = sa.select(sa.func.max(end)).where(own).scalar_subquery()
        conn.execute(status_links.delete().where(own, end < latest))
    lasting = status_links.update().where(own, end > context.clock())
    conn.execute(lasting, {"expires_at": _link_end(context, item)})


def _link_end(context: Context, item: Item) -> float:
    return (item.closed_at or item.expires_at) + context.rules.decision_days * DAY


def follow_link(context: Context, token: str) -> AskerStatus | None:
    """What the status page at this address shows."""
    now = context.clock()
    link = sa.select(status_links.c.approval).where(
        status_links.c.token_hash == token_hash(token), status_links.c.expires_at > now
    )
    served = approvals.c.tenant.in_(context.settings.tenants)
    with context.db.read() as conn:
        found = items.find(conn, now, approvals.c.seq == link.scalar_subquery(), served)
        return status_of(context, conn, found[0]) if found else None
