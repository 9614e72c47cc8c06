"""From what was meant to what to propose, given the call's state and the participant's rights.

Several of AGIL's tools flip a state whatever was asked, so none is proposed without a look at it.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from gateway.assistant.intents import Control, Direction, Intent, Mood
from gateway.contract import (
    KEPT_ACTIONS,
    MAX_CHAT_CHARS,
    TOOLS,
    Action,
    AssistantRequest,
    CallState,
    Tool,
    utf16_length,
)

_TURNS_ON = {
    Control.MIC: Tool.TOGGLE_MIC,
    Control.CAMERA: Tool.TOGGLE_CAMERA,
    Control.SCREEN: Tool.TOGGLE_SCREEN_SHARE,
    Control.RECORDING: Tool.START_RECORDING,
    Control.BLUR: Tool.SET_BLUR,
    Control.HAND: Tool.RAISE_HAND,
    Control.CHAT: Tool.OPEN_CHAT,
    Control.MESSAGE: Tool.SEND_CHAT,
    Control.FILES: Tool.OPEN_FILES,
    Control.PARTICIPANTS: Tool.OPEN_PARTICIPANTS,
    Control.NOTES: Tool.OPEN_NOTES,
    Control.SETTINGS: Tool.OPEN_SETTINGS,
    Control.WINDOW: Tool.RESTORE,
    Control.FULLSCREEN: Tool.REQUEST_FULLSCREEN,
    Control.NEWTAB: Tool.OPEN_NEW_TAB,
    Control.INVITE: Tool.COPY_INVITE_LINK,
}
_TURNS_OFF = {control: tool for control, tool in _TURNS_ON.items() if TOOLS[tool].flips} | {
    Control.RECORDING: Tool.STOP_RECORDING,
    Control.BLUR: Tool.SET_BLUR,
    Control.WINDOW: Tool.MINIMIZE,
}
_POINTS_AT = _TURNS_ON | {Control.WINDOW: Tool.MINIMIZE, Control.MESSAGE: Tool.OPEN_CHAT}

_EXPOSING = (Control.MIC, Control.CAMERA, Control.SCREEN)
_ONE_PANEL = (Control.CHAT, Control.FILES)
_TOUR = (Control.MIC, Control.CAMERA, Control.SCREEN, Control.CHAT, Control.PARTICIPANTS)


@dataclass(frozen=True, slots=True)
class Step:
    """One sentence of the reply, by its key in `replies.toml`, with what goes with it."""

    say: str
    control: Control | None = None
    on: bool | None = None
    """The state that the sentence speaks of."""
    action: Action | None = None
    point: bool = False
    """Spotlight the control."""


def plan(intents: Iterable[Intent], request: AssistantRequest) -> list[Step]:
    steps: list[Step] = []
    for intent in intents:
        for step in _steps(intent, request):
            taken = [earlier for earlier in steps if earlier.action]
            if step.action and any(_same_switch(step, earlier) for earlier in taken):
                continue
            if step.action and len(taken) == KEPT_ACTIONS:  # AGIL would drop it in silence.
                step = Step("too_many", step.control, step.on, point=True)
            step = replace(step, point=step.point and bool(target(step.control, request)))
            if step not in steps:
                steps.append(step)
    return steps


def allowed(tool: Tool, request: AssistantRequest) -> bool:
    return _obstacle(tool, request) is None


def intent_for(tool: Tool, on: bool, text: str) -> Intent:
    """What calling `tool` means. `on` matters only for a tool that works both ways."""
    ways = {
        direction: control
        for direction, tools in ((Direction.ON, _TURNS_ON), (Direction.OFF, _TURNS_OFF))
        for control, used in tools.items()
        if used is tool
    }
    direction = Direction.ON if on else Direction.OFF
    control = next(iter(ways.values()))
    if control in (Control.RECORDING, Control.WINDOW):
        [direction] = ways
    return Intent(Mood.DO, control, direction, text if tool is Tool.SEND_CHAT else "")


def target(control: Control | None, request: AssistantRequest) -> str | None:
    """The control's spotlight, if AGIL would show it to this participant."""
    if control and allowed(tool := _POINTS_AT[control], request):
        return TOOLS[tool].spotlight
    return None


