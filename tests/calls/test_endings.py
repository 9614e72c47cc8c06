"""Every way in which a call ends, and what becomes of its last words."""

import json

import pytest

from gateway.analysis.room_memory import RoomMemory
from gateway.analysis.speech import segment_key
from gateway.calls.unread import unread
from gateway.contract import Segment
from tests.analysis.support import rule, segment
from tests.support.fake_agil import Refused
from tests.support.fake_llm import FakeLlm
from tests.support.loopback import Answer

MERGER = "We decided to buy Zebracorp in March."
OFFICE = "We decided to move the office to Kazan."
TASK = "I will send the budget report by Friday."
SMALL_TALK = ["Right."] * 39
HOUR = 3600


def test_a_five_minute_meeting_with_no_batch_gets_its_minutes(pair_on_each_engine):
    pair = pair_on_each_engine
    room = pair.call()
    pair.talk(room, "anna", MERGER)
    pair.clock.advance(290)
    pair.talk(room, "p1", TASK)
    room.say("p1", "We decided to sell", final=False)
    pair.hang_up(room)
    assert room.batches == 0
    pair.wait()

    assert room.notes["decisions"] == [MERGER]
    assert "Zebracorp" in room.notes["summary"]
    [letter] = pair.letters()
    assert letter["headline"] == "The minutes of your meeting are ready: Weekly planning"
    page = pair.minutes()["anna"]
    for words in (MERGER, TASK, "Anna, 11:00", "Owner: Tom Baker", "11:00–11:04 (UTC+03:00)"):
        assert words in page
    assert ">p1" not in page and " p1" not in page
    [event] = pair.queued("meeting.ended")
    assert event["data"]["hosts"] == [{"userId": "anna", "minutesUrl": letter["link"]}]

    pair.wait(2 * HOUR, rounds=4)
    assert (room.batches, len(pair.letters())) == (1, 1)
    keyed = {path.rpartition("/")[2] for _, path, has_key in pair.agil.requests if has_key}
    assert keyed == {"notes", "transcript", "run", "audit"}


def test_a_repeated_or_forged_webhook_changes_nothing(pair):
    room = pair.call()
    pair.talk(room, "anna", MERGER)
    pair.hang_up(room)
    pair.wait()
    old = list(pair.agil.events)
    pair.talk(pair.call(host="boris"), "boris", OFFICE)
    before = pair.stored()

    for url, body in reversed(pair.agil.events):
        assert pair.agil.deliver(url, body).status_code == 204
    url, closed = old[-1]
    forged = json.dumps(json.loads(closed) | {"id": "new", "ts": pair.agil.now()}).encode()
    for status, body, how in [
        (401, forged, {"secret": "a guess"}),
        (401, forged, {"secret": pair.agil.env["AGIL_AI_AGENT_HMAC_SECRET"]}),
        (401, forged, {"timestamp": pair.agil.now() - 301_000}),
        (401, forged, {"timestamp": "soon"}),
        (403, forged.replace(b"northlight", b"other"), {}),
        (400, forged.replace(b'"ts"', b'"time"'), {}),
        (413, forged + b" " * 70_000, {}),
    ]:
        assert pair.agil.deliver(url, body, **how).status_code == status
    assert pair.stored() == before


def test_webhooks_are_refused_until_they_have_a_secret(connect):
    pair = connect(without="AGIL_WEBHOOK_GATEWAY")
    event = {"id": "1", "type": "room.closed", "ts": pair.agil.now(), "tenantId": "northlight"}
    reply = pair.agil.deliver(f"{pair.url}/agil/events", json.dumps(event).encode())
    assert reply.status_code == 401


@pytest.mark.parametrize("reason", ["admin_closed", "duration_expired"])
def test_speech_is_read_before_a_closed_room_takes_its_transcript_away(pair, reason):
    room = pair.call()
    pair.talk(room, "anna", MERGER)
    pair.wait(25)
    assert (room.batches, pair.letters()) == (0, [])
    room.close(reason)
    pair.wait()
    assert MERGER in pair.minutes()["anna"]


