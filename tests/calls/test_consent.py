"""Speech is erased when AGIL's audit shows a withdrawal, and only then."""

from gateway.contract import Route
from tests.analysis.support import request, rule, segment
from tests.support.fake_agil import Refused
from tests.support.gateway import TENANT
from tests.support.loopback import Answer

MERGER = "We decided to buy Zebracorp in March."
OFFICE = "We decided to move the office to Kazan."
LOGO = "We decided to keep the old logo."


def talked(pair, room_id="weekly"):
    room = pair.call(room_id)
    pair.talk(room, "p1", MERGER)
    pair.talk(room, "anna", OFFICE)
    pair.wait(25)
    assert pair.meeting(room_id).notes.decisions == [MERGER, OFFICE]
    return room


def test_a_withdrawal_erases_that_speaker_once(pair_on_each_engine):
    pair = pair_on_each_engine
    pair.agil.patch({"session": {"aiAgent": {"policyRules": [rule("regex", "zebra.orp")]}}})
    room = talked(pair)
    room.consent("p1", granted=False)
    pair.wait(60)
    assert pair.meeting().notes.decisions == [OFFICE]
    assert "zebracorp" not in pair.stored().lower()

    room.consent("p1", granted=True)
    pair.talk(room, "p1", LOGO)
    pair.wait(200, rounds=5)
    assert pair.meeting().notes.decisions == [OFFICE, LOGO]


def test_other_rooms_and_earlier_days_keep_their_speech(pair):
    talked(pair).close()
    pair.wait(24 * 3600)
    talked(pair, "other")
    talked(pair).consent("p1", granted=False)
    pair.wait(60)
    assert pair.meeting().notes.decisions == [OFFICE]
    assert pair.meeting("other").notes.decisions == [MERGER, OFFICE]
    assert MERGER in pair.minutes()["anna"]


def test_speech_that_is_merely_absent_stays(pair):
    room = talked(pair)
    room.consent("p1", granted=True)
    room.segments.clear()
    pair.wait(120, rounds=4)
    assert pair.meeting().notes.decisions == [MERGER, OFFICE]


def test_a_withdrawal_just_before_the_end_is_not_handed_back_to_agil(pair):
    room = talked(pair)
    room.consent("p1", granted=False)
    pair.hang_up(room)
    pair.wait(jobs="calls")
    assert room.notes["decisions"] == [OFFICE]


def test_the_notes_are_not_handed_back_while_the_audit_cannot_be_read(pair, monkeypatch):
    room = talked(pair)
    room.consent("p1", granted=False)
    pair.hang_up(room)
    route = pair.agil._route

    def without_audit(received, path, query):
        if path.endswith("/audit"):
            raise Refused(503, "unavailable")
        return route(received, path, query)

    with monkeypatch.context() as outage:
        outage.setattr(pair.agil, "_route", without_audit)
        pair.wait()
    assert room.notes is None
    pair.wait(60, rounds=4)
    assert room.notes["decisions"] == [OFFICE]


def test_a_withdrawal_reaches_the_replies_that_are_kept_for_retries(pair):
    room = talked(pair)
    room.rerun()
    assert MERGER in room.notes["decisions"]
    room.consent("p1", granted=False)
    pair.wait(60, jobs="consent")
    assert "Zebracorp" not in pair.stored()


def test_a_withdrawal_is_found_after_an_outage_and_behind_a_thousand_entries(pair):
    room = talked(pair)
    room.consent("p1", granted=False)
    for _ in range(1000):
        room.consent("anna", granted=True)
    pair.agil.faults = [Answer(status=503)] * 4
    pair.wait(3600, rounds=4, jobs="consent")
    assert MERGER in pair.meeting().notes.decisions
    pair.wait(60, jobs="consent")
    assert pair.meeting().notes.decisions == [OFFICE]


def test_a_batch_that_was_under_way_brings_nothing_back(pair):
    room = pair.call()
    said = [segment(MERGER, "p1", ts=pair.agil.now()), segment(OFFICE, ts=pair.agil.now())]
    room.consent("p1", granted=False)
    pair.wait(60)
    batch = request(*said, tenantId=TENANT, roomId=room.id).model_dump(exclude_none=True)
    assert pair.agil.call(Route.ANALYSIS, batch)["notes"]["decisions"] == [OFFICE]
    assert "Zebracorp" not in pair.stored()


def test_the_speech_leaves_sqlites_files_as_soon_as_no_long_read_keeps_it(pair):
    def is_on_disk():
        files = pair.settings.state_location.parent.glob("state.db*")
        return any(b"Zebracorp" in file.read_bytes() for file in files if "-shm" not in file.name)

    talked(pair).consent("p1", granted=False)
    with pair.gateway.db.read() as conn:
        conn.exec_driver_sql("SELECT count(*) FROM meetings").all()
        pair.wait(60, rounds=1, jobs="consent")
        assert "Zebracorp" not in pair.stored() and is_on_disk()
    pair.wait(60, rounds=1, jobs="consent")
    assert not is_on_disk()
