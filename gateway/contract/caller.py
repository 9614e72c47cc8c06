"""How AGIL behaves as a caller: how long it waits, what it retries, what it keeps of a reply."""

import ipaddress
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

from gateway.contract.assistant import (
    MAX_ASSISTANT_REPLY_BYTES,
    SHOWN_TEXT_CHARS,
    Action,
    AssistantRequest,
    AssistantResponse,
    Spotlight,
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
    key_variable: str
    """Where AGIL looks for the route's Bearer key."""
    timeout: float
    on_failure: str
    retry_pause: float | None = None
    """Seconds before the one retry after a network error, timeout or 5xx. `None`: no retry."""
    retries_eagerly: bool = False
    """Also retries a 429, and a 2xx that is not JSON."""
    follows_redirects: bool = True
    max_reply_bytes: int | None = None
    browser_timeout: float | None = None
    """When the person's browser stops waiting, whatever the tenant's timeout is."""


HABITS: Mapping[Route, Habits] = {
    Route.ANALYSIS: Habits(
        "aiAgent",
        "AGIL_AI_AGENT_KEY",
        timeout=8,
        on_failure="keeps only its local results, and never sends this speech again",
        retry_pause=0.1,
    ),
    Route.KNOWLEDGE: Habits(
        "knowledgeAgent",
        "AGIL_KNOWLEDGE_AGENT_KEY",
        timeout=10,
        on_failure="shows the asker a generic error",
        retry_pause=0.15,
        retries_eagerly=True,
        browser_timeout=25,
    ),
    Route.ASSISTANT: Habits(
        "inCallAgent",
        "AGIL_INCALL_AGENT_KEY",
        timeout=8,
        on_failure="shows an error, or in hybrid mode answers with its keyword matcher",
        follows_redirects=False,
        max_reply_bytes=MAX_ASSISTANT_REPLY_BYTES,
        browser_timeout=10,
    ),
}


def url_objection(url: str) -> str | None:
    """Why AGIL in production would refuse to save this URL. It judges the text, without DNS."""
    parts = urlsplit(url)
    host = (parts.hostname or "").rstrip(".")
    if parts.username or parts.password:
        return "it holds credentials"
    if host == "localhost" or host.endswith((".localhost", ".local", ".internal")):
        return f"{host} is a local name"
    if _is_private_address(host):
        return f"{host} is a loopback or private address"
    return None if parts.scheme == "https" else "it is not HTTPS"


def _is_private_address(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return False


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
    return reply.model_copy(
        update={
            "text": clamp(reply.text, SHOWN_TEXT_CHARS),
            "actions": actions[:KEPT_ACTIONS],
            "spotlight": kept_spotlights(reply.spotlight, request.tools),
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


def kept_spotlights(spotlights: list[Spotlight], offered: Collection[str]) -> list[Spotlight]:
    targets = {spec.spotlight for tool, spec in TOOLS.items() if tool in offered}
    return [spot for spot in spotlights if spot.target in targets]
