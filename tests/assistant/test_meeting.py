"""Questions about the meeting, through HTTP: who is told what."""

import pytest

from gateway import erasure
from gateway.checker import samples
from gateway.config import load
from gateway.contract import SHOWN_TEXT_CHARS, Route, utf16_length
from gateway.people.roster import Roster
from rag_index.sources.accounts import Account
from tests.analysis.support import request, segment
from tests.support.gateway import TENANT, running

pytestmark = pytest.mark.anyio

EARLY = "We decided to close the Riga warehouse."
LATE = "We decided to launch the new pricing in March."
TASK = "I will send the migration report by Friday."
OTHER_TASK = "I will renew the certificates by Monday."


@pytest.fixture
def open_site(northlight, encoders, clock):
    def open_(trust_user_ids=True, **analysis):
        settings = load(northlight)
        tenant = settings.tenants[TENANT]
        changes = {"analysis": tenant.analysis.model_copy(update=analysis)}
        tenant = tenant.model_copy(update=changes | {"trust_user_ids": trust_user_ids})
        settings = settings.model_copy(update={"tenants": {TENANT: tenant}})
        return running(settings, encoders, clock=clock)

    return open_


async def batch(site, *said, present, **fields):
    """Everybody greets first, which shows that they are there for the rest."""
    lines = [segment("Hello.", who) for who in present]
    lines += [segment(text, who, participantName=who.title()) for who, text in said]
    body = request(*lines, present=present, tenantId=TENANT, **fields)
    await site.send(Route.ANALYSIS, body.model_dump(exclude_none=True))


async def meet(site, newcomers=("boris", "guest")):
    await batch(site, ("anna", EARLY), present=["anna"])
    said = ("anna", LATE), ("anna", OTHER_TASK), (newcomers[0], TASK)
    await batch(site, *said, present=["anna", *newcomers])


async def told(site, text, user):
    result = await site.say(text, user)
    assert (result.outcome, result.reply.actions) == ("answered", [])
    return result.reply.text


async def test_the_notes_answer_and_nothing_goes_to_review(open_site):
    async with open_site() as site:
        await meet(site)
        decisions, mine = (
            await told(site, "что решили?", "anna"),
            await told(site, "какие задачи на мне?", "boris"),
        )
        narrowed = await told(site, "what did we decide about the warehouse?", "anna")
        recap = await told(site, "Что я пропустил?", "anna")
        assert site.count("approvals") == site.count("gaps") == 0
    assert decisions.startswith(f"Решения:\n• Anna: {EARLY}\n• Anna: {LATE}\n\n")
    assert (TASK in mine, OTHER_TASK in mine) == (True, False)
    assert (EARLY in narrowed, LATE in narrowed) == (True, False)
    assert all(said in recap for said in (EARLY, LATE, TASK))


QUESTIONS = ("what did I miss?", "what did we decide?", "recap", "what did we say about Riga?")


async def test_a_known_participant_hears_only_what_they_were_there_for(open_site):
    async with open_site() as site:
        await meet(site)
        replies = [await told(site, question, "boris") for question in QUESTIONS]
        absent = await told(site, "what did we decide?", "vera")
    assert all(LATE in reply and "Riga" not in reply for reply in replies)
    assert "while I know you were in the call" in replies[0]
    assert absent.startswith("I found no decisions.")


async def test_a_tenant_can_open_the_whole_meeting_to_staff_but_not_to_guests(open_site):
    async with open_site(staff_hear_whole_meeting=True) as site:
        await meet(site)
        missed = await told(site, "what did I miss?", "boris")
        guest = [await told(site, question, "guest") for question in QUESTIONS]
    assert missed.startswith(f"What you may have missed:\n• Anna: {EARLY}\n\n")
    assert all(LATE in reply and "Riga" not in reply for reply in guest)


