import pytest

from gateway.contract import encode
from tests.analysis.support import CARD, message, request, rule, segment

pytestmark = pytest.mark.anyio

PROMISE = rule("phrase", "гарантированный доход", severity="critical", action="mute")
PII = rule("pii")


async def test_a_finding_has_its_rules_severity_and_action_and_its_speaker(desk):
    reply = await desk.send(segment("Тут с Гарантированным доходом.", "olga"), rules=[PROMISE])
    [finding] = reply.findings
    assert (finding.rule_id, finding.severity, finding.action) == (
        PROMISE["id"],
        "critical",
        "mute",
    )
    assert (finding.participant_id, finding.excerpt) == ("olga", "Тут с Гарантированным доходом.")


async def test_a_phrase_is_heard_across_segments_and_an_interjection(desk):
    said = "у нас гарантированный.", segment("угу", "olga"), "Доход каждый месяц"
    [finding] = (await desk.send(*said, rules=[PROMISE])).findings
    assert finding.excerpt == "у нас гарантированный. Доход каждый месяц"


async def test_a_phrase_is_not_pieced_together_from_two_speakers_or_two_turns(desk):
    late = segment("гарантированный"), segment("доход")
    late[1]["ts"] += 600_000
    reply = await desk.send(
        "срок гарантированный",
        segment("доход у нас был гарантированный", "olga"),
        "доход",
        *late,
        rules=[PROMISE],
    )
    assert reply.findings == []


async def test_a_number_split_over_batches_is_reported_once_and_never_shown(desk):
    replies = [
        await desk.send(said, rules=[PII])
        for said in ("So please write down 4111 1111", "1111 1111 and send the money.", "Thanks.")
    ]
    assert [len(reply.findings) for reply in replies] == [0, 1, 0]
    assert not any(
        "1111" in reply.model_dump_json(include={"summary", "findings"}) for reply in replies
    )


@pytest.mark.parametrize(
    "beginning", ["телефону 8 916", "телефону 8 916 123", "номеру +7 916", "карте 4111"]
)
async def test_what_plainly_begins_a_number_is_masked_before_the_rest_comes(desk, beginning):
    reply = await desk.send(f"Решили принимать оплату по {beginning}", present=["ivan"])
    assert reply.notes.summary.endswith("[***]")


@pytest.mark.parametrize(
    "said",
    [
        "We decided to raise the budget to 8 916",
        "We decided to have the call at 10 30",
        "We decided to drop the card in 2027.",
    ],
)
async def test_other_numbers_that_end_a_batch_stay(desk, said):
    assert (await desk.send(said)).notes.decisions == [said]


@pytest.mark.parametrize(
    ("beginning", "rest"),
    [("8 916", "123 45 67"), ("8 916.", "123 45 67"), ("john dot smith", "at example dot com")],
)
async def test_a_beginning_is_masked_in_the_notes_once_its_rest_has_come(
    open_desk, sqlite, beginning, rest
):
    desk = open_desk(sqlite, events=False)  # The first batch's event has left by then.
    await desk.send(f"We decided to send everything to {beginning}")
    reply = await desk.send(rest, rules=[PII])
    assert len(reply.findings) == 1
    assert reply.notes.decisions[0].rstrip(".") == "We decided to send everything to [***]"
    assert beginning.rstrip(".") not in reply.notes.summary + desk.everything_stored()


async def test_personal_data_is_masked_everywhere_even_with_no_pii_rule(desk):
    caller = segment(
        f"I'll send the refund to {CARD} and write to tom@example.com tomorrow.", "tom"
    )
    caller["participantName"] = "+7 916 123-45-67"
    reply = await desk.send(caller, rules=[rule("regex", r"\d{4} \d{4}"), rule("phrase", "refund")])
    assert len(reply.findings) == 2
    assert (
        reply.notes.action_items[0].text
        == "I'll send the refund to [***] and write to [***] tomorrow."
    )
    everything = encode(reply).decode() + desk.everything_stored()
    assert not any(secret in everything for secret in ("4111 1", "example.com", "123-45"))


async def test_a_pii_rule_looks_only_for_the_kinds_that_it_names(desk):
    rules = [rule("pii", "email"), rule("pii", "", id="no-cards"), rule("pii", "snils")]
    reply = await desk.send(f"{CARD} or a@example.com, ИНН 7707083893", rules=rules)
    assert sorted(finding.rule_id for finding in reply.findings) == ["no-cards", rules[0]["id"]]


async def test_a_disabled_rule_is_skipped(desk):
    off = [rule(type_, "(", enabled=False) for type_ in ("phrase", "regex", "pii", "external")]
    assert (await desk.send(CARD, rules=off)).findings == []


async def test_a_chat_message_is_reported_once_per_room_and_kept_out_of_the_notes(open_desk, db):
    desk, chat = open_desk(db), [message("We decided to promise гарантированный доход")]
    first = await desk.send(rules=[PROMISE], chat=chat, meetingContext={"startedAt": 1})
    again = await desk.send(rules=[PROMISE], chat=chat, meetingContext={"startedAt": 2})
    elsewhere = await desk.send(rules=[PROMISE], chat=chat, roomId="another")
    assert [len(reply.findings) for reply in (first, again, elsewhere)] == [1, 0, 1]
    assert "Ольга Смирнова" in first.findings[0].recommendation
    assert (first.summary, first.notes.excerpts) == ("", [])


