"""Places that documents come from: folders, Confluence and MediaWiki."""

from rag_index.sources.base import Entry, Rules, Skipped, Source, SourceError, Unlisted, Withheld

__all__ = ["Entry", "Rules", "Skipped", "Source", "SourceError", "Unlisted", "Withheld"]
