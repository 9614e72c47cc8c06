"""The sample company behind the real application, for tests that go through HTTP."""

import shutil
import sqlite3
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass

import httpx
import pytest

from gateway import bootstrap, databases
from gateway.accounts.reviewers import Reviewer, Role
from gateway.checker import samples
from gateway.config import load
from gateway.contract import AgilClient, Route
from gateway.demo import company
from gateway.indexing import sync_all
from gateway.web.app import create_app
from rag_index.text import language

SECRET = "the secret that AGIL signs with"
TENANT = company.TENANT


@pytest.fixture(scope="session")
def indexed_company(tmp_path_factory, encoders):
    settings = load(company.install(tmp_path_factory.mktemp("company")))
    with (
        closing(databases.open_database(settings)) as db,
        closing(databases.open_index(settings, encoders=encoders)) as index,
    ):
        assert all(report.ok for report in sync_all(settings, index, db))
    return settings.data_dir.parent


@pytest.fixture
def northlight(indexed_company, tmp_path, monkeypatch):
    """The `gateway.toml` of a fresh, indexed copy of the sample company. Its secret is set."""
    monkeypatch.setenv("AGIL_AI_AGENT_HMAC_SECRET", SECRET)
    return shutil.copytree(indexed_company, tmp_path / "northlight") / "gateway.toml"


@pytest.fixture
def start(northlight, encoders):
    """`async with start(llm=..., budgets=...) as site`: keywords replace settings."""
    return lambda **changes: running(load(northlight).model_copy(update=changes), encoders)


@asynccontextmanager
async def running(settings, encoders, **wiring):
    """The application in this process, without its periodic jobs."""
    gateway = bootstrap.build(settings, encoders=encoders, **wiring)
    try:
        app = create_app(gateway)
        transport = httpx.ASGITransport(app)
        async with (
            httpx.AsyncClient(transport=transport, base_url=settings.public_url) as http,
            AgilClient(settings.public_url, secret=SECRET, transport=transport) as agil,
        ):
            yield Site(gateway, app, http, agil)
    finally:
        await gateway.aclose()


@dataclass
class Site:
    gateway: bootstrap.Gateway
    app: object
    http: httpx.AsyncClient
    agil: AgilClient

    async def send(self, route, request):
        """Send as AGIL does. The reply must be one that AGIL accepts."""
        result = await self.agil.send(route, samples.serialise(request))
        assert result.ok, result.error
        return result

    async def ask(self, question, user="boris", **context):
        request = samples.knowledge(TENANT, "room", question, user, locale=language(question))
        request["context"] |= context
        return await self.send(Route.KNOWLEDGE, request)

    async def say(self, text, user="boris"):
        request = samples.assistant(TENANT, "room", text, user, locale=language(text))
        return await self.send(Route.ASSISTANT, request)

    async def run_job(self, name):
        await next(job for job in self.gateway.jobs() if job.name == name).run()

    def count(self, table):
        with closing(sqlite3.connect(self.gateway.settings.state_location)) as state:
            return state.execute(f"SELECT count(*) FROM {table}").fetchone()[0]

    async def approve(self, approval_id, **body):
        if not self.gateway.accounts.active("root"):
            self.gateway.accounts.add(None, Reviewer("root", TENANT, Role.ADMIN))
        headers = {"authorization": f"Bearer {self.gateway.tokens.issue_token(None, 'root')}"}
        path = f"/api/v1/approvals/{approval_id}/approve"
        (await self.http.post(path, json=body, headers=headers)).raise_for_status()
