"""The animations that an object can play: its action, its NLA strips, and the file's other actions."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Object

from ...tools.names import quote
from ..core.edit import Edit
from ..core.journal import has_freed_name
from ..core.view import SceneView
from ..objects import helper_objects
from . import clip_names, fcurves, keyframes, rest

_TRACK_PREFIX = "Play "


@dataclass(frozen=True)
class Clip:
    name: str
    # An object, or its shape keys.
    player: Any
    action: Any
    # None before Blender 4.4.
    slot: Any
    playing: bool = False


def players(view: SceneView, obj: Object) -> Iterator[Any]:
    """A character's animations are often on the armature under it, or on the one that deforms it."""
    for member in dict.fromkeys([*view.relations.family(obj), obj.find_armature()]):
        if member and not helper_objects.is_helper(member):
            yield member
            if shapes := getattr(member.data, "shape_keys", None):
                yield shapes


def own(view: SceneView, obj: Object) -> Iterator[Clip]:
    for player in players(view, obj):
        if (animation := player.animation_data) is None:
            continue
        if animation.action:
            yield Clip(animation.action.name, player, animation.action, keyframes.slot_of(animation), True)
        for track in animation.nla_tracks:
            for strip in (strip for strip in track.strips if strip.action):
                playing = animation.use_nla and not (track.mute or strip.mute)
                for name in _names(strip):
                    yield Clip(name, player, strip.action, keyframes.slot_of(strip), playing)


def _names(strip: Any) -> list[str]:
    """A strip keeps its name when it is given another action. The name then belongs to the first one."""
    own = strip.action.name
    is_left_over = strip.name != clip_names.unnumbered(own) and strip.name in bpy.data.actions
    return [own] if is_left_over else list(dict.fromkeys((strip.name, own)))


def fitting(view: SceneView, obj: Object, wanted: str | None = None) -> Iterator[Clip]:
    """The file's actions that animate what the object, or an armature of it, has.

    If one is called just `wanted`, the others are not looked at.
    """
    able = [obj, *(player for player in players(view, obj) if getattr(player, "pose", None))]
    for action in [named] if wanted and (named := bpy.data.actions.get(wanted)) else bpy.data.actions:
        found = (
            Clip(action.name, player, action, slot) for player in able for slot in _slots(action, player)
        )
        if not has_freed_name(action) and (clip := next(filter(_fits, found), None)):
            yield clip


def _slots(action: Any, player: Object) -> list[Any]:
    if not getattr(action, "layers", None):
        return [None] if getattr(action, "id_root", "OBJECT") in ("OBJECT", "UNSPECIFIED", "") else []
    slots = [slot for slot in action.slots if slot.target_id_type in ("OBJECT", "UNSPECIFIED")]
    return sorted(slots, key=lambda slot: slot.name_display != player.name)


def _fits(clip: Clip) -> bool:
    paths = {curve.data_path for curve in fcurves.curves(clip.action, clip.slot)}
    posed = {path for path in paths if path.startswith("pose.")}
    return any(keyframes.resolves(clip.player, path) for path in posed or paths)


def play(
    edit: Edit, clip: Clip, frame: int, loop: bool, speed: float = 1, repeats: int | None = None
) -> None:
    """Make `clip` the one thing that animates its player, from `frame` on."""
    paths = {curve.data_path for curve in fcurves.curves(clip.action, clip.slot)}
    for path in paths:
        edit.journal.keep(clip.player, path)
    animation = keyframes.animation_of(edit, clip.player)
    played = {path for path, cause in fcurves.animated_paths(clip.player).items() if cause == "keyframes"}
    stop(edit, clip.player)
    # A bone that only the clip before moved would stay bent.
    for struct, attribute, value in list(rest.values(clip.player, played - paths)):
        edit.journal.set(struct, attribute, value)
    first = clip.action.frame_range[0]
    # Imported clips begin at 0, and Blender's timeline at 1.
    if 0 <= frame - first <= 1 and not (loop or repeats) and speed == 1:
        keyframes.assign(animation, clip.action, clip.slot)
        return
    track = _track(clip.player, clip.action, clip.slot)
    _time(edit, track.strips[0], frame, loop, speed, repeats)
    track.strips[0].extrapolation, track.strips[0].blend_in = "HOLD", 0
    track.mute, animation.use_nla = False, True


