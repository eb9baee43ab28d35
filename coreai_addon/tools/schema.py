"""JSON schemas of argument models, in the few keywords that every server accepts.

Bounds and formats are left out, since one unknown keyword fails a whole request on some servers.
They are enforced when the call arrives.
"""

import functools

from pydantic import BaseModel

from ..agent.jsondata import JsonObject


@functools.cache
def schema(model: type[BaseModel]) -> JsonObject:
    """The schema of `model`. It is cached: do not change it."""
    full = model.model_json_schema()
    plain = _plain(full, full.get("$defs", {}))
    plain.pop("description", None)
    return plain


def _plain(node: JsonObject, definitions: JsonObject) -> JsonObject:
    if "$ref" in node:
        plain = _plain(definitions[node["$ref"].rpartition("/")[2]], definitions)
        plain.pop("description", None)
    elif "anyOf" in node:
        plain = _plain(next(form for form in node["anyOf"] if form.get("type") != "null"), definitions)
    else:
        plain = _typed(node, definitions)
    if "description" in node:
        plain["description"] = node["description"]
    return plain


def _typed(node: JsonObject, definitions: JsonObject) -> JsonObject:
    plain: JsonObject = {"type": node.get("type", "string")}
    if plain["type"] == "object":
        fields = node.get("properties", {})
        plain["properties"] = {name: _plain(field, definitions) for name, field in fields.items()}
        if "required" in node:
            plain["required"] = node["required"]
    elif plain["type"] == "array":
        plain["items"] = _plain(node.get("items") or node.get("prefixItems", [{}])[0], definitions)
    elif plain["type"] == "string" and ("enum" in node or "const" in node):
        plain["enum"] = node.get("enum") or [node["const"]]
    return plain


def undescribed(node: JsonObject) -> JsonObject:
    """`node` without descriptions, at any depth."""
    bare = {key: value for key, value in node.items() if key != "description"}
    if "properties" in bare:
        bare["properties"] = {name: undescribed(field) for name, field in bare["properties"].items()}
    if "items" in bare:
        bare["items"] = undescribed(bare["items"])
    return bare


def type_name(node: JsonObject) -> str:
    """A short description of a field's type for people and models: `number`, `a|b`, `[number]`."""
    if "enum" in node:
        return "|".join(node["enum"])
    if node["type"] == "array":
        return f"[{type_name(node['items'])}]"
    if node.get("properties"):
        return "{" + ", ".join(node["properties"]) + "}"
    return str(node["type"])
