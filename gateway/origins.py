"""Whose words a row holds, as the digests that erasure looks for.

Whoever stores people's words shares the tenant's erasure lock, and `erase` takes it alone. So no
transaction can check that nothing was erased, and then commit after an erasure. Take it before
any other lock.
"""

from collections.abc import Iterable
from typing import NamedTuple, Self

import sqlalchemy as sa
from sqlalchemy import Connection

from gateway.drafts import Question
from gateway.runtime import DAY
from gateway.storage import lock
from gateway.storage.tables.review import erasures
from rag_index.hashing import digest

ERASURE_MARKS_LAST = DAY
"""Work that began longer ago than this must not store anybody's words."""

_ERASED = sa.select(erasures.c.subject).where(erasures.c.at >= sa.bindparam("since"))


def person(tenant: str, user_id: str) -> str:
    return digest(tenant, "person", user_id)


def room(tenant: str, room_id: str) -> str:
    return digest(tenant, "room", room_id)


class Origin(NamedTuple):
    """Who said something, and where."""

    person: str | None = None
    room: str | None = None

    @classmethod
    def of(cls, question: Question) -> Self:
        user_id = question.asker.id or question.asker.claimed_id
        return cls(
            person(question.tenant, user_id) if user_id else None,
            room(question.tenant, question.room_id) if question.room_id else None,
        )

    @property
    def columns(self) -> dict[str, str | None]:
        return self._asdict()


def delay_erasure(conn: Connection, tenant: str) -> None:
    lock(conn, "erasure", tenant, shared=True)


def lock_for_erasure(conn: Connection, tenant: str) -> None:
    lock(conn, "erasure", tenant)


def erased_since(
    conn: Connection, tenant: str, since: float, subjects: Iterable[str | None]
) -> set[str]:
    """Those of these people and rooms that were erased. No other is, until this commits."""
    delay_erasure(conn, tenant)
    return set(conn.scalars(_ERASED, {"since": since})).intersection(subjects)
