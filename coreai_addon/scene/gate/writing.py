"""Writes one property, custom property or item of a list."""

import math
from contextlib import nullcontext
from typing import Any

import bpy
from bpy.types import ID, bpy_prop_collection, bpy_struct

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote
from ..core import rna
from . import (
    actions,
    bones,
    checks,
    custom,
    drivers,
    files,
    members,
    policy,
    reading,
    values,
    versions,
    weight,
)
from .guard import Gate
from .handles import Handle
from .paths import Step

_WITH_ACTIVE = (
    "nodes",
    "modifiers",
    "constraints",
    "vertex_groups",
    "uv_layers",
    "bones",
    "nla_tracks",
    "collections",
)


def write(gate: Gate, handle: Any, step: Step, value: Any, is_float: bool = False) -> Steps[None]:
    """Lua's 1.0 arrives as 1, which suits a count or an index. `is_float` tells, for a custom property."""
    if not isinstance(handle, Handle) or handle.ref is None:
        raise ToolError(
            f"{quote(str(step.key))} cannot be assigned here. "
            "The active object is bpy.context.view_layer.objects.active, and new(...) makes data."
        )
    struct = handle.get()
    key = versions.own_name(struct, step.key)
    if isinstance(struct, bpy_prop_collection):
        yield from _write_to_list(gate, handle, key, value)
    elif isinstance(key, int):
        raise ToolError(f"{handle} is one {type(struct).__name__}, not a list.")
    elif key in bones.WRITTEN_HERE and isinstance(struct, bpy.types.Bone | bpy.types.PoseBone):
        yield from bones.write(gate, handle, key, value)
    elif key in (known := policy.properties(type(struct))):
        yield from _write_known(gate, handle, struct, known[key], step, value)
    elif key == "pixels" and isinstance(struct, bpy.types.Image):
        files.paint(gate, handle, value)
    elif custom.has(struct, key) or (isinstance(struct, custom.HOLDERS) and not step.dotted):
        yield from gate.prepare(handle)
        with gate.changing(handle, weight.CUSTOM):
            custom.write(handle.get(), key, value, is_float)
    else:
        raise reading.no_such_member(handle, struct, key)


def _write_known(gate: Gate, handle: Handle, struct: Any, prop: Any, step: Step, value: Any) -> Steps[None]:
    key = prop.identifier
    if key == "use_nodes" and value is True and (yield from _gets_nodes(gate, handle)):
        return
    if not policy.is_writable(struct, prop):
        if prop.type in ("ENUM", "BOOLEAN") and getattr(struct, key) == value:
            return  # Scripts spell out defaults.
        if key == "node_tree" and isinstance(struct, bpy.types.Scene):
            raise ToolError("Before Blender 5, set scene.use_nodes = true, and edit scene.node_tree.")
        reason = "is read-only" if prop.is_readonly else "may be read, but is closed to writing"
        is_custom = isinstance(struct, custom.HOLDERS) and not step.dotted
        advice = " A custom property needs another name." * is_custom
        if isinstance(struct, bpy.types.RigidBodyConstraint):
            advice = " A joint is made with its kind. With solid = false, its target collides with nothing."
        raise ToolError(f"{type(struct).__name__}.{key} {reason}.{advice}")
    for verb in checks.question(type(struct), key):
        if not handle.is_within_new and _is_replaced(gate, getattr(struct, key), value):
            yield from gate.approve(verb, handle.block)
    if prop.type == "POINTER" or not gate.is_prepared(handle):
        yield from gate.prepare(handle)
        struct = handle.get()
    _write_property(gate, handle, struct, prop, value)


def _is_replaced(gate: Gate, old: Any, new: Any) -> bool:
    return bool(old and not gate.made_here(old) and old != (new.get() if isinstance(new, Handle) else new))


def _gets_nodes(gate: Gate, handle: Handle) -> Steps[bool]:
    """Whether nothing is left to do for `use_nodes = true`, which means nothing any more in Blender 5."""
    if getattr(handle.get(), versions.own_name(handle.get(), "node_tree"), True) is None:
        yield from gate.prepare(handle)
        versions.give_tree(gate, handle)
        return True
    return bpy.app.version >= (5, 0)


