"""Posing bones, and keying poses."""

import math
from itertools import chain
from typing import Any

import bpy

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import fold, quote, quote_all
from ..animation import clip_names, keyframes, nla
from ..animation.keyframes import Channel
from ..components import sync
from ..core import animated
from ..core.edit import Edit
from ..core.space import rounded
from ..modelling.editing import access
from ..objects import transforms
from ..objects.transforms import NOTHING
from ..rigging import bones, ik, overrides, posing, tips
from .keyframe import extend_timeline
from .pose_values import (
    BonePose,
    Pose,
    Step,
    all_values,
    at_frame,
    control_of,
    earlier_poses,
    posed_by,
    unchanged_values,
)
from .toolset import world_command


@world_command.action(
    "pose",
    group="rig",
    measures=True,
    hint="targetName, bone, fx, fy, fz, frame?",
    sample={"targetName": "Chair", "bone": "Hand", "fx": 40, "frame": 12},
)
def pose(arguments: Pose, edit: Edit) -> Steps[str]:
    """Turn, move or aim a character's bones, or make a limb reach a point. With a frame, it keys the pose.

    The axes are the world's as the character stands at rest, and turn with it: facing -Y, fx -40 swings a
    hanging leg forwards. A bone's first key also keys its present pose at the scene's first frame.
    In Pose Mode, bone is by default the user's selection. A frame alone keys bones as they are.
    That, or the current frame in Pose Mode, makes just the one key.
    """
    rig, frame = bones.armature_of(edit, edit.find(arguments.name)), arguments.frame
    if arguments.animation and frame is None:
        raise ToolError("animationName says where keys go, so give a frame too. play_animation plays a clip.")
    if _replaces_keys(arguments, rig):
        yield from edit.approve(f"Replace keys at frame {frame} of", [rig])
    if frame is not None:
        yield from sync.before_frame_change(edit)
    with access.object_mode(edit, [rig] if rig.mode == "EDIT" else []):
        steps = _steps(arguments, edit.touch(rig))
        kept, earlier = unchanged_values(steps), earlier_poses(arguments, edit, steps)
        if arguments.animation:
            _open_clip(edit, rig, arguments.animation)
        changed: dict[Any, bool] = {}
        for channel, value in chain(kept, all_values(arguments, edit, steps, earlier)):
            is_same = channel.holds(value, frame, arguments.interpolation)
            changed[channel.struct] = changed.get(channel.struct, False) or not is_same
            _note_baked(edit, channel, frame)
            _put(arguments, edit, channel, value)
        names = quote_all([bone.name for bone in changed], 6)
        if not any(changed.values()):
            return f"Nothing changed: {names} had that pose already."
        _note_overrides(arguments, edit, rig, [bone for bone, is_changed in changed.items() if is_changed])
        ending = _outcome(arguments, edit, rig, posed_by(steps))
    if rig.mode == "EDIT":
        edit.note("Edit Mode shows the armature at rest. The pose is seen once the user leaves it.")
    if frame is None:
        return f"Posed {names}.{ending}"
    extend_timeline(edit, frame)
    return f"Keyed {names} at frame {frame} of {quote(rig.animation_data.action.name)}.{ending}"


def _put(arguments: Pose, edit: Edit, channel: Channel, value: list[float]) -> None:
    frame, first = arguments.frame, edit.scene.frame_start
    if frame is not None and not channel.curves and frame > first:
        # One who is posing by hand, and asks for a key where they are, means that key alone.
        is_at_work = channel.struct.id_data.mode == "POSE" and frame == edit.scene.frame_current
        if is_at_work or (arguments.is_idle and not arguments.bones):
            channel.set(edit, value)
            keyframes.insert(edit, channel, frame, keyframes.INTERPOLATIONS[arguments.interpolation])
            return
        if not edit.in_script:
            edit.note(
                f"A first key also keys the earlier pose at frame {first}, to make a motion. "
                "For one key alone, pose with no frame, and then give only a frame."
            )
    keyframes.put(edit, channel, value, frame, arguments.interpolation)


def _steps(arguments: Pose, rig: Any) -> list[Step]:
    listed: list[BonePose] = (
        [arguments] if not arguments.is_idle or arguments.bone or not arguments.bones else []
    )
    listed += arguments.bones
    if arguments.frame is None and any(given.is_idle for given in listed):
        raise ToolError(
            "Say how to pose each bone: fx, fy, fz, x, y, z, scale, aim, look, reach, mirror or reset."
        )
    steps = []
    for given in listed:
        if (given.angles != NOTHING) + bool(given.aim) + bool(given.look) + bool(given.reach) > 1:
            raise ToolError("Give a bone only one of: angles, aim, look and reach.")
        is_all = given.reset and not (given.moves or given.mirror)
        if not (given.bone or is_all or rig.mode == "POSE"):
            raise ToolError(f"Name a bone. {quote(rig.name)} has {quote_all(rig.pose.bones.keys(), 24)}.")
        name = given.bone or ("*" if is_all else bones.SELECTED)
        steps += [(given, bone) for bone in bones.matching(rig, name)]
    return steps


