"""The JSON that the model may write. Line numbers are bounded, so none can be invented."""

from functools import lru_cache
from typing import Annotated

from pydantic import BaseModel, Field

MOST_VIOLATIONS = 12
_MOST_PICKS = 8

# A server that enforces schemas keeps the model to these; a longer reply from another is fine.
_FEW = Field(json_schema_extra={"maxItems": _MOST_PICKS})
_Prose = Annotated[str, Field(json_schema_extra={"maxLength": 700})]


class Pointer(BaseModel):
    line: int


class ViolationPick(Pointer):
    rule: int
    confidence: float


class Verdict(BaseModel):
    violations: tuple[ViolationPick, ...]


class TaskPick(Pointer):
    owner: Annotated[str, Field(json_schema_extra={"maxLength": 60})]


class Digest(BaseModel):
    summary: _Prose


class Minutes(Digest):
    actions: tuple[TaskPick, ...]
    decisions: tuple[int, ...]
    risks: tuple[int, ...]


@lru_cache(maxsize=512)
def verdict(lines: int, rules: int) -> type[Verdict]:
    class Found(ViolationPick):
        line: int = Field(ge=1, le=lines)
        rule: int = Field(ge=1, le=rules)
        # Servers enforce the range only of integers, but some models write 0.9 regardless.
        confidence: float = Field(ge=0, le=100, json_schema_extra={"type": "integer"})

    class Violations(Verdict):
        violations: tuple[Found, ...] = Field(json_schema_extra={"maxItems": MOST_VIOLATIONS})

    return Violations


@lru_cache(maxsize=128)
def minutes(lines: int) -> type[Minutes]:
    class Task(TaskPick):
        line: int = Field(ge=1, le=lines)

    class Notes(Minutes):
        actions: Annotated[tuple[Task, ...], _FEW]
        decisions: Annotated[tuple[Annotated[int, Field(ge=1, le=lines)], ...], _FEW]
        risks: Annotated[tuple[Annotated[int, Field(ge=1, le=lines)], ...], _FEW]

    return Notes
