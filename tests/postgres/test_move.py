import sqlite3
from contextlib import closing

import numpy as np
import pytest
import sqlalchemy as sa
from click.testing import CliRunner

from gateway.cli import main
from gateway.config import load
from gateway.errors import GatewayError
from gateway.storage import Database, moving
from gateway.storage.migrations import migrate
from gateway.storage.tables import schema
from gateway.storage.tables.outbox import outbox
from rag_index.stores import StoreError, open_store
from rag_index.stores.copying import copy_index
from tests.postgres.corpus import DIMENSION, corpus, document, fill
from tests.support.gateway import running

AWKWARD = {
    sa.Text: "Отпуск\t\\N\r\n'🌴'",
    sa.Boolean: True,
    sa.Integer: 7,
    sa.Double: 1_800_000_000.123456,
    sa.LargeBinary: bytes(range(256)),
    sa.JSON: {"я": [None, 1.5, "\\"], "a": {}},
}


def awkward(column):
    kind = getattr(column.type, "impl_instance", column.type)
    return next(value for type_, value in AWKWARD.items() if isinstance(kind, type_))


def everything(location):
    with closing(Database(location)) as db, db.read() as conn:
        return {table.name: conn.execute(table.select()).all() for table in moving._tables()}


@pytest.fixture
def state(tmp_path):
    """A row in every table, with values that text formats tend to damage."""
    with closing(Database(tmp_path / "state.db")) as db:
        migrate(db)
        with db.write() as conn:
            for table in schema().sorted_tables:
                conn.execute(table.insert(), {column.name: awkward(column) for column in table.c})
    return tmp_path / "state.db"


def test_every_table_arrives_whole_and_numbering_goes_on(state, postgres_url):
    counts = moving.move_state(state, postgres_url, lambda: None)

    assert counts == dict.fromkeys(schema().tables.keys() - {"leases"}, 1)
    assert everything(postgres_url) == everything(state)
    row = {column.name: awkward(column) for column in outbox.c if column.name != "seq"}
    with closing(Database(postgres_url)) as db, db.write() as conn:
        assert conn.scalar(outbox.insert().returning(outbox.c.seq), row) == 8

    with pytest.raises(GatewayError, match="already holds state"):
        moving.move_state(state, postgres_url, lambda: pytest.fail("a live index was touched"))


def test_a_copy_that_differs_moves_nothing(state, postgres_url):
    with closing(Database(postgres_url)) as db:
        migrate(db)
        with db.write() as conn:
            conn.exec_driver_sql("ALTER TABLE outbox ALTER due_at TYPE real")

    with pytest.raises(GatewayError, match="outbox changed in the copying"):
        moving.move_state(state, postgres_url, lambda: None)
    assert not any(everything(postgres_url).values())


def test_the_gateway_cannot_be_running_before_or_during_a_move(state, postgres_url):
    with closing(Database(state)) as idle:
        migrate(idle)
        with pytest.raises(GatewayError, match="stop the gateway"):
            moving.move_state(state, postgres_url, lambda: None)

    def start_meanwhile():
        with closing(sqlite3.connect(state, timeout=0)) as late:
            late.execute("DELETE FROM outbox")

    with pytest.raises(GatewayError, match="database is locked"):
        moving.move_state(state, postgres_url, start_meanwhile)


def test_an_interrupted_index_copy_is_finished_and_what_was_deleted_since_goes(
    tmp_path, postgres_url, monkeypatch
):
    def interrupt(done):
        raise KeyboardInterrupt

    documents = corpus(120)
    with (
        closing(fill(open_store(tmp_path / "index.db"), documents)) as source,
        closing(open_store(postgres_url)) as target,
    ):
        with pytest.raises(KeyboardInterrupt):
            copy_index(source, target, interrupt)
        source.delete("acme", [target.listing("acme", None, None, 1)[0].id])

        assert copy_index(source, target) == 119
        assert target.listing("acme", None, None, None) == source.listing("acme", None, None, None)

        source.put("made-up", document("new", ["отпуск"], np.eye(1, DIMENSION)))
        damaged = str([1] * DIMENSION)
        monkeypatch.setattr("rag_index.stores.postgres.writing.literal", lambda _: damaged)
        with pytest.raises(StoreError, match="changed in the copying"):
            copy_index(source, target)


@pytest.mark.anyio
async def test_an_answer_held_on_sqlite_is_approved_and_served_on_postgresql(
    northlight, encoders, postgres_url, monkeypatch
):
    question = "Can I be fined for being late?"
    async with running(load(northlight), encoders) as site:
        held = await site.ask(question)
    move = ["move", "--config", str(northlight)]
    assert "set GATEWAY_DATABASE_URL" in CliRunner().invoke(main, move).output

    monkeypatch.setenv("GATEWAY_DATABASE_URL", postgres_url)
    result = CliRunner().invoke(main, move, catch_exceptions=False)
    assert result.output.count("verified") == 2, result.output

    async with running(load(northlight), encoders) as site:
        await site.approve(held.headers["x-gateway-approval"], editedContent="No, you cannot.")
        assert (await site.ask(question)).reply.answer == "No, you cannot."
