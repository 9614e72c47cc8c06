"""Running notes: who sees what, when a meeting ends, and what is forgotten."""

import asyncio
import os

import pytest
import sqlalchemy as sa

from gateway.analysis.notes.attendance import Attendance
from gateway.analysis.notes.note import BatchRange
from gateway.denials import Declined
from gateway.storage import Database
from gateway.storage.tables.meetings import meeting_rooms, meetings
from tests.analysis.support import message, request, rule, segment
from tests.support.clock import DAY

pytestmark = pytest.mark.anyio

MERGER = "We decided to buy Zebracorp in March."
OFFICE = "We decided to move the office to Kazan."
LOGO = "We decided to keep the old logo."
WITH_GUEST = ("ivan", "olga", "guest")


async def test_every_reply_has_the_whole_meeting_and_resent_segments_count_once(open_desk, db):
    desk, first, rules = open_desk(db), segment(MERGER), [rule("phrase", "Zebracorp")]
    await desk.send(first, rules=rules)
    before = await desk.send(second := segment(OFFICE), rules=rules)
    rerun = await desk.send(first, second, rules=rules)
    assert before.notes.decisions == [MERGER, OFFICE]
    assert rerun.notes == before.notes
    assert (len(rerun.findings), len(desk.room().findings)) == (1, 1)
    assert (len(desk.events("meeting.findings")), len(desk.events("meeting.notes"))) == (1, 2)


async def test_a_new_start_time_starts_a_new_meeting_and_the_old_stays_readable(desk):
    await desk.send(MERGER, meetingContext={"startedAt": 1000})
    assert len((await desk.send(LOGO)).notes.decisions) == 2
    reply = await desk.send(OFFICE, meetingContext={"startedAt": 2000})
    assert reply.notes.decisions == [OFFICE]
    [earlier] = desk.room().other_meetings
    assert desk.room(meeting=earlier.meeting_id).notes.decisions == [MERGER, LOGO]


@pytest.mark.parametrize("told_by", ["clock", "segments"])
async def test_a_long_silence_starts_a_new_meeting_that_resent_speech_stays_out_of(desk, told_by):
    await desk.send(old := segment(MERGER))
    new = segment(OFFICE)
    if told_by == "clock":
        desk.clock.advance(3700)
    else:
        new["ts"] += 3_700_000
    assert (await desk.send(old, new)).notes.decisions == [OFFICE]


async def test_rooms_and_tenants_do_not_mix(desk):
    await desk.send(MERGER)
    assert (await desk.send(OFFICE, roomId="r" * 10_000)).notes.decisions == [OFFICE]
    assert (await desk.send(LOGO, tenantId="other")).notes.decisions == [LOGO]


async def test_the_summary_that_everyone_sees_covers_only_what_everyone_heard(desk):
    await desk.send()
    await desk.send(MERGER)
    await desk.send(present=WITH_GUEST)
    joined = await desk.send(OFFICE, present=WITH_GUEST)
    assert joined.notes.summary == f"Иван Петров: {OFFICE}"
    assert MERGER in joined.summary

    await desk.send()  # Tom, who missed a batch, is back.
    left = await desk.send(LOGO)
    assert left.notes.summary == f"Иван Петров: {MERGER}\nИван Петров: {LOGO}"
    assert (await desk.send(present=("ivan", "olga"))).notes.summary == left.summary


@pytest.mark.parametrize("is_first_batch", [True, False])
async def test_a_guest_who_joins_during_a_batch_is_shown_nothing_from_before(desk, is_first_batch):
    if not is_first_batch:
        await desk.send(present=["ivan"])
    said = segment(MERGER), segment("Hi", "guest"), segment(OFFICE)
    reply = await desk.send(*said, present=["ivan", "guest"])
    assert reply.notes.summary == f"Иван Петров: {OFFICE}"
    silent = await desk.send(LOGO, present=["ivan", "tom"])
    assert silent.notes.summary == ""


async def test_a_rerun_shows_a_newcomer_neither_old_speech_nor_speech_that_was_skipped(desk):
    first, skipped, third = segment(OFFICE), segment(MERGER), segment(LOGO)
    await desk.send(first)
    await desk.send(third)
    rerun = await desk.send(first, skipped, third, present=WITH_GUEST)
    assert rerun.notes.summary == ""
    assert MERGER in rerun.summary


async def test_a_batch_stored_after_the_next_shows_a_guest_nothing_from_before(desk):
    await desk.send(LOGO, present=["ivan"])
    await desk.analysis.fallback(request(MERGER, present=["ivan", "guest"]))
    await desk.send("Hello", present=["ivan", "guest"])
    await desk.analysis.store_late()
    reply = await desk.send(OFFICE, present=["ivan", "guest"])
    assert reply.notes.summary == f"Иван Петров: {OFFICE}"
    assert MERGER in (await desk.send("Bye", present=["ivan"])).summary


async def test_a_batch_stored_after_the_next_brings_back_nobody_who_has_left(desk):
    await desk.send(LOGO, present=["ivan", "guest"])
    await desk.analysis.fallback(request("Hello", present=["ivan", "guest"]))
    await desk.send("The guest has left", present=["ivan"])
    await desk.analysis.store_late()
    assert MERGER not in (await desk.send(MERGER, present=["ivan", "guest"])).notes.summary


async def test_a_late_batch_of_an_earlier_meeting_does_not_end_the_present_one(desk):
    await desk.analysis.fallback(request(MERGER, meetingContext={"startedAt": 1000}))
    await desk.send(LOGO, meetingContext={"startedAt": 2000})
    await desk.analysis.store_late()
    reply = await desk.send(OFFICE, meetingContext={"startedAt": 2000})
    assert reply.notes.decisions == [LOGO, OFFICE]
    [earlier] = desk.room().other_meetings
    assert desk.room(meeting=earlier.meeting_id).notes.decisions == [MERGER]


