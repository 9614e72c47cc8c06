"""Transactions on the server, from any thread."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psycopg
from psycopg.adapt import Buffer
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.types.string import StrDumperUnknown

from rag_index.stores.base import StoreError
from rag_index.stores.postgres.schema import Connection, migrate

_DEFAULTS = {"connect_timeout": 3, "tcp_user_timeout": 10_000, "application_name": "rag_index"}

# Compiling a plan or starting helper processes takes longer than any of our reads.
_READ = """
    BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
    SET LOCAL jit = off;
    SET LOCAL max_parallel_workers_per_gather = 0;
    SET LOCAL statement_timeout = '30s'
"""
_WRITE = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL jit = off"


class _Text(StrDumperUnknown):
    """PostgreSQL cannot hold NUL, which SQLite takes like any other character."""

    def dump(self, obj: str) -> Buffer | None:
        return super().dump(obj.replace("\0", "\ufffd"))


class Connections:
    """Opened when first needed, and never more than there are threads asking at once."""

    def __init__(self, url: str) -> None:
        try:
            self._target = make_conninfo(url, **_missing_defaults(url), client_encoding="UTF8")
        except psycopg.Error:
            # libpq's own message would quote the password.
            raise StoreError("the URL is not postgresql://USER:PASSWORD@HOST/DATABASE") from None
        self._idle: deque[Connection] = deque()
        self._migrated = False

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[Connection]:
        try:
            conn = self._begin(_WRITE if write else _READ)
            try:
                yield conn
                conn.commit()
            except BaseException:
                conn.close()
                raise
            self._idle.append(conn)
        except psycopg.Error as error:
            # An operator may drop the schema to index afresh.
            self._migrated &= not isinstance(error, psycopg.errors.UndefinedTable)
            cause = str(error).partition("\n")[0]  # Further lines quote the values.
            raise StoreError(f"the index in PostgreSQL cannot be used: {cause}") from error

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _begin(self, begin: str) -> Connection:
        with suppress(IndexError):
            while self._migrated:
                conn = self._idle.pop()
                try:
                    conn.execute(begin)
                    return conn
                except psycopg.OperationalError:
                    conn.close()  # The server has restarted since it was last used.
        # Never prepared: the best plan depends on how much the reader may see.
        conn = psycopg.connect(self._target, autocommit=True, prepare_threshold=None)
        conn.adapters.register_dumper(str, _Text)
        try:
            if not self._migrated:
                migrate(conn)
                self._migrated = True
            conn.execute(begin)
        except BaseException:
            conn.close()
            raise
        return conn


def _missing_defaults(url: str) -> dict[str, str]:
    given = conninfo_to_dict(url)
    return {name: str(value) for name, value in _DEFAULTS.items() if name not in given}
