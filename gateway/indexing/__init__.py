"""Keeping the index in line with the configured sources: on demand, on a schedule and by push."""

from gateway.indexing.reports import last_reports
from gateway.indexing.run import sync_all
from gateway.indexing.schedule import jobs
from rag_index.sync_report import SyncReport

__all__ = ["SyncReport", "jobs", "last_reports", "sync_all"]
