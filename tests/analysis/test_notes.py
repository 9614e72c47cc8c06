from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gateway.analysis.notes.dates import bare, due
from gateway.analysis.notes.extraction import MOST_CHARS, Extract, extract
from gateway.analysis.notes.note import UNPLACED
from gateway.analysis.notes.running import RunningNotes
from gateway.analysis.notes.speaker_names import SpeakerNames
from gateway.analysis.notes.tagger import Tagger
from gateway.analysis.speech import Line
from gateway.contract import utf16_length
from gateway.runtime import Deadline
from rag_index.errors import RagError
from tests.analysis.support import NAMES, segment

pytestmark = pytest.mark.anyio

NEXT = object()


@pytest.fixture(scope="module")
def notes_on(encoders):
    """Each item is Ivan's text, or a speaker and a text. `NEXT` starts a new batch."""
    tagger = Tagger(encoders.speech)

    def notes_on(*said):
        running, batches = RunningNotes(), [[]]
        for n, item in enumerate(said):
            if item is NEXT:
                batches.append([])
            else:
                who, text = ("ivan", item) if isinstance(item, str) else item
                batches[-1].append(Line(str(n), who, NAMES[who], text, n, segment=f"s{n}"))
        for tail, lines in pairwise([[], *batches]):
            running.absorb(extract(lines, tail, SpeakerNames(NAMES), tagger), UNPLACED)
            running = RunningNotes.model_validate_json(running.model_dump_json())
        return running.shown()

    return notes_on


@pytest.fixture
def tasks(notes_on):
    return lambda *said: [(n.owner, n.due) for n in notes_on(*said) if n.kind == "action_item"]


@pytest.mark.parametrize(
    ("text", "owner", "when"),
    [
        ("Оля, пришли отчёт", "Ольга Смирнова", None),
        ("оля пришли отчет завтра", "Ольга Смирнова", "завтра"),
        ("Пришли мне отчёт до пятницы, Оль.", "Ольга Смирнова", "до пятницы"),
        ("Том, подготовь смету к 5 марта.", "Tom Baker", "к 5 марта"),
        ("Петя, отправь договор Оле.", "Петя", None),
        ("Поручаю Оле подготовить презентацию.", "Ольга Смирнова", None),
        ("Я отправлю Оле договор завтра.", "Иван Петров", "завтра"),
        ("Оля, я отправлю договор завтра.", "Иван Петров", "завтра"),
        ("Tom, can you send the report by Friday?", "Tom Baker", "by Friday"),
        ("tom send the report", "Tom Baker", None),
        ("Tom, send the report.", "Tom Baker", None),
        ("Olga will update the roadmap next week.", "Ольга Смирнова", "next week"),
        ("I'll send Tom the contract tomorrow.", "Иван Петров", "tomorrow"),
        ("Thanks, Tom, I'll review it today.", "Иван Петров", "today"),
        ("We need to renew the licence by Monday.", None, "by Monday"),
    ],
)
def test_a_task_belongs_to_the_person_asked_or_else_to_who_volunteers(tasks, text, owner, when):
    assert tasks(text) == [(owner, when)]


def test_whoever_says_yes_takes_the_task_and_may_date_it(tasks):
    said = "Подготовь смету по ремонту, пожалуйста.", ("olga", "Хорошо, сделаю до среды.")
    assert tasks(*said) == [("Ольга Смирнова", "до среды")]


@pytest.mark.parametrize(
    ("called", "name"),
    [
        ("саш", "Александр Громов"),
        ("кать", "Екатерина Лис"),
        ("дим", "Dmitry Orlov"),
        ("сереж", "Сергей Пак"),
        ("liz", "Elizabeth Crane"),
        ("chris", "Christopher Yu"),
    ],
)
def test_a_participant_is_known_by_the_spoken_forms_of_their_name(called, name):
    [naming] = SpeakerNames({"p1": name, "p2": "Иван Петров"}).namings(f"{called} 123")
    assert naming.people == ((name, "p1"),)


