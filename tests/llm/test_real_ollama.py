import math
from typing import Literal

import httpx
import pytest
from pydantic import BaseModel, Field

from gateway.config import OutboundSettings
from gateway.llm import Llm, LlmError, Message, Priority, catalog
from gateway.llm.messages import Call
from gateway.llm.server import Server

pytestmark = [pytest.mark.anyio, pytest.mark.xdist_group("ollama")]

QUESTION = [Message("user", "What is the capital of France? Answer in one word.")]


class Capital(BaseModel):
    city: Literal["Paris", "Rome"]
    sources: list[Literal[1, 2]] = Field(max_length=2)


@pytest.fixture
async def llm(ollama):
    client = Llm(ollama.settings())
    assert await client.warm_up()
    yield client
    await client.aclose()


async def test_warm_up_loads_the_model_at_our_context_size(ollama, llm):
    async with httpx.AsyncClient(trust_env=False) as http:
        (loaded,) = (await http.get(f"{ollama.url}/api/ps")).json()["models"]
    assert (loaded["name"], loaded["context_length"]) == (ollama.model, 2048)


async def test_a_schema_is_enforced_and_the_speed_is_learnt(llm):
    assert llm.expected_seconds(QUESTION, 60) == 0
    await llm.measure()
    assert llm.expected_seconds(QUESTION, 60) > 0
    assert (await llm.ask(QUESTION, Capital, max_tokens=60)).city == "Paris"


async def test_a_schema_that_would_crash_the_runner_is_tamed(llm):
    class Risky(BaseModel):
        text: str = Field(max_length=4000)
        code: str = Field(pattern=r"\d+")

    with pytest.raises(LlmError, match="cut off"):
        await llm.ask(QUESTION, Risky, max_tokens=3)


async def test_the_server_refuses_an_overflow_that_our_estimate_missed(ollama):
    server = Server(ollama.settings(), OutboundSettings())
    with pytest.raises(LlmError) as caught:
        await server.complete(Call((Message("user", "word " * 3000),), max_tokens=5), 60)
    await server.aclose()
    assert caught.value.status == 400


@pytest.mark.parametrize("provider", ["ollama", "openai-compatible", "anthropic"])
async def test_every_dialect_gets_an_answer(ollama, provider):
    llm = Llm(ollama.settings(provider=provider, temperature=0))
    reply = await llm.chat(QUESTION, max_tokens=100)
    await llm.aclose()
    assert "Paris" in reply.text
    assert reply.usage.prompt_tokens > reply.usage.completion_tokens > 0


async def test_an_unknown_model_is_named_as_the_likely_cause(ollama):
    llm = Llm(ollama.settings(model="absent"))
    assert not await llm.warm_up()
    with pytest.raises(LlmError, match="has this model"):
        await llm.chat(QUESTION)
    await llm.aclose()


def test_the_catalog_finds_the_installed_model(ollama):
    model = catalog.pick(catalog.installed_models(f"{ollama.url}/v1/"))
    assert (model.name, model.context_tokens) == (ollama.model, 8192)
    assert catalog.best_installed(ollama.settings()) == ollama.model


async def test_the_odds_of_the_first_token_are_given(llm):
    odds = await llm.first_token(QUESTION, None, Priority.QUESTION)
    assert len(odds) > 1
    assert 0.1 < sum(map(math.exp, odds.values())) <= 1.001
