"""Latency, indexing rate and memory beside Haystack's, taken in turns so that noise hits both."""

import tempfile
import time
from collections.abc import Iterable, Sequence
from contextlib import closing
from os import getpid
from pathlib import Path
from subprocess import check_output

import numpy as np
from tokenizers import Tokenizer

from benchmarks.search import haystack
from benchmarks.search.quality import table
from benchmarks.search.sets import QuestionSet
from rag_index import Index, excerpt
from rag_index.encoders import load, prepare
from rag_index.encoders.manifest import TOKENIZER, Manifest
from rag_index.passages import cut
from rag_index.stores import open_store


def compare(sets: Sequence[QuestionSet], work: Path, timed: int) -> None:
    seconds: dict[str, list[tuple[float, float]]] = {}
    corpora = {questions.collection: questions for questions in sets}
    our_indexing = their_indexing = 0.0
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Index(open_store(Path(folder, "index.db")), load(device="cpu"))) as index,
        closing(haystack.Haystack(work)) as peer,
    ):
        for collection, corpus in corpora.items():
            their_indexing += peer.index(collection, haystack.texts(corpus))
            started = time.perf_counter()
            index.put(corpus.documents)
            our_indexing += time.perf_counter() - started
            for questions in sets:
                if questions.collection == collection:
                    warm_up, *cases = questions.sample(timed + 1).cases
                    _turn(index, peer, questions, warm_up.question)
                    seconds[questions.name] = [
                        _turn(index, peer, questions, case.question) for case in cases
                    ]
        our_memory, their_memory = _megabytes(getpid()), _megabytes(peer.process.pid)

    seconds["Pooled"] = [turn for turns in seconds.values() for turn in turns]
    table(
        "Set | Ours, ms (median / p95) | Haystack | Times faster",
        (_latencies(name, turns) for name, turns in seconds.items()),
    )
    documents = [document for corpus in corpora.values() for document in corpus.documents]
    ours = _tokens(
        window for d in documents for passage in cut(d) for window in passage.windows(d.title)
    )
    theirs = _tokens(
        text for corpus in corpora.values() for text in haystack.texts(corpus).values()
    )
    table(
        "Measure | Ours | Haystack | Ratio",
        (
            (name, round(us), round(them), f"{us / them:.2f}")
            for name, us, them in (
                ("Tokens embedded", ours, theirs),
                ("Tokens indexed a second", ours / our_indexing, theirs / their_indexing),
                ("Resident memory, MB", our_memory, their_memory),
            )
        ),
    )


def _turn(
    index: Index, peer: haystack.Haystack, questions: QuestionSet, question: str
) -> tuple[float, float]:
    theirs = peer.ask(question)
    time.sleep(0.05)  # torch's threads spin for a while after their work
    scope = questions.scope(questions.paths)
    started = time.perf_counter()
    excerpt(index.search(scope, question))
    return time.perf_counter() - started, theirs


def _latencies(name: str, turns: Sequence[tuple[float, float]]) -> Sequence[object]:
    ours, theirs = np.percentile(turns, [50, 95], axis=0).T * 1000
    return (
        name,
        *("{:.0f} / {:.0f}".format(*each) for each in (ours, theirs)),
        "{:.1f} / {:.1f}".format(*(theirs / ours)),
    )


def _tokens(texts: Iterable[str]) -> int:
    """What the embedder reads of the texts, without padding."""
    folder, _ = prepare()
    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
    tokenizer.enable_truncation(Manifest.read(folder).max_tokens)
    return sum(len(tokenizer.encode(text)) for text in set(texts))


def _megabytes(pid: int) -> float:
    return int(check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1024
