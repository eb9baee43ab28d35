"""Changes an object's own transform while its mesh and children stay where they are."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ....agent.errors import ToolError
from ....tools.names import quote, quote_all
from ...animation import fcurves
from ...core.edit import Edit
from ...objects import matrices, transforms
from .. import modifiers
from . import access, arrays, working

_RESTING: dict[str, dict[str, tuple[float, ...]]] = {
    "location": {"location": (0, 0, 0), "delta_location": (0, 0, 0)},
    "rotation": {
        **dict.fromkeys(("rotation_euler", "delta_rotation_euler"), (0, 0, 0)),
        **dict.fromkeys(("rotation_quaternion", "delta_rotation_quaternion"), (1, 0, 0, 0)),
        "rotation_axis_angle": (0, 0, 1, 0),
    },
    "scale": {"scale": (1, 1, 1), "delta_scale": (1, 1, 1)},
}
# The first measure from the object's origin, the others along its axes or in its units.
_ABOUT_THE_ORIGIN = ("MIRROR", "SCREW", "SIMPLE_DEFORM", "CAST", "WAVE", "DISPLACE", "NODES", "HOOK")
_IN_ITS_UNITS = ("ARRAY", "BEVEL", "SOLIDIFY", "WIREFRAME", "REMESH", "WELD", "SKIN", "MULTIRES")


def can_hold_transform(obj: Any) -> bool:
    if obj.type == "EMPTY":
        return obj.instance_type == "NONE" and obj.data is None
    return bool(obj.type == "MESH" or (obj.type == "CURVE" and obj.data.dimensions == "3D"))


def animated(obj: Object, channels: Sequence[str]) -> list[str]:
    return [path for path in fcurves.animated_paths(obj) if any(path in _RESTING[each] for each in channels)]


def clear(edit: Edit, obj: Object, channels: Sequence[str]) -> None:
    """Set the location, rotation or scale to none at all, with its delta."""
    for channel in channels:
        for attribute, value in _RESTING[channel].items():
            edit.journal.set(obj, attribute, value)
    matrices.moved(edit, obj)


def rebase(edit: Edit, obj: Object, channels: Sequence[str], change: Callable[[], None]) -> Matrix | None:
    """Call `change`, which sets `channels`. Gives what the mesh must be transformed by, if anything."""
    edit.touch(obj)
    basis, world = obj.matrix_basis.copy(), transforms.world_matrix(edit, obj)
    if not world.determinant():
        raise ToolError(f"{quote(obj.name)} has a scale of zero. Give it a size first.")
    change()
    shift = obj.matrix_basis.inverted() @ basis
    if np.allclose(np.array(shift), np.eye(4), atol=1e-6):
        return None
    # Keys of a channel that stays would also act differently on what is moved into the mesh before it.
    order = list(_RESTING)
    if keyed := animated(obj, [*channels, *(order[2:] if "rotation" in channels else ())]):
        raise ToolError(
            f"{quote(obj.name)} has animated {quote_all(keyed)}, which would undo this. Leave it."
        )
    if not np.allclose(np.array(transforms.world_matrix(edit, obj) @ shift), np.array(world), atol=1e-3):
        raise ToolError(f"A constraint or a simulation places {quote(obj.name)}, so its mesh would move.")
    for child in edit.relations.children(obj):
        if "VERTEX" not in child.parent_type:
            _keep_in_place(edit, edit.touch(child), shift @ child.matrix_parent_inverse)
    if names := affected_modifiers(obj, channels) + [each.name for each, _ in _followers(edit, obj)]:
        edit.note(f"These measure from {quote(obj.name)}, and may look different now: {quote_all(names)}.")
    return shift


def _keep_in_place(edit: Edit, child: Object, mount: Matrix) -> None:
    """A turn or a scale goes into the child's own numbers where it can, so that it is not hidden."""
    basis = mount @ child.matrix_basis
    is_free = not (child.constraints or child.parent_type != "OBJECT" or animated(child, list(_RESTING)))
    is_square = np.allclose(np.array(Matrix.LocRotScale(*basis.decompose())), np.array(basis), atol=1e-6)
    if is_free and is_square and not np.allclose(np.array(mount.to_3x3()), np.eye(3), atol=1e-6):
        transforms.set_basis(edit, child, basis)
        mount = Matrix.Identity(4)
    edit.journal.set(child, "matrix_parent_inverse", mount)
    matrices.moved(edit, child)


def affected_modifiers(obj: Any, channels: Sequence[str]) -> list[str]:
    kinds = _ABOUT_THE_ORIGIN if list(channels) == ["location"] else _ABOUT_THE_ORIGIN + _IN_ITS_UNITS
    spared = modifiers.at_true_size(obj) if list(channels) == ["scale"] else set()
    return [each.name for each in modifiers.own(obj) if each.type in kinds and each.name not in spared]


def _followers(edit: Edit, obj: Object) -> list[tuple[Any, str]]:
    return [each for each in edit.relations.pointers(obj) if getattr(each[0], "type", "BOOLEAN") != "BOOLEAN"]


def transform_data(edit: Edit, sharers: Sequence[Object], shift: Matrix) -> None:
    mesh = access.own_mesh(edit, sharers)
    if sharers[0].type == "CURVE":
        mesh.transform(shift, shape_keys=True)
        return
    linear = shift.to_3x3()
    if mesh.has_custom_normals and linear != Matrix.Identity(3):
        normals = arrays.vectors(mesh.corner_normals, "vector") @ np.array(linear.inverted())
        arrays.write(
            mesh.attributes.new(working.CORNER_NORMAL, "FLOAT_VECTOR", "CORNER").data, "vector", normals
        )
    mesh.transform(shift, shape_keys=True)
    if shift.is_negative:
        mesh.flip_normals()
    working.restore_normals(mesh)
    mesh.update()
