"""Messages on their way out: a row for each event or notice and each of its destinations."""

from sqlalchemy import Column, Index, Integer, Table, Text

from gateway.storage.tables.base import Serial, Time, metadata

outbox = Table(
    "outbox",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("id", Text, nullable=False),
    Column("tenant", Text, nullable=False),
    Column("destination", Text, nullable=False),
    Column("type", Text, nullable=False),
    Column("state", Text, nullable=False),  # waiting, delivered or failed
    # Both are cleared when the row stops waiting. `about` has digests of people and the room.
    Column("body", Text),
    Column("about", Text),
    Column("created_at", Time, nullable=False),
    Column("expires_at", Time, nullable=False, index=True),
    Column("due_at", Time, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("error", Text),
    Index("ix_outbox_due", "state", "tenant", "destination", "due_at", "seq"),
    # A sender holds `seq` while it waits, so an erased row's number must never come back.
    sqlite_autoincrement=True,
)
