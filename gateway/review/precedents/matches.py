"""The verified answer that is nearest to a question, among those that its asker may read."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import sqlalchemy as sa
from sqlalchemy import Connection, Row

from gateway.drafts import Draft, Question, Similar
from gateway.review.answers.verified import Verified, VerifiedAnswers
from gateway.review.autonomy.intents import Intents
from gateway.review.context import Context
from gateway.review.precedents.catalog import Catalog
from gateway.review.questions import known_from
from gateway.review.sources import Current, sources_of
from gateway.review.triggers import Triggers
from gateway.storage.tables.review import verified_answers, verified_questions
from gateway.wording_keys import wording_key
from rag_index.encoders import Floats
from rag_index.likeness import LIKELY, SAME, Known, Likeness, Score, closeness, either, is_same
from rag_index.text import stems

Wanted = Callable[[Verified, Current], bool]

_COMPARED = 4
_PHRASINGS = (
    sa.select(verified_questions)
    .join(verified_answers)
    .where(verified_answers.c.tenant == sa.bindparam("tenant"), ~verified_answers.c.retired)
)
_WITH_ANSWERS = _PHRASINGS.with_only_columns(
    verified_answers,
    *verified_questions.c["wording", "text", "encoder", "vector", "excluded"],
).where(
    verified_questions.c.wording.in_(sa.bindparam("wordings", expanding=True)),
    verified_answers.c.expires_at > sa.bindparam("now"),
)


@dataclass(frozen=True, slots=True)
class Asked:
    question: Question
    vector: Floats
    understood: str = ""
    draft: Draft | None = None


@dataclass(frozen=True, slots=True)
class _Candidate:
    phrasing: Row[Any]
    verified: Verified

    @property
    def answer(self) -> str:
        return "" if self.phrasing.excluded else self.verified.answer.text


class Matches:
    def __init__(
        self,
        context: Context,
        verified: VerifiedAnswers,
        intents: Intents,
        triggers: Triggers,
        likeness: Likeness,
    ) -> None:
        self._context = context
        self._verified = verified
        self._intents = intents
        self._triggers = triggers
        self._likeness = likeness
        self.catalog = Catalog(context.embedder, verified_questions, _PHRASINGS)

    def nearest(self, conn: Connection, asked: Asked, also: Wanted | None = None) -> Similar | None:
        """`None` if none is near. Runs the encoders, so it is not for a writing transaction."""
        question, embedder = asked.question, self._context.embedder
        close = list(islice(self._served(conn, question, asked.vector, also), _COMPARED))
        known = [known_from(each.phrasing, embedder, each.answer) for each in close]
        scores = self._likeness.of(question.text, asked.vector, known)
        own = wording_key(question.tenant, question.text)

        def rank(pair: tuple[Score, _Candidate]) -> tuple[float, ...]:
            """Of equals the newest answer counts, by its most exact phrasing or exclusion."""
            score, row = pair[0], pair[1].phrasing
            return -score.value, -row.verified_at, row.wording != own, row.excluded

        ranking = sorted(zip(scores, close, strict=True), key=rank)
        ruled_out = set()
        for score, each in ranking:
            if each.phrasing.excluded:
                ruled_out.add(each.verified.id)
            elif score.is_near and each.verified.id not in ruled_out:
                return self._similar(conn, asked, each, score.value)
        return None

    def may_settle(self, question: Known, phrasings: Sequence[Known]) -> bool:
        """By one answer's phrasings, whoever asks. Runs the matcher; `nearest` still decides."""
        terms = closeness.hashed([each.question for each in phrasings])
        vectors = np.stack([each.vector for each in phrasings])
        order = closeness.ranked(question.question, question.vector, terms, vectors)
        close = [phrasings[at] for at in order[:_COMPARED]]
        least = min(LIKELY, self._context.rules.min_likeness)
        scores = self._likeness.of(question.question, question.vector, close)
        return any(score.value >= least for score in scores)

    def has_same(self, conn: Connection, question: Question) -> bool:
        """Whether an answer is served to these very words. Runs no encoder."""
        close = islice(self._served(conn, question, None), _COMPARED)
        asked = (each.phrasing.text for each in close if not each.phrasing.excluded)
        return any(is_same(question.text, text) for text in asked)

    def _served(
        self,
        conn: Connection,
        question: Question,
        vector: Floats | None,
        also: Wanted | None = None,
    ) -> Iterator[_Candidate]:
        tenant, reader = question.tenant, question.asker.principals
        for wordings in self.catalog.closest(conn, tenant, question.text, vector):
            wanted = {"tenant": tenant, "wordings": wordings, "now": self._context.clock()}
            found = conn.execute(_WITH_ANSWERS, wanted)
            rows = sorted(found, key=lambda r: (wordings.index(r.wording), -r.verified_at, -r.seq))
            answers, current = self._verified.load(conn, tenant, rows)
            for row, verified in zip(rows, answers, strict=True):
                if verified.serves(reader, current) and (also is None or also(verified, current)):
                    yield _Candidate(row, verified)

    def _similar(
        self, conn: Connection, asked: Asked, best: _Candidate, likeness: float
    ) -> Similar:
        rules, draft, answer = self._context.rules, asked.draft, best.verified.answer
        # Search may have come to the same text by itself.
        is_found = draft and draft.text == answer.text and likeness >= LIKELY
        if draft and is_found and rules.min_likeness < SAME:
            likeness = either(draft.confidence, likeness)
        # One word, such as "previous", can be all that asked for an old edition.
        editions = (*answer.sources, *sources_of(draft)[:1])
        is_dated = likeness < SAME and not all(source.is_in_force for source in editions)
        needs_person = (
            is_dated
            or self._adds_trigger(asked, best.phrasing.text)
            or self._has_new_document(conn, best.verified, draft)
            or self._intents.is_stopped(conn, asked.question.tenant, answer.sources, asked.vector)
        )
        return Similar(best.verified.id, best.phrasing.text, answer.text, likeness, needs_person)

    def _adds_trigger(self, asked: Asked, phrasing: str) -> bool:
        typed = asked.question.text
        said = (typed,) if is_same(typed, phrasing) else (typed, asked.understood)
        found = (text[start:end] for text in said for start, end in self._triggers.find(text))
        return not set(stems(" ".join(found))) <= set(stems(phrasing))

    def _has_new_document(self, conn: Connection, verified: Verified, draft: Draft | None) -> bool:
        """Search is sure of a document that the author of an answer with no source never saw."""
        is_sure = draft and draft.confidence >= self._context.rules.min_confidence
        if verified.answer.sources or not is_sure:
            return False
        seen = sa.select(verified_questions.c.top_document).filter_by(answer_id=verified.id)
        return sources_of(draft)[0].document_id not in set(conn.scalars(seen))
