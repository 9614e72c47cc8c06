import os
import uuid
from collections import Counter
from contextlib import contextmanager

import hypothesis
import psycopg
import pytest
import sqlalchemy as sa

from gateway.storage import Database
from gateway.storage.migrations import migrate
from tests.support.clock import FakeClock

pytest_plugins = ["tests.support.gateway", "tests.support.ollama"]

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session", autouse=True)
def clean_environment():
    """A developer's own gateway must not be reached from a test."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("AGIL_AI_", "AGIL_LLM_", "GATEWAY_DATABASE_", "GATEWAY_CONFIG")):
                patch.delenv(name)
        patch.delenv("INTENT_TRIGGER_WORDS", raising=False)
        yield


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture(scope="session")
def encoders():
    from gateway.config.search import SearchSettings
    from rag_index.encoders import load

    defaults = SearchSettings()
    return load(defaults.embedder, defaults.reranker, threads=1)


@contextmanager
def fresh_postgres():
    if not (server := os.environ.get("GATEWAY_TEST_POSTGRES_URL")):
        pytest.skip("set GATEWAY_TEST_POSTGRES_URL to test on PostgreSQL")
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        try:
            yield sa.make_url(server).set(database=name).render_as_string(hide_password=False)
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def postgres_url():
    """An empty PostgreSQL database."""
    with fresh_postgres() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, tmp_path):
    """Where state goes: a test that uses this runs once on each engine."""
    if request.param == "sqlite":
        return tmp_path / "state.db"
    return request.getfixturevalue("postgres_url")


@pytest.fixture
def db(location):
    database = Database(location)
    migrate(database)
    yield database
    database.close()


def pytest_terminal_summary(terminalreporter):
    """One line for each reason to skip, however many tests it spares."""
    skipped = terminalreporter.stats.get("skipped", [])
    reasons = Counter(report.longrepr[2].removeprefix("Skipped: ") for report in skipped)
    for reason, count in reasons.most_common():
        terminalreporter.write_line(f"{count} skipped: {reason}", yellow=True)
