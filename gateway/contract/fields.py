"""What all wire models share: naming, scalar types, and the two ways of meeting a limit.

A reply that we build is mended to fit, because AGIL discards a whole reply for one long string.
A reply that we read is judged as AGIL would judge it.
"""

from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    ValidationInfo,
    field_validator,
)
from pydantic.alias_generators import to_camel
from pydantic_core import CoreSchema, PydanticCustomError, core_schema

FROM_WIRE = object()
"""The validation context that turns mending off."""

_LAST_DATE_MS = 253_402_000_000_000  # Late in the year 9999, where `datetime` ends.

Lang = Literal["ru", "en"]
Role = Literal["host", "moderator", "guest"]


def clamp(text: str, units: int) -> str:
    """Cut to `units` UTF-16 units, as AGIL counts when it cuts, leaving no lone surrogate."""
    encoded = text[:units].encode("utf-16-le", "surrogatepass")
    return encoded[: 2 * units].decode("utf-16-le", "ignore")


def utf16_length(text: str) -> int:
    """The length that JavaScript reports."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


class Fit:
    """Limits a reply's string or list: cut when we build it, refused when we read it."""

    def __init__(self, most: int, *, least: int = 0) -> None:
        self.most = most
        self.least = least

    def __get_pydantic_core_schema__(
        self, source: Any, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        limited = Annotated[source, Field(min_length=self.least or None, max_length=self.most)]
        return core_schema.with_info_before_validator_function(self._mend, handler(limited))

    def _mend(self, value: object, info: ValidationInfo) -> object:
        if info.context is FROM_WIRE:
            return value
        if isinstance(value, str):
            return clamp(value, self.most)
        if isinstance(value, list | tuple):
            return value[: self.most]
        return value


def _within(low: float, high: float) -> BeforeValidator:
    def mend(value: Any, info: ValidationInfo) -> Any:
        return value if info.context is FROM_WIRE else min(max(float(value), low), high)

    return BeforeValidator(mend)


def _whole(value: object) -> object:
    # JavaScript has one kind of number, so 3.0 is an integer there.
    return int(value) if isinstance(value, float) and value.is_integer() else value


WHOLE = BeforeValidator(_whole)

Id = Annotated[str, Field(min_length=1)]
ShortId = Annotated[str, Field(min_length=1, max_length=64)]
RequestId = Annotated[str, Field(min_length=1, max_length=128)]
Name = Annotated[str, Field(max_length=120)]
Flag = Annotated[bool, Field(strict=True)]
Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Seconds = Annotated[Number, Field(ge=0)]
EpochMs = Annotated[Number, Field(ge=0, le=_LAST_DATE_MS)]

EchoedId = Annotated[str, Fit(128, least=1)]
Label = Annotated[str, Fit(120)]
Confidence = Annotated[Number, Field(ge=0, le=1), _within(0, 1)]
Offset = Annotated[Seconds, _within(0, float("inf"))]


class Wire(BaseModel):
    """snake_case in Python, camelCase on the wire; unknown keys are ignored, as AGIL does."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        frozen=True,
        hide_input_in_errors=True,
    )


class ReplyPart(Wire):
    """Anything that travels to AGIL, which takes a missing key but never `null`."""

    @field_validator("*", mode="before")
    @classmethod
    def _not_null(cls, value: object, info: ValidationInfo) -> object:
        if value is None and info.context is FROM_WIRE:
            raise PydanticCustomError("null", "null is never valid: omit the key")
        return value
