"""Which tenants a request may speak for, judged from its raw bytes and headers."""

from dataclasses import dataclass

from gateway.config import Settings, required_secret
from gateway.contract import SIGNATURE_HEADER, Route, verify, verify_bearer
from gateway.errors import Refusal


@dataclass(frozen=True, slots=True, repr=False)
class _Lock:
    """What a request must present. No secrets means that it need not be signed."""

    secrets: tuple[str, ...]
    keys: tuple[str, ...]


class Credentials:
    def __init__(self, settings: Settings) -> None:
        """Raises `ConfigError` if a secret that the settings name is not set."""
        # Tenants mostly share one secret, and then a body is hashed only once.
        self._tenants: dict[Route, dict[_Lock, set[str]]] = {route: {} for route in Route}
        for tenant, section in settings.tenants.items():
            for route in Route:
                names = section.auth.for_route(route)
                lock = _Lock(
                    () if names.bearer_only else tuple(map(required_secret, names.hmac_secrets)),
                    tuple(map(required_secret, names.bearer_keys)),
                )
                self._tenants[route].setdefault(lock, set()).add(tenant)

    def tenants_for(
        self, route: Route, body: bytes, signature: str | None, authorization: str | None
    ) -> set[str]:
        """The tenants whose credentials these are. Refuses with 401 if there are none."""
        locks = self._tenants[route]
        signed = [
            lock for lock in locks if not lock.secrets or verify(lock.secrets, body, signature)
        ]
        opened = [
            lock for lock in signed if not lock.keys or verify_bearer(lock.keys, authorization)
        ]
        if opened:
            return {tenant for lock in opened for tenant in locks[lock]}
        if signed:
            problem = "wrong" if authorization else "missing"
            raise Refusal(401, f"the Bearer key in the authorization header is {problem}")
        if signature:
            raise Refusal(401, f"{SIGNATURE_HEADER} is not this body's signature: check the secret")
        raise Refusal(401, f"the signature header {SIGNATURE_HEADER} is missing")
