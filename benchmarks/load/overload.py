"""Useful replies a second, and memory, as the load goes past capacity."""

import asyncio
import tempfile
import time
from pathlib import Path

import click
import psutil

from benchmarks.load import site, traffic
from gateway.contract import Route
from tests.support.processes import serve


async def measure(url: str, pid: int, questions: list[str], step: int, soak: int) -> None:
    requests, server = traffic.mixed(questions), psutil.Process(pid)
    async with traffic.session() as http:
        agil = traffic.Agil(http, url)
        started = time.monotonic()
        done = await traffic.in_turn(lambda: agil.send(next(requests)), 8, step)
        capacity = len(done) / (time.monotonic() - started)
        print(f"Capacity, with 8 callers: {capacity:.0f} requests a second.\n")
        print(
            "| Load | For | Valid and in time | Useful a second | Knowledge only | p95 | Memory |"
        )
        print("|---|---|---|---|---|---|---|")
        for times, seconds in ((0.5, step), (1, step), (2, step), (5, soak)):
            done, memory = [], []

            async def call(done: list[traffic.Exchange] = done) -> None:
                done.append(await agil.send(next(requests)))

            started = time.monotonic()
            load = asyncio.create_task(traffic.at_rate(call, times * capacity, seconds))
            for _ in range(5):
                await asyncio.sleep(seconds / 5)
                memory.append(server.memory_info().rss // 2**20)
            await load
            elapsed = time.monotonic() - started
            useful = [one for one in done if one.useful]
            asked = sum(one.route is Route.KNOWLEDGE for one in useful)
            valid = sum(one.outcome is not None for one in done) / len(done)
            shown = ", ".join(map(str, memory if times == 5 else memory[-1:]))
            print(
                f"| {times}× | {seconds} s | {valid:.2%} | {len(useful) / elapsed:.0f} "
                f"| {asked / elapsed:.0f} | {traffic.percentile(done, 95):.2f} s | {shown} MiB |",
                flush=True,
            )


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--step", default=20, help="Seconds at each load.")
@click.option("--soak", default=600, help="Seconds at five times capacity.")
def main(data: Path, step: int, soak: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        ours = site.install(Path(folder), data)
        ours.command("index")
        with serve(ours.config, env=ours.env) as server:
            asyncio.run(measure(server.url, server.process.pid, ours.questions, step, soak))


if __name__ == "__main__":
    main()
