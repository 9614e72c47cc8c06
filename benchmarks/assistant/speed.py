"""A command through signed HTTP, against plain sentence-transformers embedding the same phrase.

python -m benchmarks.assistant.speed [--phrases N]
"""

import argparse
import http.client
import os
import secrets
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

from sentence_transformers import SentenceTransformer

from benchmarks.assistant.labelled import actions, cases
from gateway.checker import samples
from gateway.config.settings import HMAC_SECRET
from gateway.contract import SIGNATURE_HEADER, Route, sign
from gateway.demo import company
from rag_index.encoders import DEFAULT_EMBEDDER
from tests.support.processes import serve

LONGEST = {
    "2,000 characters of commands": "mute me, " * 222,
    "8 clauses with unknown words": "turn off my squeaky mic, " * 8,
    "A dictated message of 2,000 characters": "write in the chat: " + "say this, " * 198,
}


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def post(connection: http.client.HTTPConnection, secret: str, text: str) -> None:
    request = samples.assistant(company.TENANT, "room", text, "boris")
    request["participant"]["permissions"].remove("knowledgeAgent")  # Search is timed elsewhere.
    body = samples.serialise(request)
    connection.request("POST", Route.ASSISTANT.path, body, {SIGNATURE_HEADER: sign(secret, body)})
    response = connection.getresponse()
    response.read()
    if response.getheader("x-gateway-outcome") != "answered":
        raise SystemExit(f"not answered: status {response.status}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--phrases", type=int, default=200)
    count = parser.parse_args().phrases
    texts = [case.request.text for case in cases("reported") if actions(case.labels)][:count]
    peer = SentenceTransformer(DEFAULT_EMBEDDER, device="cpu")
    secret = secrets.token_hex()
    times = defaultdict(list)
    with (
        tempfile.TemporaryDirectory() as folder,
        serve(company.install(Path(folder)), env=os.environ | {HMAC_SECRET: secret}) as served,
    ):
        connection = http.client.HTTPConnection(served.url.removeprefix("http://"))
        ours = partial(post, connection, secret)
        theirs = partial(peer.encode, show_progress_bar=False)
        for at in range(0, len(texts), 10):
            for name, run in (("A command through HTTP", ours), ("sentence-transformers", theirs)):
                time.sleep(0.1)  # torch's threads spin for a while, and would slow the server.
                run("warm up")
                times[name] += [timed(partial(run, text)) for text in texts[at : at + 10]]
        for name, text in LONGEST.items():
            times[name] = [timed(partial(ours, text)) for _ in range(20)]

    base = statistics.median(times["sentence-transformers"])
    print("| | Median, ms | 95th percentile, ms | Median, as a ratio |\n|---|---|---|---|")
    for name, taken in times.items():
        median, high = statistics.median(taken), statistics.quantiles(taken, n=20)[-1]
        print(f"| {name} | {median:.1f} | {high:.1f} | {median / base:.2f} |")


if __name__ == "__main__":
    main()
