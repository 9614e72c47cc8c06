"""Putting an item into the queue, and closing it. Both need the tenant's queue lock."""

from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa
from pydantic_core import to_json
from sqlalchemy import Connection

from gateway import audit, origins
from gateway.audit import AuditAction, Words
from gateway.drafts import Draft, Question
from gateway.origins import Origin
from gateway.random_names import random_name
from gateway.review.approvals import items
from gateway.review.approvals.asker_status import renew_links
from gateway.review.approvals.items import Item, Kind, Speech, Status
from gateway.review.approvals.notices import Notices
from gateway.review.autonomy.trust import Intent, Trust
from gateway.review.context import Context
from gateway.review.gate import Reason
from gateway.review.questions import packed
from gateway.review.sources import sources_of
from gateway.runtime import DAY
from gateway.storage.tables.review import approval_texts, approvals, held_questions, second_readings
from gateway.wording_keys import wording_key
from rag_index.encoders import Floats


@dataclass(frozen=True, slots=True)
class Hold:
    tenant: str
    kind: Kind
    about: Question | Speech
    draft: Draft | None
    reasons: tuple[Reason, ...]
    repeat_key: str
    """The same for a hold that would only repeat this one."""
    intent: Intent | None = None
    top_document: str | None = None
    meeting: str | None = None
    data: dict[str, Any] = field(default_factory=dict)
    awaits_model: bool = False
    vector: Floats | None = None
    """Of a question."""


_LATEST = (
    approvals.select()
    .where(approvals.c.repeat_key.in_(sa.bindparam("keys", expanding=True)))
    .order_by(approvals.c.seq.desc())
    .limit(1)
)
_ADD = approvals.insert().returning(approvals)


class Holds:
    def __init__(self, context: Context, trust: Trust) -> None:
        self._context = context
        self._trust = trust
        self.notices = Notices(context)

    def latest(self, conn: Connection, *repeat_keys: str) -> Item | None:
        row = conn.execute(_LATEST, {"keys": repeat_keys}).first()
        return Item.of(row, self._context.clock()) if row else None

    def add(self, conn: Connection, hold: Hold, *, notify: bool = True) -> Item | None:
        """`None` when the asker's share of the queue is full."""
        about, draft, intent = hold.about, hold.draft, hold.intent
        if isinstance(about, Question):
            origin, is_known = Origin.of(about), about.asker.is_known
        else:
            origin, is_known = Origin(room=origins.room(hold.tenant, about.room_id)), False
        if self._is_full(conn, hold, origin, is_known=is_known):
            return None
        now, sources = self._context.clock(), sources_of(draft)
        facts = {
            **origin.columns,
            "id": random_name(),
            "tenant": hold.tenant,
            "queue": hold.kind.queue,
            "kind": hold.kind,
            "status": Status.PENDING,
            "is_open": True,
            "asker_is_known": is_known,
            "reasons": " ".join(hold.reasons),
            "confidence": draft.confidence if draft else None,
            "namespace": sources[0].namespace if sources else None,
            "intent": intent.name if intent else None,
            "trust_generation": self._trust.enter(conn, intent).generation if intent else None,
            "sources": to_json(sources).decode(),
            "top_document": hold.top_document,
            "meeting": hold.meeting,
            "repeat_key": hold.repeat_key,
            "draft_key": items.draft_key(draft) if draft else None,
            "created_at": now,
            "expires_at": now + self._context.rules.expire_after_days * DAY,
        }
        item = Item.of(conn.execute(_ADD, facts).one(), now)
        conn.execute(
            approval_texts.insert(),
            {
                "approval": item.seq,
                "question": to_json(about).decode(),
                "draft": to_json(draft).decode() if draft else None,
                "data": hold.data,
            },
        )
        if hold.vector is not None:
            asked = {"text": about.text, "wording": wording_key(hold.tenant, about.text)}
            meaning = {"encoder": self._context.embedder.identity, "vector": packed(hold.vector)}
            conn.execute(held_questions.insert(), {"approval": item.seq, **asked, **meaning})
        if hold.awaits_model:
            conn.execute(second_readings.insert(), {"approval": item.seq})
        words = Words(about.text, draft.text if draft else "")
        self.audit(
            conn, item, AuditAction.HELD, words=words, reasons=item.reasons, route=about.route
        )
        self.notices.created(conn, item, about)
        if notify:
            self.notices.call_reviewers(conn, item, "new")
        return item

    def close(
        self,
        conn: Connection,
        item: Item,
        status: Status,
        *,
        actor: str | None = None,
        words: Words | None = None,
        **details: object,
    ) -> Item:
        """The status, the audit entry and the event, together."""
        now = self._context.clock()
        closed_at = min(now, item.expires_at)
        values = {"status": status, "is_open": False, "closed_at": closed_at, "decided_by": actor}
        item = items.update(conn, item, now, **values)
        self.audit(conn, item, AuditAction(status), actor=actor, words=words, **details)
        self.notices.decided(conn, item)
        return item

    def reopen(
        self, conn: Connection, item: Item, *, actor: str | None, words: Words | None = None
    ) -> Item:
        """It waits for a whole term again, and its asker's links last as long."""
        now, rules, decided = self._context.clock(), self._context.rules, item
        items.take_answer(conn, item)
        item = items.update(
            conn,
            item,
            now,
            status=Status.ESCALATED if item.assignee else Status.PENDING,
            is_open=True,
            reminded=False,
            expires_at=now + rules.expire_after_days * DAY,
            reopenings=item.reopenings + 1,
            **dict.fromkeys(("closed_at", "decided_by", "ended_generation", "published_id")),
        )
        renew_links(self._context, conn, item)
        self.audit(conn, item, AuditAction.REOPENED, actor=actor, words=words, was=decided.status)
        self.notices.reopened(conn, item)
        return item

    def audit(self, conn: Connection, item: Item, action: AuditAction, **entry: Any) -> None:
        audit.record(
            conn,
            item.tenant,
            self._context.clock(),
            action,
            approval=item.seq,
            namespace=item.namespace,
            origin=item.origin,
            intent=item.intent.name if item.intent else None,
            **entry,
        )

    def _is_full(self, conn: Connection, hold: Hold, origin: Origin, *, is_known: bool) -> bool:
        """A known person has a share of their own. A stranger's id proves nothing, so strangers
        share their room's.
        """
        rules, count = self._context.rules, sa.func.count
        own = approvals.c.person == origin.person if is_known else approvals.c.room == origin.room
        query = sa.select(count(), count().filter(own)).where(
            items.still_open(self._context.clock()),
            approvals.c.tenant == hold.tenant,
            approvals.c.queue == hold.kind.queue,
            approvals.c.asker_is_known == is_known,
        )
        of_all, of_own = conn.execute(query).one()
        if is_known:
            return bool(of_own >= rules.max_open_per_asker)
        return bool(of_own >= rules.max_open_per_room or of_all >= rules.max_open_per_tenant)
