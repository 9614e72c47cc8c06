"""An item of the review queue: the lasting facts, and the erasable text beside them."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

import sqlalchemy as sa
from pydantic import TypeAdapter
from sqlalchemy import Connection, Row

from gateway.accounts.reviewers import Role
from gateway.drafts import DocumentState, Draft, Passage, Question
from gateway.origins import Origin
from gateway.random_names import ID_CHARS, as_written
from gateway.review.autonomy.trust import Intent
from gateway.review.gate import Reason
from gateway.review.sources import Answer, sources_of
from gateway.storage.tables.review import approval_texts, approvals
from rag_index.hashing import digest

SOURCES = TypeAdapter(tuple[DocumentState, ...])
QUESTION = TypeAdapter(Question)
DRAFT = TypeAdapter(Draft)
ANSWER = TypeAdapter(Answer)


class Status(StrEnum):
    PENDING = "pending"
    ESCALATED = "escalated"
    APPROVED = "approved"
    EDITED = "edited"
    RELEASED = "released"
    """Sent with no person, after the model's second reading made it sure."""
    REJECTED = "rejected"
    DISMISSED = "dismissed"
    EXPIRED = "expired"
    SUPERSEDED = "superseded"
    """Meeting prose that a newer text replaced."""

    @property
    def is_open(self) -> bool:
        return self in (Status.PENDING, Status.ESCALATED)


class QueueName(StrEnum):
    ANSWERS = "answers"
    MEETINGS = "meetings"


class Kind(StrEnum):
    ANSWER = "answer"
    """A company question. It has no draft when nothing relevant was found."""
    MEETING_PROSE = "meeting_prose"
    MEETING_FINDING = "meeting_finding"

    @property
    def queue(self) -> QueueName:
        return QueueName.ANSWERS if self is Kind.ANSWER else QueueName.MEETINGS


@dataclass(frozen=True, slots=True)
class Item:
    seq: int
    id: str
    tenant: str
    kind: Kind
    status: Status
    reasons: tuple[Reason, ...]
    confidence: float | None
    namespace: str | None
    intent: Intent | None
    trust_generation: int | None
    sources: tuple[DocumentState, ...]
    top_document: str | None
    """The document that search put first for the question."""
    origin: Origin
    draft_key: str | None
    """The same for items with identical drafts."""
    assignee: str | None
    assignee_role: Role | None
    decided_by: str | None
    verified_id: str | None
    withdrawn: bool
    """Its verified answer has been retired, or one has corrected its approved draft."""
    created_at: float
    expires_at: float
    closed_at: float | None
    reopenings: int
    ended_generation: int | None
    """Of its intent's trust, if its rejection reset that."""
    published_id: str | None
    """The verified answer that its decision made."""

    @property
    def version(self) -> str:
        return digest(self.reopenings, self.status.is_open)

    @property
    def reference(self) -> str:
        return reference_of(self.id)

    @property
    def is_unreviewed(self) -> bool:
        """Its asker has an answer that no person has seen."""
        return self.status is Status.RELEASED and self.verified_id is None

    @property
    def was_answered_along(self) -> bool:
        """It got a verified answer that a reviewer gave to the same question elsewhere."""
        return self.verified_id is not None and self.decided_by is None

    @classmethod
    def of(cls, row: Row[Any], now: float) -> Self:
        # An item is expired from its hour on, though housekeeping records it a little later.
        overdue = row.is_open and row.expires_at <= now
        return cls(
            seq=row.seq,
            id=row.id,
            tenant=row.tenant,
            kind=Kind(row.kind),
            status=Status.EXPIRED if overdue else Status(row.status),
            reasons=tuple(map(Reason, row.reasons.split())),
            confidence=row.confidence,
            namespace=row.namespace,
            intent=Intent(row.tenant, row.namespace, row.intent) if row.intent else None,
            trust_generation=row.trust_generation,
            sources=SOURCES.validate_json(row.sources),
            top_document=row.top_document,
            origin=Origin(row.person, row.room),
            draft_key=row.draft_key,
            assignee=row.assignee,
            assignee_role=Role(row.assignee_role) if row.assignee_role else None,
            decided_by=row.decided_by,
            verified_id=row.verified_id,
            withdrawn=row.withdrawn,
            created_at=row.created_at,
            expires_at=row.expires_at,
            closed_at=row.expires_at if overdue else row.closed_at,
            reopenings=row.reopenings,
            ended_generation=row.ended_generation,
            published_id=row.published_id,
        )


