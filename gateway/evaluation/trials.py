"""Asking the questions again, from a file or from reviewers' decisions."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gateway.drafts import Asker
from gateway.review.approvals import items
from gateway.scoped_index import ScopedIndex
from gateway.storage import Database
from gateway.storage.tables.review import approvals
from rag_index import Index, SearchResult
from rag_index.access import Scope
from rag_index.confidence import Evidence
from rag_index.documents import DocumentInfo
from rag_index.evaluation import Case, Trial
from rag_index.understanding import Glossary

_LATEST_DECISIONS = 2000


@dataclass(frozen=True, slots=True)
class Attempt:
    question: str
    kind: str
    """`answerable`, `unanswerable`, or `removed` when the right documents were left out."""
    trial: Trial
    evidence: Evidence | None
    found: str
    """The path of the first hit."""


@dataclass(frozen=True, slots=True)
class Decision:
    question: str
    asker: Asker
    document_id: str
    version: str
    approved: bool


def attempts(
    index: Index, scope: Scope, glossary: Glossary, case: Case, documents: Sequence[DocumentInfo]
) -> Iterator[Attempt]:
    """Ask as things are, and again without the right documents, as if nobody had written them."""
    result = index.search(scope, case.question, limit=1, glossary=glossary)
    kind = "answerable" if case.answerable else "unanswerable"
    yield _attempt(case.question, kind, Trial.of(case, result), result)
    if case.paths:
        right = {document.id for document in documents if document.path in case.paths}
        result = index.search(scope, case.question, limit=1, without=right, glossary=glossary)
        yield _attempt(case.question, "removed", Trial.of(Case(case.question), result), result)


def decisions(db: Database, tenant: str) -> list[Decision]:
    """Drafts approved as they stood, or rejected. An edit says neither."""
    with db.read() as conn:
        decided = items.find(
            conn,
            time.time(),
            approvals.c.tenant == tenant,
            approvals.c.kind == items.Kind.ANSWER,
            approvals.c.status.in_([items.Status.APPROVED, items.Status.REJECTED]),
            ~approvals.c.forgotten,
        )[-_LATEST_DECISIONS:]
        texts = items.texts_of(conn, decided)
    return [
        Decision(
            text.question.text,
            text.question.asker,
            text.draft.passages[0].document.document_id,
            text.draft.passages[0].document.version,
            item.status is items.Status.APPROVED,
        )
        for item in decided
        if (text := texts.get(item.seq)) and text.question and text.draft and text.draft.passages
    ]


def replay(scoped_index: ScopedIndex, tenant: str, decision: Decision) -> Iterator[Attempt]:
    """A decision still counts if the same version of the same document comes first today."""
    result = scoped_index.search(tenant, decision.asker, decision.question, limit=1)
    for hit in result.hits:
        if (hit.document.id, hit.document.version) == (decision.document_id, decision.version):
            trial = Trial(result.confidence, decision.approved)
            yield _attempt(decision.question, "answerable", trial, result)


def _attempt(question: str, kind: str, trial: Trial, result: SearchResult) -> Attempt:
    found = result.hits[0].document.path if result.hits else ""
    return Attempt(question, kind, trial, result.evidence, found)
