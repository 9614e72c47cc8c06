"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_APPEND_ONLY = {
    "sqlite": [
        f"CREATE TRIGGER audit_no_{change.lower()} BEFORE {change} ON audit"
        " BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END"
        for change in ("UPDATE", "DELETE")
    ],
    "postgresql": [
        "CREATE FUNCTION refuse_audit_change() RETURNS trigger LANGUAGE plpgsql"
        " AS $$ BEGIN RAISE EXCEPTION 'the audit log is append-only'; END $$",
        "CREATE TRIGGER audit_no_change BEFORE UPDATE OR DELETE ON audit"
        " FOR EACH STATEMENT EXECUTE FUNCTION refuse_audit_change()",
    ],
}


def upgrade() -> None:
    op.create_table(
        "approvals",
        sa.Column("seq", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("tenant", sa.Text(), nullable=False),
        sa.Column("queue", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("is_open", sa.Boolean(), nullable=False),
        sa.Column("reasons", sa.Text(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=True),
        sa.Column("namespace", sa.Text(), nullable=True),
        sa.Column("intent", sa.Text(), nullable=True),
        sa.Column("trust_generation", sa.Integer(), nullable=True),
        sa.Column("sources", sa.Text(), nullable=False),
        sa.Column("top_document", sa.Text(), nullable=True),
        sa.Column("person", sa.Text(), nullable=True),
        sa.Column("room", sa.Text(), nullable=True),
        sa.Column("meeting", sa.Text(), nullable=True),
        sa.Column("repeat_key", sa.Text(), nullable=True),
        sa.Column("draft_key", sa.Text(), nullable=True),
        sa.Column("assignee", sa.Text(), nullable=True),
        sa.Column("assignee_role", sa.Text(), nullable=True),
        sa.Column("decided_by", sa.Text(), nullable=True),
        sa.Column("verified_id", sa.Text(), nullable=True),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.Column("closed_at", sa.Double(), nullable=True),
        sa.Column("reminded", sa.Boolean(), nullable=False),
        sa.Column("withdrawn", sa.Boolean(), nullable=False),
        sa.Column("forgotten", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("seq", name=op.f("pk_approvals")),
        sa.UniqueConstraint("id", name=op.f("uq_approvals_id")),
    )
    op.create_index(
        "ix_approvals_first_interaction",
        "approvals",
        ["tenant", "queue", "seq"],
        sqlite_where=sa.text("reasons LIKE '%first_interaction%'"),
        postgresql_where=sa.text("reasons LIKE '%first_interaction%'"),
    )
    op.create_index(
        "ix_approvals_first_interaction_status",
        "approvals",
        ["tenant", "queue", "status", "seq"],
        sqlite_where=sa.text("reasons LIKE '%first_interaction%'"),
        postgresql_where=sa.text("reasons LIKE '%first_interaction%'"),
    )
    op.create_index(
        op.f("ix_approvals_forgotten_closed_at"), "approvals", ["forgotten", "closed_at"]
    )
    op.create_index(
        "ix_approvals_injection",
        "approvals",
        ["tenant", "queue", "seq"],
        sqlite_where=sa.text("reasons LIKE '%injection%'"),
        postgresql_where=sa.text("reasons LIKE '%injection%'"),
    )
    op.create_index(
        "ix_approvals_injection_status",
        "approvals",
        ["tenant", "queue", "status", "seq"],
        sqlite_where=sa.text("reasons LIKE '%injection%'"),
        postgresql_where=sa.text("reasons LIKE '%injection%'"),
    )
    op.create_index(
        op.f("ix_approvals_is_open_tenant_queue_seq"),
        "approvals",
        ["is_open", "tenant", "queue", "seq"],
    )
    op.create_index(
        "ix_approvals_low_confidence",
        "approvals",
        ["tenant", "queue", "seq"],
        sqlite_where=sa.text("reasons LIKE '%low_confidence%'"),
        postgresql_where=sa.text("reasons LIKE '%low_confidence%'"),
    )
    op.create_index(
        "ix_approvals_low_confidence_status",
        "approvals",
        ["tenant", "queue", "status", "seq"],
        sqlite_where=sa.text("reasons LIKE '%low_confidence%'"),
        postgresql_where=sa.text("reasons LIKE '%low_confidence%'"),
    )
    op.create_index(op.f("ix_approvals_meeting"), "approvals", ["meeting"])
    op.create_index(
        "ix_approvals_not_autonomous",
        "approvals",
        ["tenant", "queue", "seq"],
        sqlite_where=sa.text("reasons LIKE '%not_autonomous%'"),
        postgresql_where=sa.text("reasons LIKE '%not_autonomous%'"),
    )
    op.create_index(
        "ix_approvals_not_autonomous_status",
        "approvals",
        ["tenant", "queue", "status", "seq"],
        sqlite_where=sa.text("reasons LIKE '%not_autonomous%'"),
        postgresql_where=sa.text("reasons LIKE '%not_autonomous%'"),
    )
    op.create_index(op.f("ix_approvals_person"), "approvals", ["person"])
    op.create_index(
        "ix_approvals_previously_rejected",
        "approvals",
        ["tenant", "queue", "seq"],
        sqlite_where=sa.text("reasons LIKE '%previously_rejected%'"),
        postgresql_where=sa.text("reasons LIKE '%previously_rejected%'"),
    )
    op.create_index(
        "ix_approvals_previously_rejected_status",
        "approvals",
        ["tenant", "queue", "status", "seq"],
        sqlite_where=sa.text("reasons LIKE '%previously_rejected%'"),
        postgresql_where=sa.text("reasons LIKE '%previously_rejected%'"),
    )
    op.create_index(op.f("ix_approvals_repeat_key"), "approvals", ["repeat_key"])
    op.create_index(op.f("ix_approvals_room"), "approvals", ["room"])
    op.create_index(
        "ix_approvals_sampled",
        "approvals",
        ["tenant", "queue", "seq"],
        sqlite_where=sa.text("reasons LIKE '%sampled%'"),
        postgresql_where=sa.text("reasons LIKE '%sampled%'"),
    )
    op.create_index(
        "ix_approvals_sampled_status",
        "approvals",
        ["tenant", "queue", "status", "seq"],
        sqlite_where=sa.text("reasons LIKE '%sampled%'"),
        postgresql_where=sa.text("reasons LIKE '%sampled%'"),
    )
    op.create_index(
        op.f("ix_approvals_tenant_namespace_seq"), "approvals", ["tenant", "namespace", "seq"]
    )
    op.create_index(op.f("ix_approvals_tenant_queue_seq"), "approvals", ["tenant", "queue", "seq"])
    op.create_index(
        op.f("ix_approvals_tenant_queue_status_namespace_seq"),
        "approvals",
        ["tenant", "queue", "status", "namespace", "seq"],
    )
    op.create_index(
        op.f("ix_approvals_tenant_queue_status_seq"),
        "approvals",
        ["tenant", "queue", "status", "seq"],
    )
    op.create_index(
        "ix_approvals_trigger_word",
        "approvals",
        ["tenant", "queue", "seq"],
        sqlite_where=sa.text("reasons LIKE '%trigger_word%'"),
        postgresql_where=sa.text("reasons LIKE '%trigger_word%'"),
    )
    op.create_index(
        "ix_approvals_trigger_word_status",
        "approvals",
        ["tenant", "queue", "status", "seq"],
        sqlite_where=sa.text("reasons LIKE '%trigger_word%'"),
        postgresql_where=sa.text("reasons LIKE '%trigger_word%'"),
    )
    op.create_index(op.f("ix_approvals_verified_id"), "approvals", ["verified_id"])
    op.create_table(
        "approved_askers",
        sa.Column("person", sa.Text(), nullable=False),
        sa.Column("namespace", sa.Text(), nullable=False),
        sa.Column("intent", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("person", "namespace", "intent", name=op.f("pk_approved_askers")),
    )
    op.create_table(
        "erasures",
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("subject", name=op.f("pk_erasures")),
    )
    op.create_table(
        "gaps",
        sa.Column("seq", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("tenant", sa.Text(), nullable=False),
        sa.Column("gap_id", sa.Text(), nullable=True),
        sa.Column("wording", sa.Text(), nullable=False),
        sa.Column("person", sa.Text(), nullable=True),
        sa.Column("room", sa.Text(), nullable=True),
        sa.Column("asked_at", sa.Double(), nullable=False),
        sa.Column("encoder", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("seq", name=op.f("pk_gaps")),
    )
    op.create_index(op.f("ix_gaps_asked_at"), "gaps", ["asked_at"])
    op.create_index(op.f("ix_gaps_encoder"), "gaps", ["encoder"])
    op.create_index(op.f("ix_gaps_person"), "gaps", ["person"])
    op.create_index(op.f("ix_gaps_room"), "gaps", ["room"])
    op.create_index(op.f("ix_gaps_tenant_gap_id"), "gaps", ["tenant", "gap_id"])
    op.create_table(
        "intent_trust",
        sa.Column("tenant", sa.Text(), nullable=False),
        sa.Column("namespace", sa.Text(), nullable=False),
        sa.Column("intent", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("successful_count", sa.Integer(), nullable=False),
        sa.Column("generation", sa.Integer(), nullable=False),
        sa.Column("llm", sa.Text(), nullable=False),
        sa.Column("threshold", sa.Integer(), nullable=True),
        sa.Column("sampling_rate", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("tenant", "namespace", "intent", name=op.f("pk_intent_trust")),
    )
    op.create_table(
        "intents",
        sa.Column("tenant", sa.Text(), nullable=False),
        sa.Column("namespace", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("revision", sa.Text(), nullable=False),
        sa.Column("encoder", sa.Text(), nullable=False),
        sa.Column("examples", sa.JSON(), nullable=False),
        sa.Column("vectors", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("tenant", "namespace", "name", name=op.f("pk_intents")),
    )
    op.create_table(
        "leases",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("holder", sa.Text(), nullable=False),
        sa.Column("ends_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_leases")),
    )
    op.create_table(
        "meeting_rooms",
        sa.Column("room", sa.Text(), nullable=False),
        sa.Column("memory", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("room", name=op.f("pk_meeting_rooms")),
    )
    op.create_index(op.f("ix_meeting_rooms_expires_at"), "meeting_rooms", ["expires_at"])
    op.create_table(
        "meetings",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("tenant", sa.Text(), nullable=False),
        sa.Column("room", sa.Text(), nullable=False),
        sa.Column("room_id", sa.Text(), nullable=False),
        sa.Column("room_name", sa.Text(), nullable=False),
        sa.Column("language", sa.Text(), nullable=False),
        sa.Column("began_at", sa.Double(), nullable=False),
        sa.Column("updated_at", sa.Double(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.Column("notes", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_meetings")),
    )
    op.create_index(op.f("ix_meetings_expires_at"), "meetings", ["expires_at"])
    op.create_index(op.f("ix_meetings_room"), "meetings", ["room"])
    op.create_index(op.f("ix_meetings_tenant_updated_at"), "meetings", ["tenant", "updated_at"])
    op.create_table(
        "outbox",
        sa.Column("seq", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("tenant", sa.Text(), nullable=False),
        sa.Column("destination", sa.Text(), nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=True),
        sa.Column("about", sa.Text(), nullable=True),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("seq", name=op.f("pk_outbox")),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_outbox_due", "outbox", ["state", "tenant", "destination", "due_at", "seq"])
    op.create_index(op.f("ix_outbox_expires_at"), "outbox", ["expires_at"])
    op.create_table(
        "pushed_documents",
        sa.Column("tenant", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("revision", sa.Text(), nullable=False),
        sa.Column("content", sa.JSON(), nullable=False),
        sa.Column("pushed_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("tenant", "source", "path", name=op.f("pk_pushed_documents")),
    )
    op.create_table(
        "rejected_sentences",
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("fingerprint", name=op.f("pk_rejected_sentences")),
    )
    op.create_table(
        "requests",
        sa.Column("tenant", sa.Text(), nullable=False),
        sa.Column("id_hash", sa.Text(), nullable=False),
        sa.Column("route", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("arrived_at", sa.Double(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=True),
        sa.Column("approval_id", sa.Text(), nullable=True),
        sa.Column("reply", sa.LargeBinary(), nullable=True),
        sa.Column("seconds", sa.Double(), nullable=True),
        sa.Column("fallback", sa.Boolean(), nullable=True),
        sa.PrimaryKeyConstraint("tenant", "id_hash", name=op.f("pk_requests")),
    )
    op.create_index(op.f("ix_requests_arrived_at"), "requests", ["arrived_at"])
    op.create_index(
        "ix_requests_with_reply",
        "requests",
        ["arrived_at", "tenant"],
        sqlite_where=sa.text("reply IS NOT NULL"),
        postgresql_where=sa.text("reply IS NOT NULL"),
    )
    op.create_table(
        "reviewers",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("login", sa.Text(), nullable=False),
        sa.Column("tenant", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=True),
        sa.Column("email", sa.Text(), nullable=True),
        sa.Column("namespaces", sa.JSON(), nullable=False),
        sa.Column("reviews_meetings", sa.Boolean(), nullable=True),
        sa.Column("external_id", sa.Text(), nullable=True),
        sa.Column("password_hash", sa.Text(), nullable=True),
        sa.Column("disabled", sa.Boolean(), nullable=False),
        sa.Column("sessions_from", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_reviewers")),
        sa.UniqueConstraint("external_id", name=op.f("uq_reviewers_external_id")),
        sa.UniqueConstraint("login", name=op.f("uq_reviewers_login")),
    )
    op.create_index(op.f("ix_reviewers_tenant"), "reviewers", ["tenant"])
    op.create_table(
        "rosters",
        sa.Column("tenant", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("revision", sa.Text(), nullable=False),
        sa.Column("fetched_at", sa.Double(), nullable=False),
        sa.Column("accounts", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("tenant", "origin", name=op.f("pk_rosters")),
    )
    op.create_table(
        "sign_in_attempts",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
    )
    op.create_index(op.f("ix_sign_in_attempts_address"), "sign_in_attempts", ["address"])
    op.create_index(op.f("ix_sign_in_attempts_at"), "sign_in_attempts", ["at"])
    op.create_index(op.f("ix_sign_in_attempts_name"), "sign_in_attempts", ["name"])
    op.create_table(
        "sync_reports",
        sa.Column("tenant", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("settings_digest", sa.Text(), nullable=False),
        sa.Column("finished_at", sa.Double(), nullable=False),
        sa.Column("interrupted", sa.Boolean(), nullable=False),
        sa.Column("report", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("tenant", "source", name=op.f("pk_sync_reports")),
    )
    op.create_table(
        "verified_answers",
        sa.Column("seq", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("tenant", sa.Text(), nullable=False),
        sa.Column("answer", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("person", sa.Text(), nullable=True),
        sa.Column("room", sa.Text(), nullable=True),
        sa.Column("verified_at", sa.Double(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.Column("retired", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("seq", name=op.f("pk_verified_answers")),
        sa.UniqueConstraint("id", name=op.f("uq_verified_answers_id")),
    )
    op.create_index(op.f("ix_verified_answers_expires_at"), "verified_answers", ["expires_at"])
    op.create_index(op.f("ix_verified_answers_person"), "verified_answers", ["person"])
    op.create_index(op.f("ix_verified_answers_room"), "verified_answers", ["room"])
    op.create_index(op.f("ix_verified_answers_tenant_seq"), "verified_answers", ["tenant", "seq"])
    op.create_table(
        "approval_speakers",
        sa.Column("approval", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("person", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["approval"], ["approvals.seq"], name=op.f("fk_approval_speakers_approval")
        ),
        sa.PrimaryKeyConstraint("approval", "person", name=op.f("pk_approval_speakers")),
    )
    op.create_index(op.f("ix_approval_speakers_person"), "approval_speakers", ["person"])
    op.create_table(
        "approval_texts",
        sa.Column("approval", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("draft", sa.Text(), nullable=True),
        sa.Column("data", sa.JSON(), nullable=False),
        sa.Column("answer", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["approval"], ["approvals.seq"], name=op.f("fk_approval_texts_approval")
        ),
        sa.PrimaryKeyConstraint("approval", name=op.f("pk_approval_texts")),
    )
    op.create_table(
        "audit",
        sa.Column("seq", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("tenant", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=True),
        sa.Column("approval", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=True),
        sa.Column("namespace", sa.Text(), nullable=True),
        sa.Column("details", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["approval"], ["approvals.seq"], name=op.f("fk_audit_approval")),
        sa.PrimaryKeyConstraint("seq", name=op.f("pk_audit")),
    )
    op.create_index(op.f("ix_audit_approval"), "audit", ["approval"])
    op.create_index(op.f("ix_audit_tenant_action_seq"), "audit", ["tenant", "action", "seq"])
    op.create_index(op.f("ix_audit_tenant_at"), "audit", ["tenant", "at"])
    op.create_index(op.f("ix_audit_tenant_seq"), "audit", ["tenant", "seq"])
    op.create_table(
        "console_sessions",
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("reviewer", sa.Text(), nullable=False),
        sa.Column("sessions_from", sa.Double(), nullable=False),
        sa.Column("started_at", sa.Double(), nullable=False),
        sa.Column("used_at", sa.Double(), nullable=False),
        sa.Column("notices", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["reviewer"], ["reviewers.name"], name=op.f("fk_console_sessions_reviewer")
        ),
        sa.PrimaryKeyConstraint("token_hash", name=op.f("pk_console_sessions")),
    )
    op.create_index(op.f("ix_console_sessions_started_at"), "console_sessions", ["started_at"])
    op.create_table(
        "meeting_findings",
        sa.Column("seq", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("meeting", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("line", sa.Text(), nullable=False),
        sa.Column("speaker", sa.Text(), nullable=True),
        sa.Column("gravity", sa.Integer(), nullable=False),
        sa.Column("sent", sa.Boolean(), nullable=False),
        sa.Column("breach", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["meeting"],
            ["meetings.id"],
            name=op.f("fk_meeting_findings_meeting"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("seq", name=op.f("pk_meeting_findings")),
        sa.UniqueConstraint("meeting", "key", name=op.f("uq_meeting_findings_meeting_key")),
    )
    op.create_table(
        "meeting_speakers",
        sa.Column("meeting", sa.Text(), nullable=False),
        sa.Column("speaker", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["meeting"],
            ["meetings.id"],
            name=op.f("fk_meeting_speakers_meeting"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("meeting", "speaker", name=op.f("pk_meeting_speakers")),
    )
    op.create_index(op.f("ix_meeting_speakers_speaker"), "meeting_speakers", ["speaker"])
    op.create_table(
        "meeting_tasks",
        sa.Column("seq", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("meeting", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("task", sa.Text(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=False),
        sa.Column("claim", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["meeting"], ["meetings.id"], name=op.f("fk_meeting_tasks_meeting"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("seq", name=op.f("pk_meeting_tasks")),
    )
    op.create_index(op.f("ix_meeting_tasks_due_at"), "meeting_tasks", ["due_at"])
    op.create_index(op.f("ix_meeting_tasks_meeting"), "meeting_tasks", ["meeting"])
    op.create_table(
        "reviewer_secrets",
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("reviewer", sa.Text(), nullable=False),
        sa.Column("purpose", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["reviewer"], ["reviewers.name"], name=op.f("fk_reviewer_secrets_reviewer")
        ),
        sa.PrimaryKeyConstraint("token_hash", name=op.f("pk_reviewer_secrets")),
        sa.UniqueConstraint("id", name=op.f("uq_reviewer_secrets_id")),
    )
    op.create_index(op.f("ix_reviewer_secrets_reviewer"), "reviewer_secrets", ["reviewer"])
    op.create_table(
        "status_links",
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("approval", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["approval"], ["approvals.seq"], name=op.f("fk_status_links_approval")
        ),
        sa.PrimaryKeyConstraint("token_hash", name=op.f("pk_status_links")),
    )
    op.create_index(op.f("ix_status_links_approval"), "status_links", ["approval"])
    op.create_index(op.f("ix_status_links_expires_at"), "status_links", ["expires_at"])
    op.create_table(
        "verified_questions",
        sa.Column("seq", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("answer_id", sa.Text(), nullable=False),
        sa.Column("wording", sa.Text(), nullable=False),
        sa.Column("top_document", sa.Text(), nullable=True),
        sa.Column("person", sa.Text(), nullable=True),
        sa.Column("room", sa.Text(), nullable=True),
        sa.Column("encoder", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["answer_id"],
            ["verified_answers.id"],
            name=op.f("fk_verified_questions_answer_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("seq", name=op.f("pk_verified_questions")),
    )
    op.create_index(op.f("ix_verified_questions_answer_id"), "verified_questions", ["answer_id"])
    op.create_index(op.f("ix_verified_questions_encoder"), "verified_questions", ["encoder"])
    op.create_index(op.f("ix_verified_questions_person"), "verified_questions", ["person"])
    op.create_index(op.f("ix_verified_questions_room"), "verified_questions", ["room"])
    op.create_index(op.f("ix_verified_questions_wording"), "verified_questions", ["wording"])
    op.create_table(
        "audit_texts",
        sa.Column("entry", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("approval", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=True),
        sa.Column("person", sa.Text(), nullable=True),
        sa.Column("room", sa.Text(), nullable=True),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("answer", sa.Text(), nullable=False),
        sa.Column("comment", sa.Text(), nullable=False),
        sa.Column("searchable", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["entry"], ["audit.seq"], name=op.f("fk_audit_texts_entry")),
        sa.PrimaryKeyConstraint("entry", name=op.f("pk_audit_texts")),
    )
    op.create_index(op.f("ix_audit_texts_approval"), "audit_texts", ["approval"])
    op.create_index(op.f("ix_audit_texts_at"), "audit_texts", ["at"])
    op.create_index(op.f("ix_audit_texts_person"), "audit_texts", ["person"])
    op.create_index(op.f("ix_audit_texts_room"), "audit_texts", ["room"])
    for statement in _APPEND_ONLY[op.get_bind().dialect.name]:
        op.execute(statement)
