"""A short answer from the model: it writes and points, and code checks and cites."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from pydantic import BaseModel, Field

from gateway.contract import utf16_length
from gateway.drafts import Citation, Draft, Passage, Question
from gateway.knowledge.grounding import Claim, flaw
from gateway.knowledge.wording import topic
from gateway.llm import Llm, Message
from gateway.runtime import Deadline
from gateway.workers import Workers
from prompts import Prompts, fence
from rag_index.encoders import Embedder
from rag_index.text import language, sentences

_MAX_TOKENS = 300
_SLOW = 1.0
"""Seconds."""

# No source can confirm a bare yes or no, and the sentence after it says the same.
_YES_OR_NO = re.compile(r"\A(?:yes|no|да|нет)\s*[,.!:—–-]\s*", re.IGNORECASE)


class Statement(BaseModel):
    sources: list[int] = Field(max_length=4)
    text: str = Field(max_length=400)


class ModelAnswer(BaseModel):
    answer: list[Statement] = Field(max_length=3)


class Unusable(Exception):
    """The model replied, but not with an answer that may be used."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause


NO_ANSWER = "no answer"
"""The cause when the model finds that the passages do not answer the question."""


@dataclass(frozen=True, slots=True)
class _Line:
    passage: Passage
    text: str


class Writer:
    def __init__(self, llm: Llm, prompts: Prompts, embedder: Embedder, workers: Workers) -> None:
        self._llm = llm
        self._prompts = prompts
        self._embedder = embedder
        self._workers = workers

    def is_slow(self, question: Question, passage: Passage) -> bool:
        lines = [_Line(passage, passage.text)]
        return self._llm.expected_seconds(self._messages(question, lines), _MAX_TOKENS) > _SLOW

    async def write(
        self,
        question: Question,
        passages: Sequence[Passage],
        confidence: float,
        deadline: Deadline | None,
    ) -> Draft:
        """A checked draft with search's confidence, or `Unusable`, or `LlmError`."""
        for count in range(len(passages), 0, -1):
            shown = passages[:count]
            lines = [_Line(passage, text) for passage in shown for text in sentences(passage.text)]
            messages = self._messages(question, lines)
            if count == 1 or self._llm.fits(messages, _MAX_TOKENS):
                break
        reply = await self._llm.ask(
            messages, ModelAnswer, max_tokens=_MAX_TOKENS, deadline=deadline
        )
        if not reply.answer:
            raise Unusable(NO_ANSWER)
        text, cited = await self._workers.infer(
            lambda: self._checked(question, reply, lines), sender=question.sender, deadline=deadline
        )
        return Draft(
            text,
            confidence,
            self._llm.engine,
            tuple(shown),
            support=tuple(line.text for line in cited),
            citations=_citations(cited),
        )

    def _messages(self, question: Question, lines: list[_Line]) -> list[Message]:
        parts = []
        for passage, own in groupby(enumerate(lines, 1), lambda entry: entry[1].passage):
            numbered = (f"[{number}] {line.text}" for number, line in own)
            parts.append(fence("source", "\n".join((topic(passage), *numbered))))
        if question.transcript_tail:
            parts.append(fence("conversation", question.transcript_tail))
        parts.append(fence("question", question.text))
        rules = self._prompts.render("knowledge", question.language, max_chars=question.max_chars)
        system = "\n\n".join(filter(None, (question.system_prompt, rules)))
        return [Message("system", system), Message("user", "\n\n".join(parts))]

    def _checked(
        self, question: Question, reply: ModelAnswer, lines: list[_Line]
    ) -> tuple[str, list[_Line]]:
        texts = []
        cited: dict[int, _Line] = {}
        for statement in reply.answer:
            if not (text := plain(statement.text)):
                continue
            if not statement.sources or not all(1 <= n <= len(lines) for n in statement.sources):
                raise Unusable("unsupported citation")
            own = {number: lines[number - 1] for number in sorted(statement.sources)}
            sources = [line.text for line in own.values()]
            about = " ".join(dict.fromkeys(topic(line.passage) for line in own.values()))
            for sentence in sentences(text):
                if kind := flaw(Claim(sentence, sources, about), question.text, self._embedder):
                    raise Unusable(f"unsupported {kind}")
            texts.append(text)
            cited |= own
        answer = " ".join(texts)
        # The confidence is that the first passage has the answer; it says nothing of the others.
        if not any(line.passage is lines[0].passage for line in cited.values()):
            raise Unusable("unsupported citation")
        if language(answer, question.language) != question.language:
            raise Unusable("wrong language")
        if utf16_length(answer) > question.max_chars:
            raise Unusable("too long")
        return answer, [cited[number] for number in sorted(cited)]


def plain(text: str) -> str:
    """Without markup, source numbers or an opening yes or no."""
    text = " ".join(re.sub(r"\s*\[\d+(?:, ?\d+)*]|\*\*|`", "", text).split())
    rest = _YES_OR_NO.sub("", text)
    return text if rest == text else rest[:1].upper() + rest[1:]


def _citations(lines: Sequence[_Line]) -> tuple[Citation, ...]:
    return tuple(
        Citation(own.title, own.url, " ".join(line.text for line in lines if line.passage is own))
        for own in dict.fromkeys(line.passage for line in lines)
    )