def _obstacle(tool: Tool, request: AssistantRequest) -> str | None:
    spec, participant = TOOLS[tool], request.participant
    if spec.moderators_only and participant.role == "guest":
        return "needs_role"
    if spec.permission and spec.permission not in participant.permissions:
        return "needs_permission"
    return None if tool in request.tools else "not_offered"


def _same_switch(first: Step, second: Step) -> bool:
    """A second flip would undo the first."""
    return first.control is second.control or {first.control, second.control} == {*_ONE_PANEL}


def _steps(intent: Intent, request: AssistantRequest) -> list[Step]:
    control, state = intent.control, request.state or CallState()
    if intent.mood is Mood.HELP:
        tour = [stop for stop in _TOUR if target(stop, request)]
        return [Step("help"), *(Step("tour", stop, point=True) for stop in tour)]
    if control is None or intent.mood in (Mood.OTHERS, Mood.UNSUPPORTED):
        return [Step("unsure" if intent.mood in (Mood.DO, Mood.HOW, Mood.STATUS) else intent.mood)]
    now = _state_of(control, state)
    match intent.mood:
        case Mood.DO:
            return [_command(intent, control, now, request)]
        case Mood.STATUS if control is Control.PARTICIPANTS and state.participants is not None:
            return [Step("headcount", control, point=True)]
        case Mood.STATUS:
            return [Step("state_unknown" if now is None else "state", control, now, point=True)]
        case Mood.HOW:
            obstacle = _obstacle(_POINTS_AT[control], request)
            barred = obstacle and obstacle != "not_offered"
            return [Step(obstacle if obstacle and barred else "how", control, point=True)]
        case Mood.REFUSE:
            # "Don't record this" may be said of a recording that is running.
            live = now and control in (*_EXPOSING, Control.RECORDING)
            return [Step("left_on" if live else "left", control, now, point=bool(live))]
        case Mood.LATER:
            return [Step("later", control, point=True)]
    return [Step("unsure_about", control, point=True)]


def _state_of(control: Control, state: CallState) -> bool | None:
    return {
        Control.MIC: state.mic and state.mic == "on",
        Control.CAMERA: state.camera and state.camera == "on",
        Control.SCREEN: state.screen_sharing,
        Control.RECORDING: state.recording,
        Control.CHAT: state.chat_open,
        Control.FILES: state.chat_open,  # AGIL shows files in the chat panel.
    }.get(control)


def _command(intent: Intent, control: Control, now: bool | None, request: AssistantRequest) -> Step:
    on = intent.direction is Direction.ON
    if intent.direction is Direction.FLIP:
        if now is None and control in (*_EXPOSING, Control.BLUR, Control.RECORDING):
            return Step("state_unknown", control, point=True)
        on = not now
    if now is on:
        return Step("already", control, on, point=control is Control.FILES)
    if (tool := (_TURNS_ON if on else _TURNS_OFF).get(control)) is None:
        return Step("by_hand", control, on, point=True)
    if obstacle := _obstacle(tool, request):
        return Step(obstacle, control, on, point=True)
    if now is None and control in _EXPOSING and not on:
        return Step("risky_flip", control, on, point=True)
    args = None
    if tool is Tool.SET_BLUR:
        args = {"mode": "blur" if on else "off"}
    elif tool is Tool.SEND_CHAT:
        if not 0 < utf16_length(intent.text) <= MAX_CHAT_CHARS:
            return Step("message_too_long" if intent.text else "message_missing", control)
        args = {"text": intent.text}
    blind = now is None and control in _EXPOSING
    say = "confirm_blind" if blind else "confirm" if TOOLS[tool].confirm else "doing"
    return Step(say, control, on, Action(tool=tool, args=args))
