"""Masking the end of a stored line, once the next batch shows that it began something personal."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import sqlalchemy as sa
from pydantic import JsonValue
from sqlalchemy import Connection

from gateway import audit, origins
from gateway.analysis.personal import MASK
from gateway.review.approvals.meetings import Meeting
from gateway.review.context import lock_queue
from gateway.storage.tables.meetings import meeting_findings as findings
from gateway.storage.tables.meetings import meeting_tasks
from gateway.storage.tables.outbox import outbox
from gateway.storage.tables.review import approval_texts, approvals

# An ending may be one digit, with which an id or a rule can end too.
_SPEECH = {"text", "excerpt", "quote", "summary", "decisions", "risks", "topics", "transcript_tail"}
_RULES = "clauses"


def mask_endings(conn: Connection, meeting: Meeting, endings: Mapping[str, str]) -> None:
    """`endings` are by the keys of their lines. The caller holds the room's lock."""
    if not endings:
        return
    either = "|".join(map(re.escape, endings.values()))
    ending = re.compile(rf"(?<!\w)(?:{either})$", re.MULTILINE)
    lock_queue(conn, meeting.tenant)
    audit.mask_answers(conn, _items_of(meeting), partial(ending.sub, MASK))
    for column, which in _places(meeting, endings):
        for stored in conn.scalars(sa.select(column).where(which, column.is_not(None))).all():
            value = json.loads(stored)
            if (masked := _masked(value, ending)) != value:
                # As compact as it was stored, since queries look into a finding's JSON.
                text = json.dumps(masked, ensure_ascii=False, separators=(",", ":"))
                same = column.table.update().where(which, column == stored)
                conn.execute(same, {column.name: text})


def _places(
    meeting: Meeting, endings: Mapping[str, str]
) -> Iterator[tuple[sa.Column[str], sa.ColumnElement[bool]]]:
    """Findings, work that waits for the model, held items, and events that have not left."""
    yield findings.c.breach, (findings.c.meeting == meeting.id) & findings.c.line.in_(endings)
    yield meeting_tasks.c.task, meeting_tasks.c.meeting == meeting.id
    held = approval_texts.c.approval.in_(_items_of(meeting))
    for name in ("question", "draft", "answer"):
        yield approval_texts.c[name], held
    waiting = sa.and_(
        outbox.c.state == "waiting",
        outbox.c.tenant == meeting.tenant,
        outbox.c.type.startswith("meeting."),
        outbox.c.about.contains(origins.room(meeting.tenant, meeting.room_id)),
    )
    yield outbox.c.body, waiting


def _items_of(meeting: Meeting) -> sa.Select[Any]:
    return sa.select(approvals.c.seq).filter_by(meeting=meeting.key)


def _masked(value: JsonValue, ending: re.Pattern[str], name: str = "") -> JsonValue:
    """`name` is the key that `value` stands under."""
    if isinstance(value, dict) and name != _RULES:
        return {key: _masked(each, ending, key) for key, each in value.items()}
    if isinstance(value, list):
        return [_masked(each, ending, name) for each in value]
    return ending.sub(MASK, value) if isinstance(value, str) and name in _SPEECH else value
