"""Running notes, findings, and the model's unfinished work."""

from sqlalchemy import (
    Boolean,
    Column,
    ForeignKey,
    Index,
    Integer,
    Table,
    Text,
    UniqueConstraint,
)

from gateway.storage.tables.base import Serial, Time, metadata

# A `speaker` is the digest that erasure looks for.
# Room ids have no length limit, so `room` is a digest of the tenant and the id.
meeting_rooms = Table(
    "meeting_rooms",
    metadata,
    Column("room", Text, primary_key=True),
    Column("memory", Text, nullable=False),
    Column("expires_at", Time, nullable=False, index=True),
)

meetings = Table(
    "meetings",
    metadata,
    Column("id", Text, primary_key=True),
    Column("tenant", Text, nullable=False),
    Column("room", Text, nullable=False, index=True),
    Column("room_id", Text, nullable=False),
    Column("room_name", Text, nullable=False),
    Column("language", Text, nullable=False),
    Column("began_at", Time, nullable=False),
    Column("updated_at", Time, nullable=False),
    Column("expires_at", Time, nullable=False, index=True),
    Column("notes", Text, nullable=False),
    Index(None, "tenant", "updated_at"),
)


def _meeting(*, primary_key: bool = False) -> Column[str]:
    belongs = ForeignKey("meetings.id", ondelete="CASCADE")
    return Column("meeting", Text, belongs, nullable=False, primary_key=primary_key)


meeting_speakers = Table(
    "meeting_speakers",
    metadata,
    _meeting(primary_key=True),
    Column("speaker", Text, primary_key=True, index=True),
)

meeting_findings = Table(
    "meeting_findings",
    metadata,
    Column("seq", Serial, primary_key=True),
    _meeting(),
    Column("key", Text, nullable=False),
    Column("line", Text, nullable=False),
    Column("speaker", Text),
    Column("gravity", Integer, nullable=False),
    Column("sent", Boolean, nullable=False),
    Column("breach", Text, nullable=False),
    UniqueConstraint("meeting", "key"),
)

meeting_tasks = Table(
    "meeting_tasks",
    metadata,
    Column("seq", Serial, primary_key=True),
    _meeting(),
    Column("kind", Text, nullable=False),
    Column("task", Text, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("due_at", Time, nullable=False, index=True),
    Index(None, "meeting"),
)
