"""What can be judged from the settings and the environment."""

from collections.abc import Iterator

import httpx

from gateway.config import Settings, secret
from gateway.contract import Route
from gateway.contract.caller import HABITS, url_objection
from gateway.doctor import agil
from gateway.doctor.notes import Note, ok, problem, warning
from prompts import PromptError, Prompts

_SHORTEST_SECRET = 32


def secrets(settings: Settings) -> Iterator[Note]:
    names: set[str] = set()
    for tenant in settings.tenants.values():
        for auth in map(tenant.auth.for_route, Route):
            names.update(auth.bearer_keys, () if auth.bearer_only else auth.hmac_secrets)
    for name in sorted(names):
        if not (value := secret(name)):
            remedy = f"Set {name}, or {name}_FILE, to the value that AGIL has."
            yield problem("secrets", f"{name} is not set, so `serve` will not start", remedy)
        elif len(value) < _SHORTEST_SECRET:
            remedy = "Make one with `openssl rand -hex 32`, and give it to AGIL too."
            yield warning("secrets", f"{name} is short enough to guess", remedy)
        else:
            yield ok("secrets", f"{name} is set")


def prompts(settings: Settings) -> Iterator[Note]:
    if settings.prompts_dir:
        try:
            Prompts(settings.prompts_dir)
        except PromptError as error:
            yield problem("prompts", str(error), "Mend the file, or delete it to use the built-in.")
        else:
            yield ok("prompts", f"the overrides in {settings.prompts_dir} are usable")


def public_url(settings: Settings) -> Iterator[Note]:
    topic, url = "public URL", settings.public_url
    if objection := url_objection(url):
        yield warning(
            topic,
            f"AGIL in production will refuse {url}: {objection}",
            "Serve HTTPS under a DNS name, which may resolve to a private address.",
        )
    try:
        reply = httpx.get(f"{url}/readyz", timeout=5, **settings.outbound.httpx_options())
    except httpx.HTTPError as error:
        remedy = "Start `serve`; check DNS and the proxy; for a company CA set outbound.ca_file."
        yield warning(topic, f"nothing answers at {url}: {error or type(error).__name__}", remedy)
        return
    if reply.status_code == 200:
        yield ok(topic, f"a ready gateway answers at {url}")
    else:
        finding = f"{url}/readyz answers {reply.status_code} {reply.text[:120]}"
        yield warning(topic, finding, "See the gateway's log, and where the proxy sends requests.")


def budgets(settings: Settings) -> Iterator[Note]:
    for route in Route:
        budget, habits = getattr(settings.budgets, route), HABITS[route]
        limit = min(agil.timeout(settings, route), habits.browser_timeout or float("inf"))
        longest = budget + agil.overrun(route)
        allowed = f"budgets.{route} lets a reply take {longest:g} s"
        if longest >= limit:
            finding = f"{allowed}, but nobody waits longer than {limit:g} s"
            most = limit - agil.overrun(route) - agil.MARGIN_SECONDS
            yield problem("budgets", finding, f"Set it to {most:g} or less.")
        elif longest >= habits.timeout:
            finding = f"{allowed}, which is not under AGIL's default of {habits.timeout:g} s"
            yield warning("budgets", finding, "Give AGIL the timeoutMs printed below.")
