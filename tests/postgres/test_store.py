"""What is particular to PostgreSQL. The rules of every store are tested on both engines."""

import itertools
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import psycopg
import pytest
import sqlalchemy as sa

from rag_index.scoring import Wording, rarity, score
from rag_index.stores import StoreError, open_store
from rag_index.stores.postgres.lexemes import tsvector, worth
from rag_index.stores.postgres.vectors import EXACT_PASSAGES
from tests.conftest import fresh_postgres
from tests.postgres.corpus import (
    DIMENSION,
    corpus,
    document,
    fill,
    paths,
    query,
    scope,
    some_terms,
)

DOCUMENTS = corpus(EXACT_PASSAGES + 200)


@pytest.fixture(scope="module")
def large_url():
    with fresh_postgres() as url:
        fill(open_store(url), DOCUMENTS).close()
        yield url


@pytest.fixture
def large(large_url):
    with closing(open_store(large_url)) as store:
        yield store


@pytest.fixture
def store(postgres_url):
    with closing(open_store(postgres_url)) as store:
        yield store


def one_page(name="page", terms=("отпуск",)):
    return document(name, list(terms), np.ones((1, DIMENSION)))


def truly_nearest(reader, asked):
    cosines = {
        info.path: (entry.windows.vectors @ asked.vector).max()
        for info, [entry] in DOCUMENTS.items()
        if info.audience.admits(reader.reader)
    }
    return set(sorted(cosines, key=cosines.get)[-asked.limit :])


@pytest.mark.parametrize("group", ["group:many", "group:few"])
def test_statistics_and_best_term_scores_equal_those_of_sqlite(large, tmp_path, group):
    def best(store, asked):
        found, statistics = store.candidates(scope(group), asked)
        weights = {t: rarity(n, statistics.passages) for t, n in statistics.frequencies.items()}
        wording = Wording(weights, {term: term for term in weights}, frozenset())
        scored = score(found, wording, statistics.mean_length, asked.vector)
        return statistics, sorted(round(each.lexical, 6) for each in scored)[-asked.limit :]

    random = np.random.default_rng(1)
    with closing(fill(open_store(tmp_path / "index.db"), DOCUMENTS)) as sqlite:
        for length in [1, 2, 3, 5, 8, 40] * 4:
            asked = query(some_terms(random, length))
            assert best(large, asked) == best(sqlite, asked)


def test_a_reader_of_one_percent_gets_exactly_their_nearest_passages(large):
    for vector in np.random.default_rng(2).normal(size=(10, DIMENSION)):
        asked = query(vector=vector, limit=5)
        assert paths(large, scope("group:few"), asked) == truly_nearest(scope("group:few"), asked)


def test_a_reader_of_nearly_everything_is_served_by_hnsw_and_sees_nothing_hidden(large, large_url):
    reader, found = scope("group:many"), 0
    for vector in np.random.default_rng(3).normal(size=(10, DIMENSION)):
        asked = query(vector=vector)
        near = paths(large, reader, asked)
        assert not any(int(path.removeprefix("page")) % 100 == 0 for path in near)
        found += len(near & truly_nearest(reader, asked))
    assert found >= 97

    with large._connections.transaction() as conn:  # Counters are kept by each connection.
        conn.execute("SELECT pg_stat_force_next_flush()")
    with large._connections.transaction() as conn:
        [(scans,)] = conn.execute(
            "SELECT idx_scan FROM pg_stat_user_indexes WHERE indexrelname LIKE 'windows_hnsw%'"
        )
    assert scans >= 10


def test_a_graph_walk_that_gives_up_is_followed_by_an_exact_scan(large_url, monkeypatch):
    monkeypatch.setattr("rag_index.stores.postgres.vectors.EXACT_PASSAGES", 0)
    monkeypatch.setattr("rag_index.stores.postgres.vectors.EXACT_SHARE", 0)
    with closing(open_store(f"{large_url}?options=-chnsw.max_scan_tuples%3D1")) as store:
        reader, asked = scope("group:few"), query()
        assert paths(store, reader, asked) == truly_nearest(reader, asked)


