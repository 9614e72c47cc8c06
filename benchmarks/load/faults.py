"""Two replicas under mixed load while things break. Exits with 1 if a promise was broken.

Throughout, the model hangs and the webhook receiver is down. No intent can earn autonomy, so an
answer to a question is a draft that slipped past the gate.
"""

import asyncio
import base64
import errno
import getpass
import random
import re
import subprocess
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import aiohttp
import click
import sqlalchemy as sa
from aiohttp import web

from benchmarks.load import servers, site, traffic
from gateway.contract import Route
from gateway.storage import Database
from gateway.storage.tables.meetings import meetings
from gateway.storage.tables.review import approvals, audit
from tests.support.processes import free_port, serve

Fault = Callable[[], Awaitable[None]]

_HOOK = """
[[tenants.load.delivery.webhooks]]
url = "http://127.0.0.1:{port}"
secrets = ["HOOK"]
"""
_OUTAGE = 6
_DELIVERY_WAIT = 240


@dataclass
class Seen:
    """What the callers were told, and what the webhook receiver got."""

    exchanges: list[traffic.Exchange] = field(default_factory=list)
    decisions: Counter[str] = field(default_factory=Counter)
    events: defaultdict[tuple[str, str], set[str]] = field(default_factory=lambda: defaultdict(set))
    items: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    async def receive(self, request: web.Request) -> web.Response:
        event = await request.json()
        data = event["data"]
        self.events[event["type"], data["approvalId"]].add(request.headers["webhook-id"])
        if data["kind"] == "answer":
            self.items[data["requestId"]].add(data["approvalId"])
        return web.Response()


@contextmanager
def postgres(programs: Path) -> Iterator[tuple[str, Fault]]:
    """A cluster of our own, and a way to crash and restart it."""
    user, port = "nobody" if getpass.getuser() == "root" else None, free_port()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)

        def control(*action: str) -> None:
            options = ["-s", "-w", "-D", f"{folder}/data", "-l", f"{folder}/log"]
            subprocess.run([programs / "pg_ctl", *options, *action], user=user, cwd="/", check=True)

        async def restart() -> None:
            await asyncio.to_thread(control, "stop", "-m", "immediate")
            await asyncio.sleep(_OUTAGE)
            await asyncio.to_thread(control, *start)

        control("init", "-o", "-U postgres -A trust -E UTF8 --locale C.UTF-8")
        start = ("start", "-o", f"-h 127.0.0.1 -p {port} -k {folder}")
        control(*start)
        try:
            yield f"postgresql://postgres@127.0.0.1:{port}/postgres", restart
        finally:
            control("stop", "-m", "immediate")


def filling(disk: Path) -> Fault:
    async def fill() -> None:
        with tempfile.TemporaryFile(dir=disk, buffering=0) as ballast:
            try:
                for _ in range(2**17):
                    ballast.write(bytes(4096))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise
            else:
                raise SystemExit(f"{disk} has over 512 MiB free: give a smaller file system")
            await asyncio.sleep(2 * _OUTAGE)

    return fill


async def under_load(
    urls: list[str], ours: site.Site, admin: dict[str, str], faults: list[Fault], seen: Seen
) -> None:
    requests, chance = traffic.mixed(ours.questions), random.Random(0)
    async with traffic.session() as http:
        agil = traffic.Agil(http, *urls, retries=True)

        async def approve(url: str, item: str) -> None:
            with suppress(aiohttp.ClientError):
                async with http.post(f"{url}/api/v1/approvals/{item}/approve", headers=admin) as r:
                    seen.decisions[item] += r.status == 200

        async def call() -> None:
            exchange = await agil.send(next(requests))
            seen.exchanges.append(exchange)
            if exchange.outcome == "held" and exchange.approval_id and chance.random() < 0.5:
                await asyncio.gather(*(approve(url, exchange.approval_id) for url in urls))

        async def break_things() -> None:
            for fault in faults:
                await asyncio.sleep(10)
                await fault()

        await asyncio.gather(traffic.at_rate(call, 15, 45), break_things())


def stored(db: Database) -> tuple[dict[str, str], Counter[str]]:
    """Each item's status, and how many times the audit log says that it was approved."""
    approved = sa.select(approvals.c.id).join(audit).where(audit.c.action == "approved")
    with db.read() as conn:
        statuses = conn.execute(sa.select(approvals.c.id, approvals.c.status)).all()
        return dict(statuses), Counter(conn.scalars(approved))


