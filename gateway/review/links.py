"""The addresses of status pages. Whoever has one may read the answer, so only hashes are kept."""

import sqlalchemy as sa
from sqlalchemy import Connection

from gateway.review import items, keys
from gateway.review.context import Context
from gateway.review.items import Item
from gateway.storage.tables.review import approvals, status_links

STATUS_PATH = "/s/"

_TOKEN_CHARS = 24  # 120 bits.


def new_link(context: Context, conn: Connection, item: Item) -> str:
    token = keys.random_name(_TOKEN_CHARS)
    expires_at = (item.closed_at or item.expires_at) + context.rules.decision_days * keys.DAY
    conn.execute(
        status_links.insert(),
        {"token_hash": keys.token_hash(token), "approval": item.seq, "expires_at": expires_at},
    )
    return context.settings.public_url + STATUS_PATH + token


def linked_item(conn: Connection, token: str, now: float) -> Item | None:
    link = sa.select(status_links.c.approval).where(
        status_links.c.token_hash == keys.token_hash(token), status_links.c.expires_at > now
    )
    return next(iter(items.find(conn, now, approvals.c.seq == link.scalar_subquery())), None)
