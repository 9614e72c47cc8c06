"""What AGIL would make of one reply to a valid request, and how to do better."""

import re
from collections.abc import Iterator
from typing import Any

from gateway.checker.results import Level, Problem
from gateway.contract import (
    KEPT_ACTIONS,
    SHOWN_TEXT_CHARS,
    AnalysisRequest,
    AnalysisResponse,
    AnyRequest,
    AssistantRequest,
    AssistantResponse,
    KnowledgeRequest,
    KnowledgeResponse,
    Result,
    Route,
    parse,
    utf16_length,
)
from gateway.contract.caller import HABITS, kept_action, kept_spotlights

_SHOWN_VIOLATIONS = 5
_COMFORTABLE_SHARE = 0.9
_SNAKE_CASE_KEY = re.compile(
    rb'"(rule_id|action_items|participant_id|participant_name|source_ts|excerpt_id)"\s*:'
)

_FIXES = {
    "network": "Check the URL and that the server runs; for a company certificate pass --ca-file.",
    "timeout": "Reply within a budget, with a simpler result when the model is slow.",
    "too_large": "Keep the reply under 65,536 bytes: send UTF-8, not \\u escapes.",
    "not_json": "Reply with one JSON object in UTF-8; NaN and Infinity are not JSON.",
    "wrong_id": "Copy requestId from the request's body.",
}
_FIELD_FIXES = {
    "null": "Omit the key: null is invalid for every field.",
    "missing": "Add this required key, spelt in camelCase.",
    "string_too_long": "Cut the string to its limit before sending.",
    "too_long": "Cut the list to its limit before sending.",
    "enum": "Use only the listed values.",
    "literal_error": "Use only the listed values.",
}


def failure(route: Route, result: Result[Any], fix: str | None = None) -> Iterator[Problem]:
    """Why AGIL would discard the reply. `fix` is the case's own idea of the cause of an error."""
    then = "retries once, then " if result.retryable else ""
    consequence = f"AGIL {then}{HABITS[route].on_failure}."
    if result.failure == "contract":
        for violation in result.violations[:_SHOWN_VIOLATIONS]:
            remedy = _FIELD_FIXES.get(violation.kind, "Follow the route's JSON Schema.")
            whole = f"One bad field voids the whole reply. {consequence}"
            yield Problem(Level.REJECTED, str(violation), whole, remedy)
    elif result.failure:
        remedy = _FIXES.get(result.failure) or fix or _status_fix(result.status or 0)
        yield Problem(Level.REJECTED, result.error or "", consequence, remedy)


def _status_fix(status: int) -> str:
    if 300 <= status < 400:
        return "Give AGIL the final URL: it follows no redirect on this route."
    if status in {401, 403}:
        return "Check --tenant, the secret and the key. Verify the signature on the raw bytes."
    if status in {404, 405}:
        return "Accept POST at this URL, or pass the route's exact URL; check --tenant too."
    return "Answer 200 to every valid request, with an empty result if there is no better one."


def remarks(
    route: Route, request: AnyRequest, result: Result[Any], timeout: float
) -> Iterator[Problem]:
    """What AGIL would drop or hide in a reply that it accepts."""
    yield from _timing(route, result, timeout)
    reply = parse(route.response_model, result.body)
    if reply.request_id != request.request_id:
        yield _advice(
            "requestId is not the request's",
            "AGIL compares it only on the assistant route, but logs will not match.",
            _FIXES["wrong_id"],
        )
    if key := _SNAKE_CASE_KEY.search(result.body):
        yield _advice(
            f"the key {key[1].decode()}", "AGIL ignores keys it does not know.", "Use camelCase."
        )
    match request, reply:
        case AnalysisRequest() as batch, AnalysisResponse() as analysis:
            yield from _analysis(batch, analysis)
        case KnowledgeRequest() as question, KnowledgeResponse() as answer:
            yield from _knowledge(question, answer)
        case AssistantRequest() as message, AssistantResponse() as help_:
            yield from _assistant(message, help_)


def _timing(route: Route, result: Result[Any], timeout: float) -> Iterator[Problem]:
    took, browser = f"the reply took {result.seconds:.1f} s", HABITS[route].browser_timeout
    if browser and result.seconds > browser:
        gone = f"The browser gives up after {browser:g} s, whatever the tenant's timeout."
        yield Problem(Level.REJECTED, took, gone, _FIXES["timeout"])
    elif result.attempts > 1:
        yield _advice(
            "the first attempt failed and the retry passed",
            "AGIL retries only once.",
            "Find the first failure in your log.",
        )
    elif result.seconds > _COMFORTABLE_SHARE * timeout:
        yield _advice(took, f"AGIL gives up at {timeout:g} s.", _FIXES["timeout"])


def _analysis(request: AnalysisRequest, reply: AnalysisResponse) -> Iterator[Problem]:
    disabled = {rule.id for rule in request.policy.rules if not rule.enabled}
    if any(finding.rule_id in disabled for finding in reply.findings):
        yield _advice(
            "a finding for a disabled rule",
            "AGIL sends disabled rules too, and shows moderators whatever comes back.",
            "Skip rules whose enabled is false.",
        )
    if reply.summary and (reply.notes is None or reply.notes.summary is None):
        yield _advice(
            "a summary at the top level only", "AGIL ignores it.", "Put it in notes.summary."
        )


def _knowledge(request: KnowledgeRequest, reply: KnowledgeResponse) -> Iterator[Problem]:
    if utf16_length(reply.answer) > request.max_answer_chars:
        yield _advice(
            f"the answer is longer than maxAnswerChars ({request.max_answer_chars})",
            "AGIL cuts it there, in the middle of a word.",
            "Shorten it yourself, counting UTF-16 units.",
        )
    if reply.refused and reply.answer:
        yield _advice(
            "refused is true beside an answer",
            "AGIL hides the text and shows a generic error with a retry button.",
            "Send refused: false with text that must be read.",
        )


def _assistant(request: AssistantRequest, reply: AssistantResponse) -> Iterator[Problem]:
    dropped = "AGIL drops the action and still shows the text."
    for action in reply.actions:
        if action.tool not in request.tools:
            seen = f"the action {action.tool} was not offered"
            yield Problem(Level.REJECTED, seen, dropped, "Return only tools in the request's list.")
        elif not kept_action(action, request.tools):
            fix = "send_chat needs args.text; set_blur takes args.mode of blur or off."
            yield Problem(Level.REJECTED, f"{action.tool} has wrong args", dropped, fix)
    if len(reply.actions) > KEPT_ACTIONS:
        yield _advice(
            f"{len(reply.actions)} actions",
            f"By default AGIL keeps the first {KEPT_ACTIONS}.",
            "Send fewer, the most important first.",
        )
    if kept_spotlights(reply.spotlight, request.tools) != reply.spotlight:
        yield _advice(
            "a spotlight on something that was not offered",
            "AGIL drops it.",
            "Use the target of an offered tool, such as mic; never a CSS selector.",
        )
    if utf16_length(reply.text) > SHOWN_TEXT_CHARS:
        yield _advice(
            f"the text is longer than {SHOWN_TEXT_CHARS}", "AGIL cuts it there.", "Shorten it."
        )


def _advice(seen: str, consequence: str, fix: str) -> Problem:
    return Problem(Level.ADVICE, seen, consequence, fix)
