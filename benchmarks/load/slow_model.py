"""Fifty callers at once, and a model that takes 20 seconds."""

import asyncio
import tempfile
from pathlib import Path

import click

from benchmarks.load import servers, site, traffic
from tests.support.processes import serve


async def row(name: str, url: str, questions: list[str], callers: int, seconds: float) -> str:
    requests = traffic.mixed(questions)
    async with traffic.session() as http:
        agil = traffic.Agil(http, url)
        done = await traffic.in_turn(lambda: agil.send(next(requests)), callers, seconds)
    valid = sum(one.outcome is not None for one in done)
    unavailable = sum(one.outcome == "unavailable" for one in done)
    median, slowest = traffic.percentile(done, 50), traffic.percentile(done, 100)
    return (
        f"| {name} | {len(done)} | {valid} ({valid / len(done):.0%}) | {unavailable} "
        f"| {median:.2f} s | {slowest:.2f} s |"
    )


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--callers", default=50)
@click.option("--seconds", default=45)
def main(data: Path, callers: int, seconds: int) -> None:
    with tempfile.TemporaryDirectory() as folder, servers.start("model", 20) as model:
        ours = site.install(Path(folder), data, **servers.model_variables(model))
        ours.command("index")
        print("| Receiver | Requests | Valid and in time | `unavailable` | Median | Slowest |")
        print("|---|---|---|---|---|---|")
        with serve(ours.config, env=ours.env) as server:
            print(asyncio.run(row("Gateway", server.url, ours.questions, callers, seconds)))
        with servers.start("forwarder", model.url) as server:
            print(asyncio.run(row("Forwarder", server.url, ours.questions, callers, seconds)))


if __name__ == "__main__":
    main()
