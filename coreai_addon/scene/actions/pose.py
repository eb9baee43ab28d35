"""Posing bones, and keying poses."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import bpy
from mathutils import Euler, Quaternion, Vector
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.arguments import Arguments, Coordinate, Name
from ...tools.names import fold, quote, quote_all
from ..animation import clip_names, keyframes, nla
from ..animation.keyframes import Channel, Interpolation
from ..components import sync
from ..core import timeline
from ..core.edit import Edit
from ..core.space import Point, rounded
from ..core.timeline import Frame
from ..modelling.editing import access
from ..objects import transforms
from ..objects.transforms import NOTHING
from ..rigging import bones, ik, overrides, posing, tips
from .arguments import Targeted
from .keyframe import extend_timeline
from .toolset import world_command

Value = tuple[Channel, list[float]]


class BonePose(Arguments):
    bone: Name | None = Field(default=None, description=bones.MEANING)
    rx: Coordinate | None = Field(
        default=None,
        alias="fx",
        description="Degrees from its rest pose, about the character's axes. Those left out are 0.",
    )
    ry: Coordinate | None = Field(default=None, alias="fy")
    rz: Coordinate | None = Field(default=None, alias="fz")
    x: Coordinate | None = Field(default=None, description="Metres from where it rests, in the same axes.")
    y: Coordinate | None = None
    z: Coordinate | None = None
    scale: Annotated[float, Field(ge=0, le=1000)] | None = None
    aim: Point | None = Field(default=None, description="Or point the bone at [x, y, z] in the world.")
    look: Point | None = Field(default=None, description="Or turn a head or an eye to face [x, y, z].")
    reach: Point | None = Field(
        default=None, description="Or bend the limb until the bone's tail is at [x, y, z] in the world."
    )
    chain: int = Field(
        default=2, ge=1, le=255, description="How many bones reach bends, where there is no IK."
    )
    reset: bool = Field(default=False, description="Back to rest first. With no bone: all of them.")
    add: bool = Field(default=False, description="Angles, offsets and scale go on top of its present pose.")
    mirror: bool = Field(default=False, description="Give its pose, mirrored, to the bone on the other side.")

    @property
    def offset(self) -> tuple[float | None, float | None, float | None]:
        return self.x, self.y, self.z

    @property
    def angles(self) -> tuple[float | None, float | None, float | None]:
        return self.rx, self.ry, self.rz

    @property
    def moves(self) -> bool:
        return bool(
            self.model_fields_set & BonePose.model_fields.keys() - {"bone", "chain", "reset", "add", "mirror"}
        )

    @property
    def is_idle(self) -> bool:
        return not (self.moves or self.reset or self.mirror)


class Pose(BonePose, Targeted):
    bones: list[BonePose] = Field(default=[], max_length=1000, description="Several, with the fields above.")
    local: bool = Field(default=False, description="Use each bone's own axes, as Blender's fields do.")
    frame: Frame | None = Field(default=None, description="Key the pose at this frame.")
    animation: Name | None = Field(
        default=None, alias="animationName", description="The clip that the keys go into, made if need be."
    )
    interpolation: Interpolation = Field(default="smooth", description="From this key to the next.")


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
    In Pose Mode, bone is by default the user's selection. A frame alone keys bones as they are, only there.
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
        if arguments.animation:
            _open_clip(edit, rig, arguments.animation)
        changed: dict[Any, bool] = {}
        for channel, value in _all_values(arguments, edit, steps):
            is_same = channel.holds(value, frame)
            changed[channel.struct] = changed.get(channel.struct, False) or not is_same
            _note_baked(edit, channel, frame)
            _put(arguments, edit, channel, value)
        names = quote_all([bone.name for bone in changed], 6)
        if not any(changed.values()):
            return f"Nothing changed: {names} had that pose already."
        _note_overrides(arguments, edit, rig, [bone for bone, is_changed in changed.items() if is_changed])
        ending = _outcome(
            arguments, edit, rig, [(given, each) for given, bone in steps for each in _posed_by(given, bone)]
        )
    if rig.mode == "EDIT":
        edit.note("Edit Mode shows the armature at rest. The pose is seen once the user leaves it.")
    if frame is None:
        return f"Posed {names}.{ending}"
    extend_timeline(edit, frame)
    return f"Keyed {names} at frame {frame} of {quote(rig.animation_data.action.name)}.{ending}"


def _put(arguments: Pose, edit: Edit, channel: Channel, value: list[float]) -> None:
    frame, first = arguments.frame, edit.scene.frame_start
    if frame is not None and not channel.curves and frame > first:
        if arguments.is_idle and not arguments.bones:
            keyframes.insert(edit, channel, frame, keyframes.INTERPOLATIONS[arguments.interpolation])
            return
        if not edit.in_script:
            edit.note(
                f"A first key also keys the earlier pose at frame {first}, to make a motion. "
                "For one key alone, pose with no frame, and then give only a frame."
            )
    keyframes.put(edit, channel, value, frame, arguments.interpolation)


def _steps(arguments: Pose, rig: Any) -> list[tuple[BonePose, Any]]:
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
        channel
        for given, bone in _steps(arguments, rig)
        for posed in _posed_by(given, bone)
        for channel in posing.channels(posed)
    )
    curves = (curve for channel in channels for curve in channel.curves_in(clip.action, clip.slot))
    return any(keyframes.key_at(curve, arguments.frame) for curve in curves)


def _clip(rig: Any, name: str | None) -> nla.Clip | None:
    """Its clip of that name, or without one its active action."""
    if (animation := rig.animation_data) is None:
        return None
    strips = [strip for track in animation.nla_tracks for strip in track.strips] if name else []
    shown = clip_names.of(rig)
    for player in (each for each in (animation, *strips) if each.action):
        if not name or fold(name) in (fold(player.action.name), fold(shown[player.action])):
            return nla.Clip(player.action.name, rig, player.action, keyframes.slot_of(player))
    return None


def _open_clip(edit: Edit, rig: Any, name: str) -> None:
    """Make it the active action. What played before is kept, in a muted track."""
    clip = _clip(rig, name) or nla.Clip(name, rig, bpy.data.actions.new(name), None)
    if not (rig.animation_data and rig.animation_data.action == clip.action):
        nla.play(edit, clip, math.ceil(clip.action.frame_range[0]), loop=False)


def _all_values(arguments: Pose, edit: Edit, steps: list[tuple[BonePose, Any]]) -> Iterator[Value]:
    for given, bone in steps:
        yield from _values(arguments, edit, given, bone)
    # All are read before any is set, so that two sides which are both named swap their poses.
    mirrored = [
        (twin := _opposite(bone), posing.mirrored(bone, twin, _present(arguments, edit, bone)))
        for given, bone in steps
        if given.mirror
    ]
    for twin, (location, turn, scale) in mirrored:
        yield Channel(twin, "location"), list(location[:])
        yield _turned(arguments, twin, turn)
        yield Channel(twin, "scale"), list(scale[:])


def _posed_by(given: BonePose, bone: Any) -> list[Any]:
    if not given.mirror:
        return [bone]
    return [_opposite(bone), *([bone] if given.moves or given.reset else [])]


def _opposite(bone: Any) -> Any:
    return bone.id_data.pose.bones[bones.opposite(bone.id_data, bone.name)]


def _present(arguments: Pose, edit: Edit, bone: Any) -> posing.Basis:
    """At the current frame it is what the user sees, keyed or not."""
    frame = arguments.frame
    return posing.basis(bone, None if frame == edit.scene.frame_current else frame)


def _values(arguments: Pose, edit: Edit, given: BonePose, bone: Any) -> Iterator[Value]:
    """What to set, one at a time: each is set before the next is worked out."""
    space = edit.space
    if given.is_idle:
        yield from [(channel, channel.value) for channel in posing.channels(bone)]
    start = _present(arguments, edit, bone) if given.add and not given.reset else posing.REST
    if given.reset:
        yield Channel(bone, "location"), [0, 0, 0]
        yield Channel(bone, "scale"), [1, 1, 1]
        yield _turned(arguments, bone, Quaternion())
    if given.scale is not None:
        yield Channel(bone, "scale"), list((start.scale * given.scale)[:])
    if given.offset != NOTHING:
        if bone.bone.use_connect:
            raise ToolError(f"{quote(bone.name)} is joined to its parent's tail. Turn it, or use reach.")
        own = Vector([part or 0 for part in given.offset]) * space.metre
        offset = own if arguments.local else posing.own_offset(edit, bone, space.point_in(given.offset))
        yield Channel(bone, "location"), list((start.location + offset)[:])
    if given.angles != NOTHING:
        angles = [math.radians(angle or 0) for angle in given.angles]
        if arguments.frame is not None and max(map(abs, angles)) > math.pi:
            edit.note("A bone takes the shortest way between two keys. Key a long turn in steps below 180.")
        if arguments.local:
            turn = (
                start.turn
                @ Euler(angles, bone.rotation_mode if len(bone.rotation_mode) == 3 else "XYZ").to_quaternion()
            )
        else:
            turn = posing.own_turn(edit, bone, space.rotation_in(given.angles).to_quaternion()) @ start.turn
        yield _turned(arguments, bone, turn)
    if goal := given.aim or given.look or given.reach:
        with _at_frame(edit, arguments.frame):
            values = _towards(arguments, edit, given, bone, goal)
        yield from values


def _towards(arguments: Pose, edit: Edit, given: BonePose, bone: Any, goal: Point) -> list[Value]:
    point = edit.space.point_in(goal.parts, transforms.world_matrix(edit, bone.id_data) @ bone.tail)
    if given.aim:
        return [_turned(arguments, bone, posing.aiming(edit, bone, point))]
    if given.look:
        return [_turned(arguments, bone, posing.looking(edit, bone, point))]
    if control := _control(bone):
        return [(Channel(control, "location"), list(posing.location_at(edit, control, point)[:]))]
    line = bones.chain(bone, given.chain)
    return [_turned(arguments, *pair) for pair in zip(line, posing.reaching(edit, line, point), strict=True)]


def _turned(arguments: Pose, bone: Any, turn: Quaternion) -> Value:
    channel = posing.rotation_channel(bone)
    near = channel.value if arguments.frame is None else channel.value_at(arguments.frame)
    return channel, posing.rotation_value(bone, turn, near)


def _control(bone: Any) -> Any:
    """The bone to move so that `bone` reaches a point, if IK does the bending."""
    rig, solvers = bone.id_data, ik.solvers(bone.id_data)
    if any((each.target, each.subtarget) == (rig, bone.name) for each in solvers.values()):
        return bone
    if not (solver := solvers.get(bone.name) or (bone.parent and solvers.get(bone.parent.name))):
        return None
    if solver.target != rig or solver.subtarget not in rig.pose.bones:
        raise ToolError(f"IK makes {quote(bone.name)} follow {quote(solver.target.name)}. Move that.")
    return rig.pose.bones[solver.subtarget]


@contextmanager
def _at_frame(edit: Edit, frame: int | None) -> Iterator[None]:
    if frame in (None, edit.scene.frame_current):
        edit.view_layer.update()
        yield
        return
    with timeline.keeping_frame(edit.scene):
        edit.scene.frame_set(frame)
        yield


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


def _outcome(arguments: Pose, edit: Edit, rig: Any, steps: list[tuple[BonePose, Any]]) -> str:
    """Where a few bones end up. A script is not told, and so saves the scene's update."""
    if edit.in_script or len(steps) > 8:
        return ""
    with _at_frame(edit, arguments.frame):
        world, solvers = transforms.world_matrix(edit, rig), ik.solvers(rig)
        tails = {bone.name: world @ bone.matrix @ tips.of(bone) for _, bone in steps}
        for goal, bone in ((given.reach, bone) for given, bone in steps if given.reach and not given.mirror):
            control = _control(bone)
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
    return f" Tails in the world: {', '.join(places)}."
