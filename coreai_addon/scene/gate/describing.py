"""Searches Blender's own descriptions of the types that the gate lets in."""

import re
from typing import Any

import bpy

from ...agent.errors import ToolError
from ...agent.jsondata import JsonObject
from ...tools.names import fold, unknown
from . import methods, policy, values

_MOST_MATCHES = 20


def open_types() -> dict[str, Any]:
    found = {name: getattr(bpy.types, name) for name in dir(bpy.types)}
    scene: Any = bpy.context.scene
    if hasattr(scene, "cycles"):
        found["CyclesRenderSettings"] = type(scene.cycles)
    return {name: kind for name, kind in found.items() if isinstance(kind, type) and policy.is_open(kind)}


def describe(topic: str) -> JsonObject:
    kinds = open_types()
    wanted = fold(topic.removeprefix("bpy.types."))
    if kind := next((kind for name, kind in kinds.items() if fold(name) == wanted), None):
        return describe_type(kind)
    if not (lines := matches(topic)):
        raise ToolError(unknown("type or property that matches", topic, kinds, "Try fewer words."))
    return {"matches": lines[:_MOST_MATCHES], "total": len(lines)}


def matches(topic: str, in_names: bool = False) -> list[str]:
    """A line for each type and property that has all the words, the best first."""
    words = re.findall(r"[^\W_]+", topic.casefold())
    scored = []
    for name, kind in open_types().items():
        if "GreasePencil" in name:
            continue  # Its modifiers may be read, but a script has nothing to put them on.
        rna = kind.bl_rna
        scored.append((_score(words, f"{name} {rna.name}", rna.description), f"{name}: {rna.description}"))
        for key, prop in policy.properties(kind).items():
            is_own = not (rna.base and key in rna.base.properties)
            about = f"{rna.description} {prop.description}"
            if is_own and (score := _score(words, f"{name} {key} {prop.name}", about)):
                scored.append((score, f"{name}.{key}: {_line(kind, prop)}. {prop.description}"))
    best = sorted(
        (entry for entry in scored if entry[0] > in_names * len(words)), key=lambda entry: -entry[0]
    )
    return [line[:240] for _, line in best]


def describe_type(kind: Any) -> JsonObject:
    rna, known = kind.bl_rna, policy.properties(kind)
    # Its own come first, in case the result is cut.
    names = sorted(known, key=lambda name: bool(rna.base and name in rna.base.properties))
    return {
        "type": kind.__name__,
        "description": rna.description,
        "methods": [name for family in policy.lineage(kind) for name in methods.METHODS.get(family, ())],
        "properties": {name: _line(kind, known[name]) for name in names if not name.startswith("bl_")},
    }


def _line(kind: type, prop: Any) -> str:
    is_fixed = prop.type not in ("POINTER", "COLLECTION") and not policy.may_write(kind, prop)
    return values.type_of(prop) + (", read-only" if is_fixed else "")


def _score(words: list[str], names: str, description: str) -> float:
    """0 unless each word is there. A word in a name counts more, and so does a short name."""
    names, description = names.casefold(), description.casefold()
    if not words or not all(word in names or word in description for word in words):
        return 0
    return sum(word in names for word in words) + 1 / len(names)
