import json
import os
import shutil
import socket
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest
from click.testing import CliRunner

from gateway.checker import samples
from gateway.cli import main
from gateway.contract import sign
from tests.support.fake_llm import FakeLlm
from tests.support.gateway import indexed_company, northlight, start  # noqa: F401 (fixtures)

ENV = {
    "AGIL_AI_AGENT_HMAC_SECRET": "marker-hmac-secret-of-a-proper-length",
    "AGIL_LLM_KEY": "marker-llm-key",
}


@dataclass
class Live:
    """`serve` in processes of its own."""

    config: Path
    llm: FakeLlm
    http: httpx.Client

    @property
    def url(self):
        return str(self.http.base_url)

    @property
    def log(self):
        return (self.config.parent / "serve.log").read_text("utf-8")

    def run(self, *arguments):
        env = ENV | {"GATEWAY_CONFIG": str(self.config)}
        return CliRunner().invoke(main, list(map(str, arguments)), env=env, catch_exceptions=False)

    def post(self, route, body, **headers):
        raw = body if isinstance(body, bytes) else samples.serialise(body)
        signed = {"x-agil-signature": sign(ENV["AGIL_AI_AGENT_HMAC_SECRET"], raw)}
        return self.http.post(route.path, content=raw, headers=signed | headers)

    def admin(self, name):
        """The headers of a new admin who may read everything."""
        self.run("users", "add", name, "--role", "admin", "--user-id", "anna")
        return {"authorization": f"Bearer {self.run('users', 'token', name).stdout.strip()}"}


@pytest.fixture(scope="session")
def live(indexed_company, tmp_path_factory):  # noqa: F811
    """The sample company under two workers, with a model that the test scripts."""
    home = shutil.copytree(indexed_company, tmp_path_factory.mktemp("live") / "northlight")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url, config = f"http://127.0.0.1:{port}", home / "gateway.toml"
    serve = ["-m", "gateway", "serve", "--config", config, "--port", str(port), "--workers", "2"]
    # With no connection kept, each request may go to either worker.
    limits = httpx.Limits(max_keepalive_connections=0)
    with FakeLlm() as llm, (home / "serve.log").open("wb") as log:
        config.write_text(
            f'public_url = "{url}"\n{config.read_text()}\n'
            f'[llm]\nprovider = "openai-compatible"\nmodel = "fake"\nurl = {json.dumps(llm.url)}\n'
        )
        env = os.environ | ENV
        with (
            subprocess.Popen([sys.executable, *serve], env=env, stdout=log, stderr=log) as server,
            httpx.Client(base_url=url, trust_env=False, timeout=60, limits=limits) as http,
        ):
            try:
                site = Live(config, llm, http)
                while site.log.count("startup complete") < 2:
                    assert server.poll() is None, site.log
                    time.sleep(0.1)
                yield site
            finally:
                server.terminate()
