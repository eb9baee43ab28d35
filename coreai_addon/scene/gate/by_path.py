"""The gate for JSON callers, who name things by their data paths."""

import math
from contextlib import suppress
from typing import Any

import bpy
from bpy.types import bpy_prop_collection, bpy_struct

from ...agent import jsondata
from ...agent.errors import ToolError
from ...agent.jsondata import Json, JsonObject
from ...agent.steps import Steps
from ...tools.names import quote
from ..animation import warnings
from ..core.checkpoints.fields import UNREAD
from ..core.edit import Edit
from . import custom, describing, paths, policy, reading, values, writing
from .guard import Gate
from .handles import Handle
from .paths import Step
from .reading import Namespace

_MOST_NAMES = 200


def get(edit: Edit, path: str) -> Json:
    gate = Gate(edit, reading.follow)
    found = gate.follow(Namespace.BPY, _steps(path))
    if not isinstance(found, Handle):
        return _plain(found)
    value = found.get()
    if isinstance(value, bpy_prop_collection):
        names = [key for key, _ in reading.entries(gate, found, 0, _MOST_NAMES) if isinstance(key, str)]
        return {"count": reading.length(gate, found), "names": names}
    members: JsonObject = {}
    for name, prop in policy.properties(type(value)).items():
        if prop.type != "COLLECTION" and name not in UNREAD and not name.startswith("bl_"):
            with suppress(ToolError):  # What it points at is closed.
                members[name] = _plain(reading.read(gate, found, Step(name, True)))
    return members | {key: _plain(item) for key, item in reading.entries(gate, found)}


def put(edit: Edit, path: str, value: Json) -> Steps[str]:
    gate, steps = Gate(edit, reading.follow), _steps(path)
    *above, last = steps
    owner = gate.follow(Namespace.BPY, above)
    if isinstance(owner, values.SEQUENCES):
        # One axis of a vector, which is written whole.
        whole = list(owner[:])
        whole[reading.place_in(owner, last.key)] = _parsed(value)
        holder, step = gate.follow(Namespace.BPY, above[:-1]), above[-1]
        yield from writing.write(gate, holder, step, whole)
    else:
        holder, step = owner, last
        yield from writing.write(gate, owner, last, _meant(gate, owner, last, value))
    with suppress(ToolError, ValueError):  # It is gone, or Blender knows no path to it.
        if _property(holder, step):
            warnings.note_keyed(edit, holder.block, str(step.key), holder.get(), str(step.key))
    now = None
    with suppress(ToolError):  # It was a name in the path, or a custom property that is gone.
        now = _plain(reading.read(gate, owner, last) if isinstance(owner, Handle) else _parsed(value))
    yield from gate.finish()
    return f"{path.strip()} is {jsondata.dumps(now)[:300]}."


def describe(edit: Edit, path: str) -> JsonObject:
    gate, steps = Gate(edit, reading.follow), _steps(path)
    found = gate.follow(Namespace.BPY, steps)
    if isinstance(found, Handle):
        is_list = isinstance(found.get(), bpy_prop_collection)
        kind = getattr(bpy.types, found.prop.fixed_type.identifier) if is_list else type(found.get())
        return describing.describe_type(kind)
    prop = _property(gate.follow(Namespace.BPY, steps[:-1]), steps[-1]) if steps else None
    if prop is None:
        raise ToolError(f"Blender has no description of {quote(path)}. get_property reads it.")
    return {"takes": values.type_of(prop), "description": prop.description, "value": _plain(found)}


def _steps(path: str) -> list[Step]:
    first, *rest = paths.parse(path)
    if first.key != "bpy" or not rest:
        raise ToolError(
            'A path starts with bpy.data or bpy.context, as in bpy.data.objects["Lamp"].location.'
        )
    return rest


def _property(owner: Any, step: Step) -> Any:
    struct = owner.get() if isinstance(owner, Handle) else None
    return policy.properties(type(struct)).get(str(step.key)) if isinstance(struct, bpy_struct) else None


def _meant(gate: Gate, owner: Any, step: Step, value: Json) -> Any:
    """JSON has no pointers, and some servers let a model write only text."""
    prop = _property(owner, step)
    is_text = prop.type == "STRING" if prop else _holds_text(owner, step)
    if not isinstance(value, str) or is_text:
        return value
    if value.startswith(("bpy.data", "bpy.context")):
        return gate.follow(Namespace.BPY, _steps(value))
    if prop and prop.type == "POINTER":
        for handle in gate.handles.lists.values():
            if handle.prop.fixed_type == prop.fixed_type:
                found = reading.by_name(gate, handle, handle.get(), value)
                is_none = not found and value.lower() in ("", "none", "null")
                return None if is_none else reading.read(gate, handle, Step(value, False))
    return value if prop and prop.type == "ENUM" and not prop.is_enum_flag else _parsed(value)


def _holds_text(owner: Any, step: Step) -> bool:
    struct, key = owner.get() if isinstance(owner, Handle) else None, str(step.key)
    return custom.has(struct, key) and isinstance(custom.read(struct, key), str)


def _parsed(value: Json) -> Json:
    with suppress(ValueError):
        return jsondata.loads(value) if isinstance(value, str) else value
    return value


def _plain(value: Any) -> Json:
    if isinstance(value, Handle):
        struct = value.get()
        name = getattr(struct, "name", None)
        return f"{type(struct).__name__} {quote(name)}" if name else type(struct).__name__
    if isinstance(value, Namespace):
        return value.value
    if isinstance(value, float):
        return float(f"{value:.7g}") if math.isfinite(value) else str(value)
    return [_plain(item) for item in value[:]] if isinstance(value, values.SEQUENCES) else value
