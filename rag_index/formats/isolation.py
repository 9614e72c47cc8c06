"""Reading files in a process of low priority, which may hang or crash and harm nothing else."""

import json
import os
import resource
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import asdict, astuple, replace
from io import BufferedRWPair
from math import ceil
from pathlib import Path
from typing import Any, Self

from rag_index import formats
from rag_index.documents import Block
from rag_index.errors import RagError
from rag_index.formats.content import Content, Limits, Unreadable

_INHERITED = ("PATH", "LANG", "LC_ALL", "LD_LIBRARY_PATH", "PYTHONPATH", "TESSDATA_PREFIX")
"""Parsers of other people's files get none of our secrets."""
_STARTUP_SECONDS = 60


class Reader:
    """Starts its process at the first file, and again after a file that ended it."""

    def __init__(self, limits: Limits | None = None) -> None:
        self.limits = limits or Limits()
        self._running = ExitStack()
        self._channel: BufferedRWPair | None = None

    def read(self, suffix: str, data: bytes) -> Content:
        self.limits.check_size(len(data))
        channel = self._channel or self._start()
        try:
            channel.write(json.dumps([suffix, len(data)]).encode() + b"\n")
            channel.write(data)
            channel.flush()
            reply = json.loads(channel.readline())
            blocks = tuple(
                Block(*json.loads(channel.readline())) for _ in range(reply.get("count", 0))
            )
        except TimeoutError:
            self.close()
            raise Unreadable(f"not read within the limit of {self.limits.seconds:g} s") from None
        except (OSError, ValueError):
            self.close()
            raise Unreadable(
                f"crashed its reader: corrupt, or needs over {self.limits.memory_mb} MB of memory"
            ) from None
        if "error" in reply:
            raise Unreadable(reply["error"])
        return replace(content_from_json(reply), blocks=blocks)

    def close(self) -> None:
        self._channel = None
        with suppress(OSError):  # Closing flushes to a process that is gone.
            self._running.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _start(self) -> BufferedRWPair:
        scratch = self._running.enter_context(tempfile.TemporaryDirectory(prefix="rag-reader-"))
        ours, theirs = socket.socketpair()
        channel = self._running.enter_context(self._running.enter_context(ours).makefile("rwb"))
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        single_thread = {"OMP_THREAD_LIMIT": "1", "OPENBLAS_NUM_THREADS": "1"}
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-m", __name__, json.dumps(asdict(self.limits))],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,  # Parsers' warnings quote the text.
                cwd=Path(__file__).parents[2],
                env=environment | single_thread | {"HOME": scratch, "TMPDIR": scratch},
                process_group=0,
            )
        self._running.callback(_kill_group, process)
        ours.settimeout(_STARTUP_SECONDS)
        with suppress(OSError):
            if channel.readline():
                ours.settimeout(self.limits.seconds)
                self._channel = channel
                return channel
        self.close()
        raise RagError("the process that reads files did not start")


def content_from_json(fields: dict[str, Any]) -> Content:
    """The reverse of `dataclasses.asdict`."""
    blocks = tuple(Block(**block) for block in fields["blocks"])
    readers = fields["readers"] and tuple(fields["readers"])
    return Content(blocks, fields["title"], fields["unread"], readers, fields["permalink"])


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    """The group holds Tesseract and LibreOffice too."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _serve(limits: Limits) -> None:
    os.nice(10)
    with suppress(ValueError, OSError):  # A lower limit may be in force already.
        resource.setrlimit(resource.RLIMIT_DATA, (limits.memory_mb << 20,) * 2)
    sys.setrecursionlimit(10_000)  # Old pages leave hundreds of tags unclosed.
    channel = socket.socket(fileno=0).makefile("rwb")
    channel.write(b"\n")
    channel.flush()
    while header := channel.readline():
        suffix, size = json.loads(header)
        data = channel.read(size)
        signal.alarm(ceil(limits.seconds) + 5)  # Ends us if the parent has died and cannot.
        channel.writelines(
            json.dumps(part).encode() + b"\n" for part in _reply(suffix, data, limits)
        )
        channel.flush()
        signal.alarm(0)


def _reply(suffix: str, data: bytes, limits: Limits) -> Iterator[object]:
    """A line for each block, so that neither side holds a long table twice."""
    try:
        content = formats.read(suffix, data, limits)
    except Unreadable as error:
        yield {"error": str(error)}
        return
    yield asdict(replace(content, blocks=())) | {"count": len(content.blocks)}
    yield from map(astuple, content.blocks)


if __name__ == "__main__":
    _serve(Limits(**json.loads(sys.argv[1])))
