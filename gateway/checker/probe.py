"""One route under test, and the two things a case can expect of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from gateway.checker import judging, samples
from gateway.checker.results import Level, Problem
from gateway.contract import AgilClient, Result, Route, parse

_ORDINARY = {
    Route.ANALYSIS: "Решили выпустить релиз в пятницу. Анна подготовит отчёт до четверга.",
    Route.KNOWLEDGE: "Сколько дней длится отпуск?",
    Route.ASSISTANT: "Открой чат",
}


class Skip(Exception):
    """The case does not apply. The message says why."""


@dataclass
class Probe:
    client: AgilClient
    route: Route
    tenant: str
    problems: list[Problem] = field(default_factory=list)
    answered: bool = False
    """Whether a valid request has got a 2xx."""

    def saying(self, text: str | None = None, locale: str = "ru") -> samples.Json:
        return samples.saying(self.route, self.tenant, text or _ORDINARY[self.route], locale)

    async def accepts(self, body: samples.Json, fix: str | None = None) -> Result[Any]:
        """AGIL can send this, so it must get a reply that AGIL takes."""
        raw = samples.serialise(body)
        result = await self.client.send(self.route, raw)
        self.problems.extend(judging.failure(self.route, result, fix))
        self.answered |= result.failure not in {"network", "timeout", "http"}
        if result.ok:
            request = parse(self.route.request_model, raw)
            timeout = self.client.timeout(self.route)
            self.problems.extend(judging.remarks(self.route, request, result, timeout))
        return result

    async def attempt(
        self,
        body: samples.Json,
        *,
        raw: bytes | None = None,
        headers: Mapping[str, str | None] | None = None,
    ) -> Result[Any]:
        """One call with `raw` in place of the body, or with headers changed or (`None`) removed."""
        request = parse(self.route.request_model, samples.serialise(body))
        raw = raw or samples.serialise(body)
        changed = {**self.client.headers(self.route, request, raw), **(headers or {})}
        sent = {name: value for name, value in changed.items() if value is not None}
        return await self.client.attempt(self.route, request, raw, sent)

    async def turns_away(self, headers: Mapping[str, str | None], fix: str) -> None:
        """Only an impostor sends these headers."""
        result = await self.attempt(self.saying(), headers=headers)
        if result.status and result.status < 300:
            consequence = "Whoever can reach the URL can call it in any tenant's or user's name."
            seen = f"accepted with {result.status}"
            self.problems.append(Problem(Level.INSECURE, seen, consequence, fix))
        elif result.status not in {401, 403}:
            self.advise(
                result.error or "",
                "A wrong credential looks like another fault, and AGIL retries a 5xx.",
                "Answer 401. Compare credentials as bytes, in constant time.",
            )

    def advise(self, seen: str, consequence: str, fix: str) -> None:
        self.problems.append(Problem(Level.ADVICE, seen, consequence, fix))
