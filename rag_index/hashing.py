"""Short, stable names for values."""

import hashlib
import json


def digest(*parts: object, size: int = 12) -> str:
    """`size` bytes, in hex, for anything that JSON can hold. Stored keys depend on it."""
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=size).hexdigest()
