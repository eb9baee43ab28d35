"""What `pose` is asked, and the values that this gives each bone's channels."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Annotated, Any

from mathutils import Euler, Quaternion, Vector
from pydantic import Field

from ...agent.errors import ToolError
from ...tools.arguments import Arguments, Coordinate, Name
from ...tools.names import quote
from ..animation.keyframes import Channel, Interpolation
from ..core import timeline
from ..core.edit import Edit
from ..core.space import Point
from ..core.timeline import Frame
from ..objects import transforms
from ..objects.transforms import NOTHING
from ..rigging import bones, ik, posing
from .arguments import Targeted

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


# A bone, with what is asked of it.
Step = tuple[BonePose, Any]


def earlier_poses(arguments: Pose, edit: Edit, steps: list[Step]) -> dict[str, posing.Basis]:
    """Of the bones that start from theirs. At the current frame it is what the user sees, keyed or not."""
    wanted = [*(bone for given, bone in steps if given.add), *(bone for _, bone in _mirrored(steps))]
    is_now = not wanted or arguments.frame in (None, edit.scene.frame_current)
    with nullcontext() if is_now else at_frame(edit, arguments.frame):
        return {bone.name: posing.basis(bone, None) for bone in wanted}


def unchanged_values(steps: list[Step]) -> list[Value]:
    """Of the bones that are to be keyed as they are."""
    kept = (bone for given, bone in steps if given.is_idle)
    return [(channel, channel.value) for bone in kept for channel in posing.channels(bone)]


def all_values(
    arguments: Pose, edit: Edit, steps: list[Step], earlier: dict[str, posing.Basis]
) -> Iterator[Value]:
    posed = set()
    for given, bone in steps:
        for channel, value in _values(arguments, edit, given, bone, earlier.get(bone.name, posing.REST)):
            posed.add(channel.struct.name)
            yield channel, value
    # All are read before any is set, so that two sides which are both named swap their poses.
    sources = {
        bone: posing.basis(bone, arguments.frame) if bone.name in posed else earlier[bone.name]
        for _, bone in _mirrored(steps)
    }
    for bone, basis in sources.items():
        twin = _opposite(bone)
        yield from _whole(arguments, twin, posing.mirrored(bone, twin, basis))


def _whole(arguments: Pose, bone: Any, basis: posing.Basis) -> Iterator[Value]:
    yield Channel(bone, "location"), list(basis.location[:])
    yield _turned(arguments, bone, basis.turn)
    yield Channel(bone, "scale"), list(basis.scale[:])


def _mirrored(steps: list[Step]) -> list[Step]:
    """The bones to mirror. Where IK bends one, its pose is that of the control and the pole too."""
    if not (named := [(given, bone) for given, bone in steps if given.mirror]):
        return []
    solvers = ik.solvers(named[0][1].id_data)
    return [(given, each) for given, bone in named for each in _with_controls(bone, solvers.get(bone.name))]


def _with_controls(bone: Any, solver: Any) -> list[Any]:
    rig = bone.id_data
    ends = ((solver.target, solver.subtarget), (solver.pole_target, solver.pole_subtarget)) if solver else ()
    return [bone, *(rig.pose.bones[name] for obj, name in ends if obj == rig and name in rig.pose.bones)]


def posed_by(steps: list[Step]) -> list[Step]:
    """With the bones that change in place of those that are named."""
    opposites = [(given, _opposite(bone)) for given, bone in _mirrored(steps)]
    return opposites + [
        (given, bone) for given, bone in steps if given.moves or given.reset or not given.mirror
    ]


def _opposite(bone: Any) -> Any:
    return bone.id_data.pose.bones[bones.opposite(bone.id_data, bone.name)]


def _values(
    arguments: Pose, edit: Edit, given: BonePose, bone: Any, earlier: posing.Basis
) -> Iterator[Value]:
    """What to set, one at a time: each is set before the next is worked out."""
    space = edit.space
    start = earlier if given.add and not given.reset else posing.REST
    if given.reset:
        yield from _whole(arguments, bone, posing.REST)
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
        with at_frame(edit, arguments.frame):
            values = _towards(arguments, edit, given, bone, goal)
        yield from values


def _towards(arguments: Pose, edit: Edit, given: BonePose, bone: Any, goal: Point) -> list[Value]:
    point = edit.space.point_in(goal.parts, transforms.world_matrix(edit, bone.id_data) @ bone.tail)
    if given.aim:
        return [_turned(arguments, bone, posing.aiming(edit, bone, point))]
    if given.look:
        return [_turned(arguments, bone, posing.looking(edit, bone, point))]
    if control := control_of(bone):
        return [(Channel(control, "location"), list(posing.location_at(edit, control, point)[:]))]
    line = bones.chain(bone, given.chain)
    return [_turned(arguments, *pair) for pair in zip(line, posing.reaching(edit, line, point), strict=True)]


def _turned(arguments: Pose, bone: Any, turn: Quaternion) -> Value:
    channel = posing.rotation_channel(bone)
    near = channel.value if arguments.frame is None else channel.value_at(arguments.frame)
    return channel, posing.rotation_value(bone, turn, near)


def control_of(bone: Any) -> Any:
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
def at_frame(edit: Edit, frame: int | None) -> Iterator[None]:
    if frame in (None, edit.scene.frame_current):
        edit.view_layer.update()
        yield
        return
    with timeline.keeping_frame(edit.scene):
        edit.scene.frame_set(frame)
        yield
