"""The assistant route: a participant's request in, text, actions and spotlights out."""

from typing import Annotated, Any, Literal

from pydantic import Field

from gateway.contract.fields import (
    WHOLE,
    EchoedId,
    Fit,
    Flag,
    Id,
    Label,
    Lang,
    Name,
    ReplyPart,
    RequestId,
    Role,
    Wire,
)
from gateway.contract.tools import Tool

SHOWN_TEXT_CHARS = 2000
"""Where AGIL cuts the assistant's text, although it accepts twice as much."""

MAX_ASSISTANT_REPLY_BYTES = 65_536


class AssistantParticipant(Wire):
    """Who is asking."""

    id: str
    name: Name
    role: Role
    permissions: list[str] = Field(default=[], max_length=60, fail_fast=True)


class CallState(Wire):
    """What the participant's browser reports. A missing key means unknown."""

    participants: Annotated[int, Field(strict=True, ge=0, le=200), WHOLE] | None = None
    recording: Flag | None = None
    screen_sharing: Flag | None = None
    chat_open: Flag | None = None
    mic: Literal["on", "off"] | None = None
    camera: Literal["on", "off"] | None = None
    layout_mode: Annotated[str, Field(max_length=40)] | None = None
    quality_tier: Annotated[str, Field(max_length=40)] | None = None


class ContextCompression(Wire):
    """A hint with nothing to act on, since AGIL sends no history."""

    enabled: Flag
    preserve_system_prompt: Flag = True


class AssistantRequest(Wire):
    """One message to the in-call assistant, with the tools this participant may use."""

    request_id: RequestId
    tenant_id: Id
    room_id: Id
    participant: AssistantParticipant
    text: Annotated[str, Field(min_length=1, max_length=2000)]
    locale: Lang | None = None
    model: Name | None = None
    # Plain strings, so that a tool added by a later AGIL does not fail the request.
    tools: list[str] = Field(default=[], max_length=40, fail_fast=True)
    state: CallState | None = None
    context_compression: ContextCompression | None = None
    system_prompt: Annotated[str, Field(max_length=16_000)] | None = None


class Action(ReplyPart):
    """A control to operate. Only `send_chat` (text) and `set_blur` (mode) take arguments."""

    tool: Tool
    args: dict[str, Any] | None = None


class Spotlight(ReplyPart):
    """A control to point at, with a caption."""

    target: Annotated[str, Fit(120, least=1)]
    text: Annotated[str, Fit(300, least=1)]
    step: Annotated[int, Field(strict=True, ge=0, le=20), WHOLE] | None = None


class AssistantResponse(ReplyPart):
    """The only reply whose `requestId` AGIL compares with the request's."""

    request_id: EchoedId
    text: Annotated[str, Fit(4000)]
    actions: Annotated[list[Action], Fit(10)] = Field(default=[])
    spotlight: Annotated[list[Spotlight], Fit(20)] = Field(default=[])
    provider: Label | None = None
    model: Label | None = None
