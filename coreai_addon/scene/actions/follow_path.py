"""Moving an object along a curve."""

from typing import Any

import bpy
from bpy.types import Object
from mathutils import Vector
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.arguments import Name
from ...tools.names import quote
from ..animation import keyframes, warnings
from ..animation.keyframes import Channel, Interpolation
from ..core import authorship, names_in_use, timeline
from ..core.edit import Edit
from ..core.timeline import Frame
from ..modelling import splines
from ..objects import matrices, transforms, uses
from ..objects.delete import delete
from ..rigging import constraints
from .arguments import Targeted
from .keyframe import extend_timeline, note_simulated
from .model import Triple
from .toolset import world_command

_FORWARD = {"Y": "FORWARD_Y", "NEGATIVE_Y": "TRACK_NEGATIVE_Y", "NEGATIVE_Z": "TRACK_NEGATIVE_Z"}


class FollowPath(Targeted):
    reference: Name | None = Field(default=None, description="A curve.")
    points: list[Triple] | None = Field(
        default=None,
        min_length=2,
        max_length=1000,
        description="Or [x, y, z] in the world, for a new smooth curve. End at the start for a circuit.",
    )
    start_frame: Frame | None = Field(default=None, description="Default: the scene's first.")
    end_frame: Frame | None = Field(default=None, description="Default: the scene's last.")
    seconds: float | None = Field(default=None, gt=0, le=10_000, description="In place of endFrame.")
    loop: bool = Field(
        default=False, description="Round a closed curve, so that the timeline loops seamlessly."
    )
    turn: bool = Field(default=True, description="It faces the way that it goes.")
    interpolation: Interpolation = Field(default="linear", description="smooth starts and stops gently.")


@world_command.action(
    "follow_path",
    group="relation",
    lua={"follow_path": ("name",)},
    sample={"targetName": "Chair", "points": [[0, 0, 0], [2, 1, 0], [4, 0, 0]], "seconds": 2},
)
def follow_path(arguments: FollowPath, edit: Edit) -> Steps[str]:
    """Animate an object or a camera along a curve, or along a smooth line through points.

    Its origin rides on the curve, and its own position and rotation become an offset from there. A camera
    can track something meanwhile. To stop it, remove its follow_path constraint.
    """
    obj = edit.find(arguments.name)
    if bool(arguments.reference) == bool(arguments.points):
        raise ToolError("Give the path either as a curve in reference, or as points.")
    first, last = _frames(arguments, edit)
    if constraints.find(obj, "FOLLOW_PATH", None):
        yield from edit.approve("Replace the path of", [obj])
    edit.touch(obj)
    old = constraints.find(obj, "FOLLOW_PATH", None)
    if old and not arguments.reference and _has_own_curve(edit, old):
        earlier, old.target = old.target, None
        edit.relations.pointers_changed()
        yield from delete(edit, [earlier])
        edit.touch(obj)
    curve: Any = (
        edit.find(arguments.reference, "reference") if arguments.reference else _curve(arguments, edit)
    )
    if old := constraints.find(obj, "FOLLOW_PATH", None):
        keyframes.clear(edit, Channel(old, "offset_factor"))
    follow = old or _add(edit, obj)
    constraints.point_at(edit, follow, curve, None)
    constraints.require_sound(obj, follow)
    if not _has_length(curve):
        raise ToolError(f"The curve {quote(curve.name)} has no length. Give it points that differ.")
    if arguments.loop and not curve.data.splines[0].use_cyclic_u:
        raise ToolError(f"A loop needs a closed curve, and {quote(curve.name)} is open. End it at its start.")
    follow.use_fixed_location, follow.use_curve_follow = True, arguments.turn
    follow.forward_axis, follow.up_axis = _FORWARD[constraints.front(edit, obj)], constraints.up(edit, obj)
    if not old:
        _put_on_path(edit, obj, arguments.turn)
    channel = Channel(follow, "offset_factor")
    for frame, share in ((first, 0.0), (last + arguments.loop, 1.0)):
        channel.set(edit, share)
        keyframes.insert(edit, channel, frame, keyframes.INTERPOLATIONS[arguments.interpolation])
    channel.show(edit, edit.scene.frame_current)
    extend_timeline(edit, last)
    return f"{quote(obj.name)} goes along {quote(curve.name)} from frame {first} to frame {last}."


