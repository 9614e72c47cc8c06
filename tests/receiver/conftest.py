from tests.support.gateway import indexed_company, northlight, start  # noqa: F401 (fixtures)
