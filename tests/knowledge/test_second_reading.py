"""The model reads an unsure quote, in the reply or after it."""

import math

import pytest
from click.testing import CliRunner

from gateway.cli import main
from gateway.config import load
from gateway.config.review import ReviewSettings
from gateway.knowledge import measuring
from gateway.knowledge.second_reading import Weight
from gateway.web.console.statistics import gather
from rag_index.calibration import shipped
from rag_index.companies import built_in
from tests.console.support import signed_in
from tests.sources.company import DOOR, FOLDER, QUESTION, ask
from tests.support.fake_llm import REFUSE, FakeLlm
from tests.support.loopback import Answer

pytestmark = pytest.mark.anyio


def odds(yes):
    tokens = [
        {"token": "Yes", "logprob": math.log(yes)},
        {"token": "No", "logprob": math.log(1 - yes)},
    ]
    reply = {"message": {"content": "Yes"}, "done_reason": "length"}
    return Answer(reply | {"logprobs": [{"top_logprobs": tokens}]})


YES, NO = odds(0.9999), odds(0.0001)


@pytest.fixture
def fake():
    with FakeLlm(YES) as fake:
        yield fake


@pytest.fixture
def start(company, serve, fake, encoders):
    """Search alone is never sure enough, and a firm Yes from the model is."""
    company.write("office.md", DOOR)
    company.sync()

    def start(measured="ollama/fake", method="odds"):
        changes = {
            "llm": fake.settings(retries=0),
            "review": ReviewSettings(min_confidence=0.99999),
        }
        settings = company.settings.model_copy(update=changes)
        figures = {"intercept": 0, "of_search": 0, "of_model": 20}
        weight = Weight(model=measured, encoders=encoders.identity, method=method, **figures)
        settings.second_reading_file.write_text(weight.model_dump_json())
        return serve(settings)

    return start


async def item(site, held):
    return (await site.http.get(f"/api/v1/approvals/{held.approval_id}")).json()


@pytest.mark.parametrize(
    ("method", "reply", "outcome"),
    [
        ("odds", YES, "answered"),
        ("odds", NO, "held"),
        ("odds", "Yes", "held"),
        ("verdict", "Yes.", "answered"),
        ("verdict", "No, yes is wrong.", "held"),
    ],
)
async def test_its_opinion_decides_in_the_reply(start, fake, method, reply, outcome):
    fake.will(reply)
    async with start(method=method) as site:
        result = await ask(site, "anna")
    assert result.outcome == outcome
    assert ("ZEBRA77" in result.reply.answer) == (outcome == "answered")


async def test_a_model_that_was_not_measured_is_not_asked(start, fake):
    async with start(measured="ollama/another") as site:
        assert (await ask(site, "anna")).outcome == "held"
    assert not fake.calls


async def test_it_is_not_asked_where_another_reason_holds_the_answer(start, fake):
    async with start() as site:
        assert (await ask(site, "anna", f"{QUESTION} I will sue you.")).outcome == "held"
        assert site.count("second_readings") == 0
    assert not fake.calls


async def test_a_late_reading_releases_the_answer_as_automatic_and_earns_nothing(start, fake):
    fake.will(REFUSE, YES)
    async with start() as site:
        held = await ask(site, "anna")
        await site.run_job("second reading")
        page = (await site.http.get(held.reply.citations[-1].url)).text
        again = await ask(site, "anna")
        assert (await item(site, held))["status"] == "released"
        assert "released" in (await site.http.get("/api/v1/audit")).text
        for table in ("verified_answers", "approved_askers", "counted_drafts", "second_readings"):
            assert site.count(table) == 0
    assert held.outcome == "held"
    assert "ZEBRA77" in page
    assert "No person has seen it" in page
    assert "ZEBRA77" in again.reply.answer
    assert "No person has seen it" in again.reply.answer[:100]  # the least `maxAnswerChars`


@pytest.mark.parametrize(
    "meanwhile", ["no", "fails", "dismissed", "narrowed", "edited", "repealed"]
)
async def test_a_late_reading_passes_the_whole_gate_again(company, start, fake, meanwhile):
    fake.will(REFUSE, {"no": NO, "fails": REFUSE}.get(meanwhile, YES))
    async with start() as site:
        held = await ask(site, "anna")
        match meanwhile:
            case "dismissed":
                await site.http.post(f"/api/v1/approvals/{held.approval_id}/dismiss", json={})
            case "narrowed":
                company.configure(FOLDER | {"narrow": {"office.md": ["group:it"]}})
            case "edited":
                company.write("office.md", DOOR.replace("ZEBRA77", "OKAPI12"))
            case "repealed":
                company.configure(FOLDER | {"out_of_force": ["office.md"]})
        company.sync()
        await site.run_job("second reading")
        status = (await item(site, held))["status"]
    assert status == ("dismissed" if meanwhile == "dismissed" else "pending")


