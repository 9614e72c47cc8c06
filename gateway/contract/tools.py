"""The call controls that an assistant reply may ask for, and what each really does."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

MAX_CHAT_CHARS = 500
"""Where AGIL cuts the text of `send_chat`."""

KEPT_ACTIONS = 3
"""How many actions AGIL keeps by default. The tenant's own figure is not sent to us."""


class Tool(StrEnum):
    """Every tool AGIL knows. Any other name in a reply voids the reply."""

    START_RECORDING = "start_recording"
    STOP_RECORDING = "stop_recording"
    TOGGLE_MIC = "toggle_mic"
    TOGGLE_CAMERA = "toggle_camera"
    TOGGLE_SCREEN_SHARE = "toggle_screen_share"
    RAISE_HAND = "raise_hand"
    SEND_CHAT = "send_chat"
    OPEN_CHAT = "open_chat"
    OPEN_FILES = "open_files"
    OPEN_PARTICIPANTS = "open_participants"
    OPEN_NOTES = "open_notes"
    OPEN_SETTINGS = "open_settings"
    SET_BLUR = "set_blur"
    MINIMIZE = "minimize"
    RESTORE = "restore"
    REQUEST_FULLSCREEN = "request_fullscreen"
    OPEN_NEW_TAB = "open_new_tab"
    COPY_INVITE_LINK = "copy_invite_link"


@dataclass(frozen=True, slots=True)
class ToolSpec:
    """How AGIL treats one tool."""

    permission: str | None = None
    spotlight: str | None = None
    """The control's spotlight target, which survives only if the tool was offered."""
    confirm: bool = False
    """The user must accept a prompt first, so a reply must not say the action is done."""
    flips: bool = False
    """The tool inverts a state whatever was asked: check the state first."""
    moderators_only: bool = False


TOOLS: Mapping[Tool, ToolSpec] = {
    Tool.START_RECORDING: ToolSpec("recording", "recording", confirm=True, moderators_only=True),
    Tool.STOP_RECORDING: ToolSpec("recording", confirm=True, moderators_only=True),
    Tool.TOGGLE_MIC: ToolSpec(None, "mic", confirm=True, flips=True),
    Tool.TOGGLE_CAMERA: ToolSpec(None, "camera", confirm=True, flips=True),
    Tool.TOGGLE_SCREEN_SHARE: ToolSpec("screenShare", "screen", confirm=True, flips=True),
    Tool.RAISE_HAND: ToolSpec("handRaise", "hand", confirm=True),
    Tool.SEND_CHAT: ToolSpec("chat", confirm=True),
    Tool.OPEN_CHAT: ToolSpec("chat", "chat", flips=True),
    Tool.OPEN_FILES: ToolSpec("fileShare", "files", flips=True),
    Tool.OPEN_PARTICIPANTS: ToolSpec("participantList", "participants", flips=True),
    Tool.OPEN_NOTES: ToolSpec("meetingNotes", "notes", flips=True),
    Tool.OPEN_SETTINGS: ToolSpec("deviceSettings", "settings", flips=True),
    Tool.SET_BLUR: ToolSpec("backgroundBlur", "blur", confirm=True),
    Tool.MINIMIZE: ToolSpec(None, "minimize"),
    Tool.RESTORE: ToolSpec(),
    Tool.REQUEST_FULLSCREEN: ToolSpec("fullscreen", "fullscreen"),
    Tool.OPEN_NEW_TAB: ToolSpec(None, "newtab", confirm=True),
    Tool.COPY_INVITE_LINK: ToolSpec("inviteLink", "invite", confirm=True),
}
