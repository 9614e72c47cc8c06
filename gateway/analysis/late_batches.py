"""Batches that were answered but not stored. AGIL never resends one, so they wait here.

They wait in files, since the database is what failed, and in memory if the disk has failed too.
Any worker on this machine stores them.
"""

import fcntl
import os
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from gateway.contract import AnalysisRequest

MOST_BYTES = 256 << 20

_ABANDONED_AFTER = 600


@dataclass(frozen=True, slots=True)
class LateBatch:
    request: AnalysisRequest
    arrived_at: float

    @staticmethod
    def parse(data: bytes) -> "LateBatch":
        return _BATCH.validate_json(data)


_BATCH = TypeAdapter(LateBatch)


class LateBatches:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._unwritten: dict[str, bytes] = {}

    def keep(self, batch: LateBatch) -> bool:
        """False if too much is waiting already."""
        data = _BATCH.dump_json(batch, exclude_none=True)
        if self._size() + len(data) > MOST_BYTES:
            return False
        name = f"{batch.arrived_at:017.4f}-{uuid.uuid4().hex}.json"
        if not self._write(name, data):
            self._unwritten[name] = data
        return True

    def write_out(self) -> None:
        """Move them from memory to the disk once it works, since their turn may be far off."""
        for name, data in list(self._unwritten.items()):
            if not self._write(name, data):
                return
            self._unwritten.pop(name, None)

    def delete_abandoned(self) -> None:
        """A process that was killed while it wrote leaves unmasked speech behind."""
        for file in self._folder.glob("*.partial"):
            with suppress(FileNotFoundError):
                if time.time() - file.stat().st_mtime > _ABANDONED_AFTER:
                    file.unlink()

    def waiting(self) -> list[str]:
        """Their names, oldest first."""
        return sorted({*self._unwritten, *(file.name for file in self._folder.glob("*.json"))})

    @contextmanager
    def taking(self, name: str) -> Iterator[bytes | None]:
        """The batch, which is deleted if the block ends well. `None` if another worker has it."""
        if unwritten := self._unwritten.get(name):
            yield unwritten  # If it is written out meanwhile, it comes again, like any resent one.
            self._unwritten.pop(name, None)
            return
        path, data = self._folder / name, None
        with ExitStack() as stack:
            with suppress(FileNotFoundError, BlockingIOError):
                file = stack.enter_context(path.open("rb"))
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                data = path.read_bytes()  # By name: whoever had the lock may have deleted it.
            yield data
            if data is not None:
                path.unlink()

    def _write(self, name: str, data: bytes) -> bool:
        partial = self._folder / f"{name}.partial"
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with partial.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            partial.rename(self._folder / name)
        except OSError:
            with suppress(OSError):
                partial.unlink()
            return False
        return True

    def _size(self) -> int:
        size = sum(map(len, list(self._unwritten.values())))
        for file in self._folder.glob("*.json"):
            with suppress(FileNotFoundError):
                size += file.stat().st_size
        return size
