"""Actions and their curves. A curve may animate only what `keyframe_insert` may."""

from itertools import product
from typing import Any

import bpy

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote
from ..animation import keyframes
from ..core import animated
from . import paths, values
from .animating import animatable, keep_animated
from .guard import Gate, require_animatable
from .handles import Handle

_MOST_KEYFRAMES = 1_000_000


def all_curves(gate: Gate, action: Any) -> Any:
    """`action.fcurves`, which Blender 5 lacks: there, each slot of an action has a list of its own."""
    if not action.layers and gate.made_here(action):
        players = _players(gate, action)
        slot = action.slots.new(players[0][1].id_type if players else "OBJECT", action.name)
        action.layers.new("Layer").strips.new(type="KEYFRAME").channelbag(slot, ensure=True)
        for _, holder in players:
            with gate.changing(gate.handles.of_block(holder), whole=True):
                choose_slot(holder.animation_data)
    bags = [bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags]
    if len(bags) == 1 and (home := gate.handles.at_home(bags[0], None)):
        return home.attribute(bags[0], "fcurves")
    return [curve for bag in bags for curve in bag.fcurves]


def choose_slot(player: Any) -> None:
    """Without a slot, which Blender chooses only by a matching name, an action plays nothing."""
    if getattr(player, "action_suitable_slots", None) and player.action_slot is None:
        player.action_slot = player.action_suitable_slots[0]


def play(gate: Gate, holder: Any, near: Handle, action: Any) -> None:
    """Before `holder`, which is `near`'s data-block, its node tree or its shape keys, gets `action`."""
    for slot in getattr(action, "slots", [None]):
        for curve in animated.curves(action, slot):
            _govern(gate, near.block, holder, curve.data_path, is_checked=gate.made_here(action))
    gate.edit.journal.checkpoint(action)


def new_curve(
    gate: Gate,
    handle: Handle,
    data_path: Any,
    index: Any = 0,
    action_group: Any = "",
    group_name: Any = "",
) -> Steps[Any]:
    paths.parse(values.text(data_path))
    require_animatable(data_path)
    if type(index) is not int or not 0 <= index < 32:
        raise ToolError(f"index takes 0 for X, 1 for Y and so on, not {values.shown(index)}.")
    yield from gate.prepare(handle)
    if not (players := _players(gate, handle.block)):
        gate.require_own(handle, "Adding a curve to an action that nothing plays", "Assign it first.")
    with gate.changing(handle, whole=True):
        for owner, holder in players:
            _govern(gate, owner, holder, data_path, is_checked=True)
        keyword = "action_group" if handle.part == "fcurves" else "group_name"
        return handle.get().new(data_path, index=index, **{keyword: values.text(action_group or group_name)})


def ensure_curve(
    gate: Gate, handle: Handle, datablock: Any, data_path: Any, index: Any = 0, group_name: Any = ""
) -> Steps[Any]:
    """`fcurve_ensure_for_datablock`, on every version."""
    holder, action = values.require(datablock, bpy.types.ID), handle.get()
    if not holder.animation_data or holder.animation_data.action != action:
        raise ToolError(f"Assign {quote(action.name)} to the animation_data.action of {datablock} first.")
    curves = gate.follow(handle, paths.parse("fcurves"))
    for curve in animated.curves(action, keyframes.slot_of(holder.animation_data)):
        if (curve.data_path, curve.array_index) == (data_path, index):
            return curve
    if not isinstance(curves, Handle):
        raise ToolError(f"{quote(action.name)} has several slots, or none. Use keyframe_insert.")
    return (yield from new_curve(gate, curves, data_path, index, group_name))


def new_strip(gate: Gate, handle: Handle, given: dict[str, Any]) -> None:
    if given["action"] is None:
        raise ToolError("A strip needs an action.")
    play(gate, handle.get().id_data, handle, given["action"])


def more_keyframes(gate: Gate, handle: Handle, given: dict[str, Any]) -> None:
    if len(handle.get()) + given["count"] > _MOST_KEYFRAMES:
        raise ToolError(f"A curve may have at most {_MOST_KEYFRAMES:,} keyframes.")


def _govern(gate: Gate, owner: Any, holder: Any, path: str, is_checked: bool) -> None:
    if is_checked:
        # Blender's own path to a node modifier's input leads through structs that are closed.
        animatable(gate, gate.handles.of_block(holder, gate.handles.of_block(owner)), _input_by_name(path))
    keep_animated(gate, owner, holder, path)


def _input_by_name(path: str) -> str:
    modifier, found, name = path.removesuffix(".value").partition("].properties.inputs.")
    return f'{modifier}]["{name}"]' if found else path


def _players(gate: Gate, action: Any) -> list[tuple[Any, Any]]:
    """Each data-block that plays `action`, with itself, its node tree or its shape keys, whichever does."""
    found = []
    for user in bpy.data.user_map(subset=[action])[action] if action.users else ():  # type: ignore[call-arg]
        for holder in (user, getattr(user, "node_tree", None)):
            animation = getattr(holder, "animation_data", None)
            if animation and any(player.action == action for player in animated.players(animation)):
                found.append((user.user if isinstance(user, bpy.types.Key) else user, holder))
    return found


def require_bounded(gate: Gate, modifier: Handle) -> None:
    """Blender's exact boolean ends the process on a transform that is no number."""
    scene = gate.edit.scene
    curves = (found for outer in modifier.outward() if isinstance(found := outer.get(), bpy.types.FCurve))
    for curve, frame in product(curves, (scene.frame_start, scene.frame_current, scene.frame_end)):
        if not values.is_number(curve.evaluate(frame)):
            raise ToolError(
                f"With that, the curve's value at frame {frame} is too large to be a number. "
                "Use a lower order, or smaller coefficients."
            )
