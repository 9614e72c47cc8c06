"""A participant's last questions in a room. AGIL sends no history, and follow-ups need it."""

from collections.abc import Sequence

import sqlalchemy as sa
from sqlalchemy import Connection

from gateway.drafts import Question
from gateway.origins import Origin
from gateway.storage import insert
from gateway.storage.tables.review import recent_turns
from rag_index.hashing import digest

LAST = 300
"""Seconds."""
_MOST_CHARS = 300


def remember(conn: Connection, question: Question, turns: Sequence[str]) -> None:
    """The question that opened the subject, and the latest."""
    if not (turns and all(origin := Origin.of(question))):
        return
    kept = [turn for turn in dict.fromkeys((turns[0], turns[-1])) if len(turn) <= _MOST_CHARS]
    values = {"turns": kept, "expires_at": question.arrived_at + LAST}
    conn.execute(
        insert(conn, recent_turns)
        .values(conversation=_conversation(question), **origin.columns, **values)
        .on_conflict_do_update(index_elements=["conversation"], set_=values)
    )


def before(conn: Connection, question: Question) -> list[str]:
    """Oldest first, without the question itself if it is being repeated."""
    query = sa.select(recent_turns.c.turns).where(
        recent_turns.c.conversation == _conversation(question),
        recent_turns.c.expires_at > question.arrived_at,
    )
    return [turn for turn in conn.scalar(query) or () if turn != question.text]


def _conversation(question: Question) -> str:
    """A stranger who claims a verified person's id does not continue their conversation."""
    return digest(Origin.of(question), question.asker.id is not None)
