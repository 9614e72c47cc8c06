from contextlib import ExitStack

import pytest

from gateway.contract import (
    AgilClient,
    AssistantParticipant,
    AssistantRequest,
    KnowledgeContext,
    KnowledgeRequest,
    Route,
    encode,
    verify,
)
from gateway.contract.analysis import AnalysisRequest
from tests.support.loopback import Answer, serving

pytestmark = pytest.mark.anyio

IDS = {"request_id": "r1", "tenant_id": "acme", "room_id": "room"}
ANNA = AssistantParticipant(id="anna", name="Анна", role="host")
REQUESTS = {
    Route.ANALYSIS: AnalysisRequest(**IDS, segments=[]),
    Route.KNOWLEDGE: KnowledgeRequest(**IDS, role="host", question="Отпуск? 😀"),
    Route.ASSISTANT: AssistantRequest(**IDS, participant=ANNA, text="Hi"),
}
GOOD = {"requestId": "r1", "findings": [], "answer": "Yes", "text": "Yes"}


@pytest.fixture
async def endpoint():
    """Starts a server that gives these answers in turn; returns a client and what it received."""
    clients = []

    def start(*answers, **options):
        seen = []

        def respond(request):
            seen.append(request)
            answer = answers[min(len(seen), len(answers)) - 1]
            return answer(request) if callable(answer) else answer

        url = stack.enter_context(serving(respond))
        clients.append(AgilClient(url, secret="s3cret", key="k3y", **options))
        return clients[-1], seen

    with ExitStack() as stack:
        yield start
        for client in clients:
            await client.aclose()


async def test_a_call_carries_agils_headers_and_a_signature_of_its_bytes(endpoint):
    agil, seen = endpoint(Answer(GOOD, headers={"x-gateway-outcome": "held"}))
    result = await agil.assist(REQUESTS[Route.ASSISTANT])
    assert (result.ok, result.reply.text, result.outcome) == (True, "Yes", "held")
    (request,) = seen
    assert verify(["s3cret"], request.body, request.headers["x-agil-signature"])
    assert request.path == "/agil/assistant"
    assert request.headers.items() >= {
        ("x-agil-request-id", "r1"),
        ("x-agil-tenant", "acme"),
        ("x-agil-assistant", "in-call"),
        ("authorization", "Bearer k3y"),
    }


@pytest.mark.parametrize("route", Route)
@pytest.mark.parametrize(
    ("first", "retried_on"),
    [
        (None, {Route.ANALYSIS, Route.KNOWLEDGE}),
        (Answer(status=503), {Route.ANALYSIS, Route.KNOWLEDGE}),
        (Answer(status=429), {Route.KNOWLEDGE}),
        (Answer(b"<html>"), {Route.KNOWLEDGE}),
        (Answer(status=401), set()),
        (Answer(GOOD | {"model": None}), set()),
    ],
)
async def test_each_route_retries_what_agil_retries(endpoint, route, first, retried_on):
    agil, seen = endpoint(first, Answer(GOOD))
    result = await agil.send(route, encode(REQUESTS[route]))
    assert (result.ok, result.attempts) == ((True, 2) if route in retried_on else (False, 1))
    assert len({request.body for request in seen}) == 1


async def test_a_timeout_is_tried_twice_and_stays_retryable(endpoint):
    agil, _ = endpoint(lambda request: request.caller_stays(20) and None, timeout=0.05)
    result = await agil.ask(REQUESTS[Route.KNOWLEDGE])
    assert (result.failure, result.retryable, result.attempts) == ("timeout", True, 2)


@pytest.mark.parametrize(
    ("answer", "failure"),
    [
        (Answer(GOOD | {"requestId": "other"}), "wrong_id"),
        (Answer(GOOD | {"padding": "x" * 65_536}), "too_large"),
        (Answer(status=307, headers={"location": "/moved"}), "http"),
    ],
)
async def test_only_the_assistant_minds_the_id_the_size_and_redirects(endpoint, answer, failure):
    strict, _ = endpoint(answer, Answer(GOOD))
    lenient, _ = endpoint(answer, Answer(GOOD))
    assert (await strict.assist(REQUESTS[Route.ASSISTANT])).failure == failure
    assert (await lenient.ask(REQUESTS[Route.KNOWLEDGE])).ok


async def test_an_answer_is_cut_and_stripped_as_the_tenant_asked(endpoint):
    agil, _ = endpoint(
        Answer(GOOD | {"answer": "😀" * 80, "citations": [{"title": "", "url": ""}]})
    )
    context = KnowledgeContext(max_answer_chars=101, citations=False)
    result = await agil.ask(REQUESTS[Route.KNOWLEDGE].model_copy(update={"context": context}))
    assert (result.reply.answer, result.reply.citations) == ("😀" * 50, [])


async def test_only_the_actions_and_spotlights_that_agil_keeps_are_returned(endpoint):
    actions = [
        {"tool": "start_recording"},
        {"tool": "set_blur", "args": {"mode": "strong"}},
        {"tool": "send_chat"},
        {"tool": "send_chat", "args": {"text": "x" * 600, "to": "all"}},
        *[{"tool": "toggle_mic", "args": {"on": True}}] * 3,
    ]
    spotlight = [{"target": target, "text": "Here"} for target in ("mic", "recording", "#id")]
    agil, _ = endpoint(Answer(GOOD | {"actions": actions, "spotlight": spotlight}))
    offered = {"tools": ["toggle_mic", "set_blur", "send_chat"]}
    reply = (await agil.assist(REQUESTS[Route.ASSISTANT].model_copy(update=offered))).reply
    assert [(action.tool, action.args) for action in reply.actions] == [
        ("send_chat", {"text": "x" * 500}),
        ("toggle_mic", None),
        ("toggle_mic", None),
    ]
    assert [spot.target for spot in reply.spotlight] == ["mic"]


async def test_credentials_echoed_in_an_error_are_redacted(endpoint):
    agil, _ = endpoint(Answer(b"expected s3cret, got k3y", 403))
    result = await agil.analyze(REQUESTS[Route.ANALYSIS])
    assert result.error == "HTTP 403 expected [redacted], got [redacted]"
