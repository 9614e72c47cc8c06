import pytest

from tests.sources.company import Company


@pytest.fixture
def company(tmp_path, encoders, clock):
    company = Company(tmp_path, encoders, clock)
    yield company
    company.close()
