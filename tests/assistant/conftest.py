import pytest

from gateway.assistant import Reader
from rag_index.encoders import default_cache_dir
from tests.support.gateway import indexed_company, northlight, start  # noqa: F401 (fixtures)


@pytest.fixture(scope="session")
def reader(encoders):
    return Reader(encoders.embedder, [default_cache_dir()])
