"""Brings a turn's work into sight: out of the default cube, into the view, and in a before and after."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object, Scene
from mathutils import Vector

from ..coreai_addon.scene.core import refs
from ..coreai_addon.scene.core.edit import Edit
from ..coreai_addon.scene.io import restore_points
from ..coreai_addon.scene.render.viewport import Viewport
from . import windows

_PICTURE = (480, 400)
_LOOKED_AT = 200
_SLACK = 1.05


# Each card asks at each redraw, and making the path would be a third of its time.
@lru_cache(maxsize=64)
def picture(mark: str, when: str) -> Path:
    return restore_points.beside(mark, f"{when}.jpg")


def take_picture(scene: Scene, mark: str, when: str) -> None:
    """Of the user's own view, if there is one. A turn goes on without."""
    if viewport := Viewport.of(scene):
        with suppress(RuntimeError, OSError):
            viewport.capture(picture(mark, when), *_PICTURE)


def default_cube(scene: Scene) -> Object | None:
    """Blender's own, known by its shape. Among other meshes of a saved file, it may be a part of the work."""
    if len(scene.objects) > _LOOKED_AT:
        return None
    meshes = [obj for obj in scene.objects if obj.type == "MESH" and obj.session_uid not in refs.ours]
    if bpy.data.filepath and len(meshes) != 1:
        return None
    _evaluate()
    return next(filter(_is_default_cube, meshes), None)


def is_in_the_way(cube: Object, added: Iterable[Object], is_final: bool) -> bool:
    """Whether it stands in a new room or landscape, or in the end has something new inside it."""
    _evaluate()
    solid = (obj for obj in islice(added, _LOOKED_AT) if obj.dimensions.length)
    return _is_default_cube(cube) and any(_is_place(obj) or (is_final and _is_inside(obj)) for obj in solid)


def _is_inside(obj: Object) -> bool:
    return all(max(map(abs, corner.to_tuple())) < _SLACK for corner in _corners(obj))


def _is_place(obj: Object) -> bool:
    """A part of a larger thing, such as a room's floor, that goes right through the cube."""
    low, high = _box(_corners(obj))
    is_around = max(low.x, low.y) < -_SLACK and min(high.x, high.y) > _SLACK
    return obj.parent is not None and is_around and low.z < 1 / _SLACK and high.z > -1 / _SLACK


def hide(name: str, edit: Edit) -> str:
    cube = edit.target(name)
    edit.journal.keep_layer_state(cube, changing=True)
    edit.journal.set(cube, "hide_render", True)
    cube.hide_set(True, view_layer=edit.view_layer)
    return ""


def view_matrix() -> tuple[float, ...]:
    view = _view()
    return tuple(value for row in view[2].view_matrix for value in row) if view else ()


def bring_into_view(added: Iterable[Object], view_before: tuple[float, ...], is_shot: bool) -> None:
    """Look at new work, unless the user has been steering the view meanwhile.

    That is through the camera if the work `is_shot`, as a room is from within. Else the view moves only if
    nothing of the work is in sight.
    """
    if (view := _view()) is None or view[2].view_perspective == "CAMERA" or bpy.context.mode != "OBJECT":
        return
    _evaluate()
    boxes = [
        _corners(obj) for obj in islice(added, _LOOKED_AT) if obj.dimensions.length and obj.visible_get()
    ]
    if not boxes or view_matrix() != view_before:
        return
    if is_shot:
        view[2].view_perspective = "CAMERA"
    elif all(_is_out_of(view[2], box) for box in boxes):
        _frame([corner for box in boxes for corner in box], view[2].view_distance)


def frame_objects(objects: Collection[Object]) -> None:
    _frame([corner for obj in objects for corner in _corners(obj)])


def _frame(points: list[Vector], nearest: float = 0) -> None:
    if (view := _view()) is None:
        return
    area, space, eye = view
    low, high = _box(points)
    if eye.view_perspective == "CAMERA":
        eye.view_perspective = "PERSP"
    # A 3D view's sensor is 72 mm along its longer side, and the sidebar covers a part of that.
    half_angle = 36 / space.lens * min(area.width, area.height) / max(area.width, area.height)
    eye.view_location = (low + high) / 2
    eye.view_distance = max(max((high - low).length / 2, 0.25) * 2.2 / half_angle, nearest)
    eye.update()


def _view() -> tuple[Any, Any, Any] | None:
    """The 3D view in hand, or else its window's largest."""
    area: Any = bpy.context.area
    if not (area and area.type == "VIEW_3D"):
        area = windows.largest_view()
    return (
        (area, area.spaces.active, area.spaces.active.region_3d) if area and not bpy.app.background else None
    )


def _evaluate() -> None:
    """The turn's last call may have been in this very slice, and sizes and matrices would then be stale."""
    assert bpy.context.view_layer is not None
    bpy.context.view_layer.update()


def _is_out_of(eye: Any, corners: list[Vector]) -> bool:
    """Whether all corners lie beyond one side of the view."""
    seen = [eye.perspective_matrix @ corner.to_4d() for corner in corners]
    return any(all(sign * at[axis] > at.w for at in seen) for axis in (0, 1) for sign in (1, -1))


def _box(points: list[Vector]) -> tuple[Vector, Vector]:
    low, high = (Vector([*map(end, zip(*points, strict=True))]) for end in (min, max))
    return low, high


def _corners(obj: Object) -> list[Vector]:
    return [obj.matrix_world @ Vector(corner) for corner in obj.bound_box]


def _is_default_cube(obj: Any) -> bool:
    if (
        obj.type != "MESH"
        or len(obj.data.vertices) != 8
        or obj.modifiers
        or obj.library
        or obj.mode != "OBJECT"
    ):
        return False
    has_shape = all(abs(value) == 1 for vertex in obj.data.vertices for value in vertex.co)
    trees = [material.node_tree for material in obj.data.materials if material and material.node_tree]
    shaders = [node for tree in trees for node in tree.nodes if node.type == "BSDF_PRINCIPLED"]
    # One that has been made see-through is meant to have things in it.
    is_opaque = len(shaders) == 1 and [
        shaders[0].inputs[name].default_value for name in ("Alpha", "Transmission Weight")
    ] == [1, 0]
    return bool(has_shape and is_opaque and obj.matrix_world.is_identity and obj.visible_get())