def _write_property(gate: Gate, handle: Handle, struct: Any, prop: Any, given: Any) -> None:
    name = prop.identifier
    value = _accepted(gate, handle, struct, prop, given)
    if name == "show_viewport" and isinstance(struct, bpy.types.Modifier):
        gate.weight.trial.drop(struct)
    if name == "name" and isinstance(struct, bpy.types.VertexGroup):
        gate.edit.journal.checkpoint(handle.block.data)
    around = drivers.around(handle)
    # A name is also in the paths of keyframes and drivers.
    whole = name == "name" and handle.parent is not None
    is_measure = prop.type == "FLOAT" and isinstance(struct, bpy.types.Modifier)
    with gate.changing(handle, name, whole, resizes=not is_measure):
        for check in checks.before(type(struct), name):
            value = check(gate, handle, struct, value)
        with drivers.changing(gate, around, struct, name) if around else nullcontext():
            _assign(struct, name, value)
        if name == "name":
            gate.listed.clear()
            handle.renamed(struct.name)
        if isinstance(struct, bpy.types.FModifier):
            actions.require_bounded(gate, handle)
        if name == "action":
            actions.choose_slot(struct)
        if not (isinstance(value, values.SEQUENCES) or around in gate.expressions):
            _compare(gate, handle, name, value, getattr(struct, name))
    if name == "name" and isinstance(struct, bpy.types.BoneCollection):
        # They are known by their names alone, and another may take the old one.
        gate.edit.journal.seal()
    if name == "link" or (name == "type" and handle.parent is None):
        # Only now does a slot show its other material, or a light the properties of its new type.
        gate.edit.journal.seal()
    if prop.type == "POINTER":
        gate.pointers_changed()
        rna.offer_path(value)
    if isinstance(struct, bpy.types.Object) and name == "name":
        gate.edit.touch(struct)


def _accepted(gate: Gate, handle: Handle, struct: Any, prop: Any, given: Any) -> Any:
    name, is_array = prop.identifier, getattr(prop, "is_array", False)
    old = getattr(struct, name)
    value = values.accepted(prop, given, len(old) if is_array else 0)
    if name == "name" and not value:
        raise ToolError("A name cannot be empty.")
    if type(value) is int and value > prop.soft_max and policy.is_simulation(type(struct)):
        raise ToolError(f"A script may set {name} to at most {prop.soft_max:,}.")
    if type(old) in (int, float) and not values.is_in_range(prop, old):
        gate.require_own(handle, f"A change to {name}, whose present value Blender would not take again,")
    if isinstance(value, bpy_struct):
        _require_fitting(struct, value)
    return value


def _assign(struct: Any, name: str, value: Any) -> None:
    try:
        setattr(struct, name, value)
    except (AttributeError, RuntimeError, TypeError, ValueError) as error:
        # For a choice, Blender's message lists the ones that there are at present.
        reason = str(error).removeprefix("bpy_struct: item.attr = val: ").strip()
        raise ToolError(f"Blender refused this {name}: {reason[:900]}") from None


def _compare(gate: Gate, handle: Handle, name: str, wanted: Any, now: Any) -> None:
    """Blender clamps or ignores a value in silence."""
    if now == wanted or (isinstance(now, float) and math.isclose(now, wanted, rel_tol=1e-4, abs_tol=1e-6)):
        return
    if isinstance(wanted, bpy_struct):
        raise ToolError(f"Blender does not take {quote(getattr(wanted, 'name', ''))} as {handle}.{name}.")
    gate.edit.note(f"Blender made {handle}.{name} {values.shown(now)}, not {values.shown(wanted)}.")


def _require_fitting(struct: Any, target: Any) -> None:
    if not isinstance(target, ID):
        if target.id_data not in (struct.id_data, getattr(struct, "action", None)) or target == struct:
            raise ToolError(f"That must be another {type(target).__name__} of the same data-block.")
    elif target.is_embedded_data and not isinstance(struct, bpy.types.DriverTarget):
        raise ToolError(f"{quote(target.name)} is part of another data-block, and cannot be used here.")


def _write_to_list(gate: Gate, handle: Handle, key: str | int, value: Any) -> Steps[None]:
    if handle.step == "objects" and handle.part == "view_layers" and key == "active":
        members.make_active(gate, handle, value)
    elif key == "active" and handle.step in _WITH_ACTIVE:
        yield from gate.prepare(handle)
        item = values.require(value, bpy_struct)
        if item not in handle.get()[:]:
            raise ToolError(f"That is no item of {handle}.")
        with gate.changing(handle):
            handle.get().active = item
    elif key == "active_color" and handle.step in ("color_attributes", "attributes"):
        yield from gate.prepare(handle)
        with gate.changing(handle):
            handle.get().active_color = values.require(value, bpy.types.Attribute)
    elif handle.step == "materials" and isinstance(key, int):
        if reading.read(gate, handle, Step(key, False)) and _is_replaced(gate, handle.get()[key], value):
            yield from gate.approve("Replace the material of", handle.block)
        yield from gate.prepare(handle)
        reading.read(gate, handle, Step(key, False))
        material = None if value is None else values.require(value, bpy.types.Material)
        with gate.changing(handle):
            handle.get()[key] = material
    else:
        raise ToolError(f"{quote(str(key))} of {handle} cannot be assigned. Use the list's methods.")