def undelivered(statuses: dict[str, str], seen: Seen) -> int:
    due = [("approval.created", item) for item in statuses]
    due += [("approval.decided", item) for item in statuses if statuses[item] != "pending"]
    return sum(event not in seen.events for event in due)


async def deliveries(port: int, db: Database, seen: Seen) -> None:
    app = web.Application()
    app.router.add_post("/", seen.receive)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", port).start()
    end = time.monotonic() + _DELIVERY_WAIT
    while undelivered(stored(db)[0], seen) and time.monotonic() < end:
        await asyncio.sleep(1)
    await runner.cleanup()


def wait_for_late_batches(folder: Path) -> None:
    end = time.monotonic() + _DELIVERY_WAIT
    while any(folder.glob("*.json")) and time.monotonic() < end:
        time.sleep(1)


def report(db: Database, seen: Seen) -> bool:
    statuses, audited = stored(db)
    holds = [one.approval_id for one in seen.exchanges if one.outcome == "held"]
    decided = [item for item, wins in seen.decisions.items() if wins]
    outcomes = Counter(one.outcome for one in seen.exchanges)
    counts = {
        "Requests": len(seen.exchanges),
        "With no reply": outcomes[None],
        "`unavailable`": outcomes["unavailable"],
        "Holds acknowledged": len(holds),
        "Decisions acknowledged": len(decided),
        "Events delivered": len(seen.events),
    }
    # Each batch is sent to a room of its own.
    analysed = sum(one.route is Route.ANALYSIS and one.useful for one in seen.exchanges)
    with db.read() as conn:
        kept = conn.execute(sa.select(sa.func.count()).select_from(meetings)).scalar_one()
    broken = {
        "Meeting batches lost": max(0, analysed - kept),
        "Holds lost": sum(item not in statuses for item in holds),
        "Holds doubled": sum(len(items) > 1 for items in seen.items.values()),
        "Decisions lost": sum(statuses.get(item) != "approved" for item in decided),
        "Decisions doubled": sum(max(n, seen.decisions[item]) > 1 for item, n in audited.items()),
        "Events lost": undelivered(statuses, seen),
        "Events under two ids": sum(len(ids) > 1 for ids in seen.events.values()),
        "Drafts past the gate": sum(
            one.route is Route.KNOWLEDGE and one.outcome == "answered" for one in seen.exchanges
        ),
    }
    print("\n".join(f"| {name} | {count} |" for name, count in (counts | broken).items()))
    faults_bit = outcomes["unavailable"] and holds and decided and audited
    return bool(faults_bit) and not any(broken.values())


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--postgres", "programs", type=Path, help="PostgreSQL's bin folder, with pgvector.")
@click.option("--small-disk", type=Path, help="Use SQLite, on this file system, and fill it.")
def main(data: Path, programs: Path | None, small_disk: Path | None) -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=small_disk)))
        env = servers.model_variables(stack.enter_context(servers.start("model", 3600)))
        env["HOOK"] = f"whsec_{base64.b64encode(bytes(32)).decode()}"
        location: Path | str = folder / "data/state.db"
        if small_disk:
            outage = filling(small_disk)
        elif programs:
            location, outage = stack.enter_context(postgres(programs))
            env["GATEWAY_DATABASE_URL"] = location
        else:
            raise click.UsageError("give --postgres or --small-disk")
        port = free_port()
        hook = _HOOK.format(port=port)
        ours = site.install(folder, data, review="full", more=hook, **env)
        ours.command("index")
        admin, seen = ours.reviewer(), Seen()
        replicas = [stack.enter_context(serve(ours.config, env=ours.env)) for _ in range(2)]

        async def kill() -> None:
            replicas[0].process.kill()

        urls = [replica.url for replica in replicas]
        asyncio.run(under_load(urls, ours, admin, [outage, kill], seen))
        db = Database(location)
        stack.callback(db.close)
        asyncio.run(deliveries(port, db, seen))
        wait_for_late_batches(folder / "data/late")
        logs = "".join(replica.log for replica in replicas)
        causes = Counter(re.findall(r'"fallback reply".*"cause": "(\w+)"', logs))
        print(f"Fallback replies, by cause: {dict(causes)}\n")
        if not report(db, seen):
            raise SystemExit(1)


if __name__ == "__main__":
    main()
