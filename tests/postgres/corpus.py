"""A made-up corpus with the statistics of text: a few words everywhere, and most of them rare."""

import numpy as np

from rag_index.access import Audience, Scope
from rag_index.documents import Block, Document
from rag_index.passages import Passage
from rag_index.stores.base import IndexedPassage, Query, Windows

EMBEDDER, DIMENSION = "made-up", 16


def unit(rows):
    return (rows / np.linalg.norm(rows, axis=-1, keepdims=True)).astype(np.float32)


def some_terms(random, count):
    return [f"слово{number}" for number in random.zipf(1.3, count) % 2000]


def document(name, terms, vectors, audience=("everyone",), collection="acme"):
    blocks = (Block("paragraph", name),)
    info = Document(collection, "wiki", name, name, Audience.of(audience), blocks).info
    windows = Windows([f"{name}/{number}" for number in range(len(vectors))], unit(vectors))
    return {info: [IndexedPassage(Passage((), "", blocks), terms, windows)]}


def corpus(size):
    """One document in a hundred is for `group:few`, and the rest for `group:many`."""
    random, documents = np.random.default_rng(0), {}
    for number in range(size):
        documents |= document(
            f"page{number}",
            some_terms(random, random.integers(5, 60)),
            random.normal(size=(random.integers(1, 3), DIMENSION)),
            ["group:many" if number % 100 else "group:few"],
        )
    return documents


def fill(store, documents):
    assert store.activate(EMBEDDER, DIMENSION)
    store.put(EMBEDDER, documents)
    return store


def scope(*reader):
    return Scope("acme", frozenset({"wiki"}), frozenset({"everyone", *reader}))


def query(terms=(), vector=None, limit=10):
    vector = np.ones(DIMENSION) if vector is None else vector
    return Query(EMBEDDER, unit(vector), list(dict.fromkeys(terms)), limit)


def paths(store, reader, asked):
    return {found.document.path for found in store.candidates(reader, asked)[0]}
