"""One more reason to hold a draft."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    held_for = sa.text("reasons LIKE '%edition_in_doubt%'")
    for suffix, status in (("", []), ("_status", ["status"])):
        op.create_index(
            f"ix_approvals_edition_in_doubt{suffix}",
            "approvals",
            ["tenant", "queue", *status, "seq"],
            sqlite_where=held_for,
            postgresql_where=held_for,
        )
