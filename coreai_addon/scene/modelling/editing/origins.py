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
from ...core.users import Users
from ...core.view import SceneView
from ...objects import matrices, transforms
from . import access, arrays, dependents, sculpt_depth, shifts, working

_RESTING: dict[str, dict[str, tuple[float, ...]]] = {
    "location": {"location": (0, 0, 0), "delta_location": (0, 0, 0)},
    "rotation": {
        **dict.fromkeys(("rotation_euler", "delta_rotation_euler"), (0, 0, 0)),
        **dict.fromkeys(("rotation_quaternion", "delta_rotation_quaternion"), (1, 0, 0, 0)),
        "rotation_axis_angle": (0, 0, 1, 0),
    },
    "scale": {"scale": (1, 1, 1), "delta_scale": (1, 1, 1)},
}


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


def rebase(
    edit: Edit, obj: Object, channels: Sequence[str], change: Callable[[], None], users: Users
) -> Matrix | None:
    """Call `change`, which sets `channels`. Gives what the mesh must be transformed by, if anything."""
    edit.touch(obj)
    basis, world = obj.matrix_basis.copy(), transforms.world_matrix(edit, obj)
    if not world.determinant():
        raise ToolError(f"{quote(obj.name)} has a scale of zero. Give it a size first.")
    before = {channel: _numbers(obj, channel) for channel in channels}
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
    changed = [channel for channel in channels if _numbers(obj, channel) != before[channel]]
    for child, mount in _mounts(edit, obj, changed, shift, users).items():
        _keep_in_place(edit, edit.touch(child), mount @ child.matrix_parent_inverse, users)
    if names := _affected(obj, changed, users):
        edit.note(f"These measure from {quote(obj.name)}, and may look different now: {quote_all(names)}.")
    return shift


def can_apply_scale_unnoticed(view: SceneView, obj: Object, scale: Sequence[float], users: Users) -> bool:
    """Whether `rebase` would neither refuse nor have anything to warn of."""
    try:
        _mounts(view, obj, ["scale"], Matrix.Diagonal((*scale, 1)), users)
    except ToolError:
        return False
    return not _affected(obj, ["scale"], users)


def _numbers(obj: Object, channel: str) -> list[float]:
    return [round(part, 6) for name in _RESTING[channel] for part in getattr(obj, name)]


def _affected(obj: Object, channels: Sequence[str], users: Users) -> list[str]:
    return dependents.own(obj, channels) + [each.name for each in dependents.readers(users, obj)]


def _mounts(
    view: SceneView, obj: Object, channels: Sequence[str], shift: Matrix, users: Users
) -> dict[Object, Matrix]:
    """What keeps each child in place. Refuses if something is sure to move."""
    if names := dependents.driven(users, obj, channels):
        raise ToolError(
            f"A driver of {quote_all(names)} reads the {' or '.join(channels)} of {quote(obj.name)}, "
            "and would give another value. Leave it, or remove the driver first."
        )
    children = view.relations.children(obj)
    shifts.require_same_shape(obj, children, shift)
    return {child: shifts.mount(child, shift) for child in children if child.parent_type != "VERTEX"}


def _keep_in_place(edit: Edit, child: Object, mount: Matrix, users: Users) -> None:
    """A turn or a scale goes into the child's own numbers where it can, so that it is not hidden."""
    basis = mount @ child.matrix_basis
    is_free = not (child.constraints or child.parent_type != "OBJECT" or animated(child, list(_RESTING)))
    is_square = np.allclose(np.array(Matrix.LocRotScale(*basis.decompose())), np.array(basis), atol=1e-6)
    is_hidden = not np.allclose(np.array(mount.to_3x3()), np.eye(3), atol=1e-6)
    if is_free and is_square and is_hidden and not dependents.driven(users, child, _RESTING):
        transforms.set_basis(edit, child, basis)
        mount = Matrix.Identity(4)
    edit.journal.set(child, "matrix_parent_inverse", mount)
    matrices.moved(edit, child)


def transform_data(edit: Edit, sharers: Sequence[Object], shift: Matrix) -> None:
    data = access.own_mesh(edit, sharers)
    if sharers[0].type == "CURVE":
        data.transform(shift, shape_keys=True)
        return
    if shifts.scales(shift) and any(map(shifts.has_sculpt, sharers)):
        scale = shifts.even_scale(shift) or 1
        data, shift = sculpt_depth.scaled(edit, sharers, scale), shift @ Matrix.Scale(1 / scale, 4)
    transform_mesh(data, shift)


def transform_mesh(mesh: Any, shift: Matrix) -> None:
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
