"""Recent turns, links to search results, and drafts that wait for the model."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "second_readings",
        sa.Column("approval", _SERIAL, sa.ForeignKey("approvals.seq"), primary_key=True),
    )
    for table, key, content in (
        ("section_links", "token_hash", sa.Column("page", sa.Text(), nullable=False)),
        ("recent_turns", "conversation", sa.Column("turns", sa.JSON(), nullable=False)),
    ):
        op.create_table(
            table,
            sa.Column(key, sa.Text(), primary_key=True),
            sa.Column("person", sa.Text(), index=True),
            sa.Column("room", sa.Text(), index=True),
            sa.Column("expires_at", sa.Double(), nullable=False, index=True),
            content,
        )
