from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from gateway.errors import GatewayError
from gateway.storage import Database
from gateway.storage.migrations import migrate
from gateway.storage.tables import schema


def test_the_migrations_lead_to_the_tables_in_the_code(db):
    with db.read() as conn:
        assert compare_metadata(MigrationContext.configure(conn), schema()) == []


def test_workers_that_start_together_migrate_once(location):
    def start(_):
        with closing(Database(location)) as db:
            migrate(db)
            with db.read() as conn:
                return conn.scalar(sa.text("SELECT count(*) FROM alembic_version"))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(start, range(4))) == [1] * 4


def test_a_database_from_a_newer_gateway_is_left_alone(db):
    with db.write() as conn:
        conn.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(GatewayError, match="newer gateway"):
        migrate(db)
