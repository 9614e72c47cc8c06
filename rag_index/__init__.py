"""Permission-aware search over Russian and English documents."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rag_index.excerpts import Excerpt, excerpt
    from rag_index.index import Index
    from rag_index.search import Hit, SearchResult

__all__ = ["Excerpt", "Hit", "Index", "SearchResult", "excerpt"]

_HOMES = {
    "Excerpt": "excerpts",
    "Hit": "search",
    "Index": "index",
    "SearchResult": "search",
    "excerpt": "excerpts",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that a command that only needs `rag_index.errors` starts at once."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