def items(notes):
    return [note for note in notes if note.quote]


BETWEEN = pytest.mark.parametrize("gap", [(), (NEXT,)], ids=["one batch", "two batches"])


@BETWEEN
def test_a_request_and_its_answer_are_one_task(notes_on, gap):
    [task] = items(notes_on("оль напишешь поставщику про возврат", *gap, ("olga", "угу напишу")))
    assert (task.text, task.owner_id) == ("оль напишешь поставщику про возврат", "olga")
    assert task.segments == ("s0", f"s{1 + len(gap)}")


@BETWEEN
def test_a_task_can_be_handed_over_and_its_date_moved(tasks, gap):
    first = "Olga, can you prepare the budget by Friday?", ("olga", "Sure, I'll do it.")
    later = (
        ("olga", "Actually I can't do the budget, I'm away. Tom, can you take it?"),
        ("tom", "Okay, I'll take the budget, but by Monday."),
    )
    assert tasks(*first, *gap, *later) == [("Tom Baker", "by Monday")]


@BETWEEN
def test_a_cancelled_task_is_not_listed(tasks, gap):
    first = "Оля, закажи баннер для стенда.", ("olga", "Хорошо, закажу.")
    assert len(tasks(*first)) == 1
    later = ("tom", "У нас же старый баннер остался."), "Тогда баннер не заказывай, отбой."
    assert tasks(*first, *gap, *later) == []


def test_a_task_that_names_no_subject_gets_the_words_before_it(notes_on):
    said = ("tom", "у нас договор с банком до сих пор не продлен"), ("olga", "я сама сделаю завтра")
    [task] = [note for note in notes_on(*said) if note.kind == "action_item"]
    assert task.text == "у нас договор с банком до сих пор не продлен … я сама сделаю завтра"
    assert (task.quote, task.owner_id, task.ts) == ("я сама сделаю завтра", "olga", 0)


def test_a_risk_needs_no_word_for_risk(notes_on):
    [risk] = items(notes_on("если не продлим сертификат платежи встанут"))
    assert risk.kind == "risk"


MOVE = "Решили: переезжаем десятого марта."
OBJECTION = "Подождите, десятого нельзя, лифт будет на ремонте."
REVERSAL = "Тогда переносим переезд на семнадцатое."


async def test_a_reversed_decision_leaves_the_list_and_the_summary(desk):
    assert (await desk.send(MOVE)).notes.decisions == [MOVE]
    reply = await desk.send(segment(OBJECTION, "tom"), REVERSAL)
    assert reply.notes.decisions == [REVERSAL]
    assert MOVE not in reply.model_dump_json()


@BETWEEN
def test_a_decision_on_another_matter_replaces_nothing(notes_on, gap):
    first, second = "We decided to close the Riga depot.", "We decided to raise prices in May."
    found = items(notes_on(first, *gap, ("tom", "Hello."), ("olga", "Hello."), second))
    assert [note.quote for note in found] == [first, second]


async def test_erasing_who_reversed_a_decision_does_not_bring_it_back(desk):
    await desk.send(MOVE, segment(OBJECTION, "tom"), segment(REVERSAL, "olga"))
    desk.erase(users=["olga"])
    assert desk.room().notes.decisions == []
    assert "семнадцатое" not in desk.everything_stored()


async def test_erased_words_leave_the_item_that_they_explained(desk):
    said = segment("договор с зебракорп до сих пор не продлен", "tom"), "я сам сделаю завтра"
    assert "зебракорп" in (await desk.send(*said)).notes.action_items[0].text
    desk.erase(users=["tom"])
    assert [task.text for task in desk.room().notes.action_items] == ["я сам сделаю завтра"]
    assert "зебракорп" not in desk.everything_stored()


