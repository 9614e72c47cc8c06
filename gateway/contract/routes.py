"""The three routes, their models and their size limits."""

from collections.abc import Mapping
from enum import StrEnum

from gateway.contract.analysis import AnalysisRequest, AnalysisResponse
from gateway.contract.assistant import AssistantRequest, AssistantResponse
from gateway.contract.knowledge import KnowledgeRequest, KnowledgeResponse

AnyRequest = AnalysisRequest | KnowledgeRequest | AssistantRequest
AnyResponse = AnalysisResponse | KnowledgeResponse | AssistantResponse


class Route(StrEnum):
    """One of the three URLs that AGIL is given."""

    ANALYSIS = "analysis"
    KNOWLEDGE = "knowledge"
    ASSISTANT = "assistant"

    @property
    def path(self) -> str:
        """Where the gateway serves this route."""
        return _PATHS[self]

    @property
    def request_model(self) -> type[AnyRequest]:
        """What AGIL sends here."""
        return _MODELS[self][0]

    @property
    def response_model(self) -> type[AnyResponse]:
        """What AGIL expects back."""
        return _MODELS[self][1]


_PATHS = {
    Route.ANALYSIS: "/agil/analyze",
    Route.KNOWLEDGE: "/agil/knowledge/ask",
    Route.ASSISTANT: "/agil/assistant",
}

_MODELS: Mapping[Route, tuple[type[AnyRequest], type[AnyResponse]]] = {
    Route.ANALYSIS: (AnalysisRequest, AnalysisResponse),
    Route.KNOWLEDGE: (KnowledgeRequest, KnowledgeResponse),
    Route.ASSISTANT: (AssistantRequest, AssistantResponse),
}

# JSON.stringify spends at most six bytes on a character. With every field full of such
# characters, an analysis is 20 MiB; the rest is room for the fields that AGIL leaves unbounded.
MAX_REQUEST_BYTES: Mapping[Route, int] = {
    Route.ANALYSIS: 24 * 2**20,
    Route.KNOWLEDGE: 512 * 2**10,
    Route.ASSISTANT: 512 * 2**10,
}
