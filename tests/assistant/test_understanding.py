"""Phrases, with the call and the labels as `benchmarks/assistant/labelled.py` writes them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.assistant.labelled import actions, answer, cases, is_right, request_for
from gateway.assistant.intents import Control, Direction, Intent, Mood, Reading
from gateway.contract import Tool

LIVE = "mic camera recording sharing chat"


@pytest.fixture
def says(reader):
    return lambda text, call="": answer(reader, request_for(text, call))


EVERY_TOOL = [
    ("let's record this", "давай запишем встречу", "", "start_recording"),
    ("stop the recording", "останови запись", LIVE, "stop_recording"),
    ("mute me", "выключи микрофон", LIVE, "toggle_mic"),
    ("turn on my camera", "включи камеру", "", "toggle_camera"),
    ("share my screen", "расшарь экран", "", "toggle_screen_share"),
    ("raise my hand", "подними руку", "", "raise_hand"),
    ("write in the chat: ok", "напиши в чат: ok", "", "send_chat=ok"),
    ("open the chat", "открой чат", "", "open_chat"),
    ("show the files", "покажи файлы", "", "open_files"),
    ("who is here?", "кто в звонке?", "", "open_participants"),
    ("open the notes", "открой заметки", "", "open_notes"),
    ("open settings", "открой настройки", "", "open_settings"),
    ("hide my background", "размой фон", "", "set_blur=blur"),
    ("remove the blur", "убери размытие", "", "set_blur=off"),
    ("minimize the call", "сверни окно", "", "minimize"),
    ("bring the window back", "разверни окно", "", "restore"),
    ("go full screen", "разверни на весь экран", "", "request_fullscreen"),
    ("open this in a new tab", "открой в новой вкладке", "", "open_new_tab"),
    ("copy the invite link", "скопируй ссылку", "", "copy_invite_link"),
]


def test_every_tool_works_in_both_languages(says):
    assert {label.partition("=")[0] for *_, label in EVERY_TOOL} == set(Tool)
    for english, russian, call, label in EVERY_TOOL:
        assert (says(english, call), says(russian, call)) == ([label], [label]), english


@pytest.mark.parametrize(
    "text",
    [
        "turn off my microhpone",
        "MUTE ME!!!",
        "выруби микрафон",
        "вылючи микрофон",
        "dsrk.xb vbrhjajy",
        "вы\u200bключи микро\u0301фон",
        "выключи, пожалуйста, мой звук",
        "mute my squeaky mic",
        "mute me, the neighbours are drilling",
        "my mic is noisy, turn it off",
        "The dog is barking, can you mute me?",
        "mute me if I'm not muted",
    ],
)
def test_slang_typos_and_asides_do_not_hide_a_command(says, text):
    assert says(text, LIVE) == ["toggle_mic"]


def test_a_typo_between_on_and_off_is_not_guessed(says):
    assert not actions(says("вфключи камеру") + says("вфключи камеру", LIVE))


@pytest.mark.parametrize("call", ["", LIVE, "unknown"])
def test_a_negated_command_is_never_carried_out(says, call):
    english = ["start the recording", "stop the recording", "unmute me", "turn off my camera"]
    russian = ["включать запись", "останавливать запись", "включать микрофон", "убирать видео"]
    texts = [
        *(f"{no} {verb}" for no in ("don't", "never", "do nto", "no need to") for verb in english),
        *(f"{no} {verb}" for no in ("не надо", "не стоит", "я не просил") for verb in russian),
        "не включай запись",
        "запись невключай",
        "don't start the recording and share my screen",
        "не надо выключать камеру и микрофон",
        "start recording, no wait, don't",
    ]
    assert [text for text in texts if actions(says(text, call))] == []


@pytest.mark.parametrize(
    ("text", "call", "expected"),
    [
        ("turn off my mic and camera", LIVE, ["toggle_mic", "toggle_camera"]),
        ("микрофон и камеру включи", "camera", ["toggle_mic", "already"]),
        ("camera on mic off", "mic", ["toggle_camera", "toggle_mic"]),
        ("выключи камеру, но микрофон не трогай", LIVE, ["toggle_camera", "left"]),
        ("turn on the camera, no, the mic", "", ["left", "toggle_mic"]),
        ("unmute me, then mute me", "", ["already"]),
        ("open mic and camera settings", "", ["open_settings"]),
        ("how do I unmute and turn on my camera?", "", ["how=mic", "how=camera"]),
        ("before you start recording, mute me", "mic", ["toggle_mic"]),
        ("mute me and tell me how many sick days we get", "mic", ["toggle_mic", "ask"]),
        ("How many sick days do we get? Also mute me.", "mic", ["toggle_mic", "ask"]),
    ],
)
def test_each_part_of_a_message_gets_its_own_answer(says, text, call, expected):
    assert says(text, call) == expected


@pytest.mark.parametrize(
    ("expected", "texts"),
    [
        ("state", ["is this being recorded?", "mic on?", "меня слышно?", "запись идёт?"]),
        ("how=screen", ["how do I share my screen?", "где кнопка демонстрации экрана"]),
        ("others", ["mute Daniel", "turn off her camera", "выключи камеру Свете"]),
        ("others", ["выключи микрофон, Петя", "у Пети фонит микрофон, выключи его"]),
        ("later", ["stop recording in 10 minutes", "выключи камеру, когда я закончу"]),
        ("cannot", ["delete the recording", "включи субтитры"]),
        ("unsure", ["camera", "stop", "mute Mark"]),
    ],
)
def test_what_is_not_a_command_gets_words_only(says, expected, texts):
    assert {text: says(text, LIVE) for text in texts} == {text: [expected] for text in texts}


@pytest.mark.parametrize(
    "text",
    [
        "How long are call recordings kept?",
        "Show me the recording policy",
        "Do I have to turn on my camera in client meetings?",
        "If I start the recording, who gets the file?",
        "Is the chat encrypted?",
        "turn on the security camera",
        "Can we, under GDPR, record the call?",
        "Meeting notes. How long do we keep them?",
        "Какие файлы, по закону, надо хранить пять лет?",
        "Заметки, файлы, чат: что из этого хранится год?",
        "Клиент против. Остановить запись?",
        "He said: stop the recording",
        "Можно ли выключать камеру на общих собраниях?",
        "Нужно ли согласие, чтобы включить запись?",
        "как написать в чат поддержки",
        "включена ли камера в компенсацию оборудования",
        "mute me " * 200,
    ],
)
def test_a_question_that_mentions_a_control_is_for_the_documents(reader, text):
    reading = reader.read(text)
    assert (reading.intents, reading.question) == ((), text)


@pytest.mark.parametrize(
    ("expected", "texts"),
    [
        ("missed", ["Что я пропустил?", "связь пропала, что тут было", "sorry, catch me up"]),
        ("decisions", ["что решили?", "о чём договорились по срокам", "where did we land?"]),
        ("my_tasks", ["какие задачи на мне?", "что мне поручили", "what are my to-dos?"]),
        ("tasks", ["кто что делает?", "what are the action items?"]),
        ("summary", ["подведи итоги", "о чём речь?", "tl;dr"]),
    ],
)
def test_a_question_about_the_meeting_is_for_its_notes(says, expected, texts):
    assert {text: says(text) for text in texts} == {text: [f"meeting={expected}"] for text in texts}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("что я пропустил? напиши в чат: я тут", ["send_chat=я тут", "meeting=missed"]),
        ('write in the chat "hi" and what did we decide?', ["send_chat=hi", "meeting=decisions"]),
        ("what did I miss? is this being recorded?", ["state", "meeting=missed"]),
        ("что решили? где чат?", ["how=chat", "meeting=decisions"]),
        ("my mic was off, what did I miss?", ["meeting=missed"]),
    ],
)
def test_a_question_about_the_meeting_and_one_about_the_call_each_get_an_answer(
    says, text, expected
):
    assert says(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "что решили на прошлой встрече?",
        "что решил совет директоров по дивидендам?",
        "я пропустил обучение по охране труда, что делать?",
        "хочу взять займ у компании, какие риски?",
        "какие задачи на испытательный срок",
        "what happens if I miss a deadline?",
        "summarize the travel policy",
    ],
)
def test_the_same_words_in_a_company_question_do_not_keep_it_from_the_documents(reader, text):
    reading = reader.read(text)
    assert reading.question == text
    assert not (reading.about_meeting and reading.about_meeting.is_certain)


@pytest.mark.parametrize(
    ("messages", "call", "expected"),
    [
        ("выключи микрофон и камеру > верни как было", "", ["toggle_mic", "toggle_camera"]),
        ("выключи камеру > а теперь обратно", "camera", ["already"]),
        ("mute me > camera too", "camera", ["toggle_camera"]),
        ("is my camera on? > turn it off", "camera", ["toggle_camera"]),
        ("меня слышно? > а сейчас?", "", ["state"]),
        ("mute me > don't turn it back on", "", ["left"]),
        ("выключи камеру > включи Пете", "", ["others"]),
        ("mute me > and blur", "", ["set_blur=blur"]),
        ("выключи микрофон > и размой", "", ["set_blur=blur"]),
        ("выключи микрофон > и заблюрь тоже", "", ["set_blur=blur"]),
        ("turn off my camera > and the blur too", "", ["set_blur=off"]),
        ("выключи камеру > и размытие тоже", "", ["set_blur=off"]),
        ("unmute me > and unblur", "mic", ["set_blur=off"]),
        ("mute me > cancel", "mic", ["already"]),
        ("start recording > отмени", "recording", ["stop_recording"]),
        ("останови запись > отмени запись", "", ["already"]),
        ("how do I record? > show me", "", ["how=recording"]),
        ("где камера? > покажи", "", ["how=camera"]),
        ("mute me > open it", "", ["how=mic"]),
        ("hide my camera > show it again", "", ["toggle_camera"]),
        ("где чат? > покажи", "", ["open_chat"]),
    ],
)
def test_a_fragment_leans_on_the_message_before(says, messages, call, expected):
    assert says(messages, call) == expected


@pytest.mark.parametrize("fragment", ["raise it", "maximize it", "разверни", "подними"])
def test_a_verb_for_another_control_does_not_switch_a_device_on(says, fragment):
    for command in ("mute me", "turn off my camera", "stop sharing", "stop the recording"):
        got = says(f"{command} > {fragment}")
        assert not [label for label in got if label.startswith(("toggle", "start"))]


def test_yes_answers_a_question_back_only_if_it_offered_one_thing(reader):
    def after_doubt(control):
        return reader.follow_ups.find("да").after([Intent(Mood.UNSURE, control)], Reading()).intents

    assert after_doubt(Control.CHAT) == (Intent(Mood.DO, Control.CHAT, Direction.ON),)
    assert after_doubt(Control.CAMERA) == ()


def test_vsyo_is_a_filler_unless_it_means_everybody(says):
    for text in ("всё выключи камеру", "все выключи камеру", "выключи камеру и всё"):
        assert says(text, LIVE) == ["toggle_camera"]
    for text in ("все выключите камеры", "все, выключите микрофоны", "выключи все микрофоны"):
        assert says(text, LIVE) == ["others"]


def test_the_labelled_tuning_phrases_stay_understood(reader):
    sample = list(cases("tuning"))[::5]
    answers = [(case.labels, answer(reader, case.request)) for case in sample]
    assert not [got for labels, got in answers if actions(got) - actions(labels)]
    assert sum(is_right(labels, got) for labels, got in answers) >= 0.98 * len(sample)


PIECES = 'mute me it mic camera on off not and , ? . if so chat : " how потом не включи его 🙂 *'
PIECES += " what decided about я пропустил все обратно"


@settings(max_examples=150)
@given(st.text(max_size=40) | st.lists(st.sampled_from(PIECES.split()), max_size=9).map(" ".join))
def test_any_text_has_a_reading_whose_commands_are_complete(reader, text):
    reading = reader.read(text)
    assert reading.intents or reading.about_meeting or reading.question == text
    if follow_up := reader.follow_ups.find(text):
        reading = follow_up.after(reader.read("mute me").intents, reading)
    assert all(i.control and i.direction for i in reading.intents if i.mood is Mood.DO)
