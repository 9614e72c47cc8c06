"""Whatever fails behind it, a route gives a reply that AGIL accepts, inside its budget."""

import asyncio
import sqlite3
import threading
from contextlib import closing

import pytest

from gateway.accounts.reviewers import Reviewer, Role
from gateway.checker import samples
from gateway.config.llm import LlmSettings
from gateway.config.review import ReviewSettings
from gateway.config.settings import Budgets, ServerSettings
from gateway.contract import Route
from gateway.erasure import erase
from gateway.review.submission import Submissions
from tests.support.fake_llm import DISCONNECT, GARBAGE, HANG, REFUSE, CutOff, FakeLlm
from tests.support.gateway import TENANT
from tests.support.loopback import serving

pytestmark = pytest.mark.anyio

BUDGET = 5
SHORT = Budgets(knowledge=BUDGET, assistant=BUDGET, analysis=BUDGET)
CARD = "Номер карты 4111 1111 1111 1111."


async def on_every_route(site, spoken="How often are laptops replaced?", slack=0.5):
    meeting = samples.analysis(TENANT, "room", [("Anna", CARD), ("Boris", "Решили купить сервер.")])
    meeting["policy"]["policyText"] = "Do not promise discounts."
    results = await asyncio.gather(
        site.ask("How often are laptops replaced?"),
        site.say(spoken),
        site.send(Route.ANALYSIS, meeting),
    )
    assert all(result.attempts == 1 and result.seconds < BUDGET + slack for result in results)
    assert "personal" in [finding.rule_id for finding in results[2].reply.findings]
    return results


@pytest.mark.parametrize(
    "fault",
    [HANG, REFUSE, GARBAGE, DISCONNECT, "", '{{"answer": []}', CutOff('{"answer": [{"sou')],
    ids=["hangs", "refuses", "garbage", "hangs up", "empty", "doubled brace", "cut off"],
)
async def test_a_failing_model_costs_only_its_wording(start, fault):
    with FakeLlm(fault) as model:
        async with start(llm=model.settings(concurrency=3), budgets=SHORT) as site:
            asked, said, analysed = await on_every_route(site)
    assert "3 years" in asked.reply.answer and "3 years" in said.reply.text
    assert "fallback" in asked.reply.model
    assert "info" in [finding.severity for finding in analysed.reply.findings]


async def test_so_does_a_model_server_that_is_down(start):
    with serving(lambda request: None) as url:
        pass
    async with start(llm=LlmSettings(url=url, model="gone"), budgets=SHORT) as site:
        asked, _, _ = await on_every_route(site)
    assert asked.reply.model == "extractive (fallback: network)"


async def test_a_model_that_loads_slowly_is_used_once_it_has(start):
    reply = {"answer": [{"sources": [1], "text": "Laptops are replaced every 3 years."}]}
    with FakeLlm(reply, load_seconds=BUDGET) as model:
        async with start(llm=model.settings(), budgets=SHORT) as site:
            loading = asyncio.create_task(site.gateway.llm.warm_up())
            early = await site.ask("How often are laptops replaced?")
            assert await loading
            late = await site.ask("How often are laptops replaced?")
    assert "fallback" in early.reply.model and late.reply.model == "fake"
    assert (
        len({request.json["options"]["num_ctx"] for request in model.loads + model.requests}) == 1
    )


async def test_a_real_model_gives_valid_replies_on_every_route(start, ollama):
    async with start(llm=ollama.settings(context_tokens=4096), budgets=SHORT) as site:
        assert await site.gateway.llm.warm_up()
        asked, _, _ = await on_every_route(site, slack=1)
    assert asked.outcome in ("answered", "held")


def assert_nothing_but_rule_findings(asked, said):
    assert (asked.outcome, asked.reply.refused, asked.reply.citations) == ("unavailable", True, [])
    assert (said.outcome, said.reply.actions) == ("unavailable", [])
    assert "3 years" not in asked.reply.answer


async def test_a_locked_database_lets_no_draft_or_action_out(start):
    async with start(budgets=SHORT) as site:
        with closing(sqlite3.connect(site.gateway.settings.state_location)) as other:
            other.execute("BEGIN IMMEDIATE")
            asked, said, _ = await on_every_route(site, "mute me")
        assert_nothing_but_rule_findings(asked, said)
        assert (await site.ask("How often are laptops replaced?")).outcome == "answered"


