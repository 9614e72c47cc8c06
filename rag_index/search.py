"""One search: candidates, scores, reranking and confidence."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from urllib.parse import quote, urldefrag

from rag_index.access import Scope
from rag_index.calibration import Calibration
from rag_index.confidence import Evidence, gather
from rag_index.documents import DocumentInfo
from rag_index.editions.choice import Choice, Standing
from rag_index.encoders import Encoders, Floats
from rag_index.passages import Passage
from rag_index.reading import read
from rag_index.reranking import rerank
from rag_index.scoring import Wording, score
from rag_index.stores.base import Query, Store
from rag_index.text import terms, words

_CANDIDATES = 32
"""Taken by terms, and as many again by vector."""
_MAX_QUESTION_CHARS = 2000
_MAX_TERMS = 48
_RELEVANT = 0.1
"""On the fitting sets, four right answers in a hundred have less confidence."""


@dataclass(frozen=True, slots=True)
class Hit:
    document: DocumentInfo
    passage: Passage
    score: float
    """Orders the hits of one search, and means nothing else."""

    @property
    def headings(self) -> tuple[str, ...]:
        return self.passage.headings

    @property
    def text(self) -> str:
        return self.passage.text

    @property
    def url(self) -> str:
        """The document's URL, leading to this passage. Empty if the document has none."""
        if not (self.document.url and self.passage.anchor):
            return self.document.url
        return f"{urldefrag(self.document.url).url}#{quote(self.passage.anchor, safe='=%/:()')}"


@dataclass(frozen=True, slots=True)
class SearchResult:
    hits: tuple[Hit, ...]
    """Best first."""
    confidence: float
    """The probability that the first hit answers the question. Zero if not `calibrated`."""
    calibrated: bool
    relevant: bool
    """False when the first hit is not worth a person's time to check."""
    vector: Floats = field(compare=False, repr=False)
    """The question's embedding."""
    evidence: Evidence | None = None
    """What the confidence was computed from."""
    sentence_odds: tuple[float, ...] = field(default=(), repr=False)
    """For each sentence of the first hit, the probability that it is the one that answers."""
    standing: Standing = "in force"
    """Of the first hit's edition. A doubtful one is not in force, and has no readable stand-in."""
    rivals: tuple[Hit, ...] = ()
    """The same place in documents that may be later editions than the first hit's."""


@dataclass(frozen=True, slots=True)
class Request:
    scope: Scope
    question: str
    limit: int
    depth: int | None
    without: Collection[str]
    today: date


def search(
    store: Store, encoders: Encoders, calibration: Calibration | None, request: Request
) -> SearchResult:
    scope, limit, question = request.scope, request.limit, request.question[:_MAX_QUESTION_CHARS]
    vector = encoders.embedder.embed([question], "query")[0]
    asked = list(dict.fromkeys(terms(question)))[:_MAX_TERMS]
    candidates, statistics = store.candidates(
        scope, Query(encoders.embedder.identity, vector, asked, max(_CANDIDATES, limit))
    )
    choice = Choice(question, request.today, partial(_readable, store, scope))
    candidates = choice.among([c for c in candidates if c.document.id not in request.without])
    if not candidates or not words(question):
        return SearchResult((), 0.0, calibration is not None, False, vector)

    wording = Wording.of(statistics, candidates)
    scored = score(candidates, wording, statistics.mean_length, vector)
    ranking = rerank(encoders.reranker, question, scored, request.depth)
    reading = read(encoders.reranker, question, wording, ranking.entries[0].scored.candidate)
    evidence = gather(question, ranking, reading)
    confidence = calibration.probability(evidence) if calibration else 0.0
    hits = tuple(
        Hit(entry.scored.candidate.document, entry.scored.candidate.passage, entry.total)
        for entry in ranking.entries[:limit]
    )
    # Without a calibration nobody can tell, so a person is left to judge.
    relevant = calibration is None or confidence >= _RELEVANT
    editions = choice.standing(hits[0].document), _rivals(store, choice, hits[0])
    return SearchResult(
        hits,
        confidence,
        calibration is not None,
        relevant,
        vector,
        evidence,
        reading.odds,
        *editions,
    )


def _readable(store: Store, scope: Scope, ids: Collection[str]) -> list[DocumentInfo]:
    return [
        document
        for document in (store.lookup(scope.collection, ids).values() if ids else ())
        if document.source in scope.sources and document.audience.admits(scope.reader)
    ]


def _rivals(store: Store, choice: Choice, best: Hit) -> tuple[Hit, ...]:
    own = set(terms(best.text))
    return tuple(
        Hit(rival, max(passages, key=lambda p: len(own.intersection(terms(p.text)))), best.score)
        for rival in choice.rivals(best.document)
        if (passages := store.passages(rival.collection, rival.id))
    )
