"""Pages of rows that only Python can tell whether a reviewer may see."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

import sqlalchemy as sa
from sqlalchemy import Connection, Row

from gateway.denials import Declined, Denial

MAX_PAGE = 200

MAX_SCAN = 1000
"""Rows examined for one page, so that a reviewer who may see few of them is answered as fast."""


class Numbered(Protocol):
    @property
    def seq(self) -> int: ...


T = TypeVar("T")
N = TypeVar("N", bound=Numbered)


@dataclass(frozen=True, slots=True)
class Page(Generic[T]):
    items: list[T]
    next_cursor: str | None
    """Only `None` marks the end. A page may be short, or even empty, before that."""


@dataclass(frozen=True, slots=True)
class Paging:
    cursor: str | None = None
    limit: int = 50
    newest_first: bool = False

    def read(
        self,
        conn: Connection,
        query: sa.Select[Any],
        seq: sa.ColumnElement[int],
        visible: Callable[[Sequence[Row[Any]]], list[N]],
        max_scan: int = MAX_SCAN,
    ) -> Page[N]:
        if not 1 <= self.limit <= MAX_PAGE:
            raise Declined(Denial.INVALID, cause=f"limit must be from 1 to {MAX_PAGE}")
        query = query.order_by(seq.desc() if self.newest_first else seq)
        found: list[N] = []
        last, scanned, size = self._position(), 0, self.limit + 1
        while scanned < max_scan:
            rest = query
            if last is not None:
                rest = query.where(seq < last if self.newest_first else seq > last)
            rows = conn.execute(rest.limit(size)).all()
            found += visible(rows)
            if len(found) > self.limit:
                return Page(found[: self.limit], str(found[self.limit - 1].seq))
            if len(rows) < size:
                return Page(found, None)
            last, scanned = rows[-1].seq, scanned + size
            size = min(4 * size, max_scan - scanned)
        return Page(found, str(last))

    def _position(self) -> int | None:
        if not self.cursor:
            return None
        if not (self.cursor.isascii() and self.cursor.isdigit() and len(self.cursor) <= 18):
            raise Declined(Denial.INVALID, cause="cursor must be the nextCursor of a page")
        return int(self.cursor)