async def test_a_newcomer_is_not_shown_an_item_that_began_before_they_came(desk):
    await desk.send()
    await desk.send("Оля, проверь договор с Зебракорп.", present=["ivan", "olga"])
    said = segment("Привет", "guest"), segment("Хорошо, проверю договор до среды.", "olga")
    reply = await desk.send(*said, present=["ivan", "olga", "guest"])
    assert [task.due for task in reply.notes.action_items] == ["среды"]
    assert "Зебракорп" not in reply.notes.summary


def test_items_stored_by_the_released_version_stay_and_its_guesses_are_no_decisions():
    said = {"score": 0.9, "speaker": "ivan", "name": "Ivan", "ts": 1, "start": 0, "end": 0}
    stored = [
        said | {"id": "a-0", "kind": "decision", "text": MOVE, "hint": 0},
        said | {"id": "b-0", "kind": "key_point", "text": OBJECTION, "hint": 0.2},
    ]
    running = RunningNotes.model_validate({"notes": stored, "mood": {"sentences": 500}})
    running.absorb(Extract(), UNPLACED)
    assert [note.text for note in running.shown() if note.kind == "decision"] == [MOVE]


async def test_a_long_meeting_with_no_decision_lists_none(desk):
    talk = ["Maybe we could try a darker colour.", "People usually like the big buttons."] * 20
    for _ in range(3):
        reply = await desk.send(*talk)
    assert reply.notes.decisions == []


async def test_notes_are_taken_with_no_speech_encoder_or_with_another_one(
    open_desk, sqlite, encoders
):
    for room, speech in enumerate([None, SimpleNamespace(identity="another")]):
        desk = open_desk(sqlite, replace(encoders, speech=speech))
        assert (await desk.send(MOVE, roomId=str(room))).notes.decisions == [MOVE]


async def test_a_damaged_speech_encoder_loses_no_batch(open_desk, sqlite, encoders, caplog):
    speech = Mock(identity=encoders.speech.identity)
    speech.token_states.side_effect = RagError("the prepared encoder is damaged")
    desk = open_desk(sqlite, replace(encoders, speech=speech))
    assert (await desk.send(MOVE)).notes.decisions == [MOVE]
    assert "meeting notes are poorer" in caplog.text


@pytest.mark.parametrize("seconds", [0, 30])
def test_the_encoder_is_asked_only_while_there_is_time(encoders, seconds):
    speech = Mock(wraps=encoders.speech, identity=encoders.speech.identity)
    line = Line("0", "ivan", "Ivan", MOVE, 0)
    found = extract([line], [], SpeakerNames(NAMES), Tagger(speech), Deadline.after(seconds))
    assert [mention.said.kind for mention in found.mentions] == ["decision"]
    assert speech.token_states.called == bool(seconds)


@pytest.mark.parametrize(
    "text",
    [
        "С меня шоколадка.",
        "Может, перенесём релиз на март?",
        "Всё, до завтра, созвонимся.",
        "Оля, включи микрофон, пожалуйста.",
        "Я вчера отправил отчёт.",
        "Я не буду отправлять отчёт завтра.",
        "Мы пока не решили, переносить ли релиз.",
        "Рисков по срокам я не вижу.",
        "Tom, can you share your screen?",
        "The market will grow next year.",
        "Have we decided on the vendor?",
        "We haven't agreed on the price.",
        "I don't see any risk here.",
    ],
)
def test_talk_that_only_sounds_like_a_task_decision_or_risk_is_none(notes_on, text):
    assert {note.kind for note in notes_on(text)} <= {"key_point", "question"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("сделаю Завтра до обеда", "Завтра до обеда"),
        ("нужно к двадцать пятому марта", "к двадцать пятому марта"),
        ("до конца следующей недели", "до конца следующей недели"),
        ("через две недели", "через две недели"),
        ("the notes for Monday by end of day", "by end of day"),
        ("by the 15th, please", "by the 15th"),
        ("в среднем за завтраком", None),
        ("today's agenda, from last Friday", None),
        ("made by the first team", None),
        ("к двадцатому напишу", "к двадцатому"),
        ("подъеду к пятому корпусу", None),
    ],
)
def test_a_due_date_is_quoted_as_spoken(text, expected):
    assert due(text) == expected


