"""Random names, and the digests by which rows are found again."""

import hashlib
import re
import secrets
from dataclasses import dataclass
from typing import Self

from gateway.drafts import Question
from rag_index.documents import digest
from rag_index.text import normalize

DAY = 86_400
ID_CHARS = 16

# No letters that are misread as digits, and nothing that ends a link in a chat.
_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"

# Sentence punctuation is dropped. Other signs stay: "C++" is not "C#", nor "1.5" "15".
_TOKEN = re.compile(r"""\d+(?:[.,:]\d+)+|\w+|[^\w\s?!.,;:'"«»“”„‘’()—–]""")


def random_name(length: int = ID_CHARS) -> str:
    """Five random bits a character."""
    return "".join(secrets.choice(_ALPHABET) for _ in range(length))


def token_hash(token: str) -> str:
    """Tokens are long and random, so a fast hash is enough."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def wording(tenant: str, text: str) -> str:
    """The same for texts that differ only in case, spacing and sentence punctuation."""
    return digest(tenant, _TOKEN.findall(normalize(text)))


def person(tenant: str, user_id: str) -> str:
    return digest(tenant, "person", user_id)


def room(tenant: str, room_id: str) -> str:
    return digest(tenant, "room", room_id)


@dataclass(frozen=True, slots=True)
class Origin:
    """Whose words a row holds, and where they were said."""

    person: str | None = None
    room: str | None = None

    @classmethod
    def of(cls, question: Question) -> Self:
        user_id = question.asker.id or question.asker.claimed_id
        return cls(
            person(question.tenant, user_id) if user_id else None,
            room(question.tenant, question.room_id) if question.room_id else None,
        )

    @property
    def columns(self) -> dict[str, str | None]:
        return {"person": self.person, "room": self.room}
