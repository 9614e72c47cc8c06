"""Moving the state from SQLite to PostgreSQL: all of it, verified, or none."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import psycopg
import sqlalchemy as sa
from sqlalchemy import Connection, Table

from gateway.errors import GatewayError
from gateway.storage.database import Database
from gateway.storage.migrations import migrate
from gateway.storage.tables import schema
from gateway.storage.tables.receiver import leases


def move_state(path: Path, url: str, first: Callable[[], object]) -> dict[str, int]:
    """Copy every table in one transaction, and return the number of rows in each.

    `first` runs once the move is known to be safe. Since the state commits after it, a move that
    fails at any point can simply be run again.
    """
    if not path.is_file():
        raise GatewayError(f"{path} does not exist: there is no SQLite installation to move")
    with _explained(), _alone(path) as source, closing(Database(url)) as db:
        migrate(db)
        with db.read() as target:
            _refuse_if_used(target)
        first()
        with db.write() as target:
            names = ", ".join(_quoted(target, table) for table in _tables())
            target.exec_driver_sql(f"LOCK TABLE {names} IN EXCLUSIVE MODE")
            _refuse_if_used(target)
            counts = {table.name: _copy(source, target, table) for table in _tables()}
            target.exec_driver_sql(f"ANALYZE {names}")
            return counts


def _tables() -> list[Table]:
    """Parents come first. Leases are left, as their holders have stopped."""
    return [table for table in schema().sorted_tables if table is not leases]


@contextmanager
def _alone(path: Path) -> Iterator[Connection]:
    """The file at today's schema, with every other process locked out of it."""
    with closing(Database(path)) as db:
        migrate(db)
        db.engine.dispose()
        with db.engine.connect() as conn:
            # Any open connection, however idle, holds a lock that this one cannot take over.
            conn.exec_driver_sql("PRAGMA busy_timeout = 200")
            conn.exec_driver_sql("PRAGMA locking_mode = EXCLUSIVE")
            try:
                conn.exec_driver_sql("BEGIN EXCLUSIVE")
            except sa.exc.OperationalError as error:
                raise GatewayError(f"{path} is in use: stop the gateway first") from error
            yield conn


def _refuse_if_used(target: Connection) -> None:
    for table in _tables():
        if target.scalar(sa.select(sa.exists().select_from(table))):
            raise GatewayError(
                f"PostgreSQL already holds state, in the table {table.name}: "
                "move into a new database, before any gateway has started on it"
            )


def _copy(source: Connection, target: Connection, table: Table) -> int:
    driver: Any = target.connection.driver_connection
    columns = ", ".join(_quoted(target, column) for column in table.c)
    with driver.cursor().copy(f"COPY {_quoted(target, table)} ({columns}) FROM STDIN") as copy:
        for row in _rows(source, table):
            copy.write_row(row)

    count, checksum = _summary(source, table)
    if _summary(target, table) != (count, checksum):
        raise GatewayError(f"the table {table.name} changed in the copying, so nothing was moved")
    if (serial := table.autoincrement_column) is not None:
        sequence = sa.func.pg_get_serial_sequence(_quoted(target, table), serial.name)
        target.execute(sa.select(sa.func.setval(sequence, sa.func.max(serial))))
    return count


def _rows(conn: Connection, table: Table) -> Iterator[list[object]]:
    # JSON goes as its text: decoded, a JSON null could not be told from a missing value.
    columns = [sa.cast(c, sa.Text) if isinstance(c.type, sa.JSON) else c for c in table.c]
    for row in conn.execute(sa.select(*columns).execution_options(yield_per=1000)):
        # PostgreSQL cannot hold NUL.
        yield [cell.replace("\0", "\ufffd") if isinstance(cell, str) else cell for cell in row]


def _summary(conn: Connection, table: Table) -> tuple[int, int]:
    """A count, and a checksum that does not depend on how an engine orders its rows."""
    count = checksum = 0
    for row in _rows(conn, table):
        count += 1
        checksum += int.from_bytes(hashlib.blake2b(repr(row).encode(), digest_size=16).digest())
    return count, checksum


def _quoted(conn: Connection, named: Table | sa.Column[Any]) -> str:
    return conn.dialect.identifier_preparer.quote(named.name)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (sa.exc.DBAPIError, psycopg.Error, sqlite3.Error) as error:
        # Further lines quote the row.
        cause = str(getattr(error, "orig", error)).partition("\n")[0]
        raise GatewayError(f"the state was not moved: {cause}") from error
