"""Red boxes in the 3D view, around what a question would delete or change. The selection stays as it is."""

from collections.abc import Iterable
from importlib import import_module
from itertools import islice
from typing import Any

import bpy
from bpy.types import Scene, SpaceView3D
from mathutils import Vector

_MOST_BOXES = 300
_COLOR = (1.0, 0.12, 0.08, 1.0)
# A box's edges, as pairs of `bound_box` corners.
_EDGES = (0, 1, 1, 2, 2, 3, 3, 0, 4, 5, 5, 6, 6, 7, 7, 4, 0, 4, 1, 5, 2, 6, 3, 7)
_UNIT_BOX = [(x, y, z) for x in (-1, 1) for y, z in ((-1, -1), (-1, 1), (1, 1), (1, -1))]
_handle: object = None


def show(scene: Scene, names: Iterable[str]) -> None:
    global _handle
    clear()
    wanted, points = set(islice(names, _MOST_BOXES)), list[Vector]()
    objects: Any = scene.objects
    for obj in (obj for name, obj in objects.items() if name in wanted) if wanted else ():
        # An empty, a lamp or a camera has no size.
        corners = (
            [*map(Vector, obj.bound_box)] if any(obj.dimensions) else [Vector(at) / 4 for at in _UNIT_BOX]
        )
        points += [obj.matrix_world @ corners[index] for index in _EDGES]
    if points:
        _handle = SpaceView3D.draw_handler_add(_draw, (scene.session_uid, points), "WINDOW", "POST_VIEW")


def clear() -> None:
    global _handle
    if _handle:
        SpaceView3D.draw_handler_remove(_handle, "WINDOW")
    _handle = None


def _draw(scene: int, points: list[Vector]) -> None:
    context: Any = bpy.context
    if context.scene.session_uid != scene:
        return
    gpu: Any = import_module("gpu")
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
    shader.uniform_float("lineWidth", 3 * context.preferences.system.ui_scale)
    shader.uniform_float("color", _COLOR)
    import_module("gpu_extras.batch").batch_for_shader(shader, "LINES", {"pos": points}).draw(shader)
