"""Once per `requestId`.

AGIL's signature has no timestamp, so a captured request would stay valid for ever; and AGIL's
own retry repeats the same bytes, perhaps while the first attempt still runs. For two minutes the
same bytes get the same reply. Any other use of an id is refused.

Attempts need no owner. Whichever reaches `finish` first commits its reply together with its
effects, and the others return that reply, so a dead attempt blocks nobody.
"""

import hashlib
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Self

import sqlalchemy as sa
from sqlalchemy import Connection

from gateway.errors import Refusal
from gateway.storage.database import insert
from gateway.storage.tables.receiver import requests

RETRY_WINDOW = 120
ID_LIFETIME = 30 * 86_400


@dataclass(frozen=True, slots=True)
class Key:
    tenant: str
    id_hash: str
    route: str
    digest: str

    @classmethod
    def of(cls, tenant: str, request_id: str, route: str, body: bytes) -> Self:
        id_hash = hashlib.sha256(request_id.encode()).hexdigest()[:32]  # Ids are unbounded.
        return cls(tenant, id_hash, route, hashlib.sha256(body).hexdigest()[:32])


@dataclass(frozen=True, slots=True)
class Sent:
    """A reply as it left."""

    reply: bytes
    outcome: str
    approval_id: str | None = None
    fallback: bool = False
    """Whether a configured model failed to write it."""


@dataclass(frozen=True, slots=True)
class Earlier:
    """An earlier attempt with the same bytes."""

    arrived_at: float
    sent: Sent | None


_THIS = (requests.c.tenant == sa.bindparam("of")) & (requests.c.id_hash == sa.bindparam("id"))
_READ = requests.select().where(_THIS)
_READ_LOCKED = _READ.with_for_update()
_STORE = requests.update().where(_THIS)


def begin(conn: Connection, key: Key, now: float) -> Earlier | None:
    """Record an arrival. `None` means that the id is new."""
    statement = insert(conn, requests).on_conflict_do_nothing().returning(requests.c.tenant)
    if conn.scalar(statement, {**asdict(key), "arrived_at": now}) is not None:
        return None
    attempt = earlier(conn, key)
    if now - attempt.arrived_at > RETRY_WINDOW:
        raise Refusal(409, "this requestId was used more than two minutes ago")
    return attempt


def earlier(conn: Connection, key: Key, *, locked: bool = False) -> Earlier:
    query = _READ_LOCKED if locked else _READ
    row = conn.execute(query, {"of": key.tenant, "id": key.id_hash}).one()
    if (row.route, row.digest) != (key.route, key.digest):
        raise Refusal(409, "this requestId was used with another body or route")
    if row.outcome is None:
        return Earlier(row.arrived_at, None)
    if row.reply is None:
        raise Refusal(409, "this requestId was answered, and its reply is no longer kept")
    return Earlier(row.arrived_at, Sent(row.reply, row.outcome, row.approval_id, row.fallback))


def finish(conn: Connection, key: Key, settle: Callable[[], Sent], now: float) -> Sent:
    """Run `settle` and keep its reply, unless another attempt got here first."""
    attempt = earlier(conn, key, locked=True)
    if attempt.sent:
        return attempt.sent
    sent = settle()
    seconds = now - attempt.arrived_at
    conn.execute(_STORE, {"of": key.tenant, "id": key.id_hash, "seconds": seconds, **asdict(sent)})
    return sent


def expire(conn: Connection, now: float) -> None:
    _forget_replies(conn, requests.c.arrived_at < now - RETRY_WINDOW)
    conn.execute(requests.delete().where(requests.c.arrived_at < now - ID_LIFETIME))


def erase(conn: Connection, tenant: str) -> None:
    """Forget every reply of a tenant: they do not say whom they quote, and are kept so briefly."""
    _forget_replies(conn, requests.c.tenant == tenant)


def _forget_replies(conn: Connection, which: sa.ColumnElement[bool]) -> None:
    conn.execute(requests.update().where(requests.c.reply.is_not(None), which).values(reply=None))
