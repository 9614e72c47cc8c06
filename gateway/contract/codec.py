"""Bytes to models and back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from gateway.contract.assistant import MAX_ASSISTANT_REPLY_BYTES, AssistantResponse
from gateway.contract.fields import FROM_WIRE, Wire

M = TypeVar("M", bound=BaseModel)

_SHOWN_VIOLATIONS = 3

# Whole pairs and escaped backslashes are matched too, so that neither is mistaken for the start
# of a bad escape. AGIL's cuts leave lone surrogates; PostgreSQL cannot store NUL.
_ESCAPE = re.compile(
    rb"\\(?:\\|u(?i:d[89ab][0-9a-f]{2})\\u(?i:d[c-f][0-9a-f]{2})|u((?i:d[89a-f][0-9a-f]{2})|0000))"
)


@dataclass(frozen=True, slots=True)
class Violation:
    """One broken rule: where, which kind (pydantic's error type), and in words."""

    path: str
    kind: str
    message: str

    def __str__(self) -> str:
        return f"{self.path}: {self.message}"


class ContractError(ValueError):
    """A body breaks the contract. The message names the fields and never quotes their values."""

    def __init__(self, violations: Sequence[Violation]) -> None:
        self.violations = violations
        message = "; ".join(map(str, violations[:_SHOWN_VIOLATIONS]))
        hidden = len(violations) - _SHOWN_VIOLATIONS
        super().__init__(f"{message}; and {hidden} more" if hidden > 0 else message)


def parse(model: type[M], raw: bytes) -> M:
    """Read a body by AGIL's rules. Lone surrogates and NUL become U+FFFD."""
    cleaned = _ESCAPE.sub(lambda escape: rb"\ufffd" if escape[1] else escape[0], raw)
    try:
        data = from_json(cleaned, allow_inf_nan=False)
    except ValueError as error:
        raise ContractError([Violation("body", "json_invalid", f"not JSON: {error}")]) from None
    try:
        return model.model_validate(data, context=FROM_WIRE, by_name=False)
    except ValidationError as error:
        raise ContractError(_violations(error)) from None


def _violations(error: ValidationError) -> list[Violation]:
    return [
        Violation(
            ".".join(map(str, item["loc"])) or "body",
            item["type"],
            "Input should be a JSON object" if item["type"] == "model_type" else item["msg"],
        )
        for item in error.errors(include_input=False, include_url=False)
    ]


def encode(message: Wire) -> bytes:
    """UTF-8 JSON with no `null`, within every limit of the contract."""
    # `model_copy` and list methods skip validation, so the limits are applied once more.
    message = message.model_validate(message.model_dump(warnings=False))
    while True:
        body = message.model_dump_json(exclude_none=True).encode()
        if not isinstance(message, AssistantResponse) or len(body) <= MAX_ASSISTANT_REPLY_BYTES:
            return body
        # The text alone always fits.
        (message.spotlight or message.actions).pop()
