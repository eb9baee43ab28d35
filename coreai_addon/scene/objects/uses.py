"""The uses that the rest of the file makes of objects: in drivers, nodes, particles, bones and all."""

from collections.abc import Collection, Iterator
from typing import Any, Literal, NamedTuple

import bpy
from bpy.types import ID, Constraint, DriverTarget, Modifier, NodeSocket, Object, Scene, World

from ...tools.names import quote
from ..core import references
from ..core.edit import Edit
from ..core.journal import has_freed_name
from ..core.references import Reference
from ..core.users import Users
from ..core.view import SceneView
from . import helper_objects

# What a use reads of its object. `numbers` are values before parents and constraints, such as a location.
Reading = Literal["position", "matrix", "numbers", "shape"]
_AIMING = ("TRACK_TO", "DAMPED_TRACK", "LOCKED_TRACK", "STRETCH_TO", "COPY_LOCATION", "LIMIT_DISTANCE")
_READING_SHAPE = (
    *("BOOLEAN", "SHRINKWRAP", "DATA_TRANSFER", "VERTEX_WEIGHT_PROXIMITY", "NODES", "PARTICLE_INSTANCE"),
    *("SURFACE_DEFORM", "MESH_DEFORM", "CURVE", "FOLLOW_PATH", "CLAMP_TO", "SPLINE_IK", "GEOMETRY_ATTRIBUTE"),
)
_ARRAY_SHAPES = ("start_cap", "end_cap", "curve")


class Use(NamedTuple):
    """Keep it for one step only: the wrapper of a removed modifier or node reads freed memory."""

    owner: Any
    reference: Reference

    @property
    def is_joint(self) -> bool:
        return isinstance(self.reference.struct, bpy.types.RigidBodyConstraint)

    @property
    def reads(self) -> Reading:
        struct, name = self.reference.struct, self.reference.name
        if isinstance(struct, DriverTarget):
            if struct.data_path or struct.transform_space != "WORLD_SPACE":
                return "numbers"
            return "position" if struct.transform_type.startswith("LOC") else "matrix"
        if isinstance(struct, Constraint | Modifier):
            kind = struct.type
            if kind in _READING_SHAPE or name in _ARRAY_SHAPES:
                return "shape"
            if getattr(struct, "target_space", "") == "LOCAL":
                return "numbers"
            return "position" if kind in _AIMING else "matrix"
        if name == "focus_object":
            return "position"
        return "matrix" if isinstance(struct, bpy.types.ShaderNode) else "shape"

    def __str__(self) -> str:
        struct, name = self.reference.struct, self.reference.name
        if isinstance(struct, DriverTarget):
            what = "a driver"
        elif isinstance(struct, Constraint | Modifier | bpy.types.Node | bpy.types.TimelineMarker):
            what = quote(struct.name)
        elif isinstance(struct, NodeSocket) and struct.node:
            what = quote(struct.node.name)
        else:
            what = "a joint" if self.is_joint else "an input" if name == "value" else f"the {name}"
        owner = self.owner.user if isinstance(self.owner, bpy.types.Key) else self.owner
        return f"{what} on {quote(owner.name)}"

    def point_at(self, edit: Edit, target: Object | None) -> None:
        struct, name = self.reference.struct, self.reference.name
        if self.reference.is_custom:
            edit.journal.checkpoint(self.owner)
            self.reference.point_at(target)
        else:
            with references.keeping_hook(struct):
                edit.journal.set(struct, name, target, self.owner)
        if target:
            edit.relations.pointers_changed()


def of(view: SceneView, objects: Collection[Object]) -> list[Use]:
    """Being a parent is no use. Nor is one by `objects` or by data that only they have."""
    inside = set(objects)
    owners = dict.fromkeys(owner for obj in objects for owner in view.relations.users(obj))
    found = [
        Use(owner, reference)
        for owner in owners
        if owner not in inside and _may_use(owner)
        for reference in references.within(owner)
        if reference.target in inside and not (reference.struct == owner and reference.name == "parent")
    ]
    return list(_from_outside(found, inside))


def _may_use(owner: ID) -> bool:
    if isinstance(owner, Object) and (helper_objects.is_helper(owner) or references.is_bare(owner)):
        return False
    return not (owner.library or has_freed_name(owner))


def _from_outside(found: list[Use], inside: set[Object]) -> Iterator[Use]:
    users, holders = Users(), (Object, Scene, World)
    for use in found:
        stands_alone = isinstance(use.owner, holders) or use.owner.use_fake_user
        if stands_alone or not inside.issuperset(users.nearest(use.owner, holders)):
            yield use
