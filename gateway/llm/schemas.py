"""JSON Schemas as servers can take them. Replies are validated by us in any case."""

from collections.abc import Callable, Mapping
from typing import Any

from gateway.llm.errors import LlmError

Schema = dict[str, Any]

_MAPS = {"properties", "$defs"}
_LISTS = {"anyOf", "oneOf", "allOf", "prefixItems"}
_BOUNDS = {
    *("minLength", "maxLength", "minItems", "maxItems", "uniqueItems", "pattern"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
}
_OLLAMA_MAX_REPEATS = 2000


def closed(schema: Mapping[str, Any]) -> Schema:
    """Require every property and forbid others, as OpenAI's strict mode demands."""

    def close(node: Schema) -> Schema:
        if node.get("enum") == []:
            raise LlmError("invalid_request", "the schema has an empty enum")
        if "properties" in node:
            node |= {"required": list(node["properties"]), "additionalProperties": False}
        return _without(node, {"default", "title"})

    return _rewrite(schema, close)


def without_bounds(schema: Mapping[str, Any]) -> Schema:
    """Anthropic refuses lengths and ranges, and OpenAI some of them."""
    return _rewrite(schema, lambda node: _without(node, _BOUNDS))


def for_ollama(schema: Mapping[str, Any]) -> Schema:
    """A long repetition or an unusual pattern crashes Ollama's runner."""

    def tame(node: Schema) -> Schema:
        huge = {key for key in ("maxLength", "maxItems") if node.get(key, 0) > _OLLAMA_MAX_REPEATS}
        return _without(node, huge | {"pattern"})

    return _rewrite(schema, tame)


def _without(node: Schema, keywords: set[str]) -> Schema:
    return {key: value for key, value in node.items() if key not in keywords}


def _rewrite(schema: Mapping[str, Any], change: Callable[[Schema], Schema]) -> Schema:
    """Apply `change` to each subschema, and never to a map of property names."""
    node = dict(schema)
    for key, value in schema.items():
        if key in _MAPS:
            node[key] = {name: _rewrite(part, change) for name, part in value.items()}
        elif key in _LISTS:
            node[key] = [_rewrite(part, change) for part in value]
        elif key in {"items", "additionalProperties"} and isinstance(value, Mapping):
            node[key] = _rewrite(value, change)
    return change(node)
