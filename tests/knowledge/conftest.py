from tests.sources.conftest import company, serve

__all__ = ["company", "serve"]
