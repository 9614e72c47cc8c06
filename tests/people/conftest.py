from datetime import datetime

import pytest

from gateway.config import Settings
from gateway.people import People


@pytest.fixture
def people(tmp_path, clock):
    """`people(text)` reads that directory file, at noon on 15 June 2030."""
    clock.advance(datetime(2030, 6, 15, 12).timestamp() - clock())

    def make(text, encoding="utf-8", trust=True, **keys):
        make.file.write_bytes(text.encode(encoding))
        tenant = {"trust_user_ids": trust, "directory": make.file, **keys}
        tenants = {"acme": tenant, "other": {"trust_user_ids": True}}
        return People(Settings(tenants=tenants), clock=clock)

    make.file = tmp_path / "people.csv"
    return make
