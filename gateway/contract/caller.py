"""How AGIL behaves as a caller: how long it waits, what it retries, what it keeps of a reply."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from gateway.contract.assistant import (
    MAX_ASSISTANT_REPLY_BYTES,
    SHOWN_TEXT_CHARS,
    Action,
    AssistantRequest,
    AssistantResponse,
)
from gateway.contract.fields import clamp
from gateway.contract.knowledge import KnowledgeRequest, KnowledgeResponse
from gateway.contract.routes import Route
from gateway.contract.tools import KEPT_ACTIONS, MAX_CHAT_CHARS, TOOLS, Tool


@dataclass(frozen=True, slots=True)
class Habits:
    """AGIL's defaults for one route."""

    section: str
    """The route's key under `session` in the tenant's configuration."""
    timeout: float
    on_failure: str
    retry_pause: float | None = None
    """Seconds before the one retry after a network error, timeout or 5xx. `None`: no retry."""
    retries_eagerly: bool = False
    """Also retries a 429, and a 2xx that is not JSON."""
    follows_redirects: bool = True
    max_reply_bytes: int | None = None


HABITS: Mapping[Route, Habits] = {
    Route.ANALYSIS: Habits(
        "aiAgent",
        timeout=8,
        on_failure="keeps only its local results, and never sends this speech again",
        retry_pause=0.1,
    ),
    Route.KNOWLEDGE: Habits(
        "knowledgeAgent",
        timeout=10,
        on_failure="shows the asker a generic error",
        retry_pause=0.15,
        retries_eagerly=True,
    ),
    Route.ASSISTANT: Habits(
        "inCallAgent",
        timeout=8,
        on_failure="shows an error, or in hybrid mode answers with its keyword matcher",
        follows_redirects=False,
        max_reply_bytes=MAX_ASSISTANT_REPLY_BYTES,
    ),
}


def kept_of_knowledge(request: KnowledgeRequest, reply: KnowledgeResponse) -> KnowledgeResponse:
    """The reply as AGIL passes it to the browser."""
    return reply.model_copy(
        update={
            "answer": clamp(reply.answer, request.max_answer_chars),
            "citations": reply.citations if request.wants_citations else [],
        }
    )


def kept_of_assistant(request: AssistantRequest, reply: AssistantResponse) -> AssistantResponse:
    """The reply as AGIL passes it to the browser."""
    actions = [kept for action in reply.actions if (kept := kept_action(action, request.tools))]
    targets = {spec.spotlight for tool, spec in TOOLS.items() if tool in request.tools}
    return reply.model_copy(
        update={
            "text": clamp(reply.text, SHOWN_TEXT_CHARS),
            "actions": actions[:KEPT_ACTIONS],
            "spotlight": [spot for spot in reply.spotlight if spot.target in targets],
        }
    )


def kept_action(action: Action, offered: Collection[str]) -> Action | None:
    """The action with the arguments that AGIL knows, or `None` if AGIL drops it."""
    if action.tool not in offered:
        return None
    args = action.args or {}
    if action.tool is Tool.SEND_CHAT:
        if not isinstance(text := args.get("text"), str) or not text.strip():
            return None
        return Action(tool=action.tool, args={"text": clamp(text, MAX_CHAT_CHARS)})
    if action.tool is Tool.SET_BLUR and "mode" in args:
        known = args["mode"] in ("blur", "off")
        return Action(tool=action.tool, args={"mode": args["mode"]}) if known else None
    return Action(tool=action.tool)
