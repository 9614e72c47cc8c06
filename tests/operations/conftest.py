import os
import shutil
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
from tests.support.processes import Served, free_port, serve

ENV = {
    "AGIL_AI_AGENT_HMAC_SECRET": "marker-hmac-secret-of-a-proper-length",
    "AGIL_LLM_KEY": "marker-llm-key",
    "GATEWAY_METRICS_TOKEN": "marker-metrics-token",
}


@dataclass
class Live:
    """`serve` in processes of its own."""

    config: Path
    llm: FakeLlm
    server: Served
    http: httpx.Client

    def run(self, *arguments):
        env = ENV | {"GATEWAY_CONFIG": str(self.config)}
        return CliRunner().invoke(main, list(map(str, arguments)), env=env, catch_exceptions=False)

    def post(self, route, body, **headers):
        raw = body if isinstance(body, bytes) else samples.serialise(body)
        signed = {"x-agil-signature": sign(ENV["AGIL_AI_AGENT_HMAC_SECRET"], raw)}
        return self.http.post(route.path, content=raw, headers=signed | headers)

    def metrics(self):
        headers = {"authorization": f"Bearer {ENV['GATEWAY_METRICS_TOKEN']}"}
        return self.http.get("/metrics", headers=headers).raise_for_status().text

    def admin(self, name):
        """The headers of a new admin who may read everything."""
        self.run("users", "add", name, "--role", "admin", "--user-id", "anna")
        return {"authorization": f"Bearer {self.run('users', 'token', name).stdout.strip()}"}


@pytest.fixture(scope="session")
def live(indexed_company, tmp_path_factory):
    """The sample company under two workers, with a model that the test scripts."""
    home = shutil.copytree(indexed_company, tmp_path_factory.mktemp("live") / "northlight")
    port, config = free_port(), home / "gateway.toml"
    # With no connection kept, each request may go to either worker.
    limits = httpx.Limits(max_keepalive_connections=0)
    with FakeLlm() as llm:
        config.write_text(
            f'public_url = "http://127.0.0.1:{port}"\n{config.read_text()}\n'
            f'[llm]\nprovider = "openai-compatible"\nmodel = "fake"\nurl = "{llm.url}"\n'
        )
        with (
            serve(config, "--workers", "2", port=port, env=os.environ | ENV) as server,
            httpx.Client(base_url=server.url, trust_env=False, timeout=60, limits=limits) as http,
        ):
            while server.log.count("startup complete") < 2:
                assert server.process.poll() is None, server.log
                time.sleep(0.1)
            yield Live(config, llm, server, http)
