from contextlib import ExitStack, closing, contextmanager

import pytest

from gateway.denials import Declined
from gateway.storage import Database
from gateway.storage.migrations import migrate
from rag_index import Index
from rag_index.stores import open_store
from tests.conftest import fresh_postgres
from tests.review.desk import Desk


@pytest.fixture(scope="session")
def review_index(tmp_path_factory, encoders):
    with closing(
        Index(open_store(tmp_path_factory.mktemp("review") / "index.db"), encoders)
    ) as index:
        yield index


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def review_db(request, tmp_path_factory):
    with ExitStack() as stack:
        if request.param == "sqlite":
            location = tmp_path_factory.mktemp("review") / "state.db"
        else:
            location = stack.enter_context(fresh_postgres())
        db = stack.enter_context(closing(Database(location, connections=20)))
        migrate(db)
        yield db


@pytest.fixture
def desk(review_db, review_index, tmp_path):
    """A test that uses this runs once on each engine."""
    return Desk(review_db, review_index, tmp_path)


@pytest.fixture
def other_desk(review_db, review_index, tmp_path):
    """Another tenant in the same database."""
    return Desk(review_db, review_index, tmp_path)


@pytest.fixture
def declined():
    @contextmanager
    def expect(problem):
        with pytest.raises(Declined) as raised:
            yield
        assert raised.value.problem is problem

    return expect
