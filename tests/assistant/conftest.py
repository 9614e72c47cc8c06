import pytest

from gateway.assistant import Reader
from rag_index.encoders import default_cache_dir


@pytest.fixture(scope="session")
def reader(encoders):
    return Reader(encoders.embedder, [default_cache_dir()])
