"""The knowledge route: a question in, an answer with citations out."""

from typing import Annotated

from pydantic import Field, ValidationInfo, field_validator

from gateway.contract.fields import (
    FROM_WIRE,
    WHOLE,
    Confidence,
    EchoedId,
    Fit,
    Flag,
    Id,
    Label,
    Lang,
    Name,
    ReplyPart,
    RequestId,
    Role,
    Wire,
    utf16_length,
)

DEFAULT_ANSWER_CHARS = 4000
"""Where AGIL cuts an answer unless the tenant sets `maxAnswerChars`."""

_MAX_URL = 2000


class KnowledgeContext(Wire):
    """The tenant's wishes for the answer, and where the question was asked."""

    room_name: Name | None = None
    transcript_tail: Annotated[str, Field(max_length=4000)] | None = None
    system_prompt: Annotated[str, Field(max_length=4000)] | None = None
    citations: Flag | None = None
    max_answer_chars: Annotated[int, Field(strict=True, ge=100, le=20_000), WHOLE] | None = None


class KnowledgeRequest(Wire):
    """A question from a call, or from AGIL's admin API, which names no participant."""

    request_id: RequestId
    tenant_id: Id
    room_id: Id | None = None
    user_id: Annotated[str, Field(max_length=128)] | None = None
    participant_id: Annotated[str, Field(max_length=64)] | None = None
    participant_name: Name | None = None
    role: Role
    question: Annotated[str, Field(min_length=1, max_length=2000)]
    locale: Lang | None = None
    context: KnowledgeContext | None = None

    @property
    def max_answer_chars(self) -> int:
        """Where AGIL will cut the answer, in UTF-16 units."""
        return (self.context and self.context.max_answer_chars) or DEFAULT_ANSWER_CHARS

    @property
    def wants_citations(self) -> bool:
        """Whether AGIL will show citations."""
        return self.context is None or self.context.citations is not False


class Citation(ReplyPart):
    """A source. AGIL shows the title, linked if the URL is http(s); the URL may be empty."""

    title: Annotated[str, Fit(300)]
    url: Annotated[str, Field(max_length=_MAX_URL)]
    snippet: Annotated[str, Fit(1000)] | None = None

    @field_validator("url", mode="before")
    @classmethod
    def _whole_or_empty(cls, url: object, info: ValidationInfo) -> object:
        # A cut URL would be a link to the wrong place.
        too_long = isinstance(url, str) and utf16_length(url) > _MAX_URL
        return "" if too_long and info.context is not FROM_WIRE else url


class KnowledgeResponse(ReplyPart):
    """Plain text. With `refused`, AGIL hides the answer and offers a retry."""

    request_id: EchoedId
    answer: Annotated[str, Fit(20_000)]
    citations: Annotated[list[Citation], Fit(20)] = Field(default=[])
    confidence: Confidence | None = None
    refused: Flag | None = None
    provider: Label | None = None
    model: Label | None = None