async def test_a_damaged_late_batch_holds_up_no_other(desk, caplog):
    await desk.analysis.fallback(request(MERGER))
    folder = desk.settings.data_dir / "late"
    (folder / "0.json").write_text('{"request": ')
    (folder / "1.json").touch()
    await desk.analysis.store_late()
    assert desk.room().notes.decisions == [MERGER]
    assert "batch lost" in caplog.text and not list(folder.iterdir())


async def test_a_batch_that_waits_in_memory_goes_to_the_disk_once_that_works(open_desk, sqlite):
    desk = open_desk(sqlite)
    blocked = desk.settings.data_dir / "late"
    blocked.parent.mkdir(parents=True, exist_ok=True)
    blocked.touch()
    await desk.analysis.fallback(request(MERGER))
    [writing] = [job for job in desk.analysis.jobs() if job.name == "late batches to disk"]
    await writing.run()
    blocked.unlink()
    await writing.run()

    restarted = open_desk(sqlite)
    await restarted.analysis.store_late()
    assert restarted.room().notes.decisions == [MERGER]


async def test_speech_that_a_crash_left_half_written_is_deleted(desk):
    folder = desk.settings.data_dir / "late"
    folder.mkdir(parents=True)
    for name in ("abandoned", "under way"):
        (folder / f"{name}.json.partial").write_text(MERGER)
    os.utime(folder / "abandoned.json.partial", (0, 0))
    await desk.analysis.store_late()
    assert [file.name for file in folder.iterdir()] == ["under way.json.partial"]


@pytest.mark.parametrize(("people", "is_shared"), [(0, False), (2000, True), (2001, False)])
def test_nothing_is_shared_with_a_crowd_that_cannot_be_followed(people, is_shared):
    attendance = Attendance()
    for _ in range(2):
        attendance.record(map(str, range(people)), [])
    assert attendance.all_heard()(BatchRange(2, 2), 0) == is_shared


async def test_stored_notes_stop_growing_and_keep_the_best(desk):
    def size():
        with desk.db.read() as conn:
            columns = meetings.c.notes, meeting_rooms.c.memory
            return sum(len(conn.scalar(sa.select(column))) for column in columns)

    await desk.send(MERGER)
    sizes = []
    for batch in range(30):
        said = [f"I'll send report {batch + 10}-{n + 50} tomorrow." for n in range(5)]
        said += ["Yes."] * 35
        reply = await desk.send(*said)
        sizes.append(size())
    assert sizes[-1] < 1.05 * sizes[17]
    assert (len(reply.notes.action_items), reply.notes.decisions) == (50, [MERGER])
    assert MERGER in reply.summary


async def test_replicas_that_commit_at_once_lose_nothing_and_double_nothing(
    open_desk, db, location
):
    other = Database(location)
    desks, rules = [open_desk(db), open_desk(other)], [rule("phrase", "bribe")]
    plans = "buy a van", "close the cafe", "hire a lawyer", "paint the roof", "sell the kiosk"
    chat, said = [message("a bribe")], [f"We decided to {plan}." for plan in plans]
    drafts = [
        (desks[n % 2], await desks[n % 2].prepare(request(text, rules=rules, chat=chat)))
        for n, text in enumerate(said)
    ]
    replies = await asyncio.gather(*(desk.commit(settle) for desk, settle in drafts))
    other.close()
    room = desks[0].room()
    assert sorted(room.notes.decisions) == said
    assert (room.other_meetings, sum(len(reply.findings) for reply in replies)) == ([], 1)


async def test_a_meeting_is_gone_after_its_retention(open_desk, db):
    desk = open_desk(db, retention_hours=24)
    await desk.send(MERGER, rules=[rule("phrase", "Zebracorp")])
    desk.clock.advance(DAY - 1)
    await desk.run_jobs()
    assert desk.room().notes.decisions == [MERGER]
    desk.clock.advance(1)
    with pytest.raises(Declined):
        desk.room()
    await desk.run_jobs()
    with db.write() as conn:
        conn.exec_driver_sql("DELETE FROM outbox")  # Undelivered events have their own limit.
    assert "zebracorp" not in desk.everything_stored().lower()


@pytest.mark.parametrize("whose", [{"users": ["olga"]}, {"rooms": ["room"]}])
async def test_erased_words_are_gone_and_a_rerun_does_not_bring_them_back(open_desk, db, whose):
    desk = open_desk(db)
    said = segment(OFFICE), segment("We decided on the Zebracorp deal.", "olga")
    fields = {"rules": [rule("regex", "zebra.orp")], "chat": [message("Zebracorp!", "olga")]}
    await desk.send(*said, **fields)
    desk.erase(**whose)
    assert "zebracorp" not in desk.everything_stored().lower()

    rerun = await desk.send(*said, LOGO, **fields)
    assert rerun.notes.decisions == ([OFFICE, LOGO] if "users" in whose else [LOGO])
    assert "zebracorp" not in desk.everything_stored().lower()


@pytest.mark.parametrize("whose", [{"users": ["olga"]}, {"rooms": ["room"]}])
async def test_a_request_under_way_does_not_write_erased_words_back(open_desk, db, whose):
    desk = open_desk(db)
    batch = request(OFFICE, segment(MERGER, "olga"), rules=[rule("regex", "zebra.orp")])
    settle = await desk.prepare(batch)
    desk.erase(**whose)
    reply = await desk.commit(settle)
    assert reply.notes.decisions == ([OFFICE] if "users" in whose else [])
    assert "zebracorp" not in (desk.everything_stored() + reply.model_dump_json()).lower()
