"""`agil-gateway serve` as a real process."""

import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass

import httpx


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@dataclass
class Served:
    url: str
    process: subprocess.Popen
    output: object

    @property
    def log(self):
        self.output.seek(0)
        return self.output.read().decode()


@contextmanager
def listening(command, url, env=None, verify=True):
    """Run a command until `url` answers, and stop it afterwards."""
    with (
        tempfile.TemporaryFile("a+b") as output,
        subprocess.Popen(command, env=env, stdout=output, stderr=output) as process,
        httpx.Client(trust_env=False, verify=verify, timeout=120) as http,
    ):
        served = Served(url, process, output)
        try:
            while True:
                assert process.poll() is None, served.log
                try:
                    http.get(f"{url}/healthz")
                    break
                except httpx.TransportError:
                    time.sleep(0.05)
            yield served
        finally:
            process.terminate()


def serve(config, *options, port=None, scheme="http", **how):
    port = port or free_port()
    command = [sys.executable, "-m", "gateway", "serve", "--config", config, "--port", str(port)]
    return listening([*command, *options], f"{scheme}://127.0.0.1:{port}", **how)
