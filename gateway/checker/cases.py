"""The cases, in the order they run. A function's name is its case's name."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from gateway.checker import samples
from gateway.checker.probe import Probe, Skip
from gateway.contract import SIGNATURE_HEADER, Route, Tool, sign
from gateway.contract.caller import url_objection

Run = Callable[[Probe], Awaitable[None]]


@dataclass(frozen=True, slots=True)
class Case:
    name: str
    routes: tuple[Route, ...]
    run: Run


CASES: list[Case] = []

_RETRIED = (Route.ANALYSIS, Route.KNOWLEDGE)
_REPEAT = "A retry repeats the bytes and the requestId: give it the first attempt's reply."
_FRAGILE = "This works with today's AGIL, and may break with its next update."
_VERIFY = "Compare x-agil-signature with the hex HMAC-SHA256 of the raw body, before parsing it."


def case(*routes: Route) -> Callable[[Run], Run]:
    """Register a case for these routes, or for all."""

    def register(run: Run) -> Run:
        CASES.append(Case(run.__name__.replace("_", " "), routes or tuple(Route), run))
        return run

    return register


@case()
async def ordinary_request(probe: Probe) -> None:
    await probe.accepts(probe.saying())


@case()
async def url_fit_for_production(probe: Probe) -> None:
    if objection := url_objection(probe.client.urls[probe.route]):
        probe.advise(
            objection,
            "AGIL in production refuses to save this URL.",
            "Serve HTTPS under a DNS name; the name may resolve to a private address.",
        )


@case()
async def english_request(probe: Probe) -> None:
    await probe.accepts(probe.saying("How do I share my screen?", "en"))


@case()
async def smallest_request(probe: Probe) -> None:
    fix = "Allow every optional key to be absent and every list to be empty."
    await probe.accepts(samples.smallest(probe.route, probe.tenant), fix)


@case()
async def every_field_at_its_limit(probe: Probe) -> None:
    body = samples.largest(probe.route, probe.tenant)
    size = len(samples.serialise(body)) // 1024
    await probe.accepts(body, f"Raise the size limits, a proxy's too: this body is {size} KiB.")


@case()
async def emoji_up_to_the_limit(probe: Probe) -> None:
    limit = 4000 if probe.route is Route.ANALYSIS else 2000
    fix = "Count a request's lengths in code points, and sign the bytes as they arrived."
    await probe.accepts(probe.saying("😀" * limit), fix)


@case()
async def lone_surrogate(probe: Probe) -> None:
    fix = "AGIL's cuts can split an emoji. Verify the signature, then replace the lone half."
    await probe.accepts(probe.saying("Спасибо, всё понятно \ud83d"), fix)


@case()
async def quotes_and_control_characters(probe: Probe) -> None:
    text = 'Что такое "NOT" в <b>C:\\new</b>, don\'t? 100% {x} \t\n\u2028\x00'
    await probe.accepts(probe.saying(text), "Treat the text as text in every query and template.")


@case()
async def other_spacing_and_escapes(probe: Probe) -> None:
    body = probe.saying()
    result = await probe.attempt(body, raw=json.dumps(body, indent=3).encode())
    if result.failure == "http":
        fix = "Verify the bytes as they arrived, never JSON that you serialised again."
        probe.advise(result.error or "", _FRAGILE, fix)


@case()
async def key_added_by_a_later_version(probe: Probe) -> None:
    result = await probe.attempt(probe.saying() | {"addedLater": {"enabled": True}})
    if result.failure == "http":
        probe.advise(result.error or "", _FRAGILE, "Ignore keys that you do not know.")


@case(*_RETRIED)
async def retry_after_the_reply(probe: Probe) -> None:
    body = probe.saying()
    first, second = await probe.accepts(body), await probe.accepts(body, _REPEAT)
    if first.ok and second.ok and first.reply != second.reply:
        probe.advise("a retry got another reply", "Work and side effects happen twice.", _REPEAT)


@case(*_RETRIED)
async def retry_while_the_first_attempt_runs(probe: Probe) -> None:
    body = probe.saying()
    await asyncio.gather(probe.accepts(body, _REPEAT), probe.accepts(body, _REPEAT))


@case(Route.ANALYSIS)
async def speaker_who_left_and_a_disabled_rule(probe: Probe) -> None:
    rule = samples.rule("off", "phrase", "релиз", enabled=False)
    changes = {"participants": [], "policy": {"policyText": "", "rules": [rule]}}
    await probe.accepts(probe.saying() | changes, "A speaker may be missing from participants.")


@case(Route.ANALYSIS)
async def more_violations_than_fit(probe: Probe) -> None:
    speech = [(f"Гость {n}", f"Пишите на user{n}@example.com. " + "Да. " * 200) for n in range(60)]
    await probe.accepts(samples.analysis(probe.tenant, probe.saying()["roomId"], speech))


@case(Route.KNOWLEDGE)
async def short_answer_without_citations(probe: Probe) -> None:
    await probe.accepts(probe.saying() | {"context": {"maxAnswerChars": 100, "citations": False}})


@case(Route.ASSISTANT)
async def tool_that_was_not_offered(probe: Probe) -> None:
    body = probe.saying("Начни запись")
    guest = body["participant"] | {"role": "guest", "permissions": []}
    await probe.accepts(body | {"participant": guest, "tools": [Tool.RESTORE]})


@case(Route.ASSISTANT)
async def mute_when_already_muted(probe: Probe) -> None:
    result = await probe.accepts(probe.saying("Выключи микрофон") | {"state": {"mic": "off"}})
    if result.reply and any(action.tool is Tool.TOGGLE_MIC for action in result.reply.actions):
        probe.advise(
            "toggle_mic while state.mic is off",
            "The tool only flips, so asking to mute switches the microphone on.",
            "Compare the wish with state before returning a flipping tool.",
        )


@case()
async def wrong_signature(probe: Probe) -> None:
    await probe.turns_away({SIGNATURE_HEADER: sign(_secret(probe), b"another body")}, _VERIFY)


@case()
async def missing_signature(probe: Probe) -> None:
    _secret(probe)
    await probe.turns_away({SIGNATURE_HEADER: None}, "Refuse a request that has no signature.")


@case()
async def signature_that_is_not_hex(probe: Probe) -> None:
    _secret(probe)
    await probe.turns_away({SIGNATURE_HEADER: "é"}, _VERIFY)


@case()
async def wrong_or_missing_bearer_key(probe: Probe) -> None:
    if not probe.client.key:
        raise Skip("no Bearer key was given")
    for header in ("Bearer not-the-key", None):
        await probe.turns_away({"authorization": header}, "Require the key on every request.")


@case()
async def some_credential_is_required(probe: Probe) -> None:
    fix = "Set AGIL_AI_AGENT_HMAC_SECRET on both sides and verify the signature."
    await probe.turns_away({SIGNATURE_HEADER: None, "authorization": None}, fix)


@case()
async def malformed_body(probe: Probe) -> None:
    result = await probe.attempt(probe.saying(), raw=b'{"requestId":')
    if not 400 <= (result.status or 0) < 500:
        probe.advise(
            f"broken JSON got {result.status or result.error}",
            "AGIL takes a 5xx for a passing fault and a 2xx for a result.",
            "Answer 400 to what a retry cannot mend.",
        )


def _secret(probe: Probe) -> str:
    if not probe.client.secret:
        raise Skip("no HMAC secret was given")
    return probe.client.secret
