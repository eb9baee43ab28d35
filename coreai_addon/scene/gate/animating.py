"""Keyframes and drivers, which bpy's Python layer adds to every struct."""

import re
from typing import Any

import bpy

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote, quote_all
from ..animation import keyframes
from . import custom, paths, policy, values
from .guard import DRIVER, Gate, require_animatable
from .handles import Handle

_LAST_FRAME = 1_000_000
_OPTIONS = ("INSERTKEY_NEEDED", "INSERTKEY_VISUAL", "INSERTKEY_REPLACE", "INSERTKEY_CYCLE_AWARE")


def keep_animated(gate: Gate, owner: Any, holder: Any, path: str) -> None:
    """Let animation govern `path` of `holder`, which is `owner`, its node tree or its shape keys."""
    require_animatable(path)
    prefix = "" if holder == owner else "shape_keys." if isinstance(holder, bpy.types.Key) else "node_tree."
    gate.edit.journal.keep(owner, prefix.rstrip(".") + path if path.startswith("[") else prefix + path)
    if isinstance(owner, bpy.types.Object) and re.fullmatch("hide_(viewport|select)", path):
        gate.edit.journal.keep_layer_state(owner)


def keyframe_insert(
    gate: Gate,
    handle: Handle,
    data_path: Any,
    index: Any = -1,
    frame: Any = None,
    group: Any = None,
    options: Any = (),
) -> Steps[bool]:
    handle, path = yield from _channel(gate, handle, data_path, index)
    holder, named = handle.get().id_data, {"group": values.text(group)} if group else {}
    frame = _frame(gate, frame)
    if not isinstance(options, list | tuple) or not all(option in _OPTIONS for option in options):
        raise ToolError(f"options takes a list of {quote_all(_OPTIONS)}.")
    with gate.changing(handle, whole=True):
        keep_animated(gate, handle.block, holder, path)
        gate.edit.journal.checkpoint(keyframes.own_action(gate.edit, holder, handle.block))
        is_set = holder.keyframe_insert(path, index=index, frame=frame, options=set(options), **named)
        if not (is_set or options):
            raise ToolError(f"Blender set no keyframe on {path}. It may be locked, or have a driver.")
    return bool(is_set)


def keyframe_delete(
    gate: Gate, handle: Handle, data_path: Any, index: Any = -1, frame: Any = None
) -> Steps[bool]:
    yield from gate.approve("Remove keyframes of", handle.block)
    handle, path = yield from _channel(gate, handle, data_path, index)
    holder = handle.get().id_data
    if not (holder.animation_data and holder.animation_data.action):
        raise ToolError(f"{handle} has no keyframes.")
    with gate.changing(handle, whole=True):
        keep_animated(gate, handle.block, holder, path)
        gate.edit.journal.checkpoint(keyframes.own_action(gate.edit, holder, handle.block))
        return bool(holder.keyframe_delete(path, index=index, frame=_frame(gate, frame)))


def driver_add(gate: Gate, handle: Handle, path: Any, index: Any = -1) -> Steps[Any]:
    handle, path = yield from _channel(gate, handle, path, index)
    holder = handle.get().id_data
    with gate.changing(handle, DRIVER, whole=True):
        keep_animated(gate, handle.block, holder, path)
        keyframes.animation_of(gate.edit, holder, handle.block)
        return holder.driver_add(path, index)


def driver_remove(gate: Gate, handle: Handle, path: Any, index: Any = -1) -> Steps[bool]:
    yield from gate.approve("Remove a driver of", handle.block)
    handle, path = yield from _channel(gate, handle, path, index)
    holder = handle.get().id_data
    if not holder.animation_data:
        return False
    with gate.changing(handle, whole=True):
        keyframes.animation_of(gate.edit, holder, handle.block)
        removed = bool(holder.driver_remove(path, index))
    for outer in handle.outward():
        if (animation := outer.children.get("animation_data")) and "drivers" in animation.children:
            animation.children["drivers"].drop_removed()
    return removed


def _frame(gate: Gate, frame: Any) -> float:
    if frame is not None and not (values.is_number(frame) and abs(frame) <= _LAST_FRAME):
        raise ToolError(f"frame takes a number within {_LAST_FRAME:,} of 0, not {values.shown(frame)}.")
    return float(gate.edit.scene.frame_current if frame is None else frame)


def _channel(gate: Gate, handle: Handle, data_path: Any, index: Any) -> Steps[tuple[Handle, str]]:
    """The struct that has the property, and the property's path from its data-block."""
    found, name, size = animatable(gate, handle, data_path)
    if type(index) is not int or not -1 <= index < size:
        raise ToolError(f"index takes -1 for all, or 0 to {size - 1}. Give a frame as {{frame = 12}}.")
    yield from gate.prepare(found)
    struct = found.get()
    is_custom = name not in policy.properties(type(struct))
    return found, custom.path(struct, name) if is_custom else str(struct.path_from_id(name))


def animatable(gate: Gate, handle: Handle, data_path: Any) -> tuple[Handle, str, int]:
    """The struct that `data_path` leads to, its property's name and that one's size. Or a refusal."""
    *above, last = paths.parse(values.text(data_path))
    found = gate.follow(handle, above)
    if not isinstance(found, Handle) or not isinstance(struct := found.get(), bpy.types.bpy_struct):
        raise ToolError(f"{quote(data_path)} must end in a property. Give an axis as index.")
    value, name = gate.follow(found, [last]), str(last.key)
    prop = policy.properties(type(struct)).get(name)
    if found.ref != handle.ref:
        raise ToolError(f"{quote(data_path)} leads into another data-block. Call this on that one.")
    if not hasattr(struct.id_data, "animation_data"):
        raise ToolError(f"A {type(struct.id_data).__name__} cannot be animated.")
    is_custom = prop is None and custom.has(struct, name) and not isinstance(value, str)
    if not (is_custom or (prop and prop.is_animatable and policy.is_writable(struct, prop))):
        raise ToolError(f"{quote(data_path)} cannot be animated by a script.")
    # A choice may be one that is closed. A mesh's elements would change behind its checkpoint.
    if (prop and prop.type == "ENUM") or (
        isinstance(found.block, bpy.types.Mesh) and found.part != "shape_keys"
    ):
        raise ToolError(f"{quote(data_path)} cannot be animated by a script.")
    if prop and prop.type == "INT" and policy.is_simulation(type(struct)):
        raise ToolError(f"A script may not animate {name}, which governs how long a simulation takes.")
    if prop and type(value) in (int, float) and not values.is_in_range(prop, value):
        gate.require_own(found, f"Animating {name}, whose present value Blender would not take again,")
    return found, name, len(value) if isinstance(value, values.SEQUENCES) else 1
