"""Reads and writes where objects are, whatever their parents, delta transforms and rotation modes.

An object's local position, rotation and scale include its deltas. Setting them leaves the deltas alone.
"""

from typing import Any, NamedTuple

from bpy.types import Object
from mathutils import Euler, Matrix, Quaternion, Vector

from ...agent.errors import ToolError
from ...tools.names import quote
from ..core.animated import playing_curves
from ..core.edit import Edit
from ..core.space import Partial
from ..core.view import SceneView
from . import hierarchy, matrices, uses
from .matrices import parent_space as parent_space
from .matrices import world_matrix as world_matrix

NOTHING: Partial = (None, None, None)
_IDENTITY = Matrix.Identity(4)
_UNTURNED = Quaternion()


class Pose(NamedTuple):
    """A transform as a call gives it: in the call's axes, and only in part."""

    position: Partial = NOTHING
    rotation: Partial = NOTHING
    scale: Partial = NOTHING


def local_position(obj: Object) -> Vector:
    """Measured from the parent, which `location` is not where there is a parent-inverse."""
    position = obj.location + obj.delta_location
    return obj.matrix_parent_inverse @ position if obj.parent else position


def rotation(obj: Object) -> Euler | Quaternion:
    """What the rotation channels hold, without the delta."""
    mode = obj.rotation_mode
    if mode == "QUATERNION":
        return obj.rotation_quaternion.normalized()
    if mode == "AXIS_ANGLE":
        angle, *axis = obj.rotation_axis_angle
        return Quaternion(axis, angle)
    return obj.rotation_euler.copy()


def local_rotation(obj: Object) -> Euler | Quaternion:
    own, delta = rotation(obj), _delta_rotation(obj)
    if delta == _UNTURNED:
        return own
    if isinstance(own, Quaternion):
        return delta @ own
    return (delta @ own.to_quaternion()).to_euler(own.order, _added(own, obj.delta_rotation_euler, 1))


def local_scale(obj: Object) -> Vector:
    return obj.scale * obj.delta_scale


def world_rotation(view: SceneView, obj: Object) -> Quaternion:
    """Apart from any mirroring. `Matrix.decompose` reads a negative scale as half a turn."""
    view.update_if_driven(obj)
    if not matrices.is_overridden(view, obj):
        outer, mirror = _orientation(obj, parent_space(view, obj))
        return (outer @ local_rotation(obj).to_matrix() @ mirror).to_quaternion()
    turned = world_matrix(view, obj).to_3x3().normalized() @ _signs(local_scale(obj))
    return (turned @ _inherited_mirror(obj) if turned.is_negative else turned).to_quaternion()


def heading(world: Matrix) -> Quaternion:
    """The part of its rotation that is a turn about the vertical."""
    turn = world.to_quaternion()
    return Quaternion((turn.w, 0, 0, turn.z)).normalized() if abs(turn.w) + abs(turn.z) > 1e-4 else _UNTURNED


def set_rotation(edit: Edit, obj: Object, value: Euler | Quaternion) -> None:
    """Set the local rotation."""
    _set_rotation(edit, obj, value, _delta_rotation(obj))


def _set_rotation(edit: Edit, obj: Object, value: Euler | Quaternion, delta: Quaternion) -> None:
    mode = obj.rotation_mode
    is_same_kind = isinstance(value, Euler) and value.order == mode
    if is_same_kind and delta == _UNTURNED:
        _set(edit, obj, "rotation_euler", value)
        return
    turn = delta.inverted() @ value.to_matrix().to_quaternion()
    if mode == "QUATERNION":
        _set(edit, obj, "rotation_quaternion", turn)
    elif mode == "AXIS_ANGLE":
        axis, angle = turn.to_axis_angle()
        _set(edit, obj, "rotation_axis_angle", (angle, axis.x, axis.y, axis.z))
    elif is_same_kind:
        # Whole turns count in keyframes, so stay near the angles that were given.
        _set(edit, obj, "rotation_euler", turn.to_euler(mode, _added(value, obj.delta_rotation_euler, -1)))
    else:
        _set(edit, obj, "rotation_euler", turn.to_euler(mode))


def set_world_rotation(edit: Edit, obj: Object, value: Quaternion, exact_axis: Vector | None = None) -> None:
    """The reverse of `world_rotation`.

    A parent's uneven scale skews the axes of a turned child. Its `exact_axis` points true even then.
    """
    space = _invertible(matrices.outer_space(edit, obj), obj)
    outer, mirror = _orientation(obj, space)
    turn = (outer.inverted() @ value.to_matrix() @ mirror).to_quaternion()
    if exact_axis is not None:
        wanted = space.to_3x3().inverted() @ (value @ exact_axis)
        turn = (turn @ (mirror @ exact_axis)).rotation_difference(wanted) @ turn
    set_rotation(edit, obj, turn)


