"""Typed text is kept, or the reviewer is asked first."""

import pytest
from playwright.async_api import expect

from gateway.accounts.reviewers import Role
from gateway.drafts import Draft, Engine
from gateway.review.answers.publishing import Reuse
from gateway.review.approvals.decisions import Choice, Decision
from gateway.review.approvals.meetings import Meeting, MeetingText
from gateway.review.gate import Reason
from tests.console.browser.steps import (
    IN_CHROMIUM,
    TYPED,
    assert_only_sent,
    button,
    editing,
    questions,
    reading,
    watch_decisions,
    with_and_without_script,
)
from tests.console.browsing import ready
from tests.console.support import INSURANCE, SICK_DAYS, account, admin
from tests.support.gateway import TENANT

pytestmark = IN_CHROMIUM


def given_back(page):
    return page.get_by_label("What you typed")


async def test_whatever_would_lose_a_correction_asks_first(site, window):
    first = (await site.ask(INSURANCE)).approval_id
    site.gateway.review.decisions.decide(
        admin(site), Decision(first, Choice.APPROVE, reuse=Reuse())
    )
    page, box = await editing(
        site, window, "When does health insurance start, or should I complain?"
    )
    asked, sent = questions(page, agree=False), watch_decisions(page)

    await page.keyboard.press("Escape")
    await page.keyboard.type("vjq")
    for link in ("Next", "Overview"):
        await page.get_by_role("link", name=link).click()
    for name in ("Answer with this", "Sign out"):
        await button(page, name).click()
    for keys in (["r", "Control+Enter", "Escape"], ["d", "Enter", "Escape"]):
        for key in keys:
            await page.keyboard.press(key)
    assert asked == [f"Discard your text, which was not sent?\n\n{await box.input_value()}"] * 9

    async with page.expect_event("dialog"):
        await page.evaluate("history.back()")
    await expect(box).to_be_visible()
    assert (asked[9:], sent) == (["beforeunload"], [])


async def test_text_that_the_reviewer_agreed_to_lose_does_not_come_back(site, window):
    page, box = await editing(site, window)
    item, asked = page.url, questions(page, agree=True)
    await page.get_by_role("link", name="Overview").click()
    await page.wait_for_url("**/overview")
    await page.goto(item)
    await expect(box).to_be_hidden()
    assert len(asked) == 1


async def test_a_reload_and_another_language_keep_the_text_of_every_box(site, window):
    page, box = await editing(site, window)
    await box.fill(TYPED)
    await button(page, "Reject").click()
    await page.get_by_role("dialog").get_by_label("Comment").fill("Out of date")
    await page.keyboard.press("Escape")
    asked = questions(page, agree=True)

    await page.get_by_role("link", name="Русский").click()
    await expect(page.get_by_role("textbox", name="Ответ")).to_have_value(TYPED)
    assert asked == []
    await page.reload()
    await expect(page.get_by_role("textbox", name="Ответ")).to_have_value(TYPED)
    await expect(page.locator("#difference")).to_contain_text("lead")
    await expect(page.locator("[name=comment]")).to_have_value("Out of date")


async def test_a_passage_that_was_only_tried_is_not_typed_text(site, window):
    page = await reading(site, window)
    asked, texts = questions(page, agree=False), []
    await page.get_by_text("Other passages").click()
    for place in (0, 1):
        async with page.expect_navigation():
            await button(page, "Answer from this").nth(place).click()
        await ready(page)
        texts.append(await page.locator("#text").input_value())
    await expect(given_back(page)).to_have_count(0)
    assert (len(set(texts)), asked) == (2, [])


async def test_text_that_was_sent_is_not_kept(site, window):
    page, _ = await editing(site, window)
    item, asked = page.url, questions(page, agree=True)
    await button(page, "Approve this text").click()
    await expect(page.get_by_text("is approved with your text.")).to_be_visible()
    await page.goto(item)
    assert (asked, await given_back(page).count()) == ([], 0)


@with_and_without_script
async def test_a_late_escalation_gives_back_the_correction_and_the_comment(site, window, script):
    account(site, "head", Role.DEPT_HEAD, user_id="vera")
    page = await reading(site, window, script=script)
    questions(page, agree=True)
    await page.get_by_text("Edit the draft").click()
    await page.locator("#text").fill(TYPED)
    await button(page, "Escalate").click()
    await page.get_by_role("dialog").get_by_label("Comment").fill("Is this so?")
    await site.approve(page.url.rpartition("/")[2])
    await button(page.get_by_role("dialog"), "Escalate").click()
    await expect(page.get_by_role("alert")).to_contain_text("already closed")
    assert [await box.input_value() for box in await given_back(page).all()] == [
        TYPED,
        "Is this so?",
    ]


@pytest.mark.parametrize("then", ["approve", "reload"])
async def test_the_correction_of_a_meeting_text_outlives_its_replacement(site, window, then):
    def hold(text):
        draft = Draft(text, 1, Engine("ollama", "qwen"))
        prose = MeetingText(draft, (Reason.TRIGGER_WORD,), "Summary", "Olga: A lawsuit?")
        with site.gateway.db.write() as conn:
            meeting = Meeting(TENANT, then, "1", "Planning")
            return site.gateway.review.meetings.hold_prose(conn, meeting, "batch", prose)

    page = await window(admin(site))
    await page.goto(f"/console/items/{hold('Olga expects a lawsuit.')}")
    await page.keyboard.press("e")
    await page.locator("#text").fill(TYPED)
    hold("Olga fears a lawsuit.")
    await (page.reload() if then == "reload" else button(page, "Approve this text").click())
    await expect(given_back(page)).to_have_value(TYPED)


async def test_signing_out_leaves_no_text_in_the_tab(site, window):
    page, _ = await editing(site, window)
    await page.goto("/console/overview")
    assert await page.evaluate("sessionStorage.length") == 1
    await button(page, "Sign out").click()
    await expect(page.get_by_label("Password")).to_be_visible()
    assert await page.evaluate("sessionStorage.length") == 0


@with_and_without_script
async def test_a_bad_number_stops_approve_only_while_it_is_in_use(site, window, script):
    page = await reading(site, window, script=script)
    reuse, sent = page.get_by_label("Give this answer to others"), watch_decisions(page)
    await reuse.check()
    await page.get_by_label("For how many days").fill("0")
    await button(page, "Approve").click()
    await expect(page.get_by_role("alert")).to_contain_text("from 1 to")
    await ready(page)
    await reuse.uncheck()
    await button(page, "Approve").click()
    await expect(page.get_by_text("is approved.")).to_be_visible()
    await assert_only_sent(page, sent, ["approve", "approve"])
    assert (await site.ask(SICK_DAYS)).outcome == "answered"
