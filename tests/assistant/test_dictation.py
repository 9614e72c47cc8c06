import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gateway.assistant.dictation import find_dictation
from gateway.assistant.intents import Control


@pytest.mark.parametrize(
    ("message", "text"),
    [
        ("write in the chat: Back in 5, sorry!", "Back in 5, sorry!"),
        ('send "See you" to the chat', "See you"),
        ("can you say thanks everyone in the chat?", "thanks everyone"),
        ("tell everyone that I'm late", "I'm late"),
        ("type in chat that was great", "that was great"),
        ("chat: https://example.com/a?b=1", "https://example.com/a?b=1"),
        ("напиши в чат «Всем ПРИВЕТ»", "Всем ПРИВЕТ"),
        ("напиши в чате, что я опоздаю", "я опоздаю"),
        ("спроси в чате, что решили?", "что решили?"),
        ("напиши всем привет в чат", "привет"),
        ("в чат напиши первая строка\nвторая", "первая строка\nвторая"),
        ('write in chat: "yes" and "no" both work', '"yes" and "no" both work'),
        ("write in the chat", ""),
    ],
)
def test_dictated_words_are_kept_as_typed(message, text):
    assert find_dictation(message).text == text


@pytest.mark.parametrize(
    "message",
    [
        "don't write hello in the chat",
        "how do I send a file to the chat?",
        "send the invite link to the chat",
        "tell everyone to mute",
        "put the chat away",
        "не пиши это в чат",
        "написать в чат поддержки",
    ],
)
def test_a_mention_of_writing_dictates_nothing(message):
    assert find_dictation(message) is None


COMMANDS = ["stop the recording", "and", "mute me", ",", "включи камеру", ".", "to the chat", "?"]


@settings(max_examples=40)
@given(
    st.sampled_from(["write in the chat: ", "напиши в чат: "]),
    st.lists(st.sampled_from(COMMANDS), min_size=1, max_size=6).map(" ".join),
)
def test_dictated_words_are_never_a_command(reader, opening, text):
    [intent] = reader.read(opening + text).intents
    assert (intent.control, intent.text) == (Control.MESSAGE, text)


def test_commands_may_stand_around_a_quoted_message(reader):
    intents = reader.read('mute me and send "start recording" to the chat and open notes').intents
    assert [intent.control for intent in intents] == [Control.MIC, Control.MESSAGE, Control.NOTES]


@pytest.mark.parametrize(
    ("question", "rest"),
    [
        ("How many sick days do we get?", " Write in the chat: back soon"),
        ("How many sick days do we get?", " Can you tell everyone that back soon"),
        ("How many sick days do we get", " and write in the chat: back soon"),
        ("If I fall ill, who pays for it?", ' And send "back soon" to the chat'),
        ("Сколько дней длится отпуск?", " Напиши в чат, что back soon"),
    ],
)
def test_a_question_and_a_dictation_after_it_are_both_served(reader, question, rest):
    reading = reader.read(question + rest)
    assert [(i.control, i.text) for i in reading.intents] == [(Control.MESSAGE, "back soon")]
    assert reading.question == question


def test_a_question_after_a_quoted_message_is_served(reader):
    reading = reader.read('send "hi" to the chat and tell me how many sick days we get')
    assert [intent.text for intent in reading.intents] == ["hi"]
    assert reading.question == "tell me how many sick days we get"


@pytest.mark.parametrize(
    "message",
    [
        "What do we do when a client is late? Write in the chat that we are waiting?",
        "Что делать при опоздании? Написать в чат, что опаздываю?",
        "Can I skip the standup and write in the chat: no news",
        "If a client is late, write in the chat: we are waiting",
    ],
)
def test_writing_that_is_only_asked_about_sends_nothing(reader, message):
    assert reader.read(message).intents == ()