def set_scale(edit: Edit, obj: Object, scale: Vector) -> None:
    """Set the local scale."""
    delta = obj.delta_scale
    _set(edit, obj, "scale", (scale.x / (delta.x or 1), scale.y / (delta.y or 1), scale.z / (delta.z or 1)))


def apply_local(edit: Edit, obj: Object, pose: Pose) -> None:
    """A keyed delta rotation, such as a turntable's, goes on top: it differs from frame to frame."""
    if pose.rotation != NOTHING and _has_keyed_delta_rotation(obj):
        _set_rotation(edit, obj, edit.space.rotation_in(pose.rotation, rotation(obj)), _UNTURNED)
        pose = pose._replace(rotation=NOTHING)
    _apply_own(edit, obj, pose)


def _apply_own(edit: Edit, obj: Object, pose: Pose) -> None:
    space = edit.space
    if pose.position != NOTHING:
        position = space.point_in(pose.position, local_position(obj))
        if obj.parent and obj.matrix_parent_inverse != _IDENTITY:
            position = obj.matrix_parent_inverse.inverted_safe() @ position
        _set(edit, obj, "location", position - obj.delta_location)
    if pose.rotation != NOTHING:
        set_rotation(edit, obj, space.rotation_in(pose.rotation, local_rotation(obj)))
    if pose.scale != NOTHING:
        set_scale(edit, obj, space.scale_in(pose.scale, local_scale(obj)))


def place_blank(edit: Edit, obj: Object, parent: Object | None, pose: Pose) -> None:
    """`attach` and `apply_local` for an object that has just been made, with nothing to read or take back."""
    if parent is not None:
        obj.parent = parent
        edit.relations.parented(obj, parent)
    if pose.position != NOTHING:
        obj.location = edit.space.point_in(pose.position)
    if pose.rotation != NOTHING:
        obj.rotation_euler = edit.space.rotation_in(pose.rotation)
    if pose.scale != NOTHING:
        obj.scale = edit.space.scale_in(pose.scale)


def apply_world(edit: Edit, obj: Object, pose: Pose) -> None:
    if obj.parent is None and not matrices.is_carried(obj):
        _apply_own(edit, obj, pose)
        return
    space, outer = edit.space, _invertible(matrices.outer_space(edit, obj), obj)
    if pose.position != NOTHING:
        position = space.point_in(pose.position, (outer @ obj.matrix_basis).to_translation())
        _set(edit, obj, "location", outer.inverted() @ position - obj.delta_location)
    if pose.rotation != NOTHING:
        wanted = space.rotation_in(pose.rotation, world_rotation(edit, obj))
        set_world_rotation(edit, obj, wanted.to_quaternion())
    if pose.scale != NOTHING:
        stretch = (outer.to_3x3() @ local_rotation(obj).to_matrix()).to_scale()
        stretch = Vector([abs(factor) for factor in stretch.to_tuple()])
        size = space.scale_in(pose.scale, local_scale(obj) * stretch)
        set_scale(edit, obj, Vector([size[axis] / stretch[axis] for axis in range(3)]))


def move_by(edit: Edit, obj: Object, offset: Vector) -> None:
    """Move `obj` by a world-space offset in Blender units."""
    inward = _invertible(matrices.outer_space(edit, obj), obj).to_3x3().inverted()
    _set(edit, obj, "location", obj.location + inward @ offset)


def set_basis(edit: Edit, obj: Object, basis: Matrix) -> None:
    """Set the local position, rotation and scale. A mirrored object stays mirrored along the same axis."""
    signs = _signs(local_scale(obj))
    if signs.is_negative != basis.is_negative:
        signs = signs @ _inherited_mirror(obj)
    location, turn, scale = (basis @ signs.to_4x4()).decompose()
    _set(edit, obj, "location", location - obj.delta_location)
    set_rotation(edit, obj, turn)
    set_scale(edit, obj, signs @ scale)


def attach(edit: Edit, obj: Object, parent: Object | None, bone: str = "") -> None:
    """Set the parent and keep the local numbers. `parent` must not be under `obj`."""
    if obj.parent is not None:
        # Blender resets these with the parent. Doing so first lets the journal restore them.
        edit.journal.set(obj, "matrix_parent_inverse", _IDENTITY)
        edit.journal.set(obj, "parent_bone", "")
        edit.journal.set(obj, "parent_type", "OBJECT")
    _set(edit, obj, "parent", parent)
    if bone:
        edit.journal.set(obj, "parent_type", "BONE")
        edit.journal.set(obj, "parent_bone", bone)
    if parent is not None:
        edit.relations.parented(obj, parent)


