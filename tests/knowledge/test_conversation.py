"""Follow-ups, whole answers, and what an asker gets when there is no sure answer."""

import pytest

from gateway.checker import samples
from gateway.config.review import ReviewSettings
from gateway.contract import Route
from gateway.erasure import erase
from tests.sources.company import FOLDER
from tests.support.clock import DAY

pytestmark = pytest.mark.anyio

TRAVEL = """# Командировки

## Суточные

| Город | Суточные |
|---|---|
| Москва | 1 500 рублей |
| Казань | 1 100 рублей |
| Прочие города | 700 рублей |

## Отчёт

Авансовый отчёт сдают в бухгалтерию в течение трёх рабочих дней после возвращения.
"""
OFFICE = """# Офисы

## Казань

Офис в Казани находится на улице Баумана и открыт с девяти утра.

## Парковка

Парковка для сотрудников находится во дворе, место выдаёт охрана.
"""
LEAVING = """# Уход из компании

Об увольнении предупреждают за две недели. На испытательном сроке достаточно трёх дней.
"""
PER_DIEM, IN_KAZAN = "какие суточные в Москве", "а в Казани?"


@pytest.fixture(autouse=True)
def documents(company):
    for name, text in {"travel": TRAVEL, "office": OFFICE, "leaving": LEAVING}.items():
        company.write(f"{name}.md", text)
    company.sync()


@pytest.fixture
def unsure(company):
    """Settings under which every draft is held for low confidence."""
    return lambda: company.settings.model_copy(update={"review": ReviewSettings(min_confidence=1)})


async def ask(site, text, user="anna", room="room", **context):
    request = samples.knowledge("acme", room, text, user, locale="en")
    request["context"] |= context
    return await site.send(Route.KNOWLEDGE, request)


def results(reply):
    return [each for each in reply.reply.citations if each.title.startswith("Результат поиска: ")]


async def test_a_follow_up_is_read_with_the_same_persons_last_question_in_that_room(serve, clock):
    async with serve() as site:
        assert "1 500" in (await ask(site, PER_DIEM)).reply.answer
        for other in ({"user": "boris"}, {"room": "another"}):
            assert "1 100" not in (await ask(site, IN_KAZAN, **other)).reply.answer
        answer = (await ask(site, IN_KAZAN)).reply.answer
        assert "1 100" in answer
        assert "1 500" not in answer
        clock.advance(301)
        assert "1 100" not in (await ask(site, IN_KAZAN)).reply.answer


@pytest.mark.parametrize("turns", [["какие суточные в Твери"], [PER_DIEM, "а в Самаре?"]])
async def test_a_city_that_falls_under_other_cities_is_never_not_found(serve, turns):
    async with serve() as site:
        for text in turns:
            result = await ask(site, text)
    assert result.outcome in ("answered", "held")


async def test_follow_ups_go_on_from_each_other(serve, unsure):
    async with serve(unsure()) as site:
        for text in (PER_DIEM, IN_KAZAN, "а в Твери?"):
            held = await ask(site, text)
        item = (await site.http.get(f"/api/v1/approvals/{held.approval_id}")).text
    assert f"{PER_DIEM}? {IN_KAZAN} а в Твери?" in item
    assert "Прочие города; Суточные: 700" in item


async def test_a_question_that_stands_alone_is_not_changed_by_the_one_before(serve):
    async with serve() as site:
        alone = await ask(site, "где парковка для сотрудников", user="boris")
        await ask(site, PER_DIEM)
        after = await ask(site, "где парковка для сотрудников")
        await ask(site, PER_DIEM)
        changed = await ask(site, "а где парковка для сотрудников?")
    assert (after.reply.answer, after.reply.confidence) == (
        alone.reply.answer,
        alone.reply.confidence,
    )
    assert "во дворе" in changed.reply.answer


async def test_the_gate_and_the_reviewer_see_the_earlier_question(serve):
    async with serve() as site:
        await ask(site, "за сколько предупреждать, если меня увольняют")
        held = await ask(site, "а на испытательном?")
        item = (await site.http.get(f"/api/v1/approvals/{held.approval_id}")).json()
    assert "trigger_word" in item["reasons"]
    assert "если меня увольняют? а на испытательном?" in str(item)


async def test_a_trigger_word_in_the_wrong_layout_holds_the_answer(serve):
    async with serve() as site:
        held = await ask(site, "vtyz edjkmyz.n ult gfhrjdrf")
        item = (await site.http.get(f"/api/v1/approvals/{held.approval_id}")).json()
    assert "trigger_word" in item["reasons"]


@pytest.mark.parametrize("how", ["erasure", "time"])
async def test_turns_and_links_are_forgotten(company, clock, serve, unsure, how):
    async with serve(unsure()) as site:
        [link, *_] = results(await ask(site, PER_DIEM))
        assert (site.count("recent_turns"), site.count("section_links")) == (1, 1)
        if how == "erasure":
            erase(company.settings, company.db, clock, "acme", users=["anna"])
        else:
            clock.advance(DAY + 1)
            await site.run_job("review")
        assert (site.count("recent_turns"), site.count("section_links")) == (0, 0)
        assert (await site.http.get(link.url)).status_code == 404


async def test_both_halves_of_a_question_are_answered_in_its_language(serve):
    async with serve() as site:
        reply = (await ask(site, "какие суточные в Казани и когда сдавать авансовый отчёт")).reply
    assert "1 100" in reply.answer
    assert "трёх рабочих дней" in reply.answer
    assert "Russian" not in reply.answer
    assert len(reply.citations) == 2


