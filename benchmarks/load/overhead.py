"""What we add to a model call, beside LiteLLM's proxy. Our encoders are stubbed."""

import asyncio
import itertools
import json
import statistics
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from pathlib import Path

import click

from benchmarks.load import servers, site, traffic
from gateway.checker import samples
from gateway.contract import SIGNATURE_HEADER, sign
from tests.support.processes import free_port, listening

_KEY = "sk-benchmark"
_CALLERS = 16


async def compare(urls: dict[str, str], questions: list[str], rounds: int) -> None:
    asked = itertools.cycle(questions)
    async with traffic.session() as http:

        async def chat(url: str) -> bool:
            prompt = " ".join(itertools.islice(asked, 15))  # About as long as ours.
            call = {"model": "fake", "messages": [{"role": "user", "content": prompt}]}
            headers = {"authorization": f"Bearer {_KEY}"}
            async with http.post(f"{url}/v1/chat/completions", json=call, headers=headers) as reply:
                return "choices" in await reply.json()

        async def ask() -> bool:
            route, fields = traffic.question(next(asked))
            body = samples.serialise(fields)
            headers = {SIGNATURE_HEADER: sign(site.SECRET, body)}
            async with http.post(urls["Gateway"] + route.path, data=body, headers=headers) as reply:
                return bool((await reply.json())["model"] == "fake")

        calls: dict[str, Callable[[], Awaitable[bool]]] = {
            "The model alone": lambda: chat(urls["model"]),
            "LiteLLM": lambda: chat(urls["LiteLLM"]),
            "Gateway": ask,
        }

        async def timed(call: Callable[[], Awaitable[bool]]) -> float | None:
            """Only a reply that the model wrote counts."""
            started = time.perf_counter()
            return time.perf_counter() - started if await call() else None

        alone: dict[str, list[float]] = {name: [] for name in calls}
        rates: dict[str, list[float]] = {name: [] for name in calls}
        for _ in range(rounds):
            for name, call in calls.items():
                alone[name] += filter(None, await traffic.in_turn(lambda c=call: timed(c), 1, 2))
                started = time.monotonic()
                served = sum(await traffic.in_turn(call, _CALLERS, 3))
                rates[name].append(served / (time.monotonic() - started))

    floor = statistics.median(alone["The model alone"])
    print(
        f"| | Median alone | Overhead | Requests a second, {_CALLERS} callers |\n|---|---|---|---|"
    )
    for name in calls:
        median, rate = statistics.median(alone[name]), statistics.median(rates[name])
        print(
            f"| {name} | {median * 1000:.2f} ms | {(median - floor) * 1000:.2f} ms | {rate:.0f} |"
        )


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--litellm", required=True, help="The `litellm` command, in its own environment.")
@click.option("--rounds", default=5)
def main(data: Path, litellm: str, rounds: int) -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        model = stack.enter_context(servers.start("model", 0))
        more = f"[llm]\nconcurrency = {_CALLERS}"
        ours = site.install(folder, data, more=more, **servers.model_variables(model))
        upstream = {"model": "openai/fake", "api_base": f"{model.url}/v1", "api_key": "none"}
        proxy = {"model_list": [{"model_name": "fake", "litellm_params": upstream}]}
        (folder / "litellm.yaml").write_text(json.dumps(proxy))
        env = ours.env | {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "LITELLM_MASTER_KEY": _KEY}
        commands = {
            "LiteLLM": [
                litellm,
                "--config",
                f"{folder}/litellm.yaml",
                "--host",
                "127.0.0.1",
                "--port",
            ],
            "Gateway": [sys.executable, "-m", "benchmarks.load.stubbed", str(ours.config)],
        }
        urls = {"model": model.url}
        for name, command in commands.items():
            port = free_port()
            urls[name] = f"http://127.0.0.1:{port}"
            stack.enter_context(listening([*command, str(port)], urls[name], env))
        asyncio.run(compare(urls, ours.questions, rounds))


if __name__ == "__main__":
    main()
