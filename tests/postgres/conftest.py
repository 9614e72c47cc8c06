from tests.support.gateway import indexed_company, northlight  # noqa: F401 (fixtures)
