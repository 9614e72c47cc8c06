import pytest

from gateway.storage import Database
from gateway.storage.migrations import migrate
from tests.analysis.support import Desk


@pytest.fixture
async def open_desk(clock, tmp_path, monkeypatch, encoders):
    monkeypatch.chdir(tmp_path)  # `data_dir` is relative, and late batches wait there.
    desks = []

    def open_(db, encoders=encoders, **options):
        desks.append(Desk(db, clock, encoders, **options))
        return desks[-1]

    yield open_
    for desk in desks:
        await desk.aclose()


@pytest.fixture
def sqlite(tmp_path):
    """For rules that do not depend on the engine; `db` runs a test on both."""
    database = Database(tmp_path / "state.db")
    migrate(database)
    yield database
    database.close()


@pytest.fixture
def desk(open_desk, sqlite):
    return open_desk(sqlite)
