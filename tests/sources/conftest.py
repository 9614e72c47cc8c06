import asyncio
from contextlib import asynccontextmanager

import pytest

from gateway.accounts.reviewers import Role
from gateway.indexing import schedule, sync_all
from tests.sources.company import Company, account
from tests.support.gateway import SECRET, running


@pytest.fixture
def company(tmp_path, encoders, clock):
    company = Company(tmp_path, encoders, clock)
    yield company
    company.close()


@pytest.fixture
def serve(company, encoders, monkeypatch):
    """Starts a server with the company's settings as they are now, signed in as its admin."""
    monkeypatch.setenv("AGIL_AI_AGENT_HMAC_SECRET", SECRET)
    token = []

    @asynccontextmanager
    async def start(settings=None):
        async with running(settings or company.settings, encoders, clock=company.clock) as site:
            token[:] = token or [account(site, "root", Role.ADMIN)]
            site.http.headers["authorization"] = token[0]
            yield site

    return start


@pytest.fixture
def scheduled(company, monkeypatch):
    """The orders of scheduled syncs, which run in this process to spare loading the encoders."""
    orders = []

    async def carry_out(order):
        orders.append(order)
        parts = order.settings, company.index, company.db
        await asyncio.to_thread(
            sync_all, *parts, clock=company.clock, only=order.sources, holder=order.holder
        )
        return 0

    monkeypatch.setattr(schedule, "_carry_out", carry_out)
    return orders
