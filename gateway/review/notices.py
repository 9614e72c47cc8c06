"""What the outbox is told about items. None of it holds a question, a draft or an answer."""

from sqlalchemy import Connection

from gateway.config import TenantSettings
from gateway.drafts import Question
from gateway.review import items, links
from gateway.review.context import Context
from gateway.review.delivery import Occasion
from gateway.review.items import Item
from gateway.review.progress import asker_today
from gateway.review.sight import Sight

CREATED = "approval.created"
DECIDED = "approval.decided"

ITEM_PATH = "/console/items/"


def bare_facts(item: Item) -> dict[str, object]:
    return {
        "approvalId": item.id,
        "reference": item.reference,
        "kind": item.kind,
        "status": item.status,
        "reasons": item.reasons,
        "namespaceId": item.namespace,
        "intent": item.intent.name if item.intent else None,
        "decidedBy": item.decided_by,
    }


class Notices:
    def __init__(self, context: Context) -> None:
        self._context = context

    def created(self, conn: Connection, item: Item, question: Question) -> None:
        self._publish(conn, CREATED, item, question, None)

    def decided(self, conn: Connection, item: Item) -> None:
        tenant = self._context.settings.tenants.get(item.tenant)
        if not tenant or not (texts := items.texts(conn, item)):
            return
        question, link = texts.question, None
        # A stranger's link is never given out again.
        if texts.answer and question.asker.id and _has_receivers(tenant):
            link = links.new_link(self._context, conn, item)
            if email := asker_today(self._context, question).email:
                self._context.outbox.notify_asker(
                    conn,
                    item.tenant,
                    email,
                    item.reference,
                    link,
                    user=question.asker.id,
                    room=question.room_id,
                    language=question.language,
                )
        self._publish(conn, DECIDED, item, question, link)

    def call_reviewers(self, conn: Connection, item: Item, occasion: Occasion) -> None:
        by_mail = self._context.settings.tenants[item.tenant].delivery.email is not None
        self._context.outbox.notify_reviewers(
            conn,
            item.tenant,
            occasion,
            item.reference,
            self._review_url(item),
            namespace=item.namespace,
            emails=self._addresses(conn, item) if by_mail else (),
        )

    def _addresses(self, conn: Connection, item: Item) -> list[str]:
        """Of the assignee, or of all who could decide the item. Admins hear if nobody else can."""
        current = self._context.current(conn, item.tenant, item.sources)
        everyone = Sight.of_all(self._context, conn, item.tenant)
        able = [sight for sight in everyone if sight.could_decide(item, current)]
        chosen = (
            [sight for sight in able if sight.reviewer.name == item.assignee]
            or [sight for sight in able if not sight.reviewer.is_admin]
            or able
        )
        return [email for each in chosen if (email := each.reviewer.email or each.identity.email)]

    def _publish(
        self, conn: Connection, event: str, item: Item, question: Question, link: str | None
    ) -> None:
        asker = question.asker
        data = {
            **bare_facts(item),
            "route": question.route,
            "requestId": question.request_id or None,
            "roomId": question.room_id,
            "userId": asker.id,
            "reviewUrl": self._review_url(item),
            "statusUrl": link,
        }
        user = asker.id or asker.claimed_id
        self._context.outbox.publish(
            conn, item.tenant, event, data, room=question.room_id, user=user
        )

    def _review_url(self, item: Item) -> str:
        return self._context.settings.public_url + ITEM_PATH + item.id


def _has_receivers(tenant: TenantSettings) -> bool:
    return bool(tenant.delivery.webhooks or tenant.delivery.email)