@pytest.mark.parametrize("without", [None, "AGIL_WEBHOOK_GATEWAY"])
def test_a_meeting_that_ends_with_no_event_ends_by_silence(connect, without):
    pair = connect(without)
    room = pair.call()
    pair.talk(room, "anna", MERGER, *SMALL_TALK, OFFICE)
    room.kick("anna")
    room.kick("p1")
    pair.wait(HOUR - 60, rounds=12)
    assert (room.notes["decisions"], pair.letters()) == ([MERGER], [])
    pair.wait(600, rounds=4)
    assert room.notes["decisions"] == [MERGER, OFFICE]
    assert OFFICE in pair.minutes()["anna"]


def test_without_the_key_minutes_have_the_batches_and_the_rest_reaches_no_other_host(connect):
    pair = connect(without="AGIL_ADMIN_KEY")
    room = pair.call()
    pair.talk(room, "anna", OFFICE, *SMALL_TALK, MERGER)
    pair.hang_up(room)
    pair.wait()
    assert OFFICE in pair.minutes()["anna"]
    pair.talk(pair.call(host="boris"), "boris", TASK, *SMALL_TALK)
    pair.hang_up(room)
    pair.wait()
    assert TASK in pair.minutes()["boris"] and MERGER not in pair.minutes()["boris"]
    assert pair.agil.requests == []


@pytest.mark.parametrize("read_between", [True, False])
def test_two_calls_in_one_room_are_two_meetings_with_their_own_hosts(pair, read_between):
    pair.agil.patch({"session": {"aiAgent": {"policyRules": [rule("phrase", "Zebracorp")]}}})
    room = pair.call()
    pair.talk(room, "anna", MERGER)
    pair.hang_up(room)
    pair.wait(rounds=2 * read_between)
    pair.talk(pair.call(host="boris"), "boris", OFFICE)
    pair.hang_up(room)
    pair.wait()
    annas, boriss = pair.minutes()["anna"], pair.minutes()["boris"]
    assert (len(pair.letters()), MERGER in annas, OFFICE in boriss) == (2, True, True)
    assert "Kazan" not in annas and "Zebracorp" not in boriss and "Anna" not in boriss
    latest = pair.meeting()
    assert (latest.finding_count, latest.other_meetings[0].finding_count) == (0, 1)


def test_who_joins_before_the_rerun_gets_neither_summary_nor_link(pair):
    room = pair.call()
    pair.talk(room, "anna", MERGER)
    pair.hang_up(room)
    pair.call(host="boris")
    pair.wait()
    assert (room.notes["summary"], list(pair.minutes())) == ("", ["anna"])


def test_a_room_made_anew_under_its_old_id_starts_one_meeting(pair):
    room = pair.call()
    pair.talk(room, "anna", MERGER, *SMALL_TALK)
    room.close()
    pair.wait()
    room = pair.call()
    pair.talk(room, "anna", OFFICE)
    pair.wait(25)
    pair.talk(room, "anna", *SMALL_TALK)
    assert (room.notes["decisions"], len(pair.meeting().other_meetings)) == ([OFFICE], 1)


def test_reading_ahead_changes_nothing_in_what_a_batch_tells_those_in_the_call(pair):
    pair.agil.patch({"session": {"aiAgent": {"policyRules": [rule("phrase", "Zebracorp")]}}})
    rooms = pair.call("read"), pair.call("unread")

    def meet(room, seconds):
        pair.talk(room, "anna", MERGER)
        pair.wait(seconds)
        room.join("late", "Late Guest")
        pair.talk(room, "late", "Hello.")
        pair.talk(room, "p1", "Hello.")
        pair.talk(room, "anna", OFFICE)
        pair.wait(seconds)
        is_read = room.id in pair.stored() and "Kazan" in pair.stored()
        pair.talk(room, "anna", *SMALL_TALK[:36])
        return is_read, room.notes["summary"], room.notes["decisions"], len(room.findings)

    unread_, read = meet(rooms[1], 0), meet(rooms[0], 50)
    assert read[0] and read[1:] == unread_[1:]
    assert "Kazan" in read[1] and "Zebracorp" not in read[1]


def test_the_assistant_knows_what_was_read_ahead_and_tells_it_to_who_was_there(pair):
    def told(user):
        text = room.ask(user, "What did we decide?")["text"]
        return [each for each in (MERGER, OFFICE) if each in text]

    room = pair.call()
    pair.talk(room, "anna", MERGER)
    pair.clock.advance(1)
    room.join("boris", "Boris", "moderator")
    pair.talk(room, "anna", OFFICE)
    pair.wait(25)
    assert (told("anna"), told("boris"), room.batches) == ([MERGER, OFFICE], [OFFICE], 0)
    pair.hang_up(room)
    pair.call()
    assert told("anna") == []


