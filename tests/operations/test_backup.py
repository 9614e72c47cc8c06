import shutil
import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa
from click.testing import CliRunner

from gateway import audit
from gateway.accounts.reviewers import Reviewer, Role
from gateway.cli import main
from gateway.errors import GatewayError
from gateway.storage import Database
from gateway.storage.backups import back_up, restore
from gateway.storage.migrations import migrate
from gateway.storage.tables.review import audit as audit_table
from tests.conftest import fresh_postgres
from tests.support.gateway import TENANT


def run(config, *arguments):
    return CliRunner().invoke(main, [*map(str, arguments), "--config", str(config)])


@pytest.mark.anyio
async def test_after_losing_all_data_a_held_answer_can_still_be_approved(
    start, northlight, tmp_path
):
    question = "Сколько дней ежегодного отпуска?"
    async with start() as site:
        site.gateway.accounts.add(None, Reviewer("Vera", TENANT, Role.ADMIN, user_id="vera"))
        headers = {"authorization": f"Bearer {site.gateway.tokens.issue_token(None, 'Vera')}"}
        held = await site.ask(question, "olga")
        copy = run(northlight, "backup", tmp_path).stdout.strip()

    shutil.rmtree(northlight.parent / "data")
    assert run(northlight, "backup", "--restore", copy).exit_code == 0
    assert run(northlight, "index").exit_code == 0

    async with start() as site:
        path = f"/api/v1/approvals/{held.approval_id}/approve"
        assert (await site.http.post(path, headers=headers)).status_code == 200
        assert "28" in (await site.ask(question, "olga")).reply.answer


@pytest.mark.anyio
async def test_a_restore_under_a_running_gateway_is_refused(start, northlight, tmp_path):
    async with start() as site:
        copy = run(northlight, "backup", tmp_path).stdout.strip()
        for file in site.gateway.settings.data_dir.glob("state.db*"):
            file.unlink()
        refused = run(northlight, "backup", "--restore", copy)
    assert (refused.exit_code, "stop the gateway" in refused.output) == (1, True)
    assert run(northlight, "backup", "--restore", copy).exit_code == 0


def test_a_postgresql_backup_restores_only_into_an_empty_database(postgres_url, tmp_path):
    if not shutil.which("pg_dump"):
        pytest.skip("pg_dump is not on PATH")
    with closing(Database(postgres_url)) as db:
        migrate(db)
        with db.write() as conn:
            audit.record(conn, TENANT, 1.0, audit.AuditAction.ERASED)
    back_up(postgres_url, tmp_path / "state.dump")
    with pytest.raises(GatewayError, match="empty database"):
        restore(postgres_url, tmp_path / "state.dump")
    with fresh_postgres() as other, closing(Database(other)) as db:
        restore(other, tmp_path / "state.dump")
        migrate(db)
        with pytest.raises(GatewayError, match="stop the gateway"):
            restore(other, tmp_path / "state.dump")
        with db.write() as conn:
            audit.record(conn, TENANT, 2.0, audit.AuditAction.ERASED)
            assert conn.scalars(sa.select(audit_table.c.at).order_by("seq")).all() == [1.0, 2.0]


def test_a_backup_is_private_and_nothing_is_ever_overwritten(northlight, tmp_path):
    state, copy = northlight.parent / "data" / "state.db", tmp_path / "copies" / "state.db"
    back_up(state, copy)
    assert copy.stat().st_mode & 0o777 == 0o600
    assert list(copy.parent.iterdir()) == [copy]
    with pytest.raises(GatewayError, match="exists"):
        back_up(state, copy)
    with pytest.raises(GatewayError, match="move these away"):
        restore(state, copy)


def test_a_file_that_is_not_a_whole_backup_is_refused(northlight, tmp_path):
    back_up(northlight.parent / "data" / "state.db", tmp_path / "whole.db")
    (tmp_path / "cut.db").write_bytes((tmp_path / "whole.db").read_bytes()[:10_000])
    (tmp_path / "text.db").write_text("This is no database. " * 10)
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE t (x)")
    for name in ("cut.db", "text.db", "other.db"):
        with pytest.raises(GatewayError, match="database"):
            restore(tmp_path / "new" / "state.db", tmp_path / name)
    assert not (tmp_path / "new").exists()


def test_there_is_no_empty_backup_of_a_wrong_folder(tmp_path):
    with pytest.raises(GatewayError, match="does not exist"):
        back_up(tmp_path / "state.db", tmp_path / "copy.db")
    assert not list(tmp_path.iterdir())
