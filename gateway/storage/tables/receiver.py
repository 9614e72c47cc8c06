"""What workers must agree on: which requests were seen, and who holds a shared resource."""

from sqlalchemy import Boolean, Column, Double, Index, LargeBinary, Table, Text

from gateway.storage.tables.base import Time, metadata

requests = Table(
    "requests",
    metadata,
    Column("tenant", Text, primary_key=True),
    Column("id_hash", Text, primary_key=True),
    Column("route", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("arrived_at", Time, nullable=False, index=True),
    Column("outcome", Text),
    Column("approval_id", Text),
    Column("reply", LargeBinary),
    Column("seconds", Double),
    Column("fallback", Boolean),
)
Index(
    "ix_requests_with_reply",
    requests.c.arrived_at,
    requests.c.tenant,
    sqlite_where=requests.c.reply.is_not(None),
    postgresql_where=requests.c.reply.is_not(None),
)

leases = Table(
    "leases",
    metadata,
    Column("name", Text, primary_key=True),
    Column("holder", Text, nullable=False),
    Column("ends_at", Time, nullable=False),
    Column("renewed_at", Time),
)
