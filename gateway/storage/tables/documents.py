"""Pushed documents, which no sync could rebuild, and what syncs leave for other workers."""

from sqlalchemy import JSON, Boolean, Column, Index, Table, Text

from gateway.storage.tables.base import Serial, Time, metadata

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

# Every edition of the settings that syncs follow. The last is in force.
sync_settings = Table(
    "sync_settings",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("digest", Text, nullable=False),
    Column("saved_at", Time, nullable=False),
    Column("settings", JSON, nullable=False),
)

# Who could last read each version of a document. It outlives the document, and the index.
document_rights = Table(
    "document_rights",
    metadata,
    Column("tenant", Text, primary_key=True),
    Column("document", Text, primary_key=True),
    Column("version", Text, primary_key=True),
    Column("source", Text, nullable=False),
    Column("path", Text, nullable=False),
    Column("audience", Text, nullable=False),
    Column("is_latest", Boolean, nullable=False),
    Index(None, "tenant", "version"),
)
