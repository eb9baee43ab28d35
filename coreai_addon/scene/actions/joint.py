"""Joining two rigid bodies."""

from typing import Any, Literal

from mathutils import Vector
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.arguments import Name
from ...tools.names import quote
from ..components import catalog, sync
from ..components.rigidbody import RIGIDBODY
from ..core import name_index
from ..core.edit import Edit
from ..core.space import Point
from ..objects import transforms
from ..physics import bodies
from ..physics import world as physics_world
from .rearrange import Paired
from .toolset import world_command


class Joint(Paired):
    kind: Literal["hinge", "point", "fixed", "slider"] = Field(
        default="point", description="point swings any way, as a ball joint or a chain's link does."
    )
    at: Point | None = Field(default=None, description="The pivot, in the world. Default: the reference's.")
    axis: Literal["x", "y", "z"] = Field(default="y", description="A hinge's, or what a slider goes along.")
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
    leave a gap between them. The joint is an empty with a rigid body constraint: destroy it to part them.
    """
    obj, reference = map(edit.touch, arguments.both(edit))
    if not bodies.is_dynamic(bodies.body(edit, obj)):
        yield from RIGIDBODY.apply(edit, obj, {"isKinematic": False})
    if not bodies.body(edit, reference):
        yield from catalog.named("boxcollider").apply(edit, reference, {})
    yield from physics_world.unbake(edit)
    yield from sync.settle(edit)
    ends = [bodies.body_object(edit, each) for each in (reference, obj)]
    if not all(physics_world.is_member(edit, end) for end in ends):
        raise ToolError("A part of a moving body cannot have a joint of its own. Name that body.")
    pivot = transforms.world_matrix(edit, reference).to_translation()
    empty: Any = edit.new_object(arguments.new_name or f"{obj.name} to {reference.name}", None)
    empty.location = edit.space.point_in(arguments.at.parts) if arguments.at else pivot
    axis = Vector(edit.space.swap(*(float(name == arguments.axis) for name in "xyz")))
    # A hinge turns about its empty's Z, and a slider goes along its X.
    aim = axis.to_track_quat("X", "Z") if arguments.kind == "slider" else axis.to_track_quat("Z", "Y")
    empty.rotation_euler, empty.empty_display_size = aim.to_euler(), 0.2 * edit.space.metre
    empty.matrix_world = empty.matrix_basis
    constraint = physics_world.join_constraint(edit, empty)
    name_index.add(edit.scene, empty)
    constraint.type, (constraint.object1, constraint.object2) = arguments.kind.upper(), ends
    edit.relations.pointers_changed()
    edit.touch(obj)
    return f"{quote(obj.name)} hangs from {quote(reference.name)} by the joint {quote(empty.name)}."