@pytest.mark.parametrize("is_released", [False, True])
@pytest.mark.parametrize(
    ("choice", "terms", "outcome"),
    [
        ("reject", {}, "held"),
        ("approve", {"editedContent": "Ask the guard.", "reusable": True}, "answered"),
    ],
)
async def test_a_reviewers_word_on_a_colleagues_item_outweighs_a_release(
    start, fake, clock, is_released, choice, terms, outcome
):
    fake.will(NO, REFUSE, YES)
    async with start() as site:
        colleagues, held = await ask(site, "boris"), await ask(site, "anna")
        if is_released:
            await site.run_job("second reading")
        clock.advance(1)
        decision = f"/api/v1/approvals/{colleagues.approval_id}/{choice}"
        (await site.http.post(decision, json=terms)).raise_for_status()
        await site.run_job("second reading")
        status = (await item(site, held))["status"]
        page = (await site.http.get(held.reply.citations[-1].url)).text
        again = await ask(site, "anna")
    assert status == ("released" if is_released else "edited" if terms else "pending")
    assert "ZEBRA77" not in page + again.reply.answer
    assert again.outcome == outcome


async def test_a_reading_that_waits_on_sqlite_is_released_on_postgresql_and_shown_so(
    company, start, fake, postgres_url, monkeypatch
):
    fake.will(REFUSE, YES)
    async with start() as site:
        held = await ask(site, "anna")
    company.close()
    monkeypatch.setenv("GATEWAY_DATABASE_URL", postgres_url)
    moved = CliRunner().invoke(main, ["move", "--config", str(company.config)])
    assert moved.exit_code == 0, moved.output
    company.settings = load(company.config)
    async with start() as site:
        assert not site.gateway.db.is_sqlite
        await site.run_job("second reading")
        assert "ZEBRA77" in (await ask(site, "anna")).reply.answer
        person = await signed_in(site, site.gateway.accounts.active("root"))
        for path in (f"/items/{held.approval_id}", "/?status=released", "/audit"):
            assert "Released automatically" in (await person.open(path)).text
        late = await site.http.post(f"/api/v1/approvals/{held.approval_id}/reject", json={})
    assert late.status_code == 409


async def test_the_overview_counts_a_release_once(start, fake, clock):
    fake.will(REFUSE, YES)
    async with start() as site:
        await ask(site, "anna")
        await site.run_job("second reading")
        with site.gateway.db.read() as conn:
            [figures] = gather(conn, "acme", [0, clock() + 1])
    assert (figures.sent, figures.held) == (1, 0)


@pytest.mark.parametrize(
    ("reply", "method"),
    [
        (odds(0.7), "odds"),
        ("Yes", "verdict"),
        (lambda body: Answer(status=403) if "logprobs" in body else "Yes", "verdict"),
    ],
)
async def test_a_model_is_measured_by_its_odds_or_else_by_its_verdicts(
    company, encoders, fake, monkeypatch, reply, method
):
    monkeypatch.setattr(measuring, "READINGS", 5)
    monkeypatch.setattr("rag_index.companies.trials.built_in", lambda: built_in()[:1])
    fake.will(reply)
    settings = company.settings.model_copy(update={"llm": fake.settings()})
    weight, other = await measuring.measure_once(settings, encoders, shipped(), lambda *_: None)
    assert weight.method == other.method == method
    assert Weight.read(settings.second_reading_file, settings.llm, encoders.identity) == weight


def test_a_weight_follows_how_well_the_opinions_tell_right_from_wrong(fake):
    def fitted(opinion):
        examples = [
            (0.4, opinion(right, at), right) for at in range(100) for right in (True, False)
        ]
        return Weight.fit(fake.settings(), "odds", "encoders", examples)

    telling, contrary = fitted(lambda r, _: 3 if r else -3), fitted(lambda r, _: -3 if r else 3)
    random = fitted(lambda _, at: at % 7 - 3)
    assert telling.confidence(0.4, 3) > 0.9
    assert random.confidence(0.4, 3) < 0.6
    assert contrary.of_model == 0
