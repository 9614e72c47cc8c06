"""Search at 1,000 and 100,000 passages: `python -m benchmarks.search.scale DATA`.

The corpus is scale-vkcloud-docs, repeated to reach the size. A copy reuses its original's vectors
and differs from it by a mark, so that it counts as another passage.
"""

import argparse
import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.search import episodes, quality, sets
from rag_index import Index
from rag_index.access import EVERYONE, Audience, Scope
from rag_index.documents import Block, DocumentInfo, document_id
from rag_index.encoders import Encoders, Floats, Reranker, load
from rag_index.stores import Store, open_store
from rag_index.stores.base import IndexedPassage

_SMALL, _LARGE = 1_000, 100_000
_COLLECTION = _SOURCE = "scale"
_FEW, _ALL = (
    Scope(_COLLECTION, frozenset({_SOURCE}), frozenset(reader))
    for reader in ({"group:few"}, {"group:few", EVERYONE})
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, default=Path("build/search"))
    parser.add_argument("--synced", type=Path, help="an index.db that already holds the corpus")
    parser.add_argument("--timed", type=int, default=100, help="questions")
    parser.add_argument("--confidence", type=int, default=100, help="questions in each set")
    options = parser.parse_args()

    encoders = load(device="cpu")
    small, large = (open_store(options.work / f"scale-{size}.db") for size in (_SMALL, _LARGE))
    if not large.counts():
        synced = options.synced or _embed(options.data, options.work / "corpus.db", encoders)
        _grow(open_store(synced), small, large, encoders)
    faq = [row["question"] for row in sets.rows(options.data / "vkcloud-faq-ru/questions.jsonl")]
    if options.timed:
        asked = random.Random(0).sample(faq, options.timed)
        _time(small, large, encoders, asked)
    if options.confidence:
        _confidence(options.data, options.work, options.confidence)


def _embed(data: Path, path: Path, encoders: Encoders) -> Path:
    index = Index(open_store(path), encoders)
    documents = sets.tree(data / "scale-vkcloud-docs/tree", _COLLECTION)
    while batch := list(islice(documents, 50)):
        index.put(batch)
    return path


def _grow(corpus: Store, small: Store, large: Store, encoders: Encoders) -> None:
    """The first thousand passages are the small index, and all that `group:few` may read."""
    embedder = encoders.embedder
    for store in (small, large):
        store.activate(embedder.identity, embedder.dimension)
    size, batch = 0, {}
    for info, entries in _copies(corpus):
        if size < _SMALL:
            info = replace(info, audience=Audience.of(["group:few"]))
            small.put(embedder.identity, {info: entries})
        batch[info] = entries
        size += len(entries)
        if len(batch) == 500 or size >= _LARGE:
            large.put(embedder.identity, batch)
            batch.clear()
        if size >= _LARGE:
            return


def _copies(corpus: Store) -> Iterator[tuple[DocumentInfo, list[IndexedPassage]]]:
    (collection,) = {collection for collection, _ in corpus.counts()}
    originals = corpus.listing(collection, None, None, None)  # by id, which is a random order
    for copy in count():
        mark = (Block("paragraph", f"({copy})"),) if copy else ()
        for original in originals:
            path = f"{copy}/{original.path}"
            info = replace(
                original,
                id=document_id(_COLLECTION, _SOURCE, path),
                collection=_COLLECTION,
                source=_SOURCE,
                path=path,
                audience=Audience.of([EVERYONE]),
            )
            entries = corpus.export(collection, [original.id])[original]
            yield (
                info,
                [
                    replace(
                        entry, passage=replace(entry.passage, blocks=entry.passage.blocks + mark)
                    )
                    for entry in entries
                ],
            )


class _Stopwatch:
    """The reranker's time depends on whether the answer is there, and not on the index's size."""

    def __init__(self, reranker: Reranker) -> None:
        self._reranker, self.identity, self.seconds = reranker, reranker.identity, 0.0

    def score(self, question: str, texts: Sequence[str]) -> Floats:
        started = time.perf_counter()
        logits = self._reranker.score(question, texts)
        self.seconds += time.perf_counter() - started
        return logits


def _time(few: Store, many: Store, encoders: Encoders, questions: Sequence[str]) -> None:
    reranker = _Stopwatch(encoders.reranker)
    small, large = (Index(store, replace(encoders, reranker=reranker)) for store in (few, many))
    setups = {
        "1,000 passages": (small, _ALL),
        "100,000 passages": (large, _ALL),
        "100,000, of which the asker may read 1%": (large, _FEW),
    }
    started = time.perf_counter()
    large.search(_ALL, "warm up")
    print(f"\nThe first search, which loads the vectors: {time.perf_counter() - started:.1f} s")
    seconds: dict[str, list[tuple[float, float]]] = {name: [] for name in setups}
    same = []
    for turn, question in enumerate(questions):
        results = {}
        # Whichever goes first reads the terms from disk for the others, so the order rotates.
        for name in np.roll(list(setups), turn).tolist():
            index, scope = setups[name]
            started, reranker.seconds = time.perf_counter(), 0.0
            results[name] = index.search(scope, question)
            taken = time.perf_counter() - started
            seconds[name].append((taken, taken - reranker.seconds))
        alone, _, filtered = (results[name] for name in setups)
        same.append((alone.hits, alone.confidence) == (filtered.hits, filtered.confidence))
    figures = {
        name: np.percentile(taken, [50, 95], axis=0) * 1000 for name, taken in seconds.items()
    }
    base = figures["1,000 passages"][0, 0]
    quality.table(
        "Index | Median, ms | p95 | Median against 1,000 | Median without reranking, ms",
        (
            (name, round(median), round(p95), f"{median / base:.2f}", f"{finding:.1f}")
            for name, ((median, finding), (p95, _)) in figures.items()
        ),
    )
    print(f"\nThe 1% asker has the hits and confidence of the small index for {fmean(same):.0%}")


def _confidence(data: Path, work: Path, sample: int) -> None:
    """The reported sets, hidden among the 100,000. The FAQ is in the corpus, so it is left out."""
    with episodes.remembering_index(work, None, work / f"scale-{_LARGE}.db") as index:
        alone = [each.sample(sample) for each in sets.reported(data) if "faq" not in each.name]
        among = [each.among(_COLLECTION, _SOURCE) for each in alone]
        for own, hidden in zip(alone, among, strict=True):
            episodes.fill(index, own)
            if not index.lookup(_COLLECTION, [hidden.documents[0].info.id]):
                index.put(hidden.documents)
        quality.table(
            f"Condition | {quality.CONFIDENCE}",
            (
                quality.confidence_row(name, *quality.trials(index, asked))
                for name, asked in (("Alone", alone), ("Among 100,000 passages", among))
            ),
        )


if __name__ == "__main__":
    main()
