"""The JSON that the model may write. Line numbers are bounded, so none can be invented."""

from functools import lru_cache
from typing import Annotated, Any

from pydantic import BaseModel, Field, create_model

MOST_VIOLATIONS = 12

# A server that enforces schemas keeps the model to their limits. Another may write more.
_Prose = Annotated[str, Field(json_schema_extra={"maxLength": 700})]
_Phrase = Annotated[str, Field(json_schema_extra={"maxLength": 200})]


class Pointer(BaseModel):
    line: int


class ViolationPick(Pointer):
    rule: int
    confidence: float


class Verdict(BaseModel):
    violations: tuple[ViolationPick, ...]


class Statement(BaseModel):
    parts: tuple[int, ...]
    text: _Phrase


class Digest(BaseModel):
    summary: _Prose


class Minutes(BaseModel):
    items: BaseModel
    """A phrase under the number of each item. It is empty where the model sees none."""
    summary: tuple[Statement, ...]


@lru_cache(maxsize=512)
def verdict(lines: int, rules: int) -> type[Verdict]:
    class Found(ViolationPick):
        line: int = Field(ge=1, le=lines)
        rule: int = Field(ge=1, le=rules)
        # Servers enforce the range only of integers, but some models write 0.9 regardless.
        confidence: float = Field(ge=0, le=100, json_schema_extra={"type": "integer"})

    class Violations(Verdict):
        violations: tuple[Found, ...] = _at_most(MOST_VIOLATIONS)

    return Violations


@lru_cache(maxsize=128)
def minutes(count: int, items: tuple[int, ...]) -> type[Minutes]:
    class Cited(Statement):
        parts: tuple[Annotated[int, Field(ge=1, le=count)], ...] = _at_most(4)

    phrases: dict[str, Any] = {str(number): (_Phrase, "") for number in items}
    return create_model(
        "Notes",
        __base__=Minutes,
        items=create_model("Items", **phrases),
        summary=(tuple[Cited, ...], _at_most(2)),
    )


def _at_most(count: int) -> Any:
    return Field(json_schema_extra={"maxItems": count})
