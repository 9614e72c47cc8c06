"""Transactions on the index file, from any thread."""

import sqlite3
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from sqlite_utils import Database

from rag_index.stores.base import StoreError
from rag_index.stores.sqlite.schema import migrations

_BUSY_SECONDS = 60  # only writers wait, and only for each other
_WAL_BYTES = 64 << 20


class Connections:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._idle: deque[tuple[int, sqlite3.Connection]] = deque()

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            inode, conn = self._take()
            try:
                with conn:
                    conn.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                    yield conn
            finally:
                self._idle.append((inode, conn))
        except (sqlite3.Error, OSError) as error:
            raise StoreError(f"the index {self._path} cannot be used: {error}") from error

    def close(self) -> None:
        while self._idle:
            self._idle.pop()[1].close()

    def _take(self) -> tuple[int, sqlite3.Connection]:
        # An operator may delete the file and index afresh. A connection to the old one would
        # go on serving its documents, under their old rights.
        with suppress(IndexError, FileNotFoundError):
            current = self._path.stat().st_ino
            while True:
                inode, conn = self._idle.pop()
                if inode == current:
                    return inode, conn
                conn.close()
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{self._path}.lock"):
            self._migrate()
            return self._path.stat().st_ino, self._connect()

    def _migrate(self) -> None:
        if not self._path.exists():
            for leftover in ("-wal", "-shm"):
                Path(f"{self._path}{leftover}").unlink(missing_ok=True)
            self._path.touch(0o600)  # it holds the text of restricted documents
        with closing(self._connect()) as conn:
            db = Database(conn, execute_plugins=False)
            db.enable_wal()
            migrations.apply(db)

    def _connect(self) -> sqlite3.Connection:
        conn = sqlite3.connect(
            self._path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        conn.execute("PRAGMA foreign_keys = ON")
        conn.execute(f"PRAGMA journal_size_limit = {_WAL_BYTES}")
        return conn
