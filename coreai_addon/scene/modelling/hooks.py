"""The vertices of a hook modifier, which RNA lets only a method set."""

import itertools
from collections.abc import Collection, Iterator
from functools import partial
from typing import Any

from mathutils import Matrix, Vector

from ...agent.errors import ToolError
from ...tools.names import fold, quote
from ..core import overrides
from ..core.edit import Edit
from ..objects import transforms
from .modifier_kinds import DEFORMING


def indices(modifier: Any) -> tuple[int, ...]:
    return tuple(getattr(modifier, "vertex_indices", ()))


def take_indices(properties: dict[str, Any]) -> Any:
    """Take vertex_indices out of `properties`, however it is spelt."""
    key = next((key for key in properties if fold(key) == "vertexindices"), None)
    return None if key is None else properties.pop(key)


def attach(edit: Edit, hook: Any, given: Any, properties: Collection[str]) -> None:
    """Hook these vertices where they are. A centre or a matrix that is among `properties` stays."""
    obj = hook.id_data
    if hook.object is None:
        raise ToolError("A hook needs reference: the name of the object that its vertices follow.")
    overrides.require_local(hook, "Add another hook")
    edit.leave_edit_mode([obj])
    points = _points(obj)
    chosen = _checked(obj, given, len(points))
    if tuple(chosen) == indices(hook):
        return
    keep(edit, hook)
    if not indices(hook):
        _put_before_renumbering(obj, hook)
    hook.vertex_indices_set(chosen)
    named = set(map(fold, properties))
    if "center" not in named:
        hook.center = sum((points[index] for index in chosen), Vector()) / len(chosen)
    if "matrixinverse" not in named:
        hook.matrix_inverse = _leader(edit, hook).inverted_safe() @ transforms.world_matrix(edit, obj)
    obj.update_tag()
    _note_split_points(edit, obj, set(chosen))
    if obj.type == "CURVE":
        _free_handles(edit, obj, set(chosen))


def keep(edit: Edit, hook: Any) -> None:
    """Before its vertices change or it is removed: no checkpoint holds them."""
    edit.journal.on_undo(hook.id_data, partial(_restore, hook.name, indices(hook)))
    # So that a rollback has brought the hook back by the time it comes to that.
    edit.journal.seal()
    edit.journal.checkpoint(hook.id_data, "modifiers", "animation_data")


def _restore(name: str, old: tuple[int, ...], obj: Any) -> None:
    if (hook := obj.modifiers.get(name)) and hook.type == "HOOK" and indices(hook) != old:
        hook.vertex_indices_set(old)
        obj.update_tag()


def _put_before_renumbering(obj: Any, hook: Any) -> None:
    """As Blender's own Add Hook does. After a bevel, say, the same numbers are other vertices."""
    now = obj.modifiers.find(hook.name)
    if places := [place for place, each in enumerate(obj.modifiers[:now]) if each.type not in DEFORMING]:
        obj.modifiers.move(now, places[0])


def _points(obj: Any) -> list[Vector]:
    """In the order in which a hook numbers them."""
    if obj.type == "MESH":
        return [vertex.co for vertex in obj.data.vertices]
    if obj.type == "LATTICE":
        return [point.co_deform for point in obj.data.points]
    points = []
    for spline in getattr(obj.data, "splines", ()) if obj.type != "FONT" else ():
        points += [
            part for each in spline.bezier_points for part in (each.handle_left, each.co, each.handle_right)
        ]
        points += [each.co.xyz for each in spline.points]
    return points


def _checked(obj: Any, given: Any, count: int) -> list[int]:
    if not count:
        raise ToolError(f"{quote(obj.name)} has no vertices or points to hook.")
    listed = given if isinstance(given, list) else [given]
    if not listed or not all(type(each) in (int, float) and each in range(count) for each in listed):
        raise ToolError(
            f"vertex_indices of {quote(obj.name)} takes a list of whole numbers from 0 to {count - 1}."
        )
    return sorted(set(map(int, listed)))


def _leader(edit: Edit, hook: Any) -> Matrix:
    matrix = transforms.world_matrix(edit, hook.object)
    if hook.object.type != "ARMATURE" or not hook.subtarget:
        return matrix
    edit.view_layer.update()
    if (bone := hook.object.pose.bones.get(hook.subtarget)) is None:
        raise ToolError(f"{quote(hook.object.name)} has no bone {quote(hook.subtarget)}.")
    return matrix @ bone.matrix  # type: ignore[no-any-return]


def _note_split_points(edit: Edit, obj: Any, chosen: set[int]) -> None:
    """One who counts only the points of a Bezier curve hooks the handles of others."""
    for first, _ in _bezier_points(obj.data):
        if 0 < len(chosen & {first, first + 1, first + 2}) < 3:
            edit.note(
                "That hooks only a part of a Bezier point. Each has three indices, for its left handle, "
                f"itself and its right handle, as in [{first}, {first + 1}, {first + 2}]."
            )
            return


def _free_handles(edit: Edit, obj: Any, chosen: set[int]) -> None:
    """Blender works out automatic handles after the hook, so that turning it would not steer the curve."""
    if any(point.handle_left_type == "AUTO" for point in _whole_points(obj.data, chosen)):
        for point in _whole_points(edit.own_data(obj), chosen):
            if point.handle_left_type == point.handle_right_type == "AUTO":
                point.handle_left_type = point.handle_right_type = "ALIGNED"
        edit.note("The hooked points' handles are now aligned, so that they turn with their hook.")


def _whole_points(curve: Any, chosen: set[int]) -> list[Any]:
    return [point for first, point in _bezier_points(curve) if chosen >= {first, first + 1, first + 2}]


def _bezier_points(data: Any) -> Iterator[tuple[int, Any]]:
    """Each with the index of its left handle."""
    start = 0
    for spline in getattr(data, "splines", ()):
        yield from zip(itertools.count(start, 3), spline.bezier_points)
        start += 3 * len(spline.bezier_points) + len(spline.points)
