"""Throwaway servers from Debian's packages, on loopback."""

import socket
import subprocess
import time
from contextlib import contextmanager


@contextmanager
def accepting(command, port, **options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, **quiet, **options) as process:
        try:
            while True:
                assert process.poll() is None, f"{command[0]} ended at its start"
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.02)
            yield
        finally:
            process.kill()
