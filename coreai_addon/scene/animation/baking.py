"""Turns motion that Blender works out, by physics, constraints or drivers, into plain keyframes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Euler, Matrix, Quaternion

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote
from ..core import timeline
from ..core.edit import Edit
from ..objects import matrices
from . import fcurves, keyframes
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
# What rounding may leave between two poses: a share of the object's scale, and of its distance from 0.
_SLACK, _FAR_SLACK = 2e-3, 1e-4
_REPLACING = {"action_blend_type": "REPLACE", "action_influence": 1, "action_extrapolation": "HOLD"}


@dataclass
class Track:
    """An object's matrix at each keyed frame: in the world, and as its parent sees it."""

    obj: Any
    world: list[Matrix] = field(default_factory=list)
    local: list[Matrix] = field(default_factory=list)


def sample(edit: Edit, objects: Sequence[Object], first: int, frames: list[int]) -> Steps[list[Track]]:
    """Play from `first`, and note where the objects are at each of `frames`."""
    tracks = [Track(obj) for obj in objects]

    def read(_: int) -> None:
        for track in tracks:
            track.world.append(track.obj.matrix_world.copy())
        # Only now: measuring the space under a vertex or a path evaluates the scene without constraints.
        for track in tracks:
            track.local.append(matrices.parent_space(edit, track.obj).inverted_safe() @ track.world[-1])

    yield from _play(edit, first, frames, read, "Baking")
    return tracks


def require_same_motion(edit: Edit, tracks: Sequence[Track], first: int, frames: list[int]) -> Steps[None]:
    """Play the keys that were written, and refuse unless they put each object where it was."""

    def compare(place: int) -> None:
        now = [track.obj.matrix_world for track in tracks]
        for track, is_same in zip(tracks, _same([each.world[place] for each in tracks], now), strict=True):
            # Blender does not move what is hidden at this frame.
            if not (is_same or track.obj.hide_viewport):
                raise ToolError(
                    f"Keys would not repeat the motion of {quote(track.obj.name)} at frame {frames[place]}, "
                    f"so nothing was baked. {_cause(track, place)}"
                )

    yield from _play(edit, first, frames, compare, "Checking the keys")


def _play(edit: Edit, first: int, frames: list[int], visit: Callable[[int], None], doing: str) -> Steps[None]:
    """`visit` is given the place in `frames` of each that is reached."""
    places = {frame: place for place, frame in enumerate(frames)}
    with timeline.keeping_frame(edit.scene):
        for frame in range(first, frames[-1] + 1):
            edit.scene.frame_set(frame)
            if frame in places:
                visit(places[frame])
            yield f"{doing}: frame {frame} of {frames[-1]}"


def _same(wanted: Sequence[Matrix], found: Sequence[Matrix]) -> Any:
    """For each pair, whether they differ by no more than rounding does."""
    a, b = np.array(wanted), np.array(found)
    size = np.abs(a[:, :3, :3]).max(axis=(1, 2))
    gaps = np.abs(a - b)
    slack = _SLACK * size + _FAR_SLACK * np.abs(a[:, :3, 3]).max(axis=1)
    return (gaps[:, :3, :3].max(axis=(1, 2)) <= _SLACK * size + _STILL) & (
        gaps[:, :3, 3].max(axis=1) <= slack + _FAR_SLACK
    )


def _is_sheared(track: Sequence[Matrix]) -> bool:
    return not _same(track, [Matrix.LocRotScale(*matrix.decompose()) for matrix in track]).all()


def _cause(track: Track, place: int) -> str:
    obj = track.obj
    if _is_sheared([track.local[place]]):
        return (
            "It is skewed, which location, rotation and scale cannot hold. Give its parent, and what it "
            "follows, the same scale on all axes, or take it out of its parent."
        )
    if any(each.is_solo for each in obj.animation_data.nla_tracks):
        return "One of its NLA tracks plays solo, which silences new keys. Switch is_solo off."
    if _plays_nla(obj.animation_data):
        return "Its NLA strips would still move it. Mute those that key its delta transform."
    if any(curve.group and curve.group.mute for curve in Channel(obj, "location").curves):
        return "The channel group of its transform is muted. Switch its mute off."
    if obj.parent:
        return f"Bake its parent {quote(obj.parent.name)} in the same call, or take it out of that."
    return "Something other than its constraints, drivers and keys moves it."


def write(edit: Edit, frames: list[int], track: Track) -> None:
    """Key `track`, in place of all the constraints, drivers and keys that moved the object."""
    obj: Any = edit.touch(track.obj)
    obj.constraints.clear()
    animation = keyframes.animation_of(edit, obj)
    for driver in [each for each in animation.drivers if each.data_path in _TRANSFORM]:
        animation.drivers.remove(driver)
    for attribute in _TRANSFORM:
        keyframes.clear(edit, Channel(obj, attribute))
    _override_nla(edit, obj)
    _cancel_shear(edit, track)
    for attribute, value in _NO_DELTAS.items():
        edit.journal.set(obj, attribute, value)
    places, turns, scales = zip(*(matrix.decompose() for matrix in track.local), strict=True)
    rotation = _ROTATIONS.get(obj.rotation_mode, "rotation_euler")
    for attribute, rows in (("location", places), (rotation, _unbroken(obj, turns)), ("scale", scales)):
        channel, values = Channel(obj, attribute), np.array([row[:] for row in rows])
        keyframes.insert(edit, channel, frames[0], "LINEAR")
        for curve in channel.curves:
            _fill(curve, np.array(frames), values[:, curve.array_index])
        channel.show(edit, edit.scene.frame_current)
    matrices.moved(edit, obj)


def _plays_nla(animation: Any) -> bool:
    return bool(animation.use_nla and any(each.strips and not each.mute for each in animation.nla_tracks))


def _override_nla(edit: Edit, obj: Any) -> None:
    """The keys hold the whole motion, so they must replace that of the strips, and not blend with it."""
    animation = obj.animation_data
    blending = {name: value for name, value in _REPLACING.items() if getattr(animation, name) != value}
    playing = fcurves.curves(animation.action, keyframes.slot_of(animation))
    others = [curve.data_path for curve in playing if curve.data_path not in _TRANSFORM]
    if others and _plays_nla(animation) and blending.keys() - {"action_extrapolation"}:
        raise ToolError(
            f"The action of {quote(obj.name)} blends with its NLA strips, and also animates {others[0]}, "
            "which baked keys in it would change. Put that action into an NLA strip first."
        )
    for attribute, value in blending.items() if animation.nla_tracks else ():
        edit.journal.set(animation, attribute, value)


def _cancel_shear(edit: Edit, track: Track) -> None:
    """What turns freely under an unevenly scaled parent is skewed as that sees it, and keys hold no skew.

    The parent inverse can take the parent's scale away.
    """
    if track.obj.parent is None or not _is_sheared(track.local):
        return
    stretch = (track.world[0] @ track.local[0].inverted_safe()).to_3x3().to_4x4()
    if stretch.determinant() and not _is_sheared(evened := [stretch @ matrix for matrix in track.local]):
        track.local = evened
        inverse = track.obj.matrix_parent_inverse @ stretch.inverted()
        edit.journal.set(track.obj, "matrix_parent_inverse", inverse)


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
