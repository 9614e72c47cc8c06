"""The knowledge route: AGIL's request to a question, and a verdict to AGIL's reply."""

from dataclasses import dataclass

from sqlalchemy import Connection

from gateway.config import Settings
from gateway.contract import (
    Citation,
    KnowledgeContext,
    KnowledgeRequest,
    KnowledgeResponse,
    Route,
    clamp,
    utf16_length,
)
from gateway.drafts import Asker, Engine, Inquiry, Outcome, Question, Reply, Verdict
from gateway.i18n import say
from gateway.knowledge.answers import Knowledge
from gateway.knowledge.wording import suggested, suggested_in_text, verdict_text
from gateway.people import People
from gateway.review import Review
from gateway.runtime import Clock, Deadline
from rag_index.understanding import language_asked

_WIDGET_CHARS = 8000  # The widget cuts here, whatever `maxAnswerChars` says.


@dataclass(frozen=True, slots=True)
class PreparedAnswer:
    request: KnowledgeRequest
    inquiry: Inquiry
    review: Review

    def commit(self, conn: Connection) -> Reply:
        verdict = self.review.submissions.submit(conn, self.inquiry)
        return _reply(self.request, self.inquiry.question, verdict)


@dataclass(frozen=True, slots=True)
class KnowledgeRoute:
    settings: Settings
    knowledge: Knowledge
    review: Review
    people: People
    clock: Clock

    async def prepare(self, request: KnowledgeRequest, deadline: Deadline) -> PreparedAnswer:
        user_id = request.user_id or request.participant_id
        name = request.participant_name or ""
        asker = await self.people.identify_async(request.tenant_id, user_id, name)
        inquiry = await self.knowledge.inquire(self._question(request, asker), deadline)
        return PreparedAnswer(request, inquiry, self.review)

    async def fallback(self, request: KnowledgeRequest) -> Reply:
        return _reply(request, self._question(request, Asker()), Verdict(Outcome.UNAVAILABLE))

    def _question(self, request: KnowledgeRequest, asker: Asker) -> Question:
        context = request.context or KnowledgeContext()
        usual = self.settings.tenants[request.tenant_id].language
        return Question(
            tenant=request.tenant_id,
            route=Route.KNOWLEDGE,
            request_id=request.request_id,
            asker=asker,
            text=request.question,
            language=language_asked(request.question, request.locale or usual),
            arrived_at=self.clock(),
            room_id=request.room_id,
            room_name=context.room_name or "",
            transcript_tail=context.transcript_tail or "",
            system_prompt=context.system_prompt or "",
            max_chars=min(request.max_answer_chars, _WIDGET_CHARS),
        )


def _reply(request: KnowledgeRequest, question: Question, verdict: Verdict) -> Reply:
    text, answer = verdict_text(verdict, question), verdict.answer
    citations = []
    if request.wants_citations:
        shown = [*(answer.citations if answer else ()), *suggested(verdict, question.language)]
        citations = [Citation(title=c.title, url=c.url, snippet=c.snippet or None) for c in shown]
        if verdict.status_url:
            title = say("reply.status", question.language, reference=verdict.reference)
            citations.append(Citation(title=title, url=verdict.status_url))
    else:
        if link := verdict.status_url:
            # AGIL would drop the citation, and cuts the text from its end: the link must survive.
            text = f"{clamp(text, question.max_chars - len(link) - 1)} {link}"
        longer = f"{text}\n\n{suggested_in_text(verdict, question.language)}".rstrip()
        text = longer if utf16_length(longer) <= question.max_chars else text
    # Only an answer names its writer: a held reply tells nothing of the draft.
    engine = answer.engine if answer else Engine.local(verdict.outcome)
    body = KnowledgeResponse(
        request_id=request.request_id,
        answer=clamp(text, question.max_chars),
        citations=citations,
        confidence=round(answer.confidence, 3) if answer else None,
        refused=verdict.outcome is Outcome.UNAVAILABLE and not verdict.queue_is_full,
        provider=engine.provider,
        model=engine.model,
    )
    return Reply(body, verdict.outcome, verdict.approval_id, verdict.reasons)
