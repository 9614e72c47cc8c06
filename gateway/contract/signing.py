"""AGIL's credentials: an HMAC of the raw body, and an optional Bearer key."""

import hashlib
import hmac
from collections.abc import Iterable

SIGNATURE_HEADER = "x-agil-signature"
REQUEST_ID_HEADER = "x-agil-request-id"
TENANT_HEADER = "x-agil-tenant"
ASSISTANT_HEADER = "x-agil-assistant"


def sign(secret: str, body: bytes) -> str:
    """Lowercase hex HMAC-SHA256 of exactly these bytes."""
    return hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()


def verify(secrets: Iterable[str], body: bytes, signature: str | None) -> bool:
    """Whether one of the secrets signed the body. Several are valid during a rotation."""
    return _is_among(signature or "", (sign(secret, body) for secret in _each(secrets)))


def verify_bearer(keys: Iterable[str], authorization: str | None) -> bool:
    """Whether an `authorization` header carries one of the keys."""
    scheme, _, key = (authorization or "").partition(" ")
    return scheme.lower() == "bearer" and _is_among(key, _each(keys))


def _each(secrets: Iterable[str]) -> Iterable[str]:
    # A lone string is an iterable of strings too, and each of its letters would pass as a secret.
    return filter(None, [secrets] if isinstance(secrets, str) else secrets)


def _is_among(offered: str, valid: Iterable[str]) -> bool:
    # Compared as bytes: compare_digest raises on a string that is not ASCII.
    given = offered.encode(errors="replace")
    return sum(hmac.compare_digest(given, one.encode()) for one in valid) > 0