@pytest.mark.parametrize(
    ("spoken", "expected"),
    [
        ("до пятницы", "пятницы"),
        ("К пятнице", "пятницы"),
        ("в следующую среду", "следующей среды"),
        ("во вторник утром", "вторника утром"),
        ("к двадцать пятому марта", "двадцать пятого марта"),
        ("к 5-му числу", "5-го числа"),
        ("к концу недели", "конца недели"),
        ("не позднее среды", "среды"),
        ("на этой неделе", "конца этой недели"),
        ("в следующем месяце", "конца следующего месяца"),
        ("через две недели", "двух недель"),
        ("через 3 дня", "3 дней"),
        ("в течение часа", "часа"),
        ("на завтра", "завтра"),
        ("завтра до обеда", "завтра до обеда"),
        ("by Friday", "Friday"),
        ("no later than the 15th", "the 15th"),
        ("within two weeks", "two weeks"),
        ("next week", "next week"),
        ("после обеда", None),
        ("right after the call", None),
    ],
)
def test_a_due_date_reads_well_after_agils_own_preposition(spoken, expected):
    assert bare(spoken) == expected


async def test_agil_gets_a_due_date_with_no_preposition(desk):
    reply = await desk.send("Оля, пришли отчёт к пятнице.")
    assert [task.due for task in reply.notes.action_items] == ["пятницы"]


WORDS = [
    "I'll send",
    "the report.",
    "Решили:",
    "переносим!",
    "\n",
    "  ",
    "…",
    "x" * 300,
    "Ok. ",
    "İ",
]


@settings(max_examples=30)
@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=30).map(" ".join))
def test_every_note_is_verbatim_and_fits_an_excerpt(notes_on, text):
    for note in notes_on(text):
        assert (note.quote or note.text) in text
        assert 0 < utf16_length(note.text) <= 600


def test_a_task_at_the_end_of_an_oversized_batch_is_still_found(tasks):
    filler = ["The weather was fine and the coffee was hot. " * 80] * (MOST_CHARS // 1000)
    assert tasks(*filler, "Tom, please send the report by Friday.") == [("Tom Baker", "by Friday")]


async def test_notes_have_every_part_with_no_model(desk):
    reply = await desk.send(
        segment("Продажи за квартал выросли на треть, отличный результат.", "olga", start=5, end=6),
        segment("Есть риск, что поставщик сорвёт сроки релиза.", "olga"),
        "А сколько клиентов ждут этот релиз на тестовом стенде?",
        "Решили перенести релиз на март. Оля, пришли отчёт завтра.",
        "Прекрасно, я очень доволен.",
        locale="ru",
    )
    notes = reply.notes
    assert notes.decisions == ["Решили перенести релиз на март."]
    assert notes.risks == ["Есть риск, что поставщик сорвёт сроки релиза."]
    kinds = ["key_point", "risk", "question", "decision", "action_item"]
    assert [excerpt.kind for excerpt in notes.excerpts][:5] == kinds
    first = notes.excerpts[0]
    assert (first.participant_name, first.start, first.end) == ("Ольга Смирнова", 5, 6)
    assert notes.action_items[0].excerpt_id == notes.excerpts[4].id
    assert (notes.topics[0], notes.sentiment) == ("релиз", "positive")
    assert "Иван Петров: Решили перенести релиз на март." in reply.summary.splitlines()


async def test_complaints_make_a_meeting_negative_and_one_risk_does_not(desk):
    assert (await desk.send("There is a risk of delay.")).notes.sentiment == "neutral"
    assert (await desk.send("This is a disaster, I'm not happy.")).notes.sentiment == "negative"