async def test_bad_and_slow_patterns_are_named_and_stop_no_other_rule(desk):
    bad, slow, empty = rule("regex", "(a"), rule("regex", "(a|aa)+$"), rule("phrase", "?!")
    good = rule("regex", "a+!")
    reply = await desk.send("a" * 200 + "!", "aa", rules=[bad, slow, empty, good])
    assert {(finding.rule_id, finding.severity) for finding in reply.findings} == {
        (bad["id"], "info"),
        (slow["id"], "info"),
        (empty["id"], "info"),
        (slow["id"], "warn"),
        (good["id"], "warn"),
    }


@pytest.mark.parametrize("type_", ["regex", "phrase"])
async def test_rules_that_the_deadline_leaves_unrun_are_named(desk, type_):
    reply = await desk.send("secret", rules=[rule(type_, "secret", name="Secrets")], seconds=0)
    [notice] = reply.findings
    assert notice.severity == "info"
    assert "Secrets" in notice.excerpt


async def test_past_fifty_the_most_severe_are_kept_and_a_noisy_rule_hides_no_other(desk):
    noisy, rare = rule("phrase", "discount"), rule("phrase", "gift")
    said = [*["a discount"] * 70, "a gift", "гарантированный доход"]
    reply = await desk.send(*said, rules=[noisy, rare, PROMISE])
    assert len(reply.findings) == 50
    assert [f.rule_id for f in reply.findings[:3]] == [PROMISE["id"], noisy["id"], rare["id"]]
    assert len(desk.room().findings) == 72


async def test_a_full_reply_still_says_what_was_not_checked(desk):
    rules = [PROMISE, rule("regex", "(", name="Broken"), rule("external", name="Insults")]
    reply = await desk.send(*["гарантированный доход"] * 60, rules=rules)
    [notice] = [finding for finding in reply.findings if finding.severity == "info"]
    assert "Broken" in notice.excerpt
    assert "Insults" in notice.excerpt


async def test_chat_findings_that_do_not_fit_come_in_the_next_reply(desk):
    chat = [message(f"гарантированный доход {n}") for n in range(60)]
    replies = [await desk.send(rules=[PROMISE], chat=chat) for _ in range(3)]
    assert [len(reply.findings) for reply in replies] == [50, 10, 0]


async def test_a_meeting_stores_its_five_hundred_most_severe_findings(open_desk, db):
    desk, noisy = open_desk(db), [rule("phrase", "discount") for _ in range(5)]
    await desk.send("гарантированный доход", rules=[PROMISE])
    await desk.send(*["a discount"] * 110, rules=noisy)
    stored = desk.room().findings
    assert (len(stored), stored[0].severity) == (500, "critical")


SEEN_BY_AGIL = ["гарантированный доход", f"карта {CARD}", "code PRJ-12"]
UNSEEN = ["с гарантированным доходом", "почта иван собака мейл точка ру", "иду в суд"]
MIXED = [PROMISE | {"severity": "warn"}, PII, rule("regex", r"prj-\d+"), rule("regex", r"\bсуд\b")]


async def test_findings_that_agil_cannot_see_come_first(desk):
    reply = await desk.send(*SEEN_BY_AGIL, *UNSEEN, rules=MIXED)
    excerpts = [finding.excerpt for finding in reply.findings]
    assert set(excerpts[:3]) == {"с гарантированным доходом", "почта [***]", "иду в суд"}
    assert set(excerpts[3:]) == {"гарантированный доход", "карта [***]", "code PRJ-12"}


async def test_a_setting_leaves_what_agil_finds_out_of_the_reply_only(open_desk, sqlite):
    desk = open_desk(sqlite, skip_findings_agil_makes=True)
    reply = await desk.send(*SEEN_BY_AGIL, *UNSEEN, rules=MIXED, chat=[message(CARD)])
    assert (len(reply.findings), len(desk.room().findings)) == (4, 7)


async def test_with_no_model_one_finding_says_that_the_policy_was_not_checked(desk):
    rules = [rule("external", name="No insults"), rule("external", name="No promises")]
    [notice] = (await desk.send("Hello there.", rules=rules, policy="Be kind.")).findings
    assert notice.severity == "info"
    assert "No insults, No promises, Company policy" in notice.excerpt


async def test_the_fallback_has_rule_findings_and_shows_guests_nothing(desk):
    batch = request(f"We decided to pay with {CARD} from now on.", rules=[PII, rule("external")])
    reply = await desk.analysis.fallback(batch)
    assert [finding.severity for finding in reply.body.findings] == ["info", "warn"]
    assert reply.body.notes.decisions == ["We decided to pay with [***] from now on."]
    assert reply.body.notes.summary == ""
    assert reply.is_fallback


async def test_a_fallback_that_runs_out_of_time_says_that_nothing_was_checked(desk, monkeypatch):
    monkeypatch.setattr("gateway.analysis.service.FALLBACK_SECONDS", 0)
    [notice] = (await desk.analysis.fallback(request(CARD, rules=[PII]))).body.findings
    assert notice.excerpt == "Not fully checked: A pii rule."


async def test_rules_read_the_largest_request_to_its_last_word(desk):
    filler = "We talked about the plan for a while and nothing came of it. " * 65
    said = [filler] * 199 + [f"{filler}omega-7"]
    rules = [rule("regex", rf"\balpha{n}\w+") for n in range(99)] + [rule("regex", r"omega-\d")]
    reply = await desk.send(*said, rules=rules, chat=[message(filler) for _ in range(200)])
    [finding] = reply.findings
    assert finding.excerpt.startswith("…")
    assert finding.excerpt.endswith("omega-7")
