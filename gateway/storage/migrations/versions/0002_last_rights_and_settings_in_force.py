"""Last known rights, the settings in force, distinct drafts, and the passages behind answers."""

import hashlib
import json
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "counted_drafts",
        sa.Column("tenant", sa.Text(), nullable=False),
        sa.Column("namespace", sa.Text(), nullable=False),
        sa.Column("intent", sa.Text(), nullable=False),
        sa.Column("draft", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint(
            "tenant", "namespace", "intent", "draft", name=op.f("pk_counted_drafts")
        ),
    )
    op.create_table(
        "document_rights",
        sa.Column("tenant", sa.Text(), nullable=False),
        sa.Column("document", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("audience", sa.Text(), nullable=False),
        sa.Column("is_latest", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("tenant", "document", "version", name=op.f("pk_document_rights")),
    )
    op.create_index("ix_document_rights_tenant_version", "document_rights", ["tenant", "version"])
    op.create_table(
        "sync_settings",
        sa.Column("seq", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("saved_at", sa.Double(), nullable=False),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("seq", name=op.f("pk_sync_settings")),
    )
    op.add_column(
        "approvals",
        sa.Column("asker_is_known", sa.Boolean(), server_default=sa.false(), nullable=False),
    )
    op.add_column("leases", sa.Column("renewed_at", sa.Double(), nullable=True))

    conn = op.get_bind()
    _mark_known_askers(conn)
    _count_drafts(conn)
    _give_answers_their_passages(conn)
    _forget_pasted_meetings(conn)


_ITEMS = "approvals JOIN approval_texts ON approval = seq"


def _mark_known_askers(conn: sa.Connection) -> None:
    waiting = sa.text(f"SELECT seq, question FROM {_ITEMS} WHERE is_open")
    for seq, question in conn.execute(waiting).all():
        principals = json.loads(question)["asker"]["principals"]
        if any(name == "staff" or name.startswith("group:") for name in principals):
            known = sa.text("UPDATE approvals SET asker_is_known = true WHERE seq = :seq")
            conn.execute(known, {"seq": seq})


def _count_drafts(conn: sa.Connection) -> None:
    """Counts stay as they were earned, but no draft behind them counts again."""
    approved = sa.text(
        f"SELECT tenant, namespace, intent, draft FROM {_ITEMS}"
        " JOIN intent_trust USING (tenant, namespace, intent)"
        " WHERE status = 'approved' AND trust_generation = generation"
    )
    add = sa.text(
        "INSERT INTO counted_drafts VALUES (:tenant, :namespace, :intent, :draft)"
        " ON CONFLICT DO NOTHING"
    )
    for row in conn.execute(approved).mappings().all():
        draft = json.loads(row["draft"])
        sentences = json.dumps([draft["support"] or [draft["text"]]]).encode()
        conn.execute(add, {**row, "draft": hashlib.blake2b(sentences, digest_size=12).hexdigest()})


def _give_answers_their_passages(conn: sa.Connection) -> None:
    """From their drafts. An answer with no draft left goes on resting on whole documents."""
    drafted = f"{_ITEMS} WHERE draft IS NOT NULL AND answer IS NOT NULL"
    seqs = conn.scalars(sa.text(f"SELECT seq FROM {drafted} ORDER BY seq")).all()
    read = sa.text(f"SELECT draft, answer, verified_id FROM {drafted} AND seq = :seq")
    for seq in seqs:
        draft, answer, verified_id = conn.execute(read, {"seq": seq}).one()
        if json.loads(answer)["audience"]:  # A verified answer that came from another draft.
            continue
        passages = json.loads(draft)["passages"]
        conn.execute(
            sa.text("UPDATE approval_texts SET answer = :answer WHERE approval = :seq"),
            {"seq": seq, "answer": _with(answer, passages)},
        )
        this = {"id": verified_id}
        if verified_id and (
            shared := conn.scalar(
                sa.text("SELECT answer FROM verified_answers WHERE id = :id"), this
            )
        ):
            conn.execute(
                sa.text("UPDATE verified_answers SET answer = :answer WHERE id = :id"),
                {**this, "answer": _with(shared, passages)},
            )


def _with(stored: str, passages: list[dict[str, Any]]) -> str:
    answer = json.loads(stored)
    versions = {(source["document_id"], source["version"]) for source in answer["sources"]}
    answer["passages"] = [
        passage
        for passage in passages
        if (passage["document"]["document_id"], passage["document"]["version"]) in versions
    ]
    return json.dumps(answer, ensure_ascii=False)


def _forget_pasted_meetings(conn: sa.Connection) -> None:
    audit = sa.table("audit", sa.column("seq"), sa.column("action"), sa.column("details", sa.JSON))
    texts = sa.table("audit_texts", *map(sa.column, ("entry", "question", "searchable")))
    pasted = sa.select(audit.c.seq).where(
        audit.c.action == "playground_used", audit.c.details["route"].as_string() == "analysis"
    )
    conn.execute(texts.update().where(texts.c.entry.in_(pasted)).values(question="", searchable=""))
