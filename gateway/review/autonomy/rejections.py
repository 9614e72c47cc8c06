"""The sentences that rejected drafts rested on.

A fingerprint includes the document's version, so a rejection ends when its source changes.
"""

import sqlalchemy as sa
from sqlalchemy import Connection

from gateway.drafts import Draft
from gateway.storage import insert
from gateway.storage.tables.review import rejected_sentences
from rag_index.hashing import digest
from rag_index.text import words

_AMONG = rejected_sentences.c.fingerprint.in_(sa.bindparam("fingerprints", expanding=True))
_FIND = rejected_sentences.select().where(_AMONG).limit(1)


def repeats_rejected(conn: Connection, draft: Draft) -> bool:
    """One shared sentence is enough: it may be the very one that was wrong."""
    return conn.scalar(_FIND, {"fingerprints": _fingerprints(draft)}) is not None


def remember(conn: Connection, draft: Draft) -> None:
    if rows := [{"fingerprint": fingerprint} for fingerprint in _fingerprints(draft)]:
        conn.execute(insert(conn, rejected_sentences).on_conflict_do_nothing(), rows)


def forgive(conn: Connection, draft: Draft) -> None:
    conn.execute(rejected_sentences.delete().where(_AMONG), {"fingerprints": _fingerprints(draft)})


def _fingerprints(draft: Draft) -> list[str]:
    found: set[str] = set()
    for sentence in draft.support or (draft.text,):
        homes = [passage for passage in draft.passages if sentence in passage.text]
        for passage in homes or draft.passages[:1]:
            document = passage.document
            found.add(digest(document.document_id, document.version, words(sentence)))
    return sorted(found)