def _frames(arguments: FollowPath, edit: Edit) -> tuple[int, int]:
    scene = edit.scene
    first = scene.frame_start if arguments.start_frame is None else arguments.start_frame
    last = scene.frame_end if arguments.end_frame is None else arguments.end_frame
    if arguments.seconds:
        if arguments.end_frame is not None:
            raise ToolError("Give endFrame or seconds, not both.")
        last = first + max(round(arguments.seconds * timeline.fps(scene)), 1)
    if last <= first:
        raise ToolError(f"It would start at frame {first} and end at {last}. Give a later endFrame.")
    return first, last


def _has_length(curve: Any) -> bool:
    """Of its first spline, which is the path. Blender gives one of equal points a length, by its handles."""
    splines = curve.data.splines[:1]
    return len({point.co[:3] for spline in splines for point in spline.bezier_points or spline.points}) > 1


def _add(edit: Edit, obj: Object) -> Any:
    follow = constraints.add(edit, obj, "FOLLOW_PATH")
    name = follow.name
    # The others, such as one that tracks, must start from where the path has put it.
    obj.constraints.move(len(obj.constraints) - 1, 0)
    return obj.constraints[name]


def _put_on_path(edit: Edit, obj: Object, turn: bool) -> None:
    """The constraint carries the object's whole transform, its parent's included, as a parent would."""
    outer = matrices.parent_space(edit, obj)
    if obj.parent:
        edit.note(f"Moving its parent {quote(obj.parent.name)} would take it off the path.")
    world = outer @ obj.matrix_basis
    world.translation = Vector()
    if turn:
        # One that was stood upright by a rotation, as imported models are, stays so.
        is_aimed = constraints.up(edit, obj) == "UP_Y"
        away = world.to_quaternion() if is_aimed else transforms.heading(world)
        world = away.inverted().to_matrix().to_4x4() @ world
    transforms.set_basis(edit, obj, outer.inverted_safe() @ world)
    warnings.note_animated(edit, obj, "location", "rotation")
    note_simulated(edit, obj)


def _has_own_curve(edit: Edit, follow: Any) -> bool:
    """Whether its curve was made for it here, has not been worked on since, and serves nothing else."""
    curve, owner = follow.target, follow.id_data
    return bool(
        curve
        and curve.name.startswith(names_in_use.helper_stem(owner.name, "Path"))
        and not (
            authorship.is_users_work(curve) or splines.has_surface(curve) or edit.relations.children(curve)
        )
        and [use.reference.struct for use in uses.of(edit, [curve])] == [follow]
    )


def _curve(arguments: FollowPath, edit: Edit) -> Object:
    points = [edit.space.point_in(point) for point in arguments.points or ()]
    is_circuit = len(points) > 3 and points[0] == points[-1]
    data: Any = bpy.data.curves.new(f"{arguments.name} Path", "CURVE")
    data.dimensions, data.twist_mode, data.resolution_u = "3D", "Z_UP", 24
    spline = data.splines.new("BEZIER")
    spline.use_cyclic_u = is_circuit
    # Blender's path starts at a circuit's last point.
    points = points[is_circuit:]
    spline.bezier_points.add(len(points) - 1)
    for point, place in zip(spline.bezier_points, points, strict=True):
        point.co = place
    for point in spline.bezier_points:
        point.handle_left_type = point.handle_right_type = "AUTO"
    return edit.new_object(names_in_use.for_helper(edit, arguments.name, "Path"), data)
