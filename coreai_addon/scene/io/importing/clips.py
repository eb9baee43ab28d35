"""Gives imported animations their own names and their true speed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import ID

from ...animation import fcurves
from ...animation.clip_names import unnumbered


def shelve_takes(made: Sequence[ID]) -> None:
    """Put each FBX take into a muted NLA track of its owner, as glTF's clips arrive.

    The importer leaves all but the first unowned, under the name "owner|take" or "owner|take|layer".
    """
    owners = {block.name: block for block in made if isinstance(block, bpy.types.Object | bpy.types.Key)}
    plain_names = {unnumbered(name) for name in owners}
    takes: defaultdict[Any, dict[Any, str]] = defaultdict(dict)
    for action in (block for block in made if isinstance(block, bpy.types.Action)):
        parts = action.name.split("|")
        if end := next((end for end in range(len(parts) - 1, 0, -1) if "|".join(parts[:end]) in owners), 0):
            rest = parts[end:]
            # Blender's own exporter starts a take's name with the object's.
            take = rest[1] if len(rest) > 1 and unnumbered(rest[0]) in plain_names else rest[0]
            takes[owners["|".join(parts[:end])]][action] = take
    unwanted: list[Any] = []
    for owner, actions in takes.items():
        # A take holds every object of the file, also those that never move.
        if getattr(owner, "pose", None) is None and _hold_still(list(actions), owner):
            unwanted += actions
            continue
        for action, take in actions.items():
            action.use_fake_user = False
            track = owner.animation_data_create().nla_tracks.new()
            track.name, track.mute = take, True
            strip = track.strips.new(take, int(action.frame_range[0]), action)
            if getattr(action, "slots", None):
                strip.action_slot = action.slots[0]
    bpy.data.batch_remove(unwanted)


def name(made: Sequence[ID]) -> None:
    """Call each action and strip as its track, which has the name that the clip has in the file."""
    for track in _tracks(made):
        for strip in track.strips:
            strip.name = track.name
            if strip.action and unnumbered(strip.action.name) != track.name:
                strip.action.name = track.name


def retime(made: Sequence[ID], factor: float, about: float) -> None:
    """Stretch all the new animation in time, from the frame `about`."""
    if abs(factor - 1) < 1e-6:
        return
    for block in made:
        if isinstance(block, bpy.types.Action):
            for curve in _curves(block):
                for part in ("co", "handle_left", "handle_right"):
                    points = _points(curve, part)
                    points[:, 0] = about + (points[:, 0] - about) * factor
                    curve.keyframe_points.foreach_set(part, points.ravel())
                curve.update()
        elif isinstance(block, bpy.types.CacheFile):
            block.override_frame = True
            driven: Any = block.driver_add("frame")
            driven.driver.expression = f"frame / {factor:.9f}"
    for track in _tracks(made):
        for strip in track.strips:
            strip.action_frame_start, strip.action_frame_end = strip.action.frame_range


def _tracks(made: Sequence[ID]) -> Iterator[Any]:
    for block in made:
        if animation := getattr(block, "animation_data", None):
            yield from animation.nla_tracks


def _curves(action: Any) -> Iterator[Any]:
    for slot in action.slots if getattr(action, "layers", None) else [None]:
        yield from fcurves.curves(action, slot)


def _points(curve: Any, part: str) -> Any:
    points = np.empty(len(curve.keyframe_points) * 2, np.float32)
    curve.keyframe_points.foreach_get(part, points)
    return points.reshape(-1, 2)


def _hold_still(actions: list[Any], owner: Any) -> bool:
    """Whether the actions only ever give `owner` the values that it has."""
    for curve in (curve for action in actions for curve in _curves(action)):
        value = np.ravel(owner.path_resolve(curve.data_path))[curve.array_index]
        if not np.allclose(_points(curve, "co")[:, 1], value, atol=1e-5):
            return False
    return True
