"""Keeping SQLite's file from being replaced under a process that has it open.

That process would go on writing to the old file, and all that it acknowledged would vanish.
"""

import fcntl
import os
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy.exc import SQLAlchemyError

from gateway.errors import GatewayError


class StateMoved(SQLAlchemyError):
    """`state.db` was moved, deleted or replaced. Only a restart opens the new one."""


class StateFile:
    """Makes the file if need be, and marks its folder as in use until it is closed."""

    def __init__(self, path: Path) -> None:
        folder = _opened_folder(path)
        self.close = weakref.finalize(self, os.close, folder)
        fcntl.flock(folder, fcntl.LOCK_SH)
        if not path.exists():
            path.touch(mode=0o600)
        self._path = path
        self._identity = path.stat()

    def check(self) -> None:
        with suppress(FileNotFoundError):
            if os.path.samestat(self._identity, self._path.stat()):
                return
        raise StateMoved


@contextmanager
def alone(path: Path) -> Iterator[None]:
    """Keep every gateway and command out of the file's folder, or raise if one is in it."""
    folder = _opened_folder(path)
    try:
        try:
            fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise GatewayError(f"{path.parent} is in use: stop the gateway first") from None
        yield
    finally:
        os.close(folder)


def _opened_folder(path: Path) -> int:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return os.open(path.parent, os.O_RDONLY)
