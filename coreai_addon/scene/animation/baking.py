"""Turns motion that Blender works out, by physics, constraints or drivers, into plain keyframes."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Euler, Matrix, Quaternion

from ...agent.steps import Steps
from ..core import timeline
from ..core.edit import Edit
from ..objects import matrices
from . import keyframes
from .keyframes import Channel

_ROTATIONS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
_NO_DELTAS = {
    "delta_location": (0, 0, 0),
    "delta_rotation_euler": (0, 0, 0),
    "delta_rotation_quaternion": (1, 0, 0, 0),
    "delta_scale": (1, 1, 1),
}
_TRANSFORM = ("location", "rotation_euler", *_ROTATIONS.values(), "scale", *_NO_DELTAS)
_LINEAR = 1
# A key that differs by less than this from both of its neighbours is left out.
_STILL = 1e-6


def sample(edit: Edit, objects: Sequence[Object], first: int, frames: list[int]) -> Steps[list[list[Matrix]]]:
    """Play from `first`. Gives each object's matrix, as its parent sees it, at each of `frames`."""
    tracks: list[list[Matrix]] = [[] for _ in objects]
    wanted = set(frames)
    with timeline.keeping_frame(edit.scene):
        for frame in range(first, frames[-1] + 1):
            edit.scene.frame_set(frame)
            if frame in wanted:
                for obj, track in zip(objects, tracks, strict=True):
                    track.append(matrices.parent_space(edit, obj).inverted_safe() @ obj.matrix_world)
            yield f"Baking: frame {frame} of {frames[-1]}"
    return tracks


def write(edit: Edit, obj: Any, frames: list[int], track: list[Matrix]) -> None:
    """Key `track`, in place of all the constraints, drivers and keys that moved the object."""
    obj.constraints.clear()
    animation = keyframes.animation_of(edit, obj)
    for driver in [each for each in animation.drivers if each.data_path in _TRANSFORM]:
        animation.drivers.remove(driver)
    for attribute in _TRANSFORM:
        keyframes.clear(edit, Channel(obj, attribute))
    for attribute, value in _NO_DELTAS.items():
        edit.journal.set(obj, attribute, value)
    places, turns, scales = zip(*(matrix.decompose() for matrix in track), strict=True)
    rotation = _ROTATIONS.get(obj.rotation_mode, "rotation_euler")
    for attribute, rows in (("location", places), (rotation, _unbroken(obj, turns)), ("scale", scales)):
        channel, values = Channel(obj, attribute), np.array([row[:] for row in rows])
        keyframes.insert(edit, channel, frames[0], "LINEAR")
        for curve in channel.curves:
            _fill(curve, np.array(frames), values[:, curve.array_index])
        channel.show(edit, edit.scene.frame_current)
    matrices.moved(edit, obj)


def _unbroken(obj: Any, turns: Sequence[Quaternion]) -> list[Any]:
    """In the object's rotation mode, each the short way from the one before."""
    if obj.rotation_mode not in _ROTATIONS:
        eulers: list[Euler] = [obj.rotation_euler]
        for turn in turns:
            eulers.append(turn.to_euler(obj.rotation_mode, eulers[-1]))
        return eulers[1:]
    for before, turn in pairwise(turns):
        turn.make_compatible(before)
    return [turn if obj.rotation_mode == "QUATERNION" else (turn.angle, *turn.axis[:]) for turn in turns]


def _fill(curve: Any, frames: Any, values: Any) -> None:
    changes = np.abs(np.diff(values)) > _STILL
    kept = np.append(True, changes) | np.append(changes, np.ptp(values) > _STILL)
    points, count = curve.keyframe_points, int(kept.sum())
    for modifier in curve.modifiers[:]:
        curve.modifiers.remove(modifier)
    curve.mute, curve.extrapolation = False, "CONSTANT"
    points.clear()
    points.add(count)
    points.foreach_set("co", np.column_stack((frames, values))[kept].astype(np.float32).ravel())
    points.foreach_set("interpolation", [_LINEAR] * count)
    curve.update()
