"""Requests as AGIL builds them. They are plain data, so that a case can hold what a model would
clean, such as a lone surrogate."""

import json
import time
import uuid
from collections.abc import Sequence
from typing import Any

from gateway.contract import TOOLS, Route

Json = dict[str, Any]


def serialise(body: Json) -> bytes:
    """As `JSON.stringify` does: compact UTF-8, with only a lone surrogate escaped."""
    text = json.dumps(body, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace")


def knowledge(
    tenant: str, room: str, question: str, user: str, role: str = "host", locale: str = "ru"
) -> Json:
    return _ids(tenant, room) | {
        "userId": user,
        "participantId": user[:64],
        "participantName": user[:120],
        "role": role,
        "question": question,
        "locale": locale,
        "context": {"roomName": room[:120], "citations": True, "maxAnswerChars": 4000},
    }


def assistant(
    tenant: str, room: str, text: str, user: str, role: str = "host", locale: str = "ru"
) -> Json:
    offered = {
        tool: spec for tool, spec in TOOLS.items() if role != "guest" or not spec.moderators_only
    }
    permissions = sorted({spec.permission for spec in offered.values() if spec.permission})
    return _ids(tenant, room) | {
        "participant": {
            "id": user,
            "name": user[:120],
            "role": role,
            "permissions": [*permissions, "aiAssistant", "knowledgeAgent"],
        },
        "text": text,
        "locale": locale,
        "tools": list(offered),
        "state": {
            "participants": 3,
            "recording": False,
            "screenSharing": False,
            "chatOpen": False,
            "mic": "on",
            "camera": "on",
        },
        "systemPrompt": "Ты помощник в звонке. Предлагай только доступные участнику действия.",
    }


def analysis(tenant: str, room: str, speech: Sequence[tuple[str, str]], locale: str = "ru") -> Json:
    """`speech` is pairs of a speaker and what they said."""
    speakers = {name: f"p{n}" for n, name in enumerate(dict.fromkeys(name for name, _ in speech))}
    began = int(time.time() - 5 * len(speech)) * 1000
    return _ids(tenant, room) | {
        "roomName": room[:120],
        "locale": locale,
        "participants": [
            {"id": id_, "name": name, "role": "guest" if n else "host", "verified": False}
            for n, (name, id_) in enumerate(speakers.items())
        ],
        "segments": [
            {
                "id": uuid.uuid4().hex,
                "participantId": speakers[name],
                "participantName": name,
                "text": text,
                "start": 5 * n,
                "end": 5 * n,
                "isFinal": True,
                "lang": locale,
                "ts": began + 5000 * n,
            }
            for n, (name, text) in enumerate(speech)
        ],
        "chat": [],
        "policy": {"policyText": "", "rules": [rule("personal", "pii", "")]},
    }


def rule(id_: str, type_: str, pattern: str, enabled: bool = True) -> Json:
    return {
        "id": id_,
        "name": f"{id_} ({type_})",
        "type": type_,
        "pattern": pattern,
        "severity": "warn",
        "action": "flag",
        "enabled": enabled,
    }


def saying(route: Route, tenant: str, text: str, locale: str = "ru") -> Json:
    """An ordinary request with this text, from a new person in a new room."""
    name = f"check-{uuid.uuid4().hex[:8]}"
    if route is Route.ANALYSIS:
        return analysis(tenant, name, [(name, text)], locale)
    build = knowledge if route is Route.KNOWLEDGE else assistant
    return build(tenant, name, text, name, locale=locale)


def smallest(route: Route, tenant: str) -> Json:
    """No optional key and nothing in any list."""
    body = saying(route, tenant, "?")
    if route is Route.ANALYSIS:
        return body | {
            "participants": [],
            "segments": [],
            "policy": {"policyText": "", "rules": []},
        }
    if route is Route.KNOWLEDGE:
        return {key: body[key] for key in ("requestId", "tenantId", "role", "question")}
    participant = body["participant"] | {"role": "guest", "permissions": []}
    return _ids(tenant, body["roomId"]) | {"participant": participant, "text": "?", "tools": []}


def largest(route: Route, tenant: str, filler: str = "Обсуждаем план работ на квартал. ") -> Json:
    """Every text and list at its limit."""

    def text(length: int) -> str:
        return (filler * (length // len(filler) + 1))[:length]

    body = saying(route, tenant, text(2000))
    if route is Route.KNOWLEDGE:
        context = {"roomName": text(120), "transcriptTail": text(4000), "systemPrompt": text(4000)}
        return body | {
            "participantName": text(120),
            "context": context | {"maxAnswerChars": 20_000},
        }
    if route is Route.ASSISTANT:
        return body | {
            "participant": body["participant"] | {"name": text(120)},
            "state": body["state"] | {"participants": 200, "layoutMode": text(40)},
            "model": text(120),
            "contextCompression": {"enabled": True, "preserveSystemPrompt": True},
            "systemPrompt": text(16_000),
        }
    body = analysis(tenant, body["roomId"], [(text(120), text(4000))] * 200)
    translation = {"text": text(8000), "lang": "en", "provider": "stub", "engine": text(120)}
    ts = body["segments"][0]["ts"]
    rules = [rule(f"r{n}", "phrase", f"{n} {text(500)}"[:500]) for n in range(100)]
    return body | {
        "roomName": text(120),
        "segments": [segment | {"translation": translation} for segment in body["segments"]],
        "chat": [
            {"id": f"c{n}", "fromName": text(120), "text": text(4000), "ts": ts} for n in range(200)
        ],
        "policy": {"policyText": text(20_000), "rules": rules},
        "meetingContext": {"startedAt": ts, "hostName": text(120)},
    }


def _ids(tenant: str, room: str) -> Json:
    return {"requestId": str(uuid.uuid4()), "tenantId": tenant, "roomId": room}
