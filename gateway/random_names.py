"""Ids and tokens that nobody can guess."""

import hashlib
import secrets

ID_CHARS = 16

# No letters that are misread as digits, and nothing that ends a link in a chat.
_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"


def random_name(length: int = ID_CHARS) -> str:
    """Five random bits a character."""
    return "".join(secrets.choice(_ALPHABET) for _ in range(length))


def token_hash(token: str) -> str:
    """Tokens are long and random, so a fast hash is enough."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
