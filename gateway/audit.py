"""Writing the audit log. An entry is never changed; the words that it points to can be erased."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, Select

from gateway.origins import Origin
from gateway.storage.tables.review import audit, audit_texts
from rag_index.text import normalize

OPERATOR = "(command line)"
"""The actor of what is done on the gateway's machine. No reviewer can have this name."""


class AuditAction(StrEnum):
    HELD = "held"
    SENT = "sent"
    """An answer went out with no person: it passed the gate, or was a verified one."""
    INJECTION_BLOCKED = "injection_blocked"
    APPROVED = "approved"
    EDITED = "edited"
    RELEASED = "released"
    """A held answer went out with no person, after the model's second reading."""
    REJECTED = "rejected"
    DISMISSED = "dismissed"
    ESCALATED = "escalated"
    REOPENED = "reopened"
    """A reviewer withdrew the decision."""
    EXPIRED = "expired"
    SUPERSEDED = "superseded"
    TRUST_CHANGED = "trust_changed"
    TRUST_RESET = "trust_reset"
    INTENT_SAVED = "intent_saved"
    INTENT_DELETED = "intent_deleted"
    INTENT_STOPPED = "intent_stopped"
    INTENT_RESUMED = "intent_resumed"
    ANSWER_EDITED = "answer_edited"
    ANSWER_RETIRED = "answer_retired"
    ANSWER_MERGED = "answer_merged"
    GAP_ANSWERED = "gap_answered"
    GAP_DISMISSED = "gap_dismissed"
    REVIEWER_ADDED = "reviewer_added"
    REVIEWER_CHANGED = "reviewer_changed"
    REVIEWER_RENAMED = "reviewer_renamed"
    REVIEWER_REMOVED = "reviewer_removed"
    TOKEN_ISSUED = "token_issued"
    TOKEN_REVOKED = "token_revoked"
    LINK_ISSUED = "link_issued"
    PASSWORD_SET = "password_set"
    PLAYGROUND_USED = "playground_used"
    ERASED = "erased"


@dataclass(frozen=True, slots=True)
class Words:
    """What people or a model wrote. It is kept beside an entry, not in it."""

    question: str = ""
    answer: str = ""
    comment: str = ""


_ENTRY = audit.insert().returning(audit.c.seq)
_WORDS = audit_texts.insert()


def record(
    conn: Connection,
    tenant: str,
    at: float,
    action: AuditAction,
    *,
    actor: str | None = None,
    approval: int | None = None,
    namespace: str | None = None,
    words: Words | None = None,
    origin: Origin | None = None,
    **details: object,
) -> None:
    """`details` stay for ever: ids, numbers and settings only. No actor means the gateway."""
    shared = {"at": at, "approval": approval}
    entry = conn.scalar(
        _ENTRY,
        {
            **shared,
            "tenant": tenant,
            "action": action,
            "actor": actor,
            "namespace": namespace,
            "details": {name: value for name, value in details.items() if value is not None},
        },
    )
    if words:
        conn.execute(
            _WORDS,
            {
                **shared,
                **(origin or Origin()).columns,
                "entry": entry,
                **_columns(words),
            },
        )


def mask_answers(conn: Connection, items: Select[Any], mask: Callable[[str], str]) -> None:
    """In the entries about these items, which are given by their `seq`."""
    for row in conn.execute(audit_texts.select().where(audit_texts.c.approval.in_(items))).all():
        if (answer := mask(row.answer)) != row.answer:
            masked = _columns(Words(row.question, answer, row.comment))
            conn.execute(audit_texts.update().filter_by(entry=row.entry), masked)


def _columns(words: Words) -> dict[str, str]:
    return {
        "question": words.question,
        "answer": words.answer,
        "comment": words.comment,
        # Not the comment: an asker who is also a reviewer could read it by guessing.
        "searchable": normalize(f"{words.question}\n{words.answer}"),
    }
