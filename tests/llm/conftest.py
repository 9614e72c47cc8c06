import pytest

from gateway.llm import Llm
from tests.support.fake_llm import FakeLlm


@pytest.fixture
def fake():
    with FakeLlm() as server:
        yield server


@pytest.fixture
async def connect(fake):
    """Makes clients of the fake server, and closes them after the test."""
    clients = []

    def make(slots=None, outbound=None, **settings):
        clients.append(Llm(fake.settings(**settings), slots, outbound=outbound))
        return clients[-1]

    yield make
    for client in clients:
        await client.aclose()