def reparent(
    edit: Edit,
    obj: Object,
    parent: Object | None,
    stay: bool = True,
    bone: str = "",
    space: Matrix | None = None,
) -> None:
    """Set or clear the parent, or a `bone` of it. With `stay`, the object stays where it is.

    `space` is what `parent_space` gave earlier, if the old parent has left the scene since.
    """
    if parent is not None and hierarchy.is_within(edit, parent, obj):
        raise ToolError(f"{quote(obj.name)} cannot go under itself or its own child. Detach that first.")
    if parent == obj.parent and bone in ("", obj.parent_bone):
        return
    if obj.parent and obj.parent_type in ("ARMATURE", "LATTICE"):
        edit.note(f"{quote(obj.name)} was deformed by its parent {quote(obj.parent.name)}, and now is not.")
    if not stay:
        attach(edit, obj, parent, bone)
        return
    outer = parent_space(edit, obj) if space is None else space
    attach(edit, obj, parent, bone)
    outer = _invertible(parent_space(edit, obj), obj).inverted() @ outer
    if _close(outer, _IDENTITY):
        return
    basis = outer @ obj.matrix_basis
    sheared = not _close(Matrix.LocRotScale(*basis.decompose()), basis)
    readers = _readers_of_numbers(edit, obj)
    is_bound = sheared or obj.animation_data or readers
    if parent is not None and (is_bound or outer.is_negative or not basis.determinant()):
        # The object's own numbers cannot hold a shear, and its keyframes would overwrite them.
        _set(edit, obj, "matrix_parent_inverse", outer)
        return
    set_basis(edit, obj, basis)
    if sheared:
        edit.note(f"{quote(obj.name)} was sheared by its parent's uneven scale, and is square again now.")
    if readers:
        edit.note(f"Without a parent {quote(obj.name)} has other numbers, which changes {readers[0]}.")


def _readers_of_numbers(edit: Edit, obj: Any) -> list[str]:
    """The constraints and drivers that go by its own location, rotation or scale, and not by the world's."""
    local = (each for each in obj.constraints if each.owner_space == "LOCAL")
    found = [f"{quote(each.name)} on {quote(obj.name)}" for each in local]
    # Finding the users walks the whole file, which a script that builds a hierarchy must not do each time.
    if not edit.journal.is_fresh(obj):
        found += [str(use) for use in uses.of(edit, [obj]) if use.reads == "numbers"]
    return found


def _set(edit: Edit, obj: Object, attribute: str, value: Any) -> None:
    edit.journal.set(obj, attribute, value)
    matrices.moved(edit, obj)


def _delta_rotation(obj: Object) -> Quaternion:
    """Blender applies it after the object's own rotation, and uses only that of the present mode."""
    mode = obj.rotation_mode
    if mode == "QUATERNION":
        return obj.delta_rotation_quaternion.normalized()
    if mode == "AXIS_ANGLE" or not any(delta := obj.delta_rotation_euler[:]):
        return _UNTURNED
    return Euler(delta, mode).to_quaternion()


def _has_keyed_delta_rotation(obj: Object) -> bool:
    curves = playing_curves(obj.animation_data) if obj.animation_data else ()
    return any(curve.data_path.startswith("delta_rotation") for curve in curves)


def _added(angles: Any, more: Any, sign: int) -> Euler:
    return Euler([angles[axis] + sign * more[axis] for axis in range(3)], angles.order)


def _signs(scale: Vector) -> Matrix:
    return Matrix.Diagonal([-1 if factor < 0 else 1 for factor in scale.to_tuple()])


def _inherited_mirror(obj: Object) -> Matrix:
    """The axes along which the nearest mirrored ancestor is mirrored, or else X."""
    mirrors = (_signs(local_scale(ancestor)) for ancestor in hierarchy.ancestors(obj))
    return next((mirror for mirror in mirrors if mirror.is_negative), Matrix.Diagonal((-1, 1, 1)))


def _orientation(obj: Object, space: Matrix) -> tuple[Matrix, Matrix]:
    """The space around `obj` without its stretch, and the mirroring that is in it."""
    mirror = _inherited_mirror(obj) if space.is_negative else Matrix.Identity(3)
    return (space.to_3x3() @ mirror).to_quaternion().to_matrix() @ mirror, mirror


def _invertible(space: Matrix, obj: Object) -> Matrix:
    if not space.determinant():
        what = quote(obj.parent.name) if obj.parent else f"What {quote(obj.name)} is constrained to"
        raise ToolError(f"{what} has a scale of zero. Give it a size first.")
    return space


def _close(a: Matrix, b: Matrix) -> bool:
    return all((a[row] - b[row]).length <= 1e-5 * (1 + b[row].xyz.length) for row in range(3))
