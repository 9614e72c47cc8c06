"""A verified answer and a question in other words, with the real matcher."""

import pytest

from gateway.config import load
from gateway.knowledge.second_reading import Weight
from tests.knowledge.test_second_reading import NO, YES
from tests.review.test_story import api, sign_in
from tests.support.fake_llm import REFUSE, FakeLlm
from tests.support.gateway import running

pytestmark = pytest.mark.anyio

CARDS = "Где заказать визитки для отдела продаж в Казани?"
ANSWER = "Напишите офис-менеджеру, она отправит макет в типографию."
REWORDED = "кому писать, чтобы напечатали визитки продажникам в Казани"


async def publish(site, question=CARDS):
    sign_in(site)
    terms = {"reusable": True, "editedContent": ANSWER, "passageIds": []}
    if item := (await site.ask(question, "olga")).approval_id:
        await api(site, "POST", f"/approvals/{item}/approve", **terms)
    else:
        (gap,) = (await api(site, "GET", "/gaps"))["items"]
        await api(site, "POST", f"/gaps/{gap['id']}/answer", content=ANSWER)


async def test_a_rewording_gets_it_and_another_question_does_not(start):
    async with start() as site:
        await publish(site)
        assert (await site.ask(REWORDED)).reply.answer == ANSWER
        for number, other in enumerate(
            [
                "Где заказать визитки для отдела продаж в Самаре?",
                "Где заказать пиццу для отдела продаж в Казани?",
                f"{CARDS} И сколько это стоит?",
            ]
        ):
            assert (
                ANSWER not in (await site.ask(other, ("anna", "olga", "vera")[number])).reply.answer
            )


async def test_a_rewording_that_adds_a_trigger_word_is_held_with_the_suggestion(start):
    async with start() as site:
        await publish(site)
        held = await site.ask(f"{CARDS[:-1]}, чтобы не уволили?")
        item = await api(site, "GET", f"/approvals/{held.approval_id}")
    assert "trigger_word" in item["reasons"] and item["suggestion"]["content"] == ANSWER


async def test_a_whole_question_is_not_taken_for_a_follow_up_of_the_last_one(start):
    async with start() as site:
        await publish(site)
        await site.ask("How do I connect to the VPN?")
        assert (await site.ask(f"а {CARDS.lower()}")).reply.answer == ANSWER


@pytest.mark.parametrize(("reply", "outcome"), [(YES, "answered"), (NO, "held"), (REFUSE, "held")])
async def test_a_measured_model_settles_a_doubt_and_nobody_is_told_not_found(
    northlight, encoders, reply, outcome
):
    with FakeLlm(reply) as fake:
        settings = load(northlight)
        rules = settings.review.model_copy(update={"min_likeness": 0.9999})
        settings = settings.model_copy(update={"llm": fake.settings(retries=0), "review": rules})
        figures = {"intercept": 0, "of_search": 0, "of_model": 20, "method": "odds"}
        weight = Weight(model="ollama/fake", encoders=encoders.identity, **figures)
        settings.same_question_file.write_text(weight.model_dump_json())
        async with running(settings, encoders) as site:
            await publish(site)
            assert (await site.ask(REWORDED)).outcome == outcome
            two_parts = f"{CARDS} И сколько это стоит?"
            assert (await site.ask(two_parts, "anna")).outcome == "held"
