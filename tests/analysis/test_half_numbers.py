"""A phone number that is dictated in two halves leaves neither behind."""

import pytest

from gateway.analysis import store
from gateway.analysis.model import queue
from gateway.analysis.model.tasks import Condensing
from gateway.analysis.notes.note import UNPLACED, Paragraph
from gateway.analysis.notes.running import RunningNotes
from tests.analysis.support import rule, segment
from tests.analysis.test_model import INSULTS, LAWSUIT, PLAN, model
from tests.support.fake_llm import FakeLlm

pytestmark = pytest.mark.anyio

RULES = [rule("pii"), rule("phrase", "refund")]
OPENING = "We decided to send the refund to"


def told(desk):
    """All that reviewers and webhooks are given."""
    room, events = desk.room(), desk.events("meeting.findings") + desk.events("meeting.notes")
    return f"{room.model_dump_json()} {events}"


@pytest.mark.parametrize(
    ("half", "rest"),
    [
        ("8 916", "123 45 67"),
        ("8 900.", "123 45 67"),
        ("8-916-123", "45-67"),
        ("916 123", "45 67"),
        ("212 555", "0198"),
        ("восемь девятьсот шестнадцать", "сто двадцать три сорок пять шестьдесят семь"),
        ("девять один шесть", "один два три четыре пять шесть семь"),
        ("two one two", "five five five oh one nine eight"),
    ],
)
async def test_the_half_that_ends_a_batch_is_in_no_reply_finding_or_event(desk, half, rest):
    first = await desk.send(f"{OPENING} {half}", rules=RULES)
    assert first.findings[0].excerpt.rstrip(".") == f"{OPENING} [***]"
    assert half.rstrip(".") not in first.model_dump_json() + told(desk)

    [found] = (await desk.send(rest, rules=RULES)).findings
    assert "phone number" in found.recommendation
    assert half.rstrip(".") not in desk.everything_stored()


async def test_a_half_that_somebody_interrupts_is_masked_too(desk):
    wait = segment("Wait a moment, I need to find a pen.", "olga")
    await desk.send(f"{OPENING} 8 916 123", wait, segment("45 67"), rules=RULES)
    assert "8 916" not in desk.everything_stored()


@pytest.mark.parametrize("said", ["The refund is 8 900", "The refund came to 245 678"])
async def test_a_sum_before_somebody_elses_words_stays(desk, said):
    reply = await desk.send(said, segment("That is more than I thought.", "olga"), rules=RULES)
    assert [finding.excerpt for finding in reply.findings] == [said]


@pytest.mark.parametrize(
    ("half", "rest"),
    [("the budget line, 8 916", "123 45 67"), ("john dot smith", "at mail dot com")],
)
async def test_a_half_that_looked_harmless_is_masked_once_its_rest_comes(desk, half, rest):
    first = await desk.send(f"{OPENING} {half}", rules=RULES)
    assert half in first.findings[0].excerpt
    await desk.send(rest, rules=RULES)
    assert half.rpartition(", ")[2] not in told(desk) + desk.everything_stored()


@pytest.mark.parametrize("seconds", [30, 0], ids=["held for a reviewer", "waiting for the model"])
async def test_it_is_masked_in_what_waits_too(open_desk, db, seconds):
    with FakeLlm(model(confidence=40)) as fake:
        desk = open_desk(db, llm=fake.settings(retries=0))
        await desk.send("That idiot is john dot smith", rules=[INSULTS], seconds=seconds)
        await desk.send("at mail dot com", rules=[INSULTS], seconds=seconds)
        assert "john dot smith" not in desk.everything_stored()
        await desk.run_jobs()
    assert [finding.excerpt for finding in desk.room().findings] == ["That idiot is [***]"]
    assert "john dot smith" not in desk.everything_stored()


async def test_a_summary_that_repeats_the_half_is_dropped(open_desk, sqlite):
    with FakeLlm(model(written := "They send john dot smith the refund.")) as fake:
        desk = open_desk(sqlite, llm=fake.settings())
        assert (await desk.send(f"{OPENING} john dot smith")).summary == written
        await desk.send("at mail dot com")
    assert "john dot smith" not in desk.everything_stored()


async def test_a_held_summary_that_repeats_the_half_leaves_the_queue(open_desk, db):
    with FakeLlm(model(LAWSUIT), model("They send john dot smith the lawsuit refund.")) as fake:
        desk = open_desk(db, llm=fake.settings())
        await desk.send(PLAN)
        innocent = desk.last.approval_id
        await desk.send(f"{OPENING} john dot smith")
        assert len(desk.room().held_summaries) == 2
        await desk.send("at mail dot com")
    assert [each.approval_id for each in desk.room().held_summaries] == [innocent]
    assert "john dot smith" not in desk.everything_stored()


async def test_a_summary_with_the_half_does_not_wait_to_be_condensed(open_desk, sqlite):
    with FakeLlm(model()) as fake:
        desk = open_desk(sqlite, llm=fake.settings())
        fake.will(model("They send john dot smith the refund."))
        await desk.send(f"{OPENING} john dot smith")
        with desk.db.write() as conn:
            meeting = store.load_meeting(conn, desk.room().meeting_id)
            queue.add(conn, meeting.meeting.id, [Condensing("en", meeting.notes.paragraphs)], 0)
        await desk.send("at mail dot com")
    assert "john dot smith" not in desk.everything_stored()


@pytest.mark.parametrize(("fresh", "is_kept"), [({"a"}, True), (set(), False)])
def test_waiting_prose_is_refused_only_if_its_writer_could_see_the_half(fresh, is_kept):
    notes = RunningNotes()
    notes.mask_endings({"a": "john dot smith"}, fresh)
    notes.write(Paragraph("p", "They send a refund.", UNPLACED, 0, 0, cites=("a-0",)))
    notes.mask_endings({"a": "john dot smith"}, set())  # A rerun brings the line again.
    assert bool(notes.paragraphs) == is_kept


async def test_an_id_that_ends_like_the_half_is_left_alone(desk):
    await desk.send(f"{OPENING} 8", rules=RULES, roomId="room-8")
    await desk.send("916 123 45 67", rules=RULES, roomId="room-8")
    first, *_ = events = desk.events("meeting.findings")
    assert first["findings"][0]["excerpt"] == f"{OPENING} [***]"
    assert {event["roomId"] for event in events} == {"room-8"}