async def test_an_unsure_answer_names_sections_and_none_of_the_draft(company, serve, unsure):
    async with serve(unsure()) as site:
        held = await ask(site, PER_DIEM)
        [first, *_] = results(held)
        assert first.title == "Результат поиска: Командировки › Суточные"
        assert "1 500" not in held.body.decode()
        page = await site.http.get(first.url)
        assert "1 500" in page.text
        assert page.headers["cache-control"] == "no-store"

        company.write("travel.md", f"---\naudience: [group:it]\n---\n{TRAVEL}")
        company.sync()
        assert "1 500" not in (await site.http.get(first.url)).text


async def test_a_section_with_an_address_of_its_own_is_linked_there(company, serve, unsure):
    company.configure(FOLDER | {"url": "https://wiki.example/"})
    company.sync()
    async with serve(unsure()) as site:
        assert results(await ask(site, PER_DIEM))[0].url.startswith("https://wiki.example/travel")


async def test_no_section_is_named_under_full_review_or_for_another_reason(company, serve, unsure):
    async with serve(unsure()) as site:
        assert not results(await ask(site, "какие суточные, если я подаю в суд"))
    company.configure(FOLDER | {"review": "full"})
    company.sync()
    async with serve(unsure()) as site:
        for text in (PER_DIEM, "где взять корм для игуаны в офисе"):
            assert "Командировки" not in (await ask(site, text)).body.decode()
        assert site.count("section_links") == 0


async def test_where_citations_are_not_shown_the_titles_and_one_link_are_in_the_text(serve, unsure):
    async with serve(unsure()) as site:
        plain = (await ask(site, PER_DIEM, citations=False)).reply.answer
        request = samples.assistant("acme", "room", "Какие суточные в Москве?", "boris")
        panel = (await site.send(Route.ASSISTANT, request)).reply.text
        for text in (plain, panel):
            assert "• Командировки › Суточные" in text
            assert "1 500" in (await site.http.get(text.split()[-1])).text


@pytest.mark.parametrize("again", ["а в Твери?", "А в Твери"])
@pytest.mark.parametrize("between", [[], [IN_KAZAN]])
async def test_a_follow_up_that_is_asked_again_joins_its_item(serve, unsure, between, again):
    async with serve(unsure()) as site:
        for text in (PER_DIEM, *between, "а в Твери?"):
            held = await ask(site, text)
        assert held.outcome == "held"
        assert (await ask(site, again)).approval_id == held.approval_id


@pytest.mark.parametrize(("user", "terms"), [("anna", {}), ("boris", {"reusable": True})])
async def test_an_approved_question_gets_its_answer_whatever_was_asked_before(
    serve, unsure, user, terms
):
    asked = "если вернулся из поездки, когда сдавать авансовый отчёт?"
    async with serve(unsure()) as site:
        approval = f"/api/v1/approvals/{(await ask(site, asked)).approval_id}/approve"
        (await site.http.post(approval, json=terms)).raise_for_status()
        await ask(site, PER_DIEM, user)
        assert "трёх рабочих дней" in (await ask(site, asked, user)).reply.answer


async def test_a_bare_follow_up_that_was_once_held_alone_still_follows(serve, unsure):
    async with serve(unsure()) as site:
        alone = await ask(site, IN_KAZAN)
        await ask(site, PER_DIEM)
        assert alone.approval_id not in (None, (await ask(site, IN_KAZAN)).approval_id)


@pytest.mark.parametrize("text", [" ", "???", "👍"])
async def test_a_message_with_no_words_neither_follows_a_question_nor_ends_it(serve, text):
    async with serve() as site:
        await ask(site, PER_DIEM)
        assert (await ask(site, text)).outcome == "not_found"
        assert "1 100" in (await ask(site, IN_KAZAN)).reply.answer


async def test_the_assistant_follows_up_too(serve):
    async def say(text):
        return await site.send(Route.ASSISTANT, samples.assistant("acme", "room", text, "anna"))

    async with serve() as site:
        await ask(site, PER_DIEM)
        assert "1 100" in (await say(IN_KAZAN)).reply.text
        assert "Суточные" in (await say("а сейчас?")).reply.text
        await say("за сколько предупреждать, если меня увольняют")
        held = await say("а на испытательном?")
        item = (await site.http.get(f"/api/v1/approvals/{held.approval_id}")).json()
    assert "trigger_word" in item["reasons"]


async def test_trust_in_one_document_does_not_send_a_quote_from_another(company, serve):
    company.configure(FOLDER | {"review": "full"})
    company.sync()
    rules = ReviewSettings(threshold=1, sampling_rate=0, first_interaction="off", min_confidence=0)
    async with serve(company.settings.model_copy(update={"review": rules})) as site:
        held = await ask(site, PER_DIEM)
        await site.http.post(f"/api/v1/approvals/{held.approval_id}/approve", json={})
        one = await ask(site, "какие суточные в Казани и когда сдавать авансовый отчёт", "boris")
        two = await ask(site, "какие суточные и где находится парковка для сотрудников", "boris")
        assert (one.outcome, two.outcome) == ("answered", "held")
        item = (await site.http.get(f"/api/v1/approvals/{two.approval_id}")).json()
    assert item["reasons"] == ["not_autonomous"]
    assert "во дворе" in str(item)
