"""Confluence Cloud, Data Center and Server."""

from rag_index.sources.confluence.cloud import Cloud
from rag_index.sources.confluence.server import Server
from rag_index.sources.confluence.source import Confluence

__all__ = ["Cloud", "Confluence", "Server"]
