"""The tenant configuration that makes AGIL call this gateway."""

from typing import Any

from gateway.analysis import FALLBACK_SECONDS
from gateway.config import Settings
from gateway.contract import Route
from gateway.contract.caller import HABITS

MARGIN_SECONDS = 2
_LONGEST_TIMEOUT = 30


def overrun(route: Route) -> float:
    """Seconds that the route's fallback may take once the budget is spent."""
    return FALLBACK_SECONDS if route is Route.ANALYSIS else 0


def timeout(settings: Settings, route: Route) -> float:
    """Seconds for AGIL to wait: our budget, our fallback, and time for the network."""
    budget: float = getattr(settings.budgets, route)
    return min(budget + overrun(route) + MARGIN_SECONDS, _LONGEST_TIMEOUT)


def agil_settings(settings: Settings, tenant: str) -> dict[str, Any]:
    session = {}
    for route in Route:
        habits = HABITS[route]
        keyed = settings.tenants[tenant].auth.for_route(route).bearer_keys
        section = {
            "enabled": True,
            "endpoint": settings.public_url + route.path,
            "timeoutMs": round(1000 * timeout(settings, route)),
        }
        if route is not Route.KNOWLEDGE:
            # In hybrid mode, AGIL answers a failed assistant call with its own keyword matcher.
            section["mode"] = "external"
        if keyed:
            section["apiKeyEnv"] = habits.key_variable
        elif route is Route.KNOWLEDGE:
            section["apiKeyEnv"] = ""  # Otherwise AGIL waits for a key, and never calls.
        session[habits.section] = section
    return {"session": session}
