"""Joining two rigid bodies."""

from typing import Any, Literal

from bpy.types import Object
from mathutils import Vector
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.arguments import Name
from ...tools.names import quote
from ..components import catalog, colliders, sync
from ..components.rigidbody import RIGIDBODY
from ..core import name_index
from ..core.edit import Edit
from ..core.space import Point
from ..objects import component_state, transforms
from ..physics import bodies
from ..physics import world as physics_world
from ..spatial import contact
from ..spatial.scene_index import SceneIndex
from .rearrange import Paired
from .toolset import world_command

# In metres.
_SLACK = 0.002
# With Blender's 10, a chain stretches under a heavy load.
_ITERATIONS = 200
# Blender's own springs and motors begin switched off, and its generic joint holds nothing.
_SETTINGS: dict[str, dict[str, Any]] = {
    "spring": {"type": "GENERIC_SPRING"}
    | {f"use_spring_{turn}{axis}": True for turn in ("", "ang_") for axis in "xyz"},
    "generic": {"type": "GENERIC"}
    | {f"use_limit_lin_{axis}": True for axis in "xyz"}
    | {f"limit_lin_{axis}_{end}": 0 for axis in "xyz" for end in ("lower", "upper")},
    "motor": {"type": "MOTOR", "use_motor_ang": True},
}


class Joint(Paired):
    kind: Literal["hinge", "point", "fixed", "slider", "piston", "spring", "motor", "generic"] = Field(
        default="point",
        description="point swings any way, as a chain's link does. A motor turns what a hinge holds. "
        "generic is a point whose turns can be limited, as a chain's twist.",
    )
    at: Point | None = Field(default=None, description="The pivot, in the world. Default: the reference's.")
    axis: Literal["x", "y", "z"] = Field(default="y", description="What it turns about, or slides along.")
    solid: bool = Field(
        default=True, description="false: the target collides with nothing, as for a chain's links."
    )
    new_name: Name | None = Field(default=None, description="For the joint's empty.")


@world_command.action(
    "joint",
    group="physics",
    measures=True,
    sample={"targetName": "Chair", "reference": "Table", "kind": "hinge"},
)
def joint(arguments: Joint, edit: Edit) -> Steps[str]:
    """Hang a rigid body from another object by a physics joint: a pendulum, a door's hinge, a chain.

    The target gets a rigidbody. The reference stands still unless it has one. The two still collide, so
    leave a gap, or give solid: false. The joint is an empty: destroy it to part them. In Lua, its
    rigid_body_constraint has limits, stiffness, a motor's speed and breaking.
    """
    obj, reference = map(edit.touch, arguments.both(edit))
    if not bodies.is_dynamic(bodies.body(edit, obj)):
        yield from RIGIDBODY.apply(edit, obj, {"isKinematic": False})
    if not bodies.body(edit, reference):
        yield from catalog.named("boxcollider").apply(edit, reference, {})
    if not arguments.solid:
        told = dict(edit.notes)
        yield from colliders.remove(edit, obj)
        edit.notes = told
    _note_overlap(edit, obj, reference)
    yield from physics_world.unbake(edit)
    yield from sync.settle(edit)
    ends = [bodies.body_object(edit, each) for each in (reference, obj)]
    if not all(physics_world.is_member(edit, end) for end in ends):
        raise ToolError("A part of a moving body cannot have a joint of its own. Name that body.")
    pivot = transforms.world_matrix(edit, reference).to_translation()
    empty: Any = edit.new_object(arguments.new_name or f"{obj.name} to {reference.name}", None)
    empty.location = edit.space.point_in(arguments.at.parts) if arguments.at else pivot
    axis = Vector(edit.space.swap(*(float(name == arguments.axis) for name in "xyz")))
    # A hinge turns about its empty's Z. The others use its X.
    aim = axis.to_track_quat("Z", "Y") if arguments.kind == "hinge" else axis.to_track_quat("X", "Z")
    empty.rotation_euler, empty.empty_display_size = aim.to_euler(), 0.2 * edit.space.metre
    empty.matrix_world = empty.matrix_basis
    constraint = physics_world.join_constraint(edit, empty)
    name_index.add(edit.scene, empty)
    constraint.object1, constraint.object2 = ends
    constraint.use_override_solver_iterations, constraint.solver_iterations = True, _ITERATIONS
    for attribute, value in _SETTINGS.get(arguments.kind, {"type": arguments.kind.upper()}).items():
        setattr(constraint, attribute, value)
    edit.relations.pointers_changed()
    edit.touch(obj)
    return f"{quote(obj.name)} hangs from {quote(reference.name)} by the joint {quote(empty.name)}."


def _note_overlap(edit: Edit, obj: Object, reference: Object) -> None:
    if any(component_state.read(each).collider == "removed" for each in (obj, reference)):
        return
    index = SceneIndex.of(edit)
    if contact.boxes_meet(index.whole(obj), index.whole(reference), -_SLACK * index.metre):
        edit.note("Bodies that overlap push each other apart, also when joined. Give one solid: false.")
