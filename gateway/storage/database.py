"""Transactions that behave alike on SQLite and PostgreSQL."""

import asyncio
import contextvars
import hashlib
import json
import sqlite3
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlalchemy import Connection, Table
from sqlalchemy.dialects import postgresql, sqlite

from gateway.errors import ConfigError
from gateway.storage.state_file import StateFile

T = TypeVar("T")

_LOCK_WAIT = 10
"""Seconds that a transaction waits for another before it fails."""
_LOG_WAIT_MS = 250
_SIDE_THREADS = 4


class Database:
    def __init__(self, location: Path | str, connections: int = 8) -> None:
        """`location` is a SQLite file or a PostgreSQL URL."""
        options: dict[str, Any] = {
            "pool_size": connections,
            "hide_parameters": True,  # Errors reach the log, and parameters are people's words.
            "json_serializer": partial(json.dumps, ensure_ascii=False),
        }
        self.is_sqlite = isinstance(location, Path)
        self.engine = (
            _sqlite(location, options)
            if isinstance(location, Path)
            else _postgresql(location, options)
        )
        self._pool = ThreadPoolExecutor(connections, thread_name_prefix="database")
        self._side_pool = ThreadPoolExecutor(_SIDE_THREADS, thread_name_prefix="database-side")
        self._writing = threading.Lock()
        self._file = StateFile(location) if isinstance(location, Path) else None

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self.engine.connect() as conn:
            if self.is_sqlite:
                conn.exec_driver_sql("BEGIN")
            yield conn

    @contextmanager
    def write(self, *, durable: bool = True) -> Iterator[Connection]:
        """Commit when the block ends well.

        Without `durable` the commit does not wait for the disk, and a power cut may undo it.
        """
        with self._turn() if self.is_sqlite else nullcontext(), self.engine.begin() as conn:
            if self.is_sqlite:
                conn.exec_driver_sql(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                conn.exec_driver_sql("BEGIN IMMEDIATE")
            elif not durable:
                conn.exec_driver_sql("SET LOCAL synchronous_commit = off")
            yield conn
            if self._file:
                self._file.check()

    def transact(self, work: Callable[[Connection], T], *, durable: bool = True) -> T:
        with self.write(durable=durable) as conn:
            return work(conn)

    async def run(self, work: Callable[[Connection], T], *, durable: bool = True) -> T:
        """`work` in one write transaction, off the event loop."""
        return await self.call(lambda: self.transact(work, durable=durable))

    async def query(self, work: Callable[[Connection], T]) -> T:
        """`work` in one read transaction, off the event loop."""

        def transact() -> T:
            with self.read() as conn:
                return work(conn)

        return await self.call(transact)

    async def call(self, work: Callable[[], T]) -> T:
        """Run code that opens its own transactions, off the event loop."""
        return await _on(self._pool, work)

    async def call_aside(self, work: Callable[[], T]) -> T:
        """`call` for pages, the REST API and chores, whose threads AGIL's requests never need."""
        return await _on(self._side_pool, work)

    def empty_log(self) -> bool:
        """SQLite overwrites deleted rows, but its write-ahead log still has the pages from before.

        False if a reader still needs them. Writers wait meanwhile, so it soon gives up.
        """
        if not self.is_sqlite:
            return True
        with self.engine.connect() as conn:
            conn.detach()  # The pool's connections keep their longer wait.
            conn.exec_driver_sql(f"PRAGMA busy_timeout = {_LOG_WAIT_MS}")
            return not conn.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()

    def close(self) -> None:
        self._pool.shutdown()
        self._side_pool.shutdown()
        self.engine.dispose()
        if self._file:
            self._file.close()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """SQLite makes a waiting writer poll. Our own writers take turns without sleeping."""
        if not self._writing.acquire(timeout=_LOCK_WAIT):
            raise sa.exc.TimeoutError("another transaction kept the database locked")
        try:
            yield
        finally:
            self._writing.release()


async def _on(pool: ThreadPoolExecutor, work: Callable[[], T]) -> T:
    context = contextvars.copy_context()
    return await asyncio.get_running_loop().run_in_executor(pool, context.run, work)


def insert(conn: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An `INSERT` that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return sqlite.insert(table) if conn.dialect.name == "sqlite" else postgresql.insert(table)


def lock(conn: Connection, *key: str, shared: bool = False) -> None:
    """Keep other writers with this key waiting until the transaction ends.

    On SQLite a write transaction already excludes all others.
    """
    if conn.dialect.name == "postgresql":
        digest = hashlib.blake2b(json.dumps(key).encode(), digest_size=8).digest()
        take = sa.func.pg_advisory_xact_lock_shared if shared else sa.func.pg_advisory_xact_lock
        conn.execute(sa.select(take(sa.cast(int.from_bytes(digest, signed=True), sa.BigInteger))))


def _sqlite(path: Path, options: dict[str, Any]) -> sa.Engine:
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=str(path)), connect_args={"timeout": _LOCK_WAIT}, **options
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.isolation_level = None  # `read` and `write` say how a transaction begins.
        connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON"
        )

    return engine


def _postgresql(url: str, options: dict[str, Any]) -> sa.Engine:
    if not url.startswith(("postgresql://", "postgres://")):
        raise ConfigError("GATEWAY_DATABASE_URL must start with postgresql://")
    try:
        address = sa.make_url(url)
    except ValueError:  # Its message would quote a part of the password.
        raise ConfigError(
            "GATEWAY_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST:PORT/NAME; "
            "in a password, write @ as %40"
        ) from None
    return sa.create_engine(
        address.set(drivername="postgresql+psycopg"),
        pool_pre_ping=True,
        connect_args={"connect_timeout": 3, "tcp_user_timeout": 1000 * _LOCK_WAIT},
        **options,
    )
