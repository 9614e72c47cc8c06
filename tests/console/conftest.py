import pytest

from gateway.config import load
from gateway.web.console import Demo
from tests.support.gateway import running


@pytest.fixture
def open_site(northlight, encoders, clock):
    """`async with open_site(console=...) as site`: keywords replace settings."""

    def opened(**changes):
        settings = load(northlight).model_copy(update=changes)
        return running(settings, encoders, clock=clock, random=lambda: 0.5)

    return opened


@pytest.fixture
async def site(open_site):
    async with open_site() as site:
        site.app.state.demo = Demo()
        yield site
