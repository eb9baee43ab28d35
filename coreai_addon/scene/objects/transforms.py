"""Reads and writes where objects are, whatever their parents and rotation modes."""

from typing import NamedTuple

from bpy.types import Object
from mathutils import Euler, Matrix, Quaternion, Vector

from ...agent.errors import ToolError
from ...tools.names import quote
from ..core.edit import Edit
from ..core.space import Partial
from ..core.view import SceneView

NOTHING: Partial = (None, None, None)
_IDENTITY = Matrix.Identity(4)


class Pose(NamedTuple):
    """A transform as a call gives it: in the call's axes, and only in part."""

    position: Partial = NOTHING
    rotation: Partial = NOTHING
    scale: Partial = NOTHING


def world_matrix(view: SceneView, obj: Object) -> Matrix:
    """Up to date without a scene update, where that can be: an update walks the whole scene."""
    matrix = _IDENTITY
    ancestor: Object | None = obj
    while ancestor is not None:
        if _needs_evaluation(view, ancestor):
            view.view_layer.update()
            return ancestor.matrix_world @ matrix
        matrix = ancestor.matrix_basis @ matrix
        if ancestor.parent is not None:
            matrix = ancestor.matrix_parent_inverse @ matrix
        ancestor = ancestor.parent
    return matrix


def parent_space(view: SceneView, obj: Object) -> Matrix:
    """What turns the object's own location, rotation and scale into world space."""
    if obj.parent is None:
        return _IDENTITY.copy()
    if obj.parent_type == "OBJECT":
        return world_matrix(view, obj.parent) @ obj.matrix_parent_inverse
    return world_matrix(view, obj) @ obj.matrix_basis.inverted_safe()


def local_position(obj: Object) -> Vector:
    """Measured from the parent, which `location` is not where there is a parent-inverse."""
    return obj.matrix_parent_inverse @ obj.location if obj.parent else obj.location.copy()


def rotation(obj: Object) -> Euler | Quaternion:
    if obj.rotation_mode == "QUATERNION":
        return obj.rotation_quaternion.normalized()
    if obj.rotation_mode == "AXIS_ANGLE":
        angle, *axis = obj.rotation_axis_angle
        return Quaternion(axis, angle)
    return obj.rotation_euler.copy()


def set_rotation(edit: Edit, obj: Object, value: Euler | Quaternion) -> None:
    mode = obj.rotation_mode
    if isinstance(value, Euler) and value.order == mode:
        edit.journal.set(obj, "rotation_euler", value)
    elif mode == "QUATERNION":
        edit.journal.set(obj, "rotation_quaternion", value.to_matrix().to_quaternion())
    elif mode == "AXIS_ANGLE":
        axis, angle = value.to_matrix().to_quaternion().to_axis_angle()
        edit.journal.set(obj, "rotation_axis_angle", (angle, axis.x, axis.y, axis.z))
    else:
        edit.journal.set(obj, "rotation_euler", value.to_matrix().to_euler(mode))


def apply_local(edit: Edit, obj: Object, pose: Pose) -> None:
    space = edit.space
    if pose.position != NOTHING:
        position = space.point_in(pose.position, local_position(obj))
        if obj.parent and obj.matrix_parent_inverse != _IDENTITY:
            position = obj.matrix_parent_inverse.inverted_safe() @ position
        edit.journal.set(obj, "location", position)
    if pose.rotation != NOTHING:
        set_rotation(edit, obj, space.rotation_in(pose.rotation, rotation(obj)))
    if pose.scale != NOTHING:
        edit.journal.set(obj, "scale", space.scale_in(pose.scale, obj.scale))


def apply_world(edit: Edit, obj: Object, pose: Pose) -> None:
    if obj.parent is None:
        apply_local(edit, obj, pose)
        return
    space, outer = edit.space, parent_space(edit, obj)
    inward = _inverse(outer, obj.parent)
    if pose.position != NOTHING:
        position = space.point_in(pose.position, (outer @ obj.matrix_basis).to_translation())
        edit.journal.set(obj, "location", inward @ position - obj.delta_location)
    if pose.rotation != NOTHING:
        turn = outer.decompose()[1]
        wanted = space.rotation_in(pose.rotation, turn @ rotation(obj).to_matrix().to_quaternion())
        set_rotation(edit, obj, turn.inverted() @ wanted.to_quaternion())
    if pose.scale != NOTHING:
        stretch = (outer.to_3x3() @ rotation(obj).to_matrix()).to_scale()
        stretch = Vector([abs(factor) for factor in stretch.to_tuple()])
        size = space.scale_in(pose.scale, obj.scale * stretch)
        edit.journal.set(obj, "scale", [size[axis] / stretch[axis] for axis in range(3)])


def move_by(edit: Edit, obj: Object, offset: Vector) -> None:
    """Move `obj` by a world-space offset in Blender units."""
    inward = _inverse(parent_space(edit, obj), obj.parent).to_3x3() if obj.parent else Matrix.Identity(3)
    edit.journal.set(obj, "location", obj.location + inward @ offset)


def set_basis(edit: Edit, obj: Object, basis: Matrix) -> None:
    location, turn, scale = basis.decompose()
    edit.journal.set(obj, "location", location - obj.delta_location)
    set_rotation(edit, obj, turn)
    edit.journal.set(obj, "scale", scale)


def attach(edit: Edit, obj: Object, parent: Object | None) -> None:
    """Set the parent and keep the local numbers."""
    if obj.parent is not None:
        # Blender resets these with the parent. Doing so first lets the journal restore them.
        edit.journal.set(obj, "matrix_parent_inverse", _IDENTITY)
        edit.journal.set(obj, "parent_type", "OBJECT")
    edit.journal.set(obj, "parent", parent)
    if parent is not None:
        edit.relations.parented(obj, parent)


def reparent(edit: Edit, obj: Object, parent: Object | None, stay: bool = True) -> None:
    """Set or clear the parent. With `stay`, the object stays where it is."""
    ancestor = parent
    while ancestor is not None:
        if ancestor == obj:
            raise ToolError(f"{quote(obj.name)} cannot go under itself or its own child. Detach that first.")
        ancestor = ancestor.parent
    if parent == obj.parent:
        return
    if not stay:
        attach(edit, obj, parent)
        return
    outer = parent_space(edit, obj)
    if parent is not None:
        outer = _inverse(world_matrix(edit, parent), parent) @ outer
    attach(edit, obj, parent)
    if _close(outer, _IDENTITY):
        return
    basis = outer @ obj.matrix_basis
    sheared = not _close(Matrix.LocRotScale(*basis.decompose()), basis)
    if parent is not None and (sheared or obj.animation_data):
        # The object's own numbers cannot hold a shear, and its keyframes would overwrite them.
        edit.journal.set(obj, "matrix_parent_inverse", outer)
        return
    set_basis(edit, obj, basis)
    if sheared:
        edit.note(f"{quote(obj.name)} was sheared by its parent's uneven scale, and is square again now.")


def _needs_evaluation(view: SceneView, obj: Object) -> bool:
    if obj.constraints or (obj.parent is not None and obj.parent_type != "OBJECT"):
        return True
    return obj.rigid_body is not None and view.scene.frame_current > view.scene.frame_start


def _inverse(matrix: Matrix, parent: Object) -> Matrix:
    try:
        return matrix.inverted()
    except ValueError:
        raise ToolError(f"{quote(parent.name)} has a scale of zero. Give it a size first.") from None


def _close(a: Matrix, b: Matrix) -> bool:
    return all((a[row] - b[row]).length <= 1e-5 * (1 + b[row].xyz.length) for row in range(3))