def test_a_silent_listener_can_be_given_a_task(pair):
    room = pair.call()
    pair.talk(room, "anna", "Tom, please send the budget report by Friday.")
    pair.hang_up(room)
    pair.wait()
    assert "Owner: Tom Baker" in pair.minutes()["anna"]


def test_a_rerun_that_did_not_reach_the_gateway_is_tried_again_but_not_for_ever(pair):
    for room_id, recovers in (("first", True), ("second", False)):
        room = pair.call(room_id)
        pair.talk(room, "anna", MERGER)
        pair.hang_up(room)
        pair.is_down = True
        pair.wait()
        assert room.provider == "local"
        pair.is_down = not recovers
        pair.wait(200, rounds=10)
        assert (room.batches, room.provider) == ((2, "agil-gateway") if recovers else (3, "local"))
    assert len(pair.letters()) == 2


def test_a_rerun_that_agil_fails_counts_as_a_try(pair, monkeypatch):
    room, tries = pair.call(), []

    def fail():
        tries.append(pair.clock())
        raise Refused(504, "gateway_timeout")

    monkeypatch.setattr(room, "rerun", fail)
    pair.talk(room, "anna", MERGER)
    pair.hang_up(room)
    pair.wait(200, rounds=10)
    assert len(tries) == 3
    assert MERGER in pair.minutes()["anna"]


def test_agils_rate_limit_and_outages_only_delay_the_minutes(pair):
    room = pair.call()
    pair.talk(room, "anna", MERGER)
    pair.hang_up(room)
    pair.agil.faults = [Answer(status=429, headers={"retry-after": "40"}), Answer(status=503), None]
    pair.wait(39, rounds=4, jobs="calls")
    assert len(pair.agil.requests) == 1
    pair.wait(100, rounds=10)
    assert MERGER in pair.minutes()["anna"]


def test_many_calls_that_end_together_leave_agils_admins_a_third_of_the_rate_limit(pair):
    for number in range(3):
        pair.talk(room := pair.call(f"room {number}"), "anna", MERGER)
        pair.hang_up(room)
    pair.wait(6, rounds=8, jobs="calls")
    assert sum(has_key for *_, has_key in pair.agil.requests) == 6 * 80 / 60


@pytest.mark.parametrize(
    "off",
    [
        {"session": {"aiAgent": {"enabled": False}}},
        {"session": {"aiAgent": {"sendTranscripts": False}}},
        {"security": {"e2ee": True}},
    ],
)
def test_speech_that_agil_would_not_send_is_not_read(pair, off):
    pair.agil.patch(off)
    room = pair.call()
    pair.talk(room, "anna", MERGER)
    pair.hang_up(room)
    pair.wait()
    assert "Zebracorp" not in pair.stored()
    assert not [path for _, path, _ in pair.agil.requests if "/rooms/" in path]


def test_a_single_encrypted_room_is_not_read(pair):
    room = pair.call()
    room.e2ee = True
    pair.talk(room, "anna", MERGER)
    pair.wait(25)
    pair.hang_up(room)
    pair.wait()
    assert not [path for _, path, _ in pair.agil.requests if path.endswith("/transcript")]


def test_the_rerun_waits_for_the_model_but_not_for_ever(connect):
    with FakeLlm() as model:
        pair = connect(llm=model.settings())
        room = pair.call()
        pair.talk(room, "anna", MERGER)
        pair.hang_up(room)
        pair.wait(200, rounds=4)
        assert (pair.meeting().pending_tasks, room.batches) == (1, 0)
        pair.wait(200, rounds=4)
        assert (room.batches, len(pair.letters())) == (1, 1)


def test_a_transcript_longer_than_the_rooms_memory_is_not_read_twice():
    transcript = [Segment.model_validate(segment(f"Line {n}")) for n in range(800)]
    skipped, new = transcript[500], transcript[700:]
    heard = [segment_key(each) for each in transcript[:700] if each is not skipped][-600:]
    room = RoomMemory(heard=heard, last_ts=transcript[699].ts)
    assert list(unread(transcript, room, 0, HOUR)) == [[skipped], new[:40], new[40:80], new[80:]]
