"""Who is signed in to the console, and who has been failing to."""

from sqlalchemy import JSON, Column, ForeignKey, Table, Text

from gateway.storage.tables.base import Time, metadata
from gateway.storage.tables.reviewers import reviewers

console_sessions = Table(
    "console_sessions",
    metadata,
    Column("token_hash", Text, primary_key=True),
    Column("reviewer", Text, ForeignKey(reviewers.c.name), nullable=False),
    Column("sessions_from", Time, nullable=False),
    Column("started_at", Time, nullable=False, index=True),
    Column("used_at", Time, nullable=False),
    Column("notices", JSON, nullable=False),
)

sign_in_attempts = Table(
    "sign_in_attempts",
    metadata,
    Column("name", Text, nullable=False, index=True),
    Column("address", Text, nullable=False, index=True),
    Column("at", Time, nullable=False, index=True),
)
