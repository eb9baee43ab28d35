"""Recorded motion, as actions on the plain scene's objects."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from . import plain_scene
from .hierarchy import Hierarchy, Node, states
from .motion import Motion
from .parts import Array, Part
from .snapshots import Snapshots

# An RNA path, with a row of values for each frame, or one row.
Channels = dict[str, Array]
_LINEAR = 1


@dataclass(eq=False)
class Clip:
    motion: Motion
    # By the object or the shape keys that they move.
    channels: dict[Any, Channels]
    # By their objects.
    snapshots: dict[Any, Snapshots]

    @property
    def name(self) -> str:
        return self.motion.name


def relevant(motions: Sequence[Motion], parts: Sequence[Part], asked: bool) -> list[Motion]:
    """Those of a file's parts, starting with what the scene plays: the timeline, or a clip that is equal."""
    members = set(parts)
    clips = [motion for motion in motions if motion.players & members]
    timeline = next((motion for motion in motions if not motion.players), None)
    if timeline is None or not timeline.changes(members):
        return clips
    if asked or not members.isdisjoint(timeline.snapshots):
        return [timeline, *clips]
    same = next((clip for clip in clips if _is_same(timeline, clip, members)), None)
    return [same or timeline, *(clip for clip in clips if clip is not same)]


def includes(timeline: Motion, clip: Motion) -> bool:
    """Whether the timeline plays the whole clip."""
    return bool(clip.frames[-1] <= timeline.frames[-1] and _is_same(timeline, clip, clip.players))


def of(hierarchy: Hierarchy, motion: Motion) -> Clip:
    channels = {}
    for node in hierarchy.nodes.values():
        part = node.part
        own = states(part, motion)[:, 16:]
        changes = part in motion.players or not np.allclose(own, part.state[16:], atol=1e-6)
        # A clip that only holds a pose is still a clip.
        holds = changes and not (part.bones or part.shape_keys or part.rig or node.bone)
        found = _placement(hierarchy, node, motion) if holds or hierarchy.moves(node, motion) else {}
        if changes and part.bones:
            found |= _pose(hierarchy, node, motion)
        if found:
            channels[node.obj] = found
        if changes and part.shape_keys:
            keys = node.obj.data.shape_keys
            paths = (keys.key_blocks[name].path_from_id("value") for name in part.shape_keys)
            channels[keys] = {path: own[:, [place]] for place, path in enumerate(paths)}
    fitted = {
        node.obj: {place: plain_scene.fitted(node, data) for place, data in motion.snapshots[part].items()}
        for part, node in hierarchy.nodes.items()
        if motion.snapshots.get(part)
    }
    return Clip(motion, channels, fitted)


def as_they_stand(clips: Sequence[Clip]) -> dict[Any, Channels]:
    """The present value of every channel that one of the clips moves."""
    present: dict[Any, Channels] = {}
    for clip in clips:
        for block, channels in clip.channels.items():
            missing = channels.keys() - present.setdefault(block, {}).keys()
            present[block] |= {
                path: np.array(block.path_resolve(path), float).reshape(1, -1) for path in missing
            }
    return present


def show(channels: dict[Any, Channels], place: int) -> None:
    """Give everything the values of one frame, without any action."""
    for block, paths in channels.items():
        for path, rows in paths.items():
            inner, _, attribute = path.rpartition(".")
            row = rows[min(place, len(rows) - 1)]
            setattr(block.path_resolve(inner) if inner else block, attribute, row if len(row) > 1 else row[0])


def new_action(block: Any, name: str, channels: Channels, frames: Array) -> Any:
    action: Any = bpy.data.actions.new(name)
    if bpy.app.version >= (4, 4):
        slot = action.slots.new(block.id_type, block.name)
        curves = action.layers.new("Layer").strips.new().channelbag(slot, ensure=True).fcurves
    else:
        curves, action.id_root = action.fcurves, block.id_type
    for path, rows in channels.items():
        rows = np.broadcast_to(rows, (len(frames), rows.shape[1]))
        kept = _needed(rows)
        for index, values in enumerate(rows[kept].T):
            curve = curves.new(path, index=index)
            curve.keyframe_points.add(len(values))
            curve.keyframe_points.foreach_set("co", np.column_stack([frames[kept], values]).ravel())
            curve.keyframe_points.foreach_set("interpolation", [_LINEAR] * len(values))
            curve.update()
    return action


def hold(holder: Any, action: Any) -> None:
    """Give animation data or an NLA strip the action."""
    holder.action = action
    if getattr(action, "slots", None):
        holder.action_slot = action.slots[0]


def _is_same(timeline: Motion, clip: Motion, members: set[Part]) -> bool:
    if abs(clip.frames[0] - timeline.frames[0]) > 1:
        return False
    places = np.minimum(np.searchsorted(clip.frames, timeline.frames - 0.01), len(clip.frames) - 1)
    for part in (part for part in members if part in timeline.tracks or part in clip.tracks):
        theirs = clip.tracks[part][places] if part in clip.tracks else part.state
        if not np.allclose(states(part, timeline), theirs, atol=1e-4):
            return False
    return True


def _needed(rows: Array) -> Array:
    """A frame within a stretch in which nothing changes needs no key."""
    steps = np.abs(np.diff(rows, axis=0)).max(axis=1) > 1e-7
    return np.concatenate([[True], steps[:-1] | steps[1:], [True]])


def _placement(hierarchy: Hierarchy, node: Node, motion: Motion) -> Channels:
    return dict(_decomposed(hierarchy.local(node, motion), ""))


def _pose(hierarchy: Hierarchy, node: Node, motion: Motion) -> Channels:
    bases = hierarchy.bones(node, motion)
    channels: Channels = {}
    for place, name in enumerate(node.part.bones):
        channels.update(_decomposed(bases[:, place], f"{node.obj.pose.bones[name].path_from_id()}."))
    return channels


def _decomposed(matrices: Array, prefix: str) -> Iterator[tuple[str, Array]]:
    if np.allclose(matrices, matrices[0], atol=1e-6):
        matrices = matrices[:1]
    split = [Matrix(matrix).decompose() for matrix in matrices.tolist()]
    location, rotation, scale = (np.array([item[:] for item in kind]) for kind in zip(*split, strict=True))
    # A quaternion and its negative are one rotation, but the way between two is not.
    turns = np.where((rotation[1:] * rotation[:-1]).sum(axis=1) < 0, -1, 1)
    rotation[1:] *= np.cumprod(turns)[:, np.newaxis]
    for name, rows in (("location", location), ("rotation_quaternion", rotation), ("scale", scale)):
        yield prefix + name, rows[:1] if np.allclose(rows, rows[0], atol=1e-6) else rows
