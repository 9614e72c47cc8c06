"""Choosing what an answer rests on, and being told whom it reaches."""

import pytest

from gateway.review.paging import Paging
from tests.console.support import SICK_DAYS, admin, held, signed_in
from tests.support.fake_llm import FakeLlm

pytestmark = pytest.mark.anyio

BOX = "//textarea[@name='text']/text()"
TICKED = "//input[@name='passage'][@checked]/@value"
UNTOUCHED = "//input[@name='untouched']/@value"


def only_answer(site):
    (verified,) = site.gateway.review.verified.page(admin(site), Paging()).items
    return verified


async def test_a_reviewer_searches_and_answers_from_another_passage(site):
    person, path = await signed_in(site, admin(site)), await held(site)
    (own,) = (await person.open(path)).tree.xpath(TICKED)
    form = {"choosing": "", "passage": own, "text": "Ask about the gym."}
    found = await person.do(path, "search", find="gym membership", **form)
    assert found.value("//textarea[@name='text']/text()").strip() == form["text"]
    assert found.tree.xpath(TICKED) == [own]

    other = found.value("(//details//input[@name='passage'])[1]/@value")
    quoted = await person.do(f"{path}?passage={other}", "quote", choosing="", passage=own)
    assert quoted.tree.xpath(TICKED) == [other]
    text = quoted.value("//textarea[@name='text']/text()")
    await person.do(path, "edit", choosing="", passage=other, text=text, reusable="on")
    assert [each.id for each in only_answer(site).answer.passages] == [other]
    assert "gym" in (await site.ask(SICK_DAYS, "olga")).reply.answer


async def test_a_second_passage_replaces_the_text_of_the_first_unless_it_was_edited(site):
    person, path = await signed_in(site, admin(site)), await held(site)

    async def press(page, action, query="", added="", **fields):
        untouched = page.tree.xpath(UNTOUCHED)
        form = {"text": page.value(BOX) + added, "untouched": untouched, "choosing": ""}
        return await person.do(path + query, action, **form, **fields)

    found = await press(await person.open(path), "search", find="gym membership")
    first, second = found.tree.xpath("//details//input[@name='passage']/@value")[:2]
    wanted = (await press(found, "quote", f"?passage={second}")).value(BOX)
    page = await press(await press(found, "quote", f"?passage={first}"), "search", find="gym")
    assert page.value(BOX) != wanted
    assert (await press(page, "quote", f"?passage={second}")).value(BOX) == wanted
    edited = await press(page, "quote", f"?passage={second}", added=" Ask HR.")
    assert edited.value(BOX).strip() == f"{page.value(BOX).strip()} Ask HR."


async def test_a_passage_replaces_a_redraft_of_other_sources(open_site):
    text = "You can take 5 paid sick days a year without a doctor's note."
    with FakeLlm({"answer": []}) as fake:
        async with open_site(llm=fake.settings()) as site:
            person, path = await signed_in(site, admin(site)), await held(site)
            fake.will({"answer": [{"sources": [1], "text": text}]})
            page = await person.do(path, "redraft", find="gym membership")
            assert page.value(BOX).strip() == text
            other = page.tree.xpath("//details//input[@name='passage']/@value")[0]
            form = {"text": text, "untouched": page.tree.xpath(UNTOUCHED)}
            page = await person.do(f"{path}?passage={other}", "quote", **form)

    assert "gym" in page.value(BOX)


async def test_unticking_the_source_sends_the_draft_without_it(site):
    person, path = await signed_in(site, admin(site)), await held(site)
    await person.open(path)
    await person.do(path, "approve", choosing="")
    reply = (await site.ask(SICK_DAYS)).reply
    assert "5 paid" in reply.answer and reply.citations == []


async def test_phrasings_are_added_and_removed(site):
    person, path = await signed_in(site, admin(site)), await held(site)
    await person.open(path)
    await person.do(path, "edit", text="Five.", reusable="on")
    page = f"/knowledge/answers/{only_answer(site).id}"
    await person.do(page, "save", text="Five.", questions="Off ill: what is my quota?\r\n\r\n")
    assert only_answer(site).questions == ("Off ill: what is my quota?",)
    assert (await site.ask("off ill, what is my quota", "olga")).reply.answer == "Five."
    assert "1 to 200 questions" in (await person.do(page, "save", text="Five.", questions="")).text


async def test_a_gaps_answer_is_not_called_published_if_its_asker_cannot_get_it(site):
    person, question = await signed_in(site, admin(site)), "Can I bring my parrot?"
    assert (await site.ask(question, "nobody")).outcome == "not_found"
    (gap,) = site.gateway.review.gaps.most_asked(admin(site))
    await person.open(path := f"/knowledge/gaps/{gap.id}")
    form = {"question": question, "text": "Yes.", "audience": "groups"}
    assert "has no group:boris" in (await person.do(path, "answer", groups="boris", **form)).text
    page = await person.do(path, "answer", **form | {"audience": "staff"})
    assert "is not in its audience" in page.text and "Published" not in page.text
    assert "Not for its asker" in (await person.open("/knowledge/answers")).text