async def test_a_wikis_guest_is_not_staff(open_site, monkeypatch):
    contractor = Account("guest", groups=("contractors",))
    roster = Roster(wikis=[[contractor]])

    async def identify(tenant, user_id, name):
        return roster.asker(roster.find(user_id), user_id)

    async with open_site(staff_hear_whole_meeting=True) as site:
        await meet(site)
        monkeypatch.setattr(site.gateway.people, "identify_async", identify)
        reply = await told(site, "what did we decide?", "guest")
    assert (LATE in reply, EARLY in reply) == (True, False)
    assert "while I know you were in the call" in reply


async def test_an_id_that_is_not_trusted_gets_only_the_summary_that_everyone_gets(open_site):
    async with open_site(trust_user_ids=False, staff_hear_whole_meeting=True) as site:
        await meet(site)
        claimed = await told(site, "what did we decide?", "anna")
        outside = await told(site, "what did we decide?", "mallory")
    assert (LATE in claimed, EARLY in claimed, LATE in outside) == (True, False, False)


async def test_without_the_permission_for_notes_staff_hear_what_everyone_does(open_site):
    body = samples.assistant(TENANT, "room", "what did we decide?", "anna", locale="en")
    body["participant"]["permissions"].remove("meetingNotes")
    async with open_site() as site:
        await meet(site)
        text = (await site.send(Route.ASSISTANT, body)).reply.text
    assert (LATE in text, EARLY in text) == (True, False)


async def test_a_question_that_may_be_about_the_company_needs_its_topic_in_the_notes(open_site):
    async with open_site() as site:
        await meet(site)
        report = await site.say("who is responsible for the migration report?", "anna")
        person = await site.say("what is Boris doing?", "anna")
        company = await site.say("who is responsible for laptops?", "anna")
        unheard = await site.say("what did Anna say about Riga and the warehouse?", "boris")
    assert all(TASK in r.reply.text and OTHER_TASK not in r.reply.text for r in (report, person))
    assert "meeting notes" not in (company.reply.model, unheard.reply.model)


async def test_another_room_an_ended_meeting_and_erased_words_are_not_told(open_site, clock):
    async with open_site() as site:
        await batch(site, ("anna", EARLY), present=["anna"], roomId="another")
        assert "no notes yet" in await told(site, "recap", "anna")
        await meet(site)
        gateway = site.gateway
        erasure.erase(gateway.settings, gateway.db, clock, TENANT, users=["boris"])
        tasks = await told(site, "what are the action items?", "anna")
        clock.advance(61 * 60)
        assert "no notes yet" in await told(site, "recap", "anna")
    assert (OTHER_TASK in tasks, TASK in tasks) == (True, False)


async def test_a_long_list_keeps_its_latest_lines_and_counts_the_rest(open_site):
    cities = ["Riga", "Oslo", "Rome", "Bern", "Baku", "Lima", "Doha", "Pune", "Cork", "Graz"]
    detail = "after the auditors have counted the stock, " * 4
    said = [("anna", f"I will send the {city} report {detail}by Friday.") for city in cities]
    async with open_site() as site:
        await batch(site, *said, present=["anna"])
        text = await told(site, "my tasks", "anna")
    assert utf16_length(text) <= SHOWN_TEXT_CHARS
    assert f"did not fit: {len(cities) - text.count('•')}." in text
    assert "Graz" in text
    assert text.endswith("may not be in them yet.")


async def test_one_message_may_hold_a_command_and_both_kinds_of_question(open_site):
    async with open_site() as site:
        await meet(site)
        result = await site.say("Mute me. What did we decide? How long are call recordings kept?")
    assert [action.tool for action in result.reply.actions] == ["toggle_mic"]
    assert LATE in result.reply.text
    assert "kept for 30 days" in result.reply.text


async def test_a_company_question_is_not_lost_beside_one_that_the_notes_turn_out_to_answer(
    open_site,
):
    both = "Who is responsible for the migration report? How long are call recordings kept?"
    async with open_site() as site:
        await meet(site)
        text = await told(site, both, "anna")
    assert TASK in text
    assert "kept for 30 days" in text
