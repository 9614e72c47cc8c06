"""The companies and public sets that the adapter is trained on."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.search import sets
from rag_index.companies import Asked, Company
from rag_index.documents import Document
from rag_index.evaluation import Case

_HANDBOOK = "handbook-tts-en"


def companies(data: Path) -> Iterator[Company]:
    for file in sorted(Path(__file__).parent.glob("companies/*/questions.jsonl")):
        is_public = file.parent.name == _HANDBOOK
        yield Company.read(file.parent, data / _HANDBOOK / "tree" if is_public else None)
    for each in sets.for_training(data):
        documents = tuple(_in_one_source(each.name, page) for page in each.documents)
        yield Company(each.name, documents, tuple(map(_asked, each.cases)))


def _in_one_source(collection: str, document: Document) -> Document:
    return replace(document, collection=collection, source="docs")


def _asked(case: Case) -> Asked:
    answer = ("||".join(case.answers),) if case.answers else ()
    return Asked((case.question,), "".join(case.paths[:1]), case.answers[:1], answer)
