"""Keyframes that move nothing, and simulations that stop before the timeline does."""

import math
from collections.abc import Iterator
from typing import Any

from ....agent.jsondata import JsonObject
from ....tools.names import quote
from ...animation import fcurves, keyframes
from ...physics import bodies, ranges
from .findings import Audit, Finding, Problem, setting

PROBLEMS: tuple[Problem, ...] = ("keys_ignored", "simulation_ends")
_MODES = {"rotation_euler": "XYZ", "rotation_quaternion": "QUATERNION", "rotation_axis_angle": "AXIS_ANGLE"}
_Cause = tuple[str, JsonObject | None]


def find(audit: Audit) -> Iterator[Finding | None]:
    if not audit.targets or any(bodies.body(audit.view, obj) for obj in audit.objects):
        yield from _early_ends(audit.scene, ranges.of_bodies(audit.scene))
    for obj in audit.objects:
        yield from _early_ends(audit.scene, ranges.of_object(obj))
        animation = obj.animation_data
        if animation and animation.action and not animation.use_tweak_mode:
            for detail, mend in _causes(audit.scene, obj):
                yield Finding("keys_ignored", obj.name, detail, mend)
        yield None


def _early_ends(scene: Any, simulations: Iterator[ranges.Simulation]) -> Iterator[Finding]:
    for each in simulations:
        if each.cache.frame_end < scene.frame_end:
            mend: JsonObject = {"action": "set_render", "endFrame": scene.frame_end}
            detail = f"{each.ending} The timeline runs to {scene.frame_end}."
            yield Finding(
                "simulation_ends", each.obj and each.obj.name, detail, mend if each.can_grow else None
            )


def _causes(scene: Any, obj: Any) -> Iterator[_Cause]:
    animation, name = obj.animation_data, quote(obj.animation_data.action.name)
    if getattr(animation, "action_slot", True) is None and animation.action.slots:
        yield f"It plays no slot of its action {name}.", None
    curves = fcurves.curves(animation.action, getattr(animation, "action_slot", None))
    if not (curves_that_vary := [curve for curve in curves if len(set(_values(curve))) > 1]):
        return
    playing = [curve for curve in curves_that_vary if not (curve.mute or (curve.group and curve.group.mute))]
    if not playing:
        yield f"All the curves of its action {name} are muted.", None
    elif all(_is_outside(curve, scene) for curve in playing):
        yield f"Its keys lie outside the frames {scene.frame_start} to {scene.frame_end}.", None
    if obj.type == "ARMATURE" and obj.data.pose_position == "REST":
        yield "It is in its rest position.", setting(obj.data, "armatures", "pose_position", "POSE")
    channels: dict[str, list[Any]] = {}
    for curve in playing:
        channels.setdefault(curve.data_path, []).append(curve)
    if lost := [path for path in channels if not keyframes.resolves(obj, path)]:
        yield f"It has keys on {quote(lost[0])}, which is not there any more.", None
    for path in [path for path in channels if path not in lost]:
        yield from _of_channel(obj, path, channels)


def _of_channel(obj: Any, path: str, channels: dict[str, list[Any]]) -> Iterator[_Cause]:
    inner, dot, name = path.rpartition(".")
    if name not in (*_MODES, "location", "scale") or (inner and not inner.startswith("pose.bones")):
        return
    mover = obj.path_resolve(inner) if inner else obj
    whose, what = f"The keys of {quote(mover.name)}", name.partition("_")[0]
    used = next((each for each, mode in _MODES.items() if mode == mover.rotation_mode), "rotation_euler")
    if what == "rotation" and name != used:
        if inner + dot + used not in channels:
            mend = setting(obj, "objects", f"{inner}{dot}rotation_mode", _MODES[name])
            yield f"{whose} are on {name}, but its rotation mode is {mover.rotation_mode}.", mend
    elif what != "scale" and not inner and _falls(obj):
        yield f"{whose} on {what} are overridden by its rigid body, which is not kinematic.", None
    else:
        for constraint in mover.constraints:
            if (
                constraint.enabled
                and constraint.influence == 1
                and all(_holds(constraint, what, curve, mover) for curve in channels[path])
                and constraint.path_from_id("influence") not in fcurves.animated_paths(obj)
            ):
                yield f"{whose} on {what} are overridden by the constraint {quote(constraint.name)}.", None


def _holds(constraint: Any, what: str, curve: Any, mover: Any) -> bool:
    """Whether the constraint leaves nothing of the curve."""
    axis = "xyzw"[curve.array_index]
    if constraint.type == f"LIMIT_{what.upper()}" and what != "rotation":
        # In any other space, the limits are not on the keys' own numbers.
        if constraint.owner_space != "LOCAL" and (mover.parent or mover != mover.id_data):
            return False
        low, high = (
            getattr(constraint, f"{end}_{axis}") if getattr(constraint, f"use_{end}_{axis}") else unlimited
            for end, unlimited in (("min", -math.inf), ("max", math.inf))
        )
        return len({min(max(value, low), high) for value in _values(curve)}) == 1
    if not constraint.is_valid or getattr(constraint, "mix_mode", "REPLACE") != "REPLACE":
        return False
    if constraint.type == f"COPY_{what.upper()}":
        axes = axis if what != "rotation" else "xyz"
        return not constraint.use_offset and all(getattr(constraint, f"use_{each}") for each in axes)
    return constraint.type == "COPY_TRANSFORMS" or (constraint.type, what) == ("TRACK_TO", "rotation")


def _values(curve: Any) -> list[float]:
    points = [0.0] * (2 * len(curve.keyframe_points))
    curve.keyframe_points.foreach_get("co", points)
    return points[1::2]


def _is_outside(curve: Any, scene: Any) -> bool:
    first, last = curve.range()
    ends = not curve.modifiers and curve.extrapolation == "CONSTANT"
    return bool(ends and (last <= scene.frame_start or first >= scene.frame_end))


def _falls(obj: Any) -> bool:
    body = obj.rigid_body
    is_dynamic = body and body.type == "ACTIVE" and not body.kinematic
    return bool(is_dynamic and "rigid_body.kinematic" not in fcurves.animated_paths(obj))
