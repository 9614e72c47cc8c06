"""Who gets the minutes, for how long, and as which files."""

import io
from datetime import UTC

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html
from markdown_it import MarkdownIt

from gateway.accounts.reviewers import Role
from gateway.analysis.notes.note import UNPLACED, Note, Paragraph
from gateway.analysis.notes.running import RunningNotes
from gateway.analysis.store import StoredMeeting
from gateway.minutes import FORMATS
from gateway.minutes.document import compose
from gateway.review.approvals.meetings import Meeting
from tests.analysis.support import CARD, rule
from tests.console.support import account, admin, signed_in
from tests.support.clock import DAY

MERGER = "We decided to buy Zebracorp in March."


def meet(pair, host="anna", said=(MERGER,)):
    room = pair.call(host=host)
    pair.talk(room, "p1", *said)
    pair.hang_up(room)
    pair.wait()
    return next((letter["link"] for letter in pair.letters()), None)


def word_text(content):
    return [paragraph.text for paragraph in docx.Document(io.BytesIO(content)).paragraphs]


def test_the_host_downloads_markdown_and_word_with_no_findings_in_them(pair):
    pair.agil.patch({"session": {"aiAgent": {"policyRules": [rule("pii", name="Cards")]}}})
    link = meet(pair, said=[MERGER, f"My card is {CARD}."])
    assert pair.meeting().finding_count == 1
    markdown, word = (pair.get(f"{link}?format={each}") for each in ("md", "docx"))
    assert "## Decisions\n\n- We decided to buy Zebracorp in March. *(Tom Baker" in markdown.text
    assert markdown.text.count("Zebracorp") == 1
    assert f"{MERGER} (Tom Baker, 11:00)" in word_text(word.content)
    assert word.headers["content-disposition"].endswith('"minutes-2027-01-15-1100.docx"')
    for reply in (markdown, pair.get(link)):
        assert "1111" not in reply.text and "Cards" not in reply.text
        assert reply.headers["cache-control"] == "no-store"
    assert link.rpartition("/")[2] not in pair.stored().replace(link, "")


@pytest.mark.parametrize(("host", "trusted"), [("mallory", "true"), ("anna", "false")])
def test_a_host_who_is_not_known_gets_no_link_and_reviewers_still_read_it(connect, host, trusted):
    pair = connect(edit=lambda text: text.replace("ids = true", f"ids = {trusted}"))
    assert meet(pair, host) is None
    assert pair.queued("meeting.ended")[0]["data"]["hosts"] == []

    async def fetch(reviewer):
        person = await signed_in(pair.site, reviewer)
        query = {"meeting": pair.meeting().meeting_id, "format": "md"}
        return await person.http.get("/console/meetings/minutes", params=query)

    assert MERGER in pair.portal.call(fetch, admin(pair.site)).text
    assert pair.portal.call(fetch, account(pair.site, "ann", Role.APPROVER)).status_code == 403


def test_a_meeting_with_nothing_to_note_sends_no_letter(pair):
    assert meet(pair, said=["Right."]) is None


def test_minutes_last_seven_days(pair):
    link = meet(pair)
    pair.clock.advance(7 * DAY - 60)
    assert pair.get(link).status_code == 200
    pair.wait(120, jobs=("meeting retention", "replays"))
    assert {pair.get(each).status_code for each in (link, f"{link}?format=md")} == {404}
    with pair.gateway.db.write() as conn:
        conn.exec_driver_sql("DELETE FROM outbox")  # Undelivered messages have their own limit.
    assert [each for each in ("Zebracorp", "Tom Baker", "'anna'") if each in pair.stored()] == []


def test_a_link_ends_when_the_host_leaves_the_directory(pair, northlight):
    link, people = meet(pair), northlight.with_name("people.csv")
    people.write_text(people.read_text().replace("anna,hr", "other,hr"))
    assert pair.get(link).status_code == 404


@pytest.mark.parametrize(
    ("whose", "gone"),
    [
        ({"users": ["anna"]}, ["anna"]),
        ({"users": ["p1"]}, ["Zebracorp", "Tom Baker", "'p1'"]),
        ({"rooms": ["weekly"]}, ["anna", "Zebracorp", "Tom Baker", "weekly"]),
    ],
)
def test_erasure_reaches_minutes_and_a_repeated_webhook_does_not_undo_it(pair, whose, gone):
    link = meet(pair)
    pair.erase(**whose)
    for url, body in pair.agil.events:
        pair.agil.deliver(url, body)
    pair.wait(60)
    assert MERGER not in pair.get(link).text
    assert [words for words in gone if words in pair.stored()] == []


@given(st.text(st.sampled_from("*_`[]()<>#!|~\\&;-+1. a\n\x0b\0ж"), min_size=1, max_size=12))
def test_what_people_say_stays_text_in_markdown(said):
    minutes = minutes_of(said)
    page = html.fromstring(
        MarkdownIt("commonmark").enable("strikethrough").render(written(minutes, "md").decode())
    )
    entry = minutes.sections[0].entries[0]
    assert {each.tag for each in page.iter()} <= {"div", "h1", "h2", "p", "ul", "li", "em"}
    assert page.find("ul/li").text_content() == f"{entry.text} ({entry.details})".strip()


def test_a_bare_address_is_escaped_for_viewers_that_would_link_it():
    text = written(minutes_of("See https://a.example or www.b.example"), "md").decode()
    assert r"- See https\://a.example or www\.b.example" in text


def test_word_takes_control_characters_and_russian():
    text = word_text(written(minutes_of("Решили\x0b\0 <b>переехать</b>"), "docx"))
    assert text[0] == "Протокол встречи: Решили <b>переехать</b>"
    assert "Решения" in text


def test_the_summary_leaves_out_only_what_repeats_an_item():
    longer = f"The board has seen the audit. {MERGER}"
    prose = [Paragraph(text, text, UNPLACED, 5, 5) for text in (MERGER, longer)]
    decisions, summary = minutes_of(MERGER, prose).sections
    assert [entry.text for entry in (*decisions.entries, *summary.entries)] == [MERGER, longer]


def minutes_of(said, paragraphs=()):
    decision = Note("n-0", "decision", said, 1, "p1", said, 0, 0, 0)
    notes = RunningNotes(notes=[decision], paragraphs=paragraphs)
    record = StoredMeeting(Meeting("acme", "room", "id", said), "ru", 0, 0, 0, notes, 0)
    return compose(record, [said], "ru", UTC)


def written(minutes, extension):
    return FORMATS[extension].write(minutes)
