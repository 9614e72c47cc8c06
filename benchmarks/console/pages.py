"""How the console's heaviest pages grow with their data: `python -m benchmarks.console.pages`."""

import asyncio
import os
import random
import secrets
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import click
import httpx
from lxml import html

from gateway import bootstrap
from gateway.accounts.reviewers import Reviewer, Role
from gateway.bootstrap import Gateway
from gateway.config import load
from gateway.config.settings import HMAC_SECRET
from gateway.contract import Route
from gateway.demo.company import TENANT, install
from gateway.drafts import Asker, Question
from gateway.indexing import sync_all
from gateway.runtime import Deadline
from gateway.storage.tables.receiver import requests
from gateway.web.app import create_app

_REPEATS = 5
_MONTH = 30 * 86_400


async def grow(gateway: Gateway, items: range, traffic: range) -> str | None:
    """Hold real drafts, and add a month's requests. Returns the id of the last item."""
    reader, now = gateway.people.reader(TENANT, "boris"), time.time()
    question = Question(TENANT, "knowledge", "", reader, "How many paid sick days?", "en", now)
    inquiry = await gateway.knowledge.inquire(question, Deadline.after(60))
    draft = inquiry.draft
    assert draft
    dice = random.Random(1)
    with gateway.db.write() as conn:
        for n in items:
            asker = Asker(f"user {n}", principals=reader.principals)
            own = replace(draft, text=f"{draft.text} {n}")
            asked = replace(inquiry, question=replace(question, asker=asker), draft=own)
            verdict = gateway.review.submissions.submit(conn, asked)
        rows = [
            {
                "id_hash": secrets.token_hex(16),
                "route": dice.choice(list(Route)),
                "arrived_at": now - _MONTH * (traffic.stop - n) / len(traffic),
                "seconds": dice.lognormvariate(-1.5, 1),
            }
            for n in traffic
        ]
        conn.execute(requests.insert().values(tenant=TENANT, digest="", fallback=False), rows)
    return verdict.approval_id


async def measure(http: httpx.AsyncClient, item: str | None) -> dict[str, float]:
    """Milliseconds of processor time, the least of several runs."""
    pages = {
        "Queue": "/",
        "Item": f"/items/{item}",
        "Finding the next item": f"/items/{item}/next",
        "Overview, 30 days": "/overview?days=30",
        "Audit search that finds nothing": "/audit?text=absent",
        "Audit export to Excel": "/audit.xlsx",
    }
    times: dict[str, float] = {}
    for name, path in [*pages.items()] * _REPEATS:
        started = time.process_time()
        reply = await http.get(f"/console{path}")
        took = 1000 * (time.process_time() - started)
        assert reply.status_code < 400 and "sign-in" not in reply.headers.get("location", "")
        times[name] = min(took, times.get(name, took))
    return times


async def run(folder: Path, items: int, traffic: int) -> None:
    os.environ[HMAC_SECRET] = secrets.token_hex(32)
    gateway = bootstrap.build(settings := load(install(folder)))
    sync_all(settings, gateway.index, gateway.db)
    gateway.accounts.add(None, Reviewer("admin", TENANT, Role.ADMIN))
    gateway.accounts.add(None, Reviewer("anna", TENANT, Role.APPROVER, "anna"))
    transport = httpx.ASGITransport(create_app(gateway))
    async with httpx.AsyncClient(transport=transport, base_url=settings.public_url) as http:
        link = gateway.tokens.sign_in_link(None, "admin")
        token = html.fromstring((await http.get(link)).text).findall(".//input")[0].get("value")
        await http.post(link, data={"csrf": token, "do": "enter"})
        few, little = items // 100, traffic // 100
        small = await measure(http, await grow(gateway, range(few), range(little)))
        large = await measure(http, await grow(gateway, range(few, items), range(little, traffic)))
    await gateway.aclose()

    sizes = [f"{n:,} items, {m:,} requests" for n, m in ((few, little), (items, traffic))]
    print(f"| Page | {sizes[0]} | {sizes[1]} | Ratio |\n|---|---|---|---|")
    for name, took in small.items():
        print(f"| {name} | {took:.0f} ms | {large[name]:.0f} ms | {large[name] / took:.1f} |")


@click.command()
@click.option("--items", default=2000, type=click.IntRange(100, 2000), help="Open items.")
@click.option("--requests", "traffic", default=300_000, type=click.IntRange(100))
def main(items: int, traffic: int) -> None:
    """Time each page at a hundredth of these sizes, and then at the whole."""
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(run(Path(folder), items, traffic))


if __name__ == "__main__":
    main()
