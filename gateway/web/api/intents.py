"""Intents and the trust matrix."""

from typing import Self

from pydantic import Field

from gateway.accounts.reviewers import Permission
from gateway.review.autonomy.intents import Definition
from gateway.web.api.endpoint import Call, Endpoints, Model
from gateway.web.api.models import TrustRecord

ENDPOINTS = Endpoints("Intents and trust", Permission.MANAGE_NAMESPACES)

_ONE = "/intents/{namespaceId}/{intent}"


class NamespaceQuery(Model):
    namespace_id: str | None = None


class TrustMatrix(Model):
    items: list[TrustRecord]


class TrustSettings(Model):
    threshold: int | None = Field(None, strict=True)
    """Approvals that earn autonomy, from 1."""
    sampling_rate: float | None = Field(None, strict=True)
    """The share of autonomous answers that is still held, from 0 to 1."""


class Examples(Model):
    examples: list[str]
    """Up to 100 ways of asking, in any language that the encoder knows."""


class IntentDefinition(Examples):
    namespace_id: str
    intent: str

    @classmethod
    def of(cls, found: Definition) -> Self:
        return cls(namespace_id=found.namespace, intent=found.name, examples=list(found.examples))


class IntentDefinitions(Model):
    items: list[IntentDefinition]


@ENDPOINTS.add("GET", "/intents/trust", query=NamespaceQuery, reply=TrustMatrix)
def trust_matrix(call: Call[NamespaceQuery, None]) -> TrustMatrix:
    """Read what each intent has earned."""
    matrix = call.gateway.review.trust.matrix(call.reviewer, call.query.namespace_id)
    return TrustMatrix(items=list(map(TrustRecord.of, matrix)))


@ENDPOINTS.add("GET", "/intents", query=NamespaceQuery, reply=IntentDefinitions)
def list_intents(call: Call[NamespaceQuery, None]) -> IntentDefinitions:
    """List the defined intents with their examples."""
    found = call.gateway.review.intents.definitions(call.reviewer, call.query.namespace_id)
    return IntentDefinitions(items=list(map(IntentDefinition.of, found)))


@ENDPOINTS.add("PUT", _ONE, body=Examples, reply=IntentDefinition)
def save_intent(call: Call[None, Examples]) -> IntentDefinition:
    """Define an intent, or replace its examples."""
    namespace, name = call.path["namespaceId"], call.path["intent"]
    saved = call.gateway.review.intents.save(call.reviewer, namespace, name, call.body.examples)
    return IntentDefinition.of(saved)


@ENDPOINTS.add("DELETE", _ONE, status=204)
def delete_intent(call: Call[None, None]) -> None:
    """Delete an intent, and the trust that it earned."""
    call.gateway.review.intents.delete(call.reviewer, call.path["namespaceId"], call.path["intent"])


@ENDPOINTS.add("PATCH", f"{_ONE}/trust", body=TrustSettings, reply=TrustRecord)
def configure_trust(call: Call[None, TrustSettings]) -> TrustRecord:
    """Set an intent's threshold or sampling rate."""
    trust = call.gateway.review.trust.configure(
        call.reviewer,
        call.path["namespaceId"],
        call.path["intent"],
        threshold=call.body.threshold,
        sampling_rate=call.body.sampling_rate,
    )
    return TrustRecord.of(trust)


@ENDPOINTS.add("POST", f"{_ONE}/trust/reset", reply=TrustRecord)
def reset_trust(call: Call[None, None]) -> TrustRecord:
    """Set an intent's count to zero, which revokes its autonomy."""
    namespace, name = call.path["namespaceId"], call.path["intent"]
    return TrustRecord.of(call.gateway.review.trust.reset(call.reviewer, namespace, name))
