"""Places that documents come from: folders, Confluence and MediaWiki."""

from rag_index.sources.base import Rules, Source, SourceError

__all__ = ["Rules", "Source", "SourceError"]
