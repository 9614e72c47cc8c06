"""What an asker may learn of their held question, whether they ask again or follow the link."""

from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import Connection

from gateway.drafts import Asker, Draft, Question
from gateway.review import items, keys, links
from gateway.review.context import Context
from gateway.review.items import Item, Status, Texts


class Stage(StrEnum):
    WAITING = "waiting"
    ANSWERED = "answered"
    DECLINED = "declined"
    EXPIRED = "expired"
    """Nobody decided in time."""
    OUTDATED = "outdated"
    """The decision no longer stands: a source changed, or the asker may no longer read it."""


@dataclass(frozen=True, slots=True)
class Progress:
    stage: Stage
    item: Item
    question: Question
    answer: Draft | None = None


def progress(
    context: Context, conn: Connection, item: Item, texts: Texts, asker: Asker
) -> Progress | None:
    """As things stand now for `asker`. `None` once the decision is too old to give."""
    if item.closed_at is None:
        return Progress(Stage.WAITING, item, texts.question)
    if context.clock() >= item.closed_at + context.rules.decision_days * keys.DAY:
        return None
    if item.status is Status.EXPIRED:
        return Progress(Stage.EXPIRED, item, texts.question)

    if answer := texts.answer:
        current = context.current(conn, item.tenant, answer.sources)
        if not item.withdrawn and answer.serves(asker.principals, current):
            return Progress(Stage.ANSWERED, item, texts.question, answer.as_draft())
    else:
        current = context.current(conn, item.tenant, item.sources)
        unchanged = not any(current.changed(source, texts.passages) for source in item.sources)
        if unchanged and current.readable(item.sources, asker.principals):
            return Progress(Stage.DECLINED, item, texts.question)
    return Progress(Stage.OUTDATED, item, texts.question)


def asker_today(context: Context, question: Question) -> Asker:
    """The asker with the rights that they have now. One who was a stranger stays one."""
    user_id = question.asker.id
    return context.people.identify(question.tenant, user_id) if user_id else Asker()


def follow_link(context: Context, conn: Connection, token: str) -> Progress | None:
    item = links.linked_item(conn, token, context.clock())
    if not item or item.tenant not in context.settings.tenants:
        return None
    if not (texts := items.texts(conn, item)):
        return None
    return progress(context, conn, item, texts, asker_today(context, texts.question))
