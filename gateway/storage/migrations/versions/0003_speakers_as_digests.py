"""Speakers are named as askers are, and the model's tasks are claimed by leases."""

import hashlib
import json

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.drop_column("meeting_tasks", "claim")
    conn = op.get_bind()
    for table in ("meeting_speakers", "meeting_findings"):
        spoke = f"SELECT DISTINCT id, tenant, speaker FROM {table} JOIN meetings ON id = meeting"
        rename = f"UPDATE {table} SET speaker = :new WHERE meeting = :id AND speaker = :old"
        for meeting, tenant, speaker in conn.execute(sa.text(spoke)).all():
            new = hashlib.blake2b(json.dumps([tenant, "person", speaker]).encode(), digest_size=12)
            conn.execute(sa.text(rename), {"id": meeting, "old": speaker, "new": new.hexdigest()})
