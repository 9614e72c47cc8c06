"""A consistent copy of the state, taken while the gateway serves, and the way back."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import sqlalchemy as sa

from gateway.errors import GatewayError
from gateway.storage.database import Database
from gateway.storage.state_file import alone


def back_up(location: Path | str, target: Path) -> None:
    """Write `target`, readable by its owner only. It appears whole or not at all."""
    if target.exists():
        raise GatewayError(f"{target} exists: choose another name")
    with _explained(f"cannot back up to {target}"):
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".backup-", dir=target.parent) as folder:
            partial = Path(folder, "partial")
            partial.touch(0o600)
            if isinstance(location, Path):
                with _existing(location) as state:
                    # One read transaction, so writers go on; and no freed page is copied.
                    state.execute("VACUUM INTO ?", [str(partial)])
                _verify(partial)
            else:
                _postgresql("pg_dump", location, "--format=custom", f"--file={partial}")
            with partial.open("rb+") as written:
                os.fsync(written.fileno())
            partial.rename(target)


def restore(location: Path | str, backup: Path) -> None:
    """Fill a place that holds no state yet, so that a restore can never destroy any."""
    with _explained(f"cannot restore {backup}"):
        if isinstance(location, str):
            _refuse_if_connected(location)
            options = ("--single-transaction", "--no-owner", "--no-acl", "--no-comments")
            _postgresql("pg_restore", location, *options, str(backup.absolute()))
            return
        _verify(backup)
        with alone(location):
            # A log left beside the new file would be replayed into it.
            if leftovers := [path for path in _files(location) if path.exists()]:
                names = ", ".join(map(str, leftovers))
                raise GatewayError(f"stop the gateway and move these away first: {names}")
            back_up(backup, location)


def _refuse_if_connected(url: str) -> None:
    others = sa.text(
        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
        " AND usename = current_user AND backend_type = 'client backend'"
        " AND pid != pg_backend_pid()"
    )
    with closing(Database(url, connections=1)) as db, db.read() as conn:
        if conn.scalar(others):
            raise GatewayError("the database is in use: stop the gateway first")


def _files(database: Path) -> list[Path]:
    return [Path(f"{database}{suffix}") for suffix in ("", "-wal", "-shm")]


def _existing(path: Path) -> closing[sqlite3.Connection]:
    if not path.is_file():
        raise GatewayError(f"{path} does not exist: the gateway has not run with these settings")
    return closing(sqlite3.connect(path, timeout=60))


def _verify(path: Path) -> None:
    with _existing(path) as conn:
        if conn.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
            raise GatewayError("the database is damaged: SQLite's integrity check fails")
        if not conn.execute("SELECT 1 FROM sqlite_master WHERE name = 'approvals'").fetchone():
            raise GatewayError("this database does not hold the gateway's state")


def _postgresql(program: str, url: str, *arguments: str) -> None:
    if not shutil.which(program):
        raise GatewayError(f"{program} is not on PATH: install PostgreSQL's client programs")
    address = sa.make_url(url)
    # In the environment, because any user of the machine can read a command line.
    password = {"PGPASSWORD": address.password} if address.password else {}
    public = address._replace(password=None).render_as_string()
    done = subprocess.run(
        [program, "--no-password", f"--dbname={public}", *arguments],
        env=os.environ | password,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if done.returncode:
        cause = done.stderr.strip().partition("\n")[0]
        hint = "; restore into an empty database" if "already exists" in cause else ""
        raise GatewayError(f"{cause or f'{program} failed'}{hint}")


@contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise GatewayError(f"{what}: {error}") from error
    except sa.exc.DBAPIError as error:
        raise GatewayError(f"{what}: {str(error.orig).splitlines()[0]}") from error
