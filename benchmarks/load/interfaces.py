"""Every feature through every interface, on a small installation and on one ten times as large.

Small: a tenth of the folder's pages, 100 held answers, and short inputs.
"""

import itertools
import json
import random
import re
import shutil
import statistics
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path

import click
import httpx

from benchmarks.load import site
from benchmarks.load.site import TENANT, Site
from gateway.checker import samples
from gateway.contract import SIGNATURE_HEADER, Route, events, sign
from gateway.minutes.files import FORMATS
from rag_index import formats
from rag_index.text import sentences
from tests.support.processes import serve

Timing = tuple[str, str, float]

_REPEATS = 9
_PUSH = f"""
[[tenants.{TENANT}.sources]]
name = "pushed"
namespace = "docs"
push = true
audience = ["everyone"]
"""
_PAGES = (
    *("", "trust", "knowledge", "knowledge/answers", "knowledge/sources", "meetings", "overview"),
    *("audit", "audit.jsonl", "audit.xlsx", "reviewers", "playground", "meetings/room?id=room"),
)
_LISTS = (
    "approvals",
    "audit",
    "audit/export",
    "intents/trust",
    "gaps",
    "answers",
    "documents",
    "rooms",
)


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


class Tour:
    def __init__(self, ours: Site, scale: int) -> None:
        self.site = ours
        self.scale = scale
        pages = sorted((ours.config.parent / "docs").rglob("*.md"))
        blocks = [
            block for page in pages for block in formats.read(".md", page.read_bytes()).blocks
        ]
        prose = [block.text for block in blocks if block.kind == "paragraph"]
        said = [text for block in prose for text in sentences(block) if 40 < len(text) < 160]
        random.Random(0).shuffle(said)
        self.sentences = itertools.cycle(said)
        self.held: list[str] = []
        self.questions: dict[str, str] = {}
        self.approved: list[str] = []
        self.http = httpx.Client(trust_env=False, timeout=60, follow_redirects=True)

    def text(self, count: int = 1) -> str:
        return " ".join(itertools.islice(self.sentences, count))

    def call(self, method: str, path: str, **how: object) -> httpx.Response:
        return self.http.request(method, path, **how).raise_for_status()

    def signed(self, route: Route, request: samples.Json) -> httpx.Response:
        body = samples.serialise(request)
        headers = {SIGNATURE_HEADER: sign(site.SECRET, body)}
        reply = self.call("POST", route.path, content=body, headers=headers)
        assert reply.headers["x-gateway-outcome"] != "unavailable"
        return reply

    def ask(self, text: str, user: str | None = None) -> httpx.Response:
        user = user or uuid.uuid4().hex
        return self.signed(
            Route.KNOWLEDGE, samples.knowledge(TENANT, user, text, user, locale="en")
        )

    def say(self, text: str, room: str | None = None) -> None:
        user = uuid.uuid4().hex
        request = samples.assistant(TENANT, room or user, text, user, locale="en")
        self.signed(Route.ASSISTANT, request)

    def announce(self) -> None:
        now, about = int(time.time() * 1000), {"tenantId": TENANT, "roomId": "room"}
        body = json.dumps({"id": uuid.uuid4().hex, "type": events.JOINED, "ts": now} | about)
        signature = events.sign_event(site.SECRET, str(now), body.encode())
        headers = {SIGNATURE_HEADER: signature, events.TIMESTAMP_HEADER: str(now)}
        self.call("POST", events.EVENTS_PATH, content=body, headers=headers)

    def analyse(self) -> None:
        speech = [(f"Speaker {n % 4}", self.text()) for n in range(20 * self.scale)]
        request = samples.analysis(TENANT, "room", speech, "en")
        rules = (samples.rule(f"r{n}", "phrase", f"secret plan {n}") for n in range(9 * self.scale))
        request["policy"]["rules"] += rules
        self.signed(Route.ANALYSIS, request)

    def run(self) -> Iterator[Timing]:
        command = self.site.command
        yield "Command", "`index`, first", seconds(lambda: command("index"))
        yield "Command", "`index`, no change", seconds(lambda: command("index"))
        self.http.headers.update(self.site.reviewer())
        started = time.perf_counter()
        with serve(self.site.config, env=self.site.env) as server, self.http:
            yield "Start-up", "`serve`, to its first reply", time.perf_counter() - started
            self.http.base_url = httpx.URL(server.url)
            for interface, calls in (
                ("Webhook", self.webhooks()),
                ("REST", self.rest()),
                ("Page", self.pages()),
            ):
                for name, work in calls:
                    yield interface, name, seconds(work, _REPEATS)
            for name, work in self.commands(server.url):
                yield "Command", name, seconds(work)

    def webhooks(self) -> Iterator[tuple[str, Callable[[], object]]]:
        while len(self.held) < 100 * self.scale:
            text = f"lawsuit: {self.text()}"[:50]
            self.held.append(self.ask(text).headers["x-gateway-approval"])
            self.questions[self.held[-1]] = text
        yield "question", lambda: self.ask(self.text())
        yield "question of 1 or 10 sentences", lambda: self.ask(self.text(self.scale))
        yield "the same question again", lambda: self.ask("How do I request leave?")
        yield "assistant: command", lambda: self.say("please turn my camera off")
        yield "assistant: dictation", lambda: self.say(f"send to the chat: {self.text(self.scale)}")
        yield "assistant: question", lambda: self.say(f"Is it true that {self.text()}?")
        yield "analysis: 20 or 200 segments, 10 or 91 rules", self.analyse
        yield "assistant: what was decided", lambda: self.say("what did we decide?", "room")
        yield "AGIL's event", self.announce

    def rest(self) -> Iterator[tuple[str, Callable[[], object]]]:
        def batch() -> None:
            decisions = [
                {"approvalId": self.held.pop(), "action": "reject"} for _ in range(5 * self.scale)
            ]
            self.call("POST", "/api/v1/approvals/batch", json={"decisions": decisions})

        def approve() -> None:
            edit = {"editedContent": self.text(), "reusable": True}
            self.approved.append(self.held.pop())
            self.call("POST", f"/api/v1/approvals/{self.approved[-1]}/approve", json=edit)

        def withdraw() -> None:
            self.call("POST", f"/api/v1/approvals/{self.approved.pop()}/withdraw", json={})

        def push() -> None:
            path = f"/api/v1/documents/pushed/{uuid.uuid4().hex}.md"
            self.call("PUT", path, json={"text": self.text(20 * self.scale)})

        yield "approve with an edit", approve
        verified = (self.questions[item] for item in list(self.approved))
        yield "a question that this answers", lambda: self.ask(next(verified))
        yield "withdraw", withdraw
        yield "batch of 5 or 50", batch
        yield "`PUT` a document of 20 or 200 sentences", push
        yield (
            "`GET passages`",
            lambda: self.call("GET", "/api/v1/passages", params={"q": self.text()}),
        )
        yield "`GET approvals/ID`", lambda: self.call("GET", f"/api/v1/approvals/{self.held[0]}")
        for path in (*_LISTS, "rooms/room"):
            yield f"`GET {path}`", lambda path=path: self.call("GET", f"/api/v1/{path}")

    def pages(self) -> Iterator[tuple[str, Callable[[], object]]]:
        def submit(path: str, action: str, **fields: str) -> httpx.Response:
            token = re.search(r'name="csrf" value="([^"]+)"', self.call("GET", path).text)[1]
            return self.call("POST", path, data={"csrf": token, "do": action, **fields})

        link = httpx.URL(self.site.command("users", "link", "admin").split()[-1]).path
        password = uuid.uuid4().hex
        submit(link, "set", password=password, again=password)
        status = httpx.URL(self.ask("Who pays a fine?").json()["citations"][0]["url"]).path
        yield "status page", lambda: self.call("GET", status)
        assert self.call("GET", "/console/").url.path == "/console/", "not signed in"
        yield "`/console/items/ID`", lambda: self.call("GET", f"/console/items/{self.held[0]}")
        meeting = self.call("GET", "/api/v1/rooms/room").json()["meetingId"]
        for path in (
            *(f"/console/{page}" for page in _PAGES),
            *(f"/console/meetings/minutes?format={each}&meeting={meeting}" for each in FORMATS),
            "/readyz",
            "/openapi.json",
        ):
            yield f"`{path.partition('&')[0]}`", lambda path=path: self.call("GET", path)
        scraper = {"authorization": f"Bearer {site.SECRET}"}
        yield "`/metrics`", lambda: self.call("GET", "/metrics", headers=scraper)

    def commands(self, url: str) -> Iterator[tuple[str, Callable[[], object]]]:
        command, folder = self.site.command, self.site.config.parent
        questions = "\n".join(self.text() for _ in range(10 * self.scale))
        yield "`search`, 10 or 100 questions", lambda: command("search", "--json", stdin=questions)
        for name, arguments in {
            "--help": (),
            "send": ("knowledge", self.text(), "--url", url),
            "check": (url, "--tenant", TENANT),
            "explain": (self.text(),),
            "users": ("list",),
            "backup": (str(folder / "backup.db"),),
            "erase": ("--room", "room"),
            "models": ("--encoders-only",),
        }.items():
            yield f"`{name}`", lambda n=name, a=arguments: command(n, *a)


@click.command(help=__doc__)
@click.argument("pages", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(pages: Path) -> None:
    files, runs = sorted(pages.rglob("*.md")), []
    for scale in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            ours = site.empty(Path(folder), more=_PUSH, AGIL_WEBHOOK_GATEWAY=site.SECRET)
            for number, file in enumerate(files[:: 10 // scale]):
                shutil.copyfile(file, f"{folder}/docs/{number}.md")
            runs.append(list(Tour(ours, scale).run()))
    print("| Interface | Feature | Small, ms | Ten times, ms |\n|---|---|---|---|")
    for (interface, feature, small), (_, _, large) in zip(*runs, strict=True):
        print(f"| {interface} | {feature} | {small * 1000:,.0f} | {large * 1000:,.0f} |")


if __name__ == "__main__":
    main()
