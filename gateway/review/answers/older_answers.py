"""Answers of state format 0001 name whole documents. Their items still know the passages."""

from dataclasses import replace

import sqlalchemy as sa

from gateway.review.approvals.items import ANSWER, DRAFT
from gateway.review.context import Context
from gateway.review.sources import REVIEWER
from gateway.storage.tables.review import approval_texts, approvals, verified_answers


def tie_to_passages(context: Context, tenant: str) -> None:
    """It needs the index, which a migration cannot read."""
    columns = verified_answers.c
    made_it = (approvals.c.verified_id == columns.id) & (approvals.c.published_id == columns.id)
    query = (
        sa.select(columns.id, columns.answer, approval_texts.c.draft)
        .select_from(verified_answers.join(approvals, made_it).join(approval_texts))
        .where(columns.tenant == tenant, ~columns.answer.contains('"passages":['))
    )
    with context.db.read() as conn:
        rows = conn.execute(query.where(approval_texts.c.draft.is_not(None))).all()
    for row in rows:
        answer, passages = ANSWER.validate_json(row.answer), DRAFT.validate_json(row.draft).passages
        with context.changing(tenant) as conn:
            if answer.engine == REVIEWER:
                current = context.current(conn, tenant, answer.sources)
                if answer.is_stale(current):  # What it was drawn from can no longer be told.
                    continue
                passages = (
                    replace(answer, passages=passages).rewritten(answer.text, current).passages
                )
            tied = ANSWER.dump_json(replace(answer, passages=passages)).decode()
            unchanged = verified_answers.update().filter_by(id=row.id, answer=row.answer)
            conn.execute(unchanged, {"answer": tied})