def _replaces_keys(arguments: Pose, rig: Any) -> bool:
    if arguments.frame is None or rig.mode == "EDIT":
        return False
    if (clip := _clip(rig, arguments.animation)) is None:
        return False
    channels = (
        channel for _, posed in posed_by(_steps(arguments, rig)) for channel in posing.channels(posed)
    )
    curves = (curve for channel in channels for curve in channel.curves_in(clip.action, clip.slot))
    return any(keyframes.key_at(curve, arguments.frame) for curve in curves)


def _clip(rig: Any, name: str | None) -> nla.Clip | None:
    """Its clip of that name, or without one its active action."""
    if (animation := rig.animation_data) is None:
        return None
    players = animated.players(animation) if name else [animation]
    shown = clip_names.of(rig)
    for player in (each for each in players if each.action):
        if not name or fold(name) in (fold(player.action.name), fold(shown[player.action])):
            return nla.Clip(player.action.name, rig, player.action, keyframes.slot_of(player))
    return None


def _open_clip(edit: Edit, rig: Any, name: str) -> None:
    """Make it the active action. What played before is kept, in a muted track."""
    clip = _clip(rig, name) or nla.Clip(name, rig, bpy.data.actions.new(name), None)
    if not (rig.animation_data and rig.animation_data.action == clip.action):
        nla.play(edit, clip, math.ceil(clip.action.frame_range[0]), loop=False)


def _note_baked(edit: Edit, channel: Channel, frame: int | None) -> None:
    """Imported clips have a key at each frame."""
    if frame is not None and any(
        keyframes.key_at(curve, frame - 1) and keyframes.key_at(curve, frame + 1)
        for curve in channel.curves[:1]
    ):
        edit.note("This clip has keys at each frame, so the pose lasts for one. Give a new animationName.")


def _note_overrides(arguments: Pose, edit: Edit, rig: Any, posed: list[Any]) -> None:
    if rig.data.pose_position == "REST":
        edit.note("The armature is set to show its rest position, so no pose is seen.")
    known = overrides.of(edit, rig, is_keying=arguments.frame is not None)
    if bent := [bone.name for bone in posed if bone.name in known.controls and not arguments.reset]:
        control = known.controls[bent[0]]
        edit.note(f"IK overrides the turn of {quote_all(bent, 4)}. Use reach, or move {quote(control)}.")
    others = [
        bone.name for bone in posed if any(each.type != "IK" and each.enabled for each in bone.constraints)
    ]
    if others:
        edit.note(f"Constraints may override the pose of {quote_all(others, 4)}.")
    causes = {cause for bone in posed for cause in known.causes(bone)} if arguments.frame is None else set()
    if "drivers" in causes:
        edit.note("Drivers override some of these bones.")
    if "keyframes" in causes:
        edit.note(
            "Its animation overrides this when it next plays. Give a frame, or use stop_animation first."
        )


def _outcome(arguments: Pose, edit: Edit, rig: Any, steps: list[Step]) -> str:
    """Where a few bones end up. A script is not told, and so saves the scene's update."""
    if edit.in_script or len(steps) > 8:
        return ""
    with at_frame(edit, arguments.frame):
        world, solvers = transforms.world_matrix(edit, rig), ik.solvers(rig)
        tails = {bone.name: world @ bone.matrix @ tips.of(bone) for _, bone in steps}
        for goal, bone in ((given.reach, bone) for given, bone in steps if given.reach and not given.mirror):
            control = control_of(bone)
            ends = [
                rig.pose.bones[name]
                for name, each in solvers.items()
                if control and each.subtarget == control.name
            ]
            tip = world @ ends[-1].tail if ends else tails[bone.name]
            gap = (edit.space.point_in(goal.parts, tip) - tip).length / edit.space.metre
            if gap > 0.01:
                edit.note(f"The limb of {quote(bone.name)} falls {gap:.2f} m short of that point.")
    places = (f"{quote(name)} {rounded(edit.space.point_out(tail), 3)}" for name, tail in tails.items())
    what = "Ends, at the next joint or just past the last," if tips.point_across(rig) else "Tails"
    return f" {what} in the world: {', '.join(places)}."
