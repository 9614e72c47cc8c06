"""The assistant route: read the message, plan against the call, and look up the rest."""

from dataclasses import replace
from functools import partial

from sqlalchemy import Connection

from gateway import injection, metrics
from gateway.assistant.dictation import find_dictation
from gateway.assistant.follow_ups import memory
from gateway.assistant.follow_ups.reading import FollowUp
from gateway.assistant.intents import MeetingQuestion, Mood, Reading
from gateway.assistant.interpreter import Interpreter
from gateway.assistant.meeting.answers import MeetingAnswer
from gateway.assistant.meeting.hearing import hearing
from gateway.assistant.planner import Step, plan
from gateway.assistant.reader import Reader
from gateway.assistant.turn import ANSWER_CHARS, PreparedTurn, Turn
from gateway.config import Settings
from gateway.contract import AssistantRequest, Route
from gateway.drafts import Engine, Outcome, Question, Reply
from gateway.knowledge import Knowledge
from gateway.knowledge.own_questions import OWN_QUESTIONS, asks_for_answers
from gateway.llm import Llm, LlmError
from gateway.people import People
from gateway.review import Review
from gateway.runtime import Clock, Deadline
from gateway.storage import Database
from gateway.workers import Sender, Workers
from prompts import Prompts
from rag_index.text import Language, language
from rag_index.understanding import language_asked

KNOWLEDGE_PERMISSION = "knowledgeAgent"
EXAMPLES = "examples"
NOTES = "meeting notes"


class Assistant:
    def __init__(
        self,
        settings: Settings,
        db: Database,
        workers: Workers,
        reader: Reader,
        llm: Llm | None,
        prompts: Prompts,
        knowledge: Knowledge,
        review: Review,
        people: People,
        clock: Clock,
    ) -> None:
        self._settings = settings
        self._db = db
        self._workers = workers
        self._reader = reader
        self._interpreter = Interpreter(llm, prompts) if llm else None
        self._knowledge = knowledge
        self._review = review
        self._people = people
        self._clock = clock

    async def prepare(self, request: AssistantRequest, deadline: Deadline) -> PreparedTurn:
        message = await self._message(request)
        if asks_for_answers(request.text):
            turn = Turn(request, message.language, (), OWN_QUESTIONS)
            return PreparedTurn(turn, self._review, message, lists_answers=True)
        reading, follow_up, injected = await self._workers.infer(
            lambda: self._read(request.text), sender=_sender(request), deadline=deadline
        )
        participant, tenant = request.participant, self._settings.tenants[request.tenant_id]
        may_ask = KNOWLEDGE_PERMISSION in participant.permissions
        may_ask &= tenant.knowledge_agent.allows(participant.role)
        # A company question with an injection is the gate's to hold; the rest is refused here.
        if injected and (reading.intents or not (reading.question and may_ask)):
            turn = self._saying("injection", request, Outcome.REJECTED)
            return PreparedTurn(turn, self._review, message, is_refused=True)
        if injected:
            reading = Reading(question=request.text)
        elif follow_up:
            earlier = await self._db.query(lambda conn: memory.before(conn, message))
            reading = follow_up.after(earlier, reading)
        reading = await self._notes_or_documents(request, message, reading)
        engine = Engine.local(NOTES if reading.about_meeting else EXAMPLES)
        if not reading.sure:
            reading, engine = await self._reconsider(request, reading, deadline)

        turn = Turn(request, self._language(request), _steps(reading, request, may_ask), engine)
        prepared = PreparedTurn(turn, self._review, message, reading.intents)
        if asked := reading.about_meeting:
            prepared = replace(prepared, meeting=partial(self._from_notes, request, message, asked))
        if reading.question and may_ask:
            asked_in = language_asked(reading.question, self._language(request))
            question = replace(message, text=reading.question, language=asked_in)
            prepared = replace(prepared, inquiry=await self._knowledge.inquire(question, deadline))
        return prepared

    async def fallback(self, request: AssistantRequest) -> Reply:
        return self._saying("unavailable", request, Outcome.UNAVAILABLE).reply(Outcome.UNAVAILABLE)

    def _read(self, message: str) -> tuple[Reading, FollowUp | None, bool]:
        """What it means alone and as a follow-up, and if it has an injection outside dictation."""
        with metrics.stage("understand"):
            reading, follow_up = self._reader.read(message), self._reader.follow_ups.find(message)
            if reading.intents and (dictation := find_dictation(message)):
                message = f"{dictation.before} {dictation.after}"
            return reading, follow_up, injection.find(message) is not None

    async def _notes_or_documents(
        self, request: AssistantRequest, message: Question, reading: Reading
    ) -> Reading:
        """The notes answer "who owns the report?" only if they speak of a report."""
        if not (reading.about_meeting and reading.if_noted):
            return reading
        answer = partial(self._from_notes, request, message, reading.about_meeting)
        if await self._db.query(lambda conn: answer(conn).has_topic):
            return reading.if_noted
        return replace(reading, about_meeting=None, if_noted=None)

    def _from_notes(
        self, request: AssistantRequest, message: Question, asked: MeetingQuestion, conn: Connection
    ) -> MeetingAnswer:
        options = self._settings.tenants[request.tenant_id].analysis
        heard = hearing(conn, request, message, options, self._review)
        return MeetingAnswer(asked, heard, request, message.language)

    async def _reconsider(
        self, request: AssistantRequest, reading: Reading, deadline: Deadline
    ) -> tuple[Reading, Engine]:
        if not self._interpreter:
            return reading, Engine.local(EXAMPLES)
        cause = "overload"
        if not self._workers.is_strained(_sender(request)):
            # If it turns out to be a question, the search needs time too.
            until = deadline.earlier(deadline.remaining / 3)
            try:
                read = await self._interpreter.read(
                    request, reading, self._language(request), until
                )
            except LlmError as error:
                cause = error.cause
            else:
                return read, self._interpreter.engine
        metrics.count_fallback(Route.ASSISTANT, cause)
        return reading, Engine.local(EXAMPLES, cause)

    def _saying(self, key: str, request: AssistantRequest, outcome: Outcome) -> Turn:
        return Turn(request, self._language(request), [Step(key)], Engine.local(outcome))

    async def _message(self, request: AssistantRequest) -> Question:
        participant = request.participant
        return Question(
            tenant=request.tenant_id,
            route=Route.ASSISTANT,
            request_id=request.request_id,
            asker=await self._people.identify_async(
                request.tenant_id, participant.id, participant.name
            ),
            text=request.text,
            language=language_asked(request.text, self._language(request)),
            arrived_at=self._clock(),
            room_id=request.room_id,
            system_prompt=request.system_prompt or "",
            max_chars=ANSWER_CHARS,
        )

    def _language(self, request: AssistantRequest) -> Language:
        usual = self._settings.tenants[request.tenant_id].language
        return request.locale or language(request.text, usual)


def _steps(reading: Reading, request: AssistantRequest, may_ask: bool) -> list[Step]:
    steps = plan(reading.intents, request)
    if any(intent.mood is Mood.HELP for intent in reading.intents):
        steps += [Step("help_meeting"), *[Step("help_knowledge")] * may_ask]
    if reading.question and not may_ask:
        steps.append(Step("no_knowledge"))
    return steps


def _sender(request: AssistantRequest) -> Sender:
    return Sender(request.tenant_id, request.participant.id)
