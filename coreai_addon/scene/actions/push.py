"""Setting rigid bodies in motion."""

from bpy.types import Object
from mathutils import Vector
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.arguments import Coordinate
from ...tools.names import quote
from ..components.rigidbody import RIGIDBODY, stand_in_for_small
from ..core.edit import Edit
from ..core.space import Partial, Point
from ..core.timeline import Frame
from ..objects import component_state, mounting
from ..objects.component_state import Impulse
from ..physics import accuracy, bodies, ranges
from ..physics import world as physics_world
from .arguments import Targeted
from .toolset import world_command

_POSITIONAL = ("name", "fx", "fy", "fz")
# Of a body's diagonal: how far outside it a point may be.
_NEAR = 0.25


class Push(Targeted):
    fx: Coordinate | None = Field(default=None, description="Along the world's axes. A missing part is 0.")
    fy: Coordinate | None = None
    fz: Coordinate | None = None
    x: Coordinate | None = Field(default=None, description="x, y and z are the same as fx, fy and fz.")
    y: Coordinate | None = None
    z: Coordinate | None = None
    frame: Frame | None = Field(default=None, description="When. Default: the current frame.")

    @property
    def parts(self) -> Partial:
        """Some models fill in both spellings, the unused one with zeros."""
        usual, plain = (self.fx, self.fy, self.fz), (self.x, self.y, self.z)
        if any(usual) and any(plain) and usual != plain:
            raise ToolError("Give either fx, fy and fz, or x, y and z. They are the push, not its place.")
        return plain if any(plain) or usual == (None, None, None) else usual


class Force(Push):
    at: Point | None = Field(
        default=None,
        description="The point that is pushed, in the world as the body stands at the start. A missing part "
        'is its centre\'s, so `{"z": its top}` tips it over. Default: the centre, which turns nothing.',
    )


@world_command.action(
    "apply_force",
    group="physics",
    common=True,
    rare=("at",),
    hint="targetName, fx,fy,fz: impulse",
    lua={"apply_force": _POSITIONAL},
    sample={"targetName": "Chair", "fx": 3},
)
def apply_force(arguments: Force, edit: Edit) -> Steps[str]:
    """Give a rigid body an impulse in newton seconds: its velocity changes by that over its mass.

    Impulses at one frame add up, and add to a velocity that was set there before.
    """
    obj, frame, impulse = yield from _prepare(arguments, edit)
    earlier = component_state.read(obj).kicks.get(frame, Impulse())
    if arguments.at is None or not impulse.length:
        change: dict[str, object] = {"impulse": (Vector(earlier.impulse) + impulse)[:]}
    else:
        change = {"off_center": [*earlier.off_center, (_own_point(edit, obj, arguments.at)[:], impulse[:])]}
        accuracy.note_sluggish(edit, [obj])
    _store(edit, obj, frame, earlier.model_copy(update=change))
    gain = edit.space.point_out(impulse / bodies.body(edit, obj).mass)
    return f"{quote(obj.name)} gains {gain} m/s at frame {frame}, and moves as the frames play."


@world_command.action(
    "set_velocity",
    group="physics",
    common=True,
    hint="targetName, fx,fy,fz: m/s",
    lua={"set_velocity": _POSITIONAL},
    sample={"targetName": "Chair", "fz": 3},
)
def set_velocity(arguments: Push, edit: Edit) -> Steps[str]:
    """Give a rigid body a velocity in metres a second, in place of any earlier push at that frame."""
    obj, frame, velocity = yield from _prepare(arguments, edit)
    _store(edit, obj, frame, Impulse(velocity=velocity[:]))
    return (
        f"{quote(obj.name)} leaves frame {frame} at {edit.space.point_out(velocity)} m/s as the frames play."
    )


def _prepare(arguments: Push, edit: Edit) -> Steps[tuple[Object, int, Vector]]:
    obj, parts = edit.target(arguments.name), arguments.parts
    if parts == (None, None, None):
        raise ToolError("Give the direction and strength in fx, fy and fz.")
    body = bodies.body(edit, obj)
    if body is None or body.type != "ACTIVE":
        edit.note(f"{quote(obj.name)} had no rigidbody, so it was given one.")
        yield from stand_in_for_small(edit, [obj])
        yield from RIGIDBODY.ensure(edit, obj)
    elif body.kinematic and not body.id_data.animation_data:
        raise ToolError(
            f"{quote(obj.name)} is kinematic, so physics does not move it. Set isKinematic to 0 first."
        )
    yield from physics_world.unbake(edit)
    bodies.ensure(edit, obj)
    frame = edit.scene.frame_current if arguments.frame is None else arguments.frame
    frame = max(frame, physics_world.first_frame(edit.scene))
    if frame >= (last := ranges.reach_scene_end(edit)):
        raise ToolError(
            f"Physics ends at frame {last}, so a push at {frame} would not show. Give an earlier frame."
        )
    vector = edit.space.point_in(parts)
    if vector.y and component_state.read(obj).planar:
        edit.note("A rigidbody2d stays in its plane, so the part across it is dropped.")
        vector.y = 0
    return obj, frame, vector


def _own_point(edit: Edit, obj: Object, given: Point) -> Vector:
    """A point of the world in the object's own space, so that it goes with the object."""
    rest, (size, center) = mounting.rest_matrix(obj), bodies.extent(edit, obj)
    own = rest.inverted_safe() @ edit.space.point_in(given.parts, rest @ center)
    nearest = Vector([min(max(own[n], center[n] - size[n] / 2), center[n] + size[n] / 2) for n in range(3)])
    if (rest @ own - rest @ nearest).length > _NEAR * (rest.to_3x3() @ size).length:
        raise ToolError(
            f"at is not on {quote(obj.name)}. Give a point in the world, such as the nearest that is: "
            f"{edit.space.point_out(rest @ nearest)}."
        )
    return own


def _store(edit: Edit, obj: Object, frame: int, kick: Impulse) -> None:
    component_state.write(edit, obj, kicks=component_state.read(obj).kicks | {frame: kick})
