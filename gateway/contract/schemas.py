"""JSON Schemas of the contract, generated from the models."""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from gateway.contract.routes import Route

MODELS = tuple(model for route in Route for model in (route.request_model, route.response_model))


class WireSchema(GenerateJsonSchema):
    """On the wire an optional key is absent, never `null`."""

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        described = super().default_schema(schema)
        return {key: value for key, value in described.items() if (key, value) != ("default", None)}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def json_schema(model: type[BaseModel]) -> JsonSchemaValue:
    """A schema that stands alone, for a validator or a code generator."""
    schema = model.model_json_schema(schema_generator=WireSchema)
    return {"$schema": WireSchema.schema_dialect, **schema}
