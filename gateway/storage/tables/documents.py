"""Pushed documents, which no sync could rebuild, and what syncs leave for other workers."""

from sqlalchemy import JSON, Boolean, Column, Table, Text

from gateway.storage.tables.base import Time, metadata

pushed_documents = Table(
    "pushed_documents",
    metadata,
    Column("tenant", Text, primary_key=True),
    Column("source", Text, primary_key=True),
    Column("path", Text, primary_key=True),
    Column("revision", Text, nullable=False),
    Column("content", JSON, nullable=False),
    Column("pushed_at", Time, nullable=False),
)

sync_reports = Table(
    "sync_reports",
    metadata,
    Column("tenant", Text, primary_key=True),
    Column("source", Text, primary_key=True),
    Column("settings_digest", Text, nullable=False),
    Column("finished_at", Time, nullable=False),
    Column("interrupted", Boolean, nullable=False),
    Column("report", JSON, nullable=False),
)

# The people of an LDAP server or a wiki, replaced whole at each sync.
rosters = Table(
    "rosters",
    metadata,
    Column("tenant", Text, primary_key=True),
    Column("origin", Text, primary_key=True),
    Column("revision", Text, nullable=False),
    Column("fetched_at", Time, nullable=False),
    Column("accounts", JSON, nullable=False),
)
