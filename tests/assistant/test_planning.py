from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.assistant.labelled import PERMISSIONS, request_for
from gateway.assistant.intents import Control, Direction, Intent, Mood
from gateway.assistant.planner import intent_for, plan
from gateway.assistant.wording import spotlights, text_of
from gateway.contract import KEPT_ACTIONS, TOOLS, Tool
from rag_index.text import language

ON, OFF, FLIP = Direction
FACTS = {"mic": Control.MIC, "camera": Control.CAMERA, "sharing": Control.SCREEN}

intents = st.builds(
    Intent,
    st.sampled_from([Mood.DO, Mood.DO, *(mood for mood in Mood if mood is not Mood.OTHER)]),
    st.sampled_from(Control),
    st.sampled_from(Direction),
    st.just("hello"),
)
calls = st.sets(
    st.sampled_from([*FACTS, "chat", "recording", "unknown", "guest"])
    | st.sampled_from(sorted({*PERMISSIONS, *Tool})).map("no:{}".format)
).map(" ".join)


def steps_for(control, direction, call="", text=""):
    return plan([Intent(Mood.DO, control, direction, text)], request_for("-", call))


def tools(steps):
    return [step.action.tool for step in steps if step.action]


@pytest.mark.parametrize(("fact", "control"), [*FACTS.items(), ("chat", Control.CHAT)])
def test_a_flip_is_proposed_only_when_the_state_differs(fact, control):
    assert tools(steps_for(control, OFF, fact)) == tools(steps_for(control, ON)) != []
    for direction, call in [(ON, fact), (OFF, "")]:
        [step] = steps_for(control, direction, call)
        assert (step.say, step.action) == ("already", None)


@pytest.mark.parametrize(("control", "direction"), [*product(FACTS.values(), [OFF, FLIP])])
def test_a_blind_flip_that_could_expose_someone_becomes_a_spotlight(control, direction):
    steps = steps_for(control, direction, "unknown")
    assert tools(steps) == []
    assert [spot.target for spot in spotlights(steps, request_for("-"), "en")] == [control]


def test_a_blind_flip_towards_on_is_proposed_with_a_warning():
    [step] = steps_for(Control.MIC, ON, "unknown")
    assert (step.action.tool, step.say) == (Tool.TOGGLE_MIC, "confirm_blind")


def test_opening_files_never_closes_the_panel_that_they_share_with_the_chat():
    both = [Intent(Mood.DO, control, ON) for control in (Control.CHAT, Control.FILES)]
    assert tools(plan(both, request_for("-"))) == [Tool.OPEN_CHAT]
    assert tools(steps_for(Control.FILES, ON, "chat")) == []


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        ("guest", "needs_role"),
        ("no:recording", "needs_permission"),
        ("no:start_recording", "not_offered"),
    ],
)
def test_a_forbidden_tool_is_explained(call, reason):
    [step] = steps_for(Control.RECORDING, ON, call)
    assert (step.say, step.action) == (reason, None)


def test_a_message_that_agil_would_cut_is_not_sent():
    assert tools(steps_for(Control.MESSAGE, ON, text="🙂" * 250)) == [Tool.SEND_CHAT]
    assert steps_for(Control.MESSAGE, ON, text="🙂" * 251)[0].say == "message_too_long"


def test_actions_that_agil_would_drop_are_named():
    wanted = [Intent(Mood.DO, control, ON) for control in (*FACTS.values(), Control.HAND)]
    request = request_for("-")
    steps = plan(wanted, request)
    assert len(tools(steps)) == KEPT_ACTIONS
    assert "ask again to raise your hand" in text_of(steps, request, "en")


@given(st.lists(intents, max_size=6), calls)
def test_a_plan_stays_within_the_participants_rights(meant, call):
    request = request_for("-", call)
    steps = plan(meant, request)
    proposed = tools(steps)
    assert len(set(proposed)) == len(proposed) <= KEPT_ACTIONS
    for tool in proposed:
        assert tool in request.tools
        assert TOOLS[tool].permission in (None, *request.participant.permissions)
        assert not (TOOLS[tool].moderators_only and request.participant.role == "guest")
    shown = {TOOLS[tool].spotlight for tool in request.tools}
    assert all(spot.target in shown for spot in spotlights(steps, request, "en"))
    assert not proposed or any(intent.mood is Mood.DO for intent in meant)


@pytest.mark.parametrize("locale", ["ru", "en"])
def test_every_step_has_words_in_each_language(locale):
    situations = ["", "mic camera sharing recording chat", "unknown", "guest no:chat no:minimize"]
    moods = set(Mood) - {Mood.OTHER}
    for call in situations:
        request = request_for("-", call)
        for meant in product(moods, [*Control, None], Direction, ["", "hi"]):
            text = text_of(plan([Intent(*meant)], request), request, locale)
            assert text and language(text) == locale and not {"{", "}"} & set(text), meant


def test_a_tool_named_by_a_model_plans_back_to_that_tool():
    for tool in Tool:
        call = "recording" if tool is Tool.STOP_RECORDING else ""
        assert tools(plan([intent_for(tool, True, "hi")], request_for("-", call))) == [tool]
