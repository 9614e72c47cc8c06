"""A real `serve` process, killed with SIGKILL while it holds and decides."""

import asyncio
import base64
import itertools
import time
from collections import defaultdict

import httpx
import pytest

from gateway.accounts.reviewers import Reviewer, Role
from gateway.checker import samples
from gateway.config import load
from gateway.contract import AgilClient, Route
from gateway.delivery import couriers
from gateway.indexing import sync_all
from tests.review.test_story import BENEFITS
from tests.support.gateway import SECRET, TENANT, running
from tests.support.loopback import Answer, serving
from tests.support.processes import serve

pytestmark = pytest.mark.anyio

SETTINGS = """
[[tenants.{tenant}.delivery.webhooks]]
url = "{url}"
secrets = ["EVENTS_SECRET"]

[review]
threshold = 1000
max_open_per_asker = 1000
"""


async def load_until_killed(process, url, token):
    """The holds and the decisions that the server acknowledged."""
    held, decided, numbers = [], {}, itertools.count()

    async def work():
        while True:
            number = next(numbers)
            question = f"{BENEFITS[number % len(BENEFITS)]} Ticket {number}"
            request = samples.serialise(
                samples.knowledge(TENANT, f"room{number}", question, "boris")
            )
            result = await agil.send(Route.KNOWLEDGE, request)
            if not result.ok:
                return
            if result.outcome == "held":
                held.append(item := result.approval_id)
                action, status = ("approve", "approved") if number % 3 else ("dismiss", "dismissed")
                (await http.post(f"/api/v1/approvals/{item}/{action}")).raise_for_status()
                decided[item] = status
                if len(decided) == 25:
                    process.kill()

    headers = {"authorization": f"Bearer {token}"}
    async with (
        asyncio.timeout(120),
        AgilClient(url, secret=SECRET) as agil,
        httpx.AsyncClient(base_url=url, headers=headers, trust_env=False, timeout=None) as http,
    ):
        ends = await asyncio.gather(*(work() for _ in range(6)), return_exceptions=True)
    assert all(end is None or isinstance(end, httpx.TransportError) for end in ends), ends
    return held, decided


async def test_all_that_was_acknowledged_before_a_kill_is_there_and_is_delivered(
    northlight, location, encoders, monkeypatch
):
    monkeypatch.setenv("EVENTS_SECRET", "whsec_" + base64.b64encode(b"k" * 32).decode())
    if isinstance(location, str):
        monkeypatch.setenv("GATEWAY_DATABASE_URL", location)
    events = defaultdict(set)

    def receive(request):
        event = request.json
        events[event["type"], event["data"]["approvalId"]].add(request.headers["webhook-id"])
        return Answer()

    with serving(receive) as receiver:
        northlight.write_text(northlight.read_text() + SETTINGS.format(tenant=TENANT, url=receiver))
        settings = load(northlight)
        async with running(settings, encoders) as site:
            gateway = site.gateway
            sync_all(settings, gateway.index, gateway.db)
            gateway.accounts.add(None, Reviewer("admin", TENANT, Role.ADMIN))
            token = gateway.tokens.issue_token(None, "admin")

        with serve(northlight) as server:
            held, decided = await load_until_killed(server.process, server.url, token)
        assert len(decided) >= 25

        # A minute later, when the dead process's hold on the outbox has lapsed.
        async with running(settings, encoders, clock=lambda: time.time() + 60) as site:
            site.http.headers["authorization"] = f"Bearer {token}"
            for courier in couriers(settings, site.gateway.db, site.gateway.clock):
                await courier.deliver()
            items, audit, trust = [
                (await site.http.get(f"/api/v1/{path}")).json()["items"]
                for path in ("approvals?limit=200", "audit?limit=200", "intents/trust")
            ]

    stored = {item["id"]: item["status"] for item in items}
    assert stored.keys() >= set(held) and stored.items() >= decided.items()
    # What was not acknowledged may be there too, but then it is whole.
    closed = {item: status for item, status in stored.items() if status != "pending"}
    assert sorted(
        (each["approvalId"], each["action"]) for each in audit if each["approvalId"]
    ) == sorted([*((item, "held") for item in stored), *closed.items()])
    approved_drafts = {each["content"] for each in audit if each["action"] == "approved"}
    assert sum(each["successfulCount"] for each in trust) == len(approved_drafts) > 1
    assert {event: len(ids) for event, ids in events.items()} == {
        **{("approval.created", item): 1 for item in stored},
        **{("approval.decided", item): 1 for item in closed},
    }