async def test_a_failed_commit_takes_its_hold_with_it(start):
    async with start(budgets=SHORT) as site:
        with site.gateway.db.write() as conn:
            conn.exec_driver_sql(
                "CREATE TRIGGER t BEFORE UPDATE ON requests BEGIN SELECT RAISE(ABORT, 'full'); END"
            )
        assert_nothing_but_rule_findings(*(await on_every_route(site, "mute me"))[:2])
        assert (await site.ask("Какой штраф за опоздание?")).outcome == "unavailable"
        assert site.count("approvals") == 0


async def test_a_commit_that_outlasts_its_reply_stores_nothing(start, monkeypatch):
    late = threading.Event()
    async with start(budgets=Budgets(knowledge=2)) as site:
        submit = Submissions.submit
        monkeypatch.setattr(Submissions, "submit", lambda *given: late.wait() and submit(*given))
        assert (await site.ask("Какой штраф за опоздание?")).outcome == "unavailable"
        late.set()
    assert site.count("approvals") == 0


async def test_requests_past_the_cap_are_shed_at_once(start):
    with FakeLlm(HANG) as model:
        one = ServerSettings(max_requests=1)
        async with start(llm=model.settings(), budgets=SHORT, server=one) as site:
            first = asyncio.create_task(site.ask("How often are laptops replaced?"))
            await asyncio.sleep(0.1)
            assert_nothing_but_rule_findings(*(await on_every_route(site, "mute me"))[:2])
            assert (await first).outcome == "answered"


def meeting_with_a_card():
    return samples.analysis(TENANT, "room", [("Anna", CARD), ("Boris", "Решили купить сервер.")])


async def analysed_under_a_lock(site):
    with closing(sqlite3.connect(site.gateway.settings.state_location)) as other:
        other.execute("BEGIN IMMEDIATE")
        reply = (await site.send(Route.ANALYSIS, meeting_with_a_card())).reply
    assert "personal" in [finding.rule_id for finding in reply.findings]
    assert site.count("meetings") == 0


async def test_a_batch_that_could_not_be_stored_is_stored_late_even_after_a_restart(start):
    async with start(budgets=Budgets(analysis=1)) as site:
        await analysed_under_a_lock(site)
    async with start() as site, start() as other:
        await asyncio.gather(site.run_job("late batches"), other.run_job("late batches"))
        room = site.gateway.analysis.rooms.read(Reviewer("root", TENANT, Role.ADMIN), "room")
        assert [finding.rule_id for finding in room.findings] == ["personal"]
        assert room.notes.decisions == ["Решили купить сервер."]
        assert not list((site.gateway.settings.data_dir / "late").iterdir())


async def test_a_late_batch_waits_in_memory_when_the_disk_has_failed_too(start):
    async with start(budgets=Budgets(analysis=1)) as site:
        (site.gateway.settings.data_dir / "late").touch()
        await analysed_under_a_lock(site)
        await site.run_job("late batches")
        assert site.count("meeting_findings") == 1


async def test_a_late_batch_obeys_an_erasure_made_meanwhile(start):
    async with start(budgets=Budgets(analysis=1)) as site:
        await analysed_under_a_lock(site)
        gateway = site.gateway
        erase(gateway.settings, gateway.db, gateway.clock, TENANT, rooms=["room"])
        await site.run_job("late batches")
        assert site.count("meeting_findings") == 0


async def test_slow_rest_handlers_leave_agils_requests_their_database_threads(start):
    async with start(server=ServerSettings(database_connections=2)) as site:
        released = threading.Event()
        site.gateway.tokens.holder = lambda token: released.wait() and None
        headers = {"authorization": "Bearer any"}
        calls = [site.http.get("/api/v1/approvals", headers=headers) for _ in range(20)]
        slow = asyncio.gather(*calls)
        await asyncio.sleep(0.1)
        try:
            assert (await site.ask("How often are laptops replaced?")).outcome == "answered"
        finally:
            released.set()
            await slow


async def test_nothing_is_acknowledged_into_a_state_file_that_was_moved_away(start):
    async with start() as site:
        state = site.gateway.settings.state_location
        state.rename(state.with_suffix(".old"))
        assert (await site.ask("Какой штраф за опоздание?")).outcome == "unavailable"
        assert (await site.http.get("/readyz")).status_code == 503


async def test_the_reply_at_the_cap_is_shown_and_says_that_the_queue_is_full(start):
    async with start(review=ReviewSettings(max_open_per_asker=1)) as site:
        await site.ask("Is there a fine for being late?")
        full = await site.ask("Is there a fine for a lost laptop?")
        said = await site.say("Is there a fine for a lost laptop?")
    assert (full.outcome, full.reply.refused) == ("unavailable", False)
    assert "is full" in full.reply.answer and "is full" in said.reply.text
