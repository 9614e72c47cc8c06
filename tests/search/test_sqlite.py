import random
from dataclasses import replace

import numpy as np
import pytest

from rag_index import Index
from rag_index.access import Audience
from rag_index.passages import cut
from rag_index.stores import StoreError, open_store
from rag_index.stores.base import IndexedPassage, Query, Windows
from rag_index.stores.sqlite import memory_index
from tests.search.pages import LEAVE, VPN, page, scope, titles


def test_a_server_follows_an_index_that_was_deleted_and_made_again(tmp_path, encoders):
    server = Index(open_store(tmp_path / "index.db"), encoders)
    server.put([LEAVE])
    assert titles(server.search(scope(), "leave")) == ["Отпуск"]
    (tmp_path / "index.db").unlink()
    Index(open_store(tmp_path / "index.db"), encoders).put([VPN])
    assert titles(server.search(scope(), "leave")) == ["VPN"]


def test_a_file_that_is_no_index_is_named(tmp_path):
    (tmp_path / "index.db").write_text("not a database " * 100)
    with pytest.raises(StoreError, match=r"index\.db cannot be used"):
        open_store(tmp_path / "index.db")


def test_a_store_that_followed_every_change_agrees_with_one_just_opened(tmp_path, monkeypatch):
    monkeypatch.setattr(memory_index, "_SLAB_PASSAGES", 16)
    rng, vectors = random.Random(0), np.random.default_rng(0)
    store = open_store(tmp_path / "index.db")
    store.activate("e", 8)

    def entry(passage):
        rows = vectors.normal(size=(rng.randint(1, 3), 8)).astype(np.float32)
        return IndexedPassage(
            passage, rng.choices("abcdefg", k=4), Windows(["k"] * len(rows), rows)
        )

    for step in range(80):
        lines = [line for n in range(rng.randint(0, 9)) for line in (f"# {n}", f"Text {step}")]
        document = replace(page(str(rng.randrange(12)), *lines), fingerprint=str(step))
        match rng.randrange(5):
            case 0:
                store.delete("acme", [document.info.id])
            case 1:
                store.restrict("acme", {document.info.id: Audience.of(["group:hr"])})
            case _:
                store.put("e", {document.info: [entry(passage) for passage in cut(document)]})
        query = Query("e", vectors.normal(size=8).astype(np.float32), ["a", "b"], 3)
        fresh = open_store(tmp_path / "index.db")
        (ours, counted), (theirs, recounted) = (
            each.candidates(scope(), query) for each in (store, fresh)
        )
        fresh.close()
        assert [(c.document, c.passage) for c in ours] == [(c.document, c.passage) for c in theirs]
        assert counted == recounted
