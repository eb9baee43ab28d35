"""Moving a transform into a mesh, and moving an origin."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector
from pydantic import BeforeValidator, Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.arguments import Coordinate
from ...tools.names import quote, quote_all
from ..background.trial import Trial
from ..core import cost
from ..core.edit import Edit
from ..core.users import Users
from ..kit import meshes as kit_meshes
from ..kit import shifted
from ..modelling import splines
from ..modelling.editing import access, arrays, dependents, origins, shifts
from ..objects import hierarchy, transforms
from ..spatial.reader import Reader
from .arguments import mention
from .edit_mesh import one_or_more
from .mesh_cleanup import Meshes, members
from .toolset import world_command


class ApplyTransform(Meshes):
    channels: Annotated[list[Literal["location", "rotation", "scale"]], BeforeValidator(one_or_more)] = Field(
        default=["rotation", "scale"], min_length=1, description="By default, rotation and scale."
    )

    def meshes(self, edit: Edit) -> list[Object]:
        """With the curves and the empties of a group, since an imported model has its scale on its root."""
        if not (roots := self.found(edit)):
            return super().meshes(edit)
        found = [obj for obj in members(edit, roots) if origins.can_hold_transform(obj)]
        if left := [root.name for root in roots if not origins.can_hold_transform(root)]:
            why = (
                f"Only a mesh, a 3D curve or a plain empty can take its transform, and not {quote_all(left)}."
            )
            if not found:
                raise ToolError(why)
            edit.note(why)
        return found


@world_command.action(
    "apply_transform",
    group="mesh",
    hint="",
    lua={"apply_transform": ("names",)},
    sample={"targetName": "Chair", "channels": ["scale"]},
)
def apply_transform(arguments: ApplyTransform, edit: Edit) -> Steps[str]:
    """Move rotation and scale into the mesh, so that they read 0 and 1. Nothing moves, nor do children.

    A mirrored object's faces stay the right way out. For an empty, it is done to all that is under it.
    The result names what measures from it, such as a modifier or a scatter, and may look different.
    """
    channels = list(dict.fromkeys(arguments.channels))
    objects = yield from arguments.approved(edit, "Apply the transform of")
    trial = Trial(edit)
    changed = _rebase(edit, objects, channels, lambda obj: origins.clear(edit, obj, channels), trial)
    yield from trial.run()
    what = " and ".join(channels)
    return (
        f"Applied the {what} of {mention(changed)}." if changed else f"Nothing changed: no {what} to apply."
    )


class SetOrigin(Meshes):
    to: Literal["bottom", "center", "top", "cursor"] = Field(
        default="bottom", description="The middle of that part of its bounds, or the 3D cursor."
    )
    x: Coordinate | None = Field(default=None, description="A world coordinate, in place of that one.")
    y: Coordinate | None = None
    z: Coordinate | None = None

    def meshes(self, edit: Edit) -> list[Object]:
        """A group's pivot is its root, so its parts keep theirs."""
        roots = self.found(edit) or super().meshes(edit)
        if left := [root.name for root in roots if not origins.can_hold_transform(root)]:
            raise ToolError(
                f"Only a mesh, a 3D curve or a plain empty can have its origin moved, and not "
                f"{quote_all(left)}. join makes a mesh of text or a filled curve."
            )
        return roots


@world_command.action(
    "set_origin",
    group="mesh",
    hint="",
    lua={"set_origin": ("names", "to")},
    sample={"targetName": "Chair", "to": "bottom"},
)
def set_origin(arguments: SetOrigin, edit: Edit) -> Steps[str]:
    """Move the pivot of a mesh, a curve or a group to its base, its centre or a hinge. Nothing moves."""

    def move(obj: Object) -> None:
        point = edit.space.point_in((arguments.x, arguments.y, arguments.z), anchors[obj])
        transforms.move_by(edit, obj, point - transforms.world_matrix(edit, obj).to_translation())

    objects = yield from arguments.approved(edit, "Move the origin of")
    with access.object_mode(edit, objects):
        anchors = {obj: _anchor(edit, obj, arguments.to) for obj in objects}
        changed = _rebase(edit, objects, ["location"], move, None)
    return f"Moved the origin of {mention(changed)}." if changed else "Nothing changed: the origin is there."


def _anchor(edit: Edit, obj: Any, to: str) -> Vector:
    if to == "cursor":
        return edit.scene.cursor.location.copy()
    if obj.type == "CURVE" and obj.data.splines and not splines.has_surface(obj):
        points = np.vstack(splines.paths(edit, obj))
    elif obj.type != "MESH":
        points = Reader(edit).whole(obj).points
    elif obj.data.vertices:
        world = np.array(transforms.world_matrix(edit, obj))
        points = arrays.vectors(obj.data.vertices, "co") @ world[:3, :3].T + world[:3, 3]
    else:
        raise ToolError(f"{quote(obj.name)} has no vertices, and so no {to}.")
    low, high = points.min(axis=0), points.max(axis=0)
    x, y, z = (low + high) / 2
    return Vector((x, y, {"bottom": low[2], "top": high[2]}.get(to, z)))


def _rebase(
    edit: Edit,
    objects: list[Object],
    channels: Sequence[str],
    change: Callable[[Object], None],
    trial: Trial | None,
) -> list[Object]:
    """Objects that share a mesh, and need the same done to it, go on sharing it."""
    alike = defaultdict(list)
    users = Users([*objects, *(child for obj in objects for child in edit.relations.children(obj))])
    with access.object_mode(edit, objects):
        for obj in sorted(objects, key=lambda obj: sum(1 for _ in hierarchy.ancestors(obj))):
            if (shift := origins.rebase(edit, obj, channels, partial(change, obj), users)) is not None:
                alike[obj.data, (np.array(shift).round(5) + 0).tobytes()].append((obj, shift))
        resized = [obj for group in alike.values() for obj, shift in group if shifts.scales(shift)]
        with trial.changing(_measuring(resized, users)) if trial else nullcontext():
            for group in (group for (data, _), group in alike.items() if data):
                _transform(edit, [obj for obj, _ in group], group[0][1])
    return [obj for group in alike.values() for obj, _ in group]


def _measuring(resized: list[Object], users: Users) -> list[Object]:
    """Those whose modifiers may make more of a larger mesh, as a voxel Remesh or a scatter does."""
    found = dict.fromkeys([*resized, *(each for obj in resized for each in dependents.readers(users, obj))])
    local = (obj for obj in found if isinstance(obj, Object) and not obj.library)
    return [obj for obj in local if any(map(cost.is_unpredictable, obj.modifiers))]


def _transform(edit: Edit, sharers: list[Any], shift: Matrix) -> None:
    is_item = kit_meshes.record(sharers[0].data) is not None
    was_unedited = is_item and shifted.is_unedited(sharers[0].data)
    origins.transform_data(edit, sharers, shift)
    if is_item:
        mesh = sharers[0].data
        edit.journal.set_custom(mesh, shifted.KEY, shifted.after(mesh, shift, was_unedited))
