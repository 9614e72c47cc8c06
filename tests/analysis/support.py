"""The analysis route with real review and storage, called as the pipeline calls it."""

import itertools
import json
import random
from types import SimpleNamespace

import sqlalchemy as sa

from gateway import erasure
from gateway.accounts.reviewers import Reviewer, Role
from gateway.analysis import Analysis
from gateway.config import Settings
from gateway.contract import AnalysisRequest, AnalysisResponse, encode, parse
from gateway.delivery import Outbox
from gateway.llm import Llm
from gateway.people import People
from gateway.review import Review
from gateway.review.context import Context
from gateway.runtime import Deadline
from gateway.scoped_index import ScopedIndex
from gateway.storage.tables.base import metadata
from gateway.storage.tables.outbox import outbox
from gateway.workers import Workers
from prompts import Prompts

TENANT = "acme"
ADMIN = Reviewer("root", TENANT, Role.ADMIN)
NAMES = {"ivan": "Иван Петров", "olga": "Ольга Смирнова", "tom": "Tom Baker", "guest": "Guest"}
CARD = "4111 1111 1111 1111"

_serial = itertools.count(1)


def segment(text, speaker="ivan", **fields):
    number = next(_serial)
    return {
        "id": f"s{number}",
        "participantId": speaker,
        "participantName": NAMES.get(speaker, speaker),
        "text": text,
        "start": 10.0,
        "end": 10.0,
        "ts": 1_800_000_000_000 + 1000 * number,
        **fields,
    }


def message(text, speaker="olga"):
    number = next(_serial)
    ts = 1_800_000_000_000 + 1000 * number
    return {"id": f"m{number}", "fromName": NAMES[speaker], "text": text, "ts": ts}


def rule(type_, pattern="", **fields):
    named = {"id": f"r{next(_serial)}", "name": f"A {type_} rule", "severity": "warn"}
    return {**named, "type": type_, "pattern": pattern, **fields}


def request(*said, rules=(), chat=(), policy="", present=("ivan", "olga", "tom"), **fields):
    segments = [segment(line) if isinstance(line, str) else line for line in said]
    for at in reversed(range(len(said) - 1)):
        if isinstance(said[at], str):  # It was made after the given segments that follow it.
            segments[at]["ts"] = min(segments[at]["ts"], segments[at + 1]["ts"])
    return AnalysisRequest.model_validate(
        {
            "requestId": f"q{next(_serial)}",
            "tenantId": TENANT,
            "roomId": "room",
            "locale": "en",
            "participants": [{"id": p, "name": NAMES.get(p, p), "role": "guest"} for p in present],
            "segments": segments,
            "chat": list(chat),
            "policy": {"rules": list(rules), "policyText": policy},
            **fields,
        }
    )


class Desk:
    """One replica."""

    def __init__(self, db, clock, encoders, llm=None, events=True, **analysis):
        hook = {"url": "http://127.0.0.1:9/events", "secrets": ["HOOK"], "events": ["meeting.*"]}
        tenant = {"analysis": analysis, "delivery": {"webhooks": [hook] * events}}
        self.settings = Settings(
            tenants={TENANT: tenant, "other": {}}, **({"llm": llm} if llm else {})
        )
        self.db, self.clock, self.workers = db, clock, Workers(2)
        self.llm = Llm(llm) if llm else None
        box, people = Outbox(self.settings, clock), People(self.settings, db, clock)
        # Meeting items cite no documents, and match no questions.
        scoped_index = ScopedIndex(
            self.settings, SimpleNamespace(encoders=SimpleNamespace(matcher=None))
        )
        embedder, speech = encoders.embedder, encoders.speech
        self.review = Review(
            Context(self.settings, db, scoped_index, people, embedder, box, clock), random.random
        )
        self.analysis = Analysis(
            self.settings, db, self.workers, speech, self.llm, Prompts(), self.review, box, clock
        )

    async def prepare(self, batch, seconds=30):
        self.clock.advance(1)
        return await self.analysis.prepare(batch, Deadline.after(seconds))

    async def commit(self, settle):
        """The reply's body, as AGIL would read it."""
        self.last = await self.db.run(settle.commit)
        return parse(AnalysisResponse, encode(self.last.body))

    async def send(self, *said, seconds=30, **fields):
        return await self.commit(await self.prepare(request(*said, **fields), seconds))

    async def run_jobs(self):
        for job in self.analysis.jobs():
            await job.run()

    def room(self, room="room", meeting=None):
        return self.analysis.rooms.read(ADMIN, room, meeting)

    def erase(self, **whose):
        self.clock.advance(1)
        erasure.erase(self.settings, self.db, self.clock, TENANT, **whose)

    def events(self, type_):
        with self.db.read() as conn:
            bodies = conn.scalars(sa.select(outbox.c.body).where(outbox.c.type == type_))
            return [json.loads(body)["data"] for body in bodies]

    def everything_stored(self):
        with self.db.read() as conn:
            return str([conn.execute(table.select()).all() for table in metadata.sorted_tables])

    async def aclose(self):
        self.workers.close()
        if self.llm:
            await self.llm.aclose()