@dataclass(frozen=True, slots=True)
class Speech:
    """What a meeting item is about."""

    text: str
    """What the reviewer sees first, such as a rule's name."""
    transcript_tail: str
    room_id: str
    room_name: str
    route = "analysis"


SPEECH = TypeAdapter(Speech)


@dataclass(frozen=True, slots=True)
class Texts:
    about: Question | Speech
    draft: Draft | None
    answer: Answer | None
    """What was approved."""
    data: dict[str, Any]
    """What was stored with the item: by meeting analysis, or for the reviewer and the model."""

    @property
    def question(self) -> Question | None:
        return self.about if isinstance(self.about, Question) else None

    @property
    def passages(self) -> tuple[Passage, ...]:
        return self.draft.passages if self.draft else ()


@dataclass(frozen=True, slots=True)
class Listed:
    item: Item
    texts: Texts | None
    """`None` once they are erased, or past retention."""


def reference_of(item_id: str) -> str:
    """A name short enough to read out."""
    return f"{item_id[:4]}-{item_id[4:8]}".upper()


def referred_to(typed: str) -> sa.ColumnElement[bool]:
    """By a reference as a person typed it, or its beginning."""
    start, named = as_written(typed), approvals.alias()
    # A range, unlike LIKE, can use the index of ids on both engines.
    begins = named.c.id.between(start, start + "z" * ID_CHARS)
    return approvals.c.seq.in_(sa.select(named.c.seq).where(begins))


def draft_key(draft: Draft) -> str:
    return digest(draft.text, [(s.document_id, s.version) for s in sources_of(draft)[:1]])


def still_open(now: float) -> sa.ColumnElement[bool]:
    return approvals.c.is_open & (approvals.c.expires_at > now)


def find(conn: Connection, now: float, *which: sa.ColumnElement[bool]) -> list[Item]:
    """Oldest first."""
    rows = conn.execute(approvals.select().where(*which).order_by(approvals.c.seq))
    return [Item.of(row, now) for row in rows]


def update(conn: Connection, item: Item, now: float, **values: object) -> Item:
    statement = approvals.update().where(approvals.c.seq == item.seq).returning(approvals)
    return Item.of(conn.execute(statement, values).one(), now)


def give_answer(conn: Connection, answer: Answer, which: sa.ColumnElement[bool]) -> None:
    """Store it as what these items' askers get."""
    theirs = approval_texts.c.approval.in_(sa.select(approvals.c.seq).where(which))
    conn.execute(
        approval_texts.update().where(theirs), {"answer": ANSWER.dump_json(answer).decode()}
    )


def take_answer(conn: Connection, item: Item) -> None:
    conn.execute(approval_texts.update().filter_by(approval=item.seq), {"answer": None})
    unanswered = {"verified_id": None, "withdrawn": False, "told": False}
    conn.execute(approvals.update().filter_by(seq=item.seq), unanswered)


def texts_of(conn: Connection, items: Collection[Item]) -> dict[int, Texts]:
    """By `seq`. An item that was erased, or is past retention, has none."""
    shapes: dict[int, TypeAdapter[Any]]
    shapes = {item.seq: QUESTION if item.kind is Kind.ANSWER else SPEECH for item in items}
    wanted = approval_texts.c.approval.in_(shapes)
    return {
        row.approval: Texts(
            shapes[row.approval].validate_json(row.question),
            DRAFT.validate_json(row.draft) if row.draft else None,
            ANSWER.validate_json(row.answer) if row.answer else None,
            row.data,
        )
        for row in conn.execute(approval_texts.select().where(wanted))
    }


def texts(conn: Connection, item: Item) -> Texts | None:
    return texts_of(conn, [item]).get(item.seq)