def play_next(edit: Edit, clip: Clip, frame: int, loop: bool, speed: float, blend: float) -> None:
    """Let `clip` take over at `frame`, within `blend` frames, from what its player does until then."""
    for path in {curve.data_path for curve in fcurves.curves(clip.action, clip.slot)}:
        edit.journal.keep(clip.player, path)
    animation = keyframes.animation_of(edit, clip.player)
    if isinstance(clip.player, Object):
        edit.touch(clip.player)
    for track in animation.nla_tracks:
        track.mute |= not animation.use_nla
        if track.is_solo:
            track.is_solo = False
    if action := animation.action:
        # It lies over all tracks, and would hide the new one.
        edit.note(f"The keys of {quote(action.name)} go on playing, now from an NLA track.")
        track = _new_track(clip.player, action, keyframes.slot_of(animation))
        strip, track.mute = track.strips[0], False
        strip.frame_start_ui, strip.blend_type = action.frame_range[0], animation.action_blend_type
        strip.extrapolation = animation.action_extrapolation
        # Its curves may cycle or go on beyond their keys.
        strip.action_frame_end = max(strip.action_frame_end, frame + blend)
        keyframes.assign(animation, None, None)
    track = _new_track(clip.player, clip.action, clip.slot)
    strip = track.strips[0]
    _time(edit, strip, frame, loop, speed, None)
    strip.extrapolation, strip.blend_in = "HOLD_FORWARD", blend
    track.mute, animation.use_nla = False, True


def _time(edit: Edit, strip: Any, frame: int, loop: bool, speed: float, repeats: int | None) -> None:
    first, last = strip.action.frame_range
    if not repeats:
        repeats = math.ceil((edit.scene.frame_end - frame) * speed / max(last - first, 1)) if loop else 1
    strip.scale, strip.repeat, strip.frame_start_ui = 1 / speed, min(max(repeats, 1), 1000), frame


def stop(edit: Edit, player: Any) -> bool:
    """Hold the present pose, and say whether anything played. The action is kept in a muted track."""
    if player.animation_data is None:
        return False
    animation = keyframes.animation_of(edit, player)
    if isinstance(player, Object):
        edit.touch(player)
    tracks = [track for track in animation.nla_tracks if any(strip.action for strip in track.strips)]
    playing = [track for track in tracks if not track.mute]
    for track in tracks:
        if track.is_solo:
            track.is_solo = False
    for track in playing:
        track.mute = True
    if (action := animation.action) is None:
        return bool(playing)
    if all(strip.action != action for track in tracks for strip in track.strips):
        _track(player, action, keyframes.slot_of(animation))
    keyframes.assign(animation, None, None)
    return True


def _track(player: Any, action: Any, slot: Any) -> Any:
    """A track of ours that holds just this action. A new one is muted."""
    for track in player.animation_data.nla_tracks:
        if track.name.startswith(_TRACK_PREFIX) and [strip.action for strip in track.strips] == [action]:
            return track
    return _new_track(player, action, slot)


def _new_track(player: Any, action: Any, slot: Any) -> Any:
    """It is muted, and lies over the others."""
    tracks = player.animation_data.nla_tracks
    active = tracks.active and tracks.active.name
    track = tracks.new(prev=tracks[-1] if tracks else None)
    tracks.active = tracks[active] if active else track
    track.name, track.mute = _TRACK_PREFIX + action.name, True
    strip = track.strips.new(action.name, int(action.frame_range[0]), action)
    if slot is not None:
        strip.action_slot = slot
    return track
