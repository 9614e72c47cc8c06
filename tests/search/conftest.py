import pytest

from rag_index import Index
from rag_index.stores import open_store


@pytest.fixture
def opened(location, encoders):
    """Opens the test's index, on each engine, as another process would."""
    indexes = []

    def open_index(encoders=encoders):
        indexes.append(Index(open_store(location), encoders))
        return indexes[-1]

    yield open_index
    for index in indexes:
        index.close()


@pytest.fixture
def index(opened):
    return opened()
