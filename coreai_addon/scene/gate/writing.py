"""Writes one property, custom property or item of a list."""

import math
from typing import Any

import bpy
from bpy.types import ID, bpy_prop_collection, bpy_struct

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote
from . import checks, custom, members, policy, reading, values, weight
from .guard import Gate
from .handles import Handle
from .paths import Step

_WITH_ACTIVE = ("nodes", "modifiers", "constraints", "vertex_groups", "uv_layers", "bones")


def write(gate: Gate, handle: Any, step: Step, value: Any) -> Steps[None]:
    if not isinstance(handle, Handle) or handle.ref is None:
        raise ToolError(
            f"{quote(str(step.key))} cannot be assigned here. "
            "The active object is bpy.context.view_layer.objects.active, and new(...) makes data."
        )
    struct, key = handle.get(), step.key
    if isinstance(struct, bpy_prop_collection):
        yield from _write_to_list(gate, handle, key, value)
    elif isinstance(key, int):
        raise ToolError(f"{handle} is one {type(struct).__name__}, not a list.")
    elif prop := policy.properties(type(struct)).get(key):
        if key == "use_nodes" and value is True and getattr(struct, "node_tree", None) and struct.use_nodes:
            return
        if not policy.is_writable(struct, prop):
            reason = "is read-only" if prop.is_readonly else "may be read, but is closed to writing"
            raise ToolError(f"{type(struct).__name__}.{key} {reason}.")
        yield from gate.prepare(handle)
        _write_property(gate, handle, prop, value)
    elif custom.has(struct, key) or (isinstance(struct, custom.HOLDERS) and not step.dotted):
        yield from gate.prepare(handle)
        with gate.changing(handle, weight.CUSTOM):
            custom.write(handle.get(), key, value)
    else:
        raise reading.no_such_member(handle, struct, key)


def _write_property(gate: Gate, handle: Handle, prop: Any, given: Any) -> None:
    struct, name = handle.get(), prop.identifier
    old = getattr(struct, name)
    is_array = getattr(prop, "is_array", False)
    value = values.accepted(prop, given, len(old) if is_array else 0)
    if isinstance(value, bpy_struct):
        _require_fitting(struct, value)
    if name == "show_viewport" and isinstance(struct, bpy.types.Modifier):
        gate.weight.trial.drop(struct)
    if name == "name":
        gate.listed.clear()
    driver = _driver_around(handle)
    # A name is also in the paths of keyframes and drivers.
    with gate.changing(handle, name, whole=name == "name" and handle.parent is not None):
        for family in policy.lineage(type(struct)):
            if check := checks.BEFORE.get(f"{family}.{name}"):
                value = check(gate, handle, struct, value)
        _assign(struct, name, value)
        if driver:
            try:
                checks.check_driver(gate, struct, driver)
            except ToolError:
                # At once, or a window would evaluate it before the rollback.
                setattr(struct, name, old)
                raise
        if not is_array:
            _compare(gate, handle, name, value, getattr(struct, name))
    if name == "link" or (name == "type" and handle.parent is None):
        # Only now does a slot show its other material, or a light the properties of its new type.
        gate.edit.journal.seal()
    if prop.type == "POINTER":
        gate.edit.relations.pointers_changed()
    if isinstance(struct, bpy.types.Object) and name == "name":
        gate.edit.touch(struct)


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
        if target.id_data != struct.id_data or target == struct:
            raise ToolError(f"That must be another {type(target).__name__} of the same data-block.")
    elif target.is_embedded_data and not isinstance(struct, bpy.types.DriverTarget):
        raise ToolError(f"{quote(target.name)} is part of another data-block, and cannot be used here.")


def _driver_around(handle: Handle) -> Any:
    return next((outer.get() for outer in handle.outward() if outer.step == "driver"), None)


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
    elif handle.step == "materials" and isinstance(key, int):
        yield from gate.prepare(handle)
        reading.read(gate, handle, Step(key, False))
        material = None if value is None else values.require(value, bpy.types.Material)
        with gate.changing(handle):
            handle.get()[key] = material
    else:
        raise ToolError(f"{quote(str(key))} of {handle} cannot be assigned. Use the list's methods.")
