"""A generated company behind the real `Review`, with drafts made here instead of by search."""

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from gateway.accounts.management import Accounts
from gateway.accounts.reviewers import Reviewer, Role
from gateway.accounts.tokens import Tokens
from gateway.config import Settings
from gateway.delivery import Outbox
from gateway.drafts import Draft, Engine, Found, Passage, Question, ReviewMode, Verdict
from gateway.people import People
from gateway.review import Review
from gateway.review.context import Context
from gateway.review.screening import screened
from gateway.scoped_index import ScopedIndex
from gateway.storage import Database
from gateway.storage.migrations import migrate
from rag_index import Index
from rag_index.access import EVERYONE, Audience
from rag_index.documents import Block, Document
from rag_index.encoders import load
from rag_index.stores import open_store

TENANT = "acme"
PEOPLE = [f"person{number}" for number in range(400)]
PAGES = {"hr": 38, "legal": 15, "it": 75, "office": 38, "sales": 60}
FACTS = 8
"""Sentences on a page. A question asks for one of them."""


def fact(namespace: str, page: int, number: int) -> str:
    return f"Rule {number} of {namespace} page {page} says what an employee does in this case."


@cache
def document(namespace: str, page: int) -> Document:
    text = " ".join(fact(namespace, page, number) for number in range(FACTS))
    title, blocks = f"{namespace} {page}", (Block("paragraph", text),)
    return Document(TENANT, namespace, str(page), title, Audience.of([EVERYONE]), blocks)


@contextmanager
def indexed() -> Iterator[tuple[Index, Path]]:
    """The company's pages, and a scratch folder with its directory."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        rows = "".join(f"{person},staff\n" for person in PEOPLE)
        (folder / "people.csv").write_text(f"user_id,groups\nreviewer,staff\n{rows}")
        with closing(Index(open_store(folder / "index.db"), load(threads=1))) as index:
            index.put(document(ns, page) for ns, count in PAGES.items() for page in range(count))
            yield index, folder


@dataclass(frozen=True)
class Ask:
    person: str
    text: str
    pages: Sequence[tuple[str, int]]
    fact: int
    confidence: float


class Company:
    def __init__(
        self,
        index: Index,
        folder: Path,
        location: Path | str,
        modes: Mapping[str, ReviewMode],
        rules: Mapping[str, Any],
        seed: int = 0,
    ) -> None:
        sources = [
            {"namespace": ns, "name": ns, "push": True, "audience": ["staff"], "review": mode}
            for ns, mode in modes.items()
        ]
        tenant = {"trust_user_ids": True, "directory": folder / "people.csv", "sources": sources}
        settings = Settings.model_validate({"tenants": {TENANT: tenant}, "review": rules})
        self.now = 1_800_000_000.0
        self.db = Database(location)
        migrate(self.db)
        self._scoped_index, self._people = ScopedIndex(settings, index), People(settings)
        embedder, outbox = index.encoders.embedder, Outbox(settings, self.clock)
        parts = self._scoped_index, self._people, embedder, outbox
        self.review = Review(
            Context(settings, self.db, *parts, self.clock), random.Random(seed).random
        )
        self.tokens = Tokens(settings, self.db, self.clock)
        self.accounts = Accounts(settings, self.db, self.clock)
        self.admin = self.accounts.add(None, Reviewer("admin", TENANT, Role.ADMIN))
        # No intents are defined, so nothing reads the question's vector.
        self._vector = np.zeros(embedder.dimension, np.float32)

    def clock(self) -> float:
        return self.now

    def ask(self, ask: Ask) -> Verdict:
        documents = [document(*page) for page in ask.pages]
        states = self._scoped_index.states(TENANT, [each.info.id for each in documents])
        passages = tuple(
            Passage(states[each.info.id], (), each.blocks[0].text, "", 1.0) for each in documents
        )
        sentence = fact(*ask.pages[0], ask.fact)
        draft = Draft(sentence, ask.confidence, Engine.local("extractive"), passages, (sentence,))
        found = Found(passages, ask.confidence, self._vector)
        asker = self._people.identify(TENANT, ask.person)
        question = Question(TENANT, "knowledge", "", asker, ask.text, "en", self.now, ask.person)
        inquiry = screened(self.review.triggers, question, found, draft)
        with self.db.write(durable=False) as conn:
            return self.review.submissions.submit(conn, inquiry)