def test_the_pruning_query_keeps_every_set_of_terms_that_is_heavy_enough(large_url):
    weights = [("a", 5), ("b", 4), ("c", 2), ("d", 2), ("e", 1)]
    sets = [part for size in range(1, 6) for part in itertools.combinations(weights, size)]
    with psycopg.connect(large_url) as conn:
        for least, depth in itertools.product(range(1, 15), (1, 2, 5)):
            matches = conn.execute(
                "SELECT terms::tsvector @@ %s::tsquery FROM unnest(%s::text[]) AS terms",
                (worth(weights, least, depth), [tsvector(dict(part).keys()) for part in sets]),
            )
            for part, (matched,) in zip(sets, matches, strict=True):
                heavy = sum(dict(part).values()) >= least
                assert matched == heavy if depth == 5 else matched >= heavy


@pytest.mark.parametrize("term", ["o'clock", "a\\", "a:*&!(", "я" * 3000, "NULL"], ids=range(5))
def test_a_term_is_never_query_syntax(large, term):
    page = document("odd", [term] * 300, np.ones((1, DIMENSION)), ["user:odd"])
    large.put("made-up", page)
    try:
        _, statistics = large.candidates(scope("user:odd"), query([term, "a"]))
    finally:
        large.delete("acme", [info.id for info in page])
    assert statistics.frequencies == {term: 1, "a": 0}


def test_nul_in_a_title_or_an_id_is_no_error(store):
    fill(store, one_page("a\0b"))
    assert paths(store, scope(), query()) == {"a\ufffdb"}
    assert store.lookup("acme", ["\0"]) == {}
    assert store.listing("acme", "\0", "\0", None) == []


def test_searches_go_on_after_the_server_dropped_the_connections(store, postgres_url):
    fill(store, one_page())
    with psycopg.connect(postgres_url) as admin:
        ended = admin.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity"
            " WHERE datname = current_database() AND application_name = 'rag_index'"
        ).fetchall()
    assert ended
    assert paths(store, scope(), query()) == {"page"}


def test_replicas_may_start_and_write_the_same_page_at_once(postgres_url):
    def start(_):
        with closing(open_store(postgres_url)) as store:
            return fill(store, one_page()).counts()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(start, range(4))) == [{("acme", "wiki"): 1}] * 4


def test_a_dropped_schema_is_made_again_and_nothing_old_is_served(store, postgres_url):
    assert paths(fill(store, one_page("old")), scope(), query()) == {"old"}
    with psycopg.connect(postgres_url) as admin:
        admin.execute("DROP SCHEMA rag_index CASCADE")
    with pytest.raises(StoreError):
        store.counts()
    assert paths(fill(store, one_page("new")), scope(), query()) == {"new"}


def test_an_index_from_a_newer_version_is_refused(store, postgres_url):
    store.counts()
    with psycopg.connect(postgres_url) as admin:
        admin.execute("INSERT INTO rag_index.migrations VALUES (999)")
    with pytest.raises(StoreError, match="newer version"):
        open_store(postgres_url).counts()


def test_an_ordinary_role_is_told_what_a_superuser_must_do_and_then_works(postgres_url):
    role, url = f"role_{uuid.uuid4().hex}", sa.make_url(postgres_url)
    own_url = url.set(username=role, password="x").render_as_string(hide_password=False)
    with psycopg.connect(postgres_url, autocommit=True) as admin:
        admin.execute(f"CREATE ROLE {role} LOGIN PASSWORD 'x'")
        try:
            admin.execute(f"GRANT CREATE ON DATABASE {url.database} TO {role}")
            with closing(open_store(own_url)) as store:
                with pytest.raises(StoreError, match="CREATE EXTENSION vector"):
                    store.counts()
                admin.execute("CREATE EXTENSION vector")
                assert paths(fill(store, one_page()), scope(), query()) == {"page"}
        finally:
            admin.execute(f"DROP OWNED BY {role}; DROP ROLE {role}")


def test_a_malformed_url_is_refused_without_showing_the_password():
    with pytest.raises(StoreError, match="postgresql://") as caught:
        open_store("postgresql://gateway:hunter2%zz@127.0.0.1/gateway")
    assert "hunter2" not in str(caught.value)
