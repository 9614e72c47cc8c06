import re
import sqlite3
from contextlib import closing
from pathlib import Path

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from gateway.config import load
from tests.support.gateway import TENANT, running

pytestmark = pytest.mark.anyio

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def token(monkeypatch):
    monkeypatch.setenv("GATEWAY_METRICS_TOKEN", "t0ken")


async def scrape(site, token="t0ken"):
    transport = httpx.ASGITransport(site.app, client=("127.0.0.1", 1))
    headers = {"authorization": f"Bearer {token}"} if token else {}
    async with httpx.AsyncClient(transport=transport) as http:
        return await http.get("http://localhost:8080/metrics", headers=headers)


def value(reply, name, **labels):
    families = text_string_to_metric_families(reply.text)
    samples = [sample for family in families for sample in family.samples if sample.name == name]
    (found,) = (sample for sample in samples if sample.labels.items() >= labels.items())
    return found.value


async def test_metrics_need_the_token_even_from_this_machine(start, monkeypatch):
    async with start() as site:
        statuses = [(await scrape(site, token)).status_code for token in ("t0ken", "wrong", None)]
        assert statuses == [200, 401, 401]
        monkeypatch.delenv("GATEWAY_METRICS_TOKEN")
        assert (await scrape(site, None)).status_code == 403


async def test_gauges_show_the_queue_and_the_syncs(northlight, encoders, clock):
    async with running(load(northlight), encoders, clock=clock) as site:
        assert (await site.ask("Сколько дней ежегодного отпуска?", "olga")).outcome == "held"
        clock.advance(600)
        reply = await scrape(site)
    assert value(reply, "gateway_queue_items", tenant=TENANT, queue="answers") == 1
    assert value(reply, "gateway_queue_oldest_seconds", queue="answers") == 600
    assert value(reply, "gateway_queue_oldest_seconds", queue="meetings") == 0
    assert value(reply, "gateway_source_documents", source="payroll/payroll") == 1
    assert value(reply, "gateway_sync_failed", source="payroll/payroll") == 0


async def test_the_alerts_and_the_manual_name_only_real_metrics(start):
    async with start() as site:
        text = (await scrape(site)).text
    real = {name for name in re.findall(r"# TYPE (\w+)", text) if not name.endswith("_created")}
    alerts, manual = (
        set(re.findall(r"\bgateway_[a-z_]+", (ROOT / path).read_text("utf-8")))
        for path in ("deploy/alerts.yml", "docs/operate.md")
    )
    assert alerts <= real
    assert manual == real


async def test_a_broken_database_is_alive_but_not_ready_and_still_scraped(start):
    async with start() as site:
        with closing(sqlite3.connect(site.gateway.settings.state_location)) as state:
            state.executescript("DROP TABLE leases; DROP TABLE outbox")
        assert (await site.http.get("/healthz")).status_code == 200
        ready = await site.http.get("/readyz")
        assert (ready.status_code, ready.json()) == (
            503,
            {"error": "the database cannot be written"},
        )
        assert value(await scrape(site), "gateway_database_up") == 0


async def test_a_gateway_is_ready_only_once_it_has_something_to_search(start, tmp_path):
    async with start() as site:
        assert (await site.http.get("/readyz")).status_code == 200
    async with start(data_dir=tmp_path / "new") as site:
        assert "first sync" in (await site.http.get("/readyz")).text
