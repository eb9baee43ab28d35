"""Draws Blender's own splines through points, and finds places along them."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import dropwhile, groupby
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Quaternion, Vector

from ...agent.errors import ToolError
from ...tools.names import quote
from ..core.view import SceneView
from ..objects import transforms

# The straight pieces that stand for a spline when it is measured, in all and for each of its spans.
_MOST_PIECES, _FINEST = 20_000, 64
_ARC_STEP = math.radians(15)


def require_curve(obj: Object) -> Any:
    if obj.type != "CURVE":
        raise ToolError(f"{quote(obj.name)} is no curve. The curve action makes one from points.")
    return obj


def has_surface(obj: Any) -> bool:
    """Blender hands such a curve to nodes as a mesh."""
    data = obj.data
    is_filled = data.dimensions == "2D" and data.fill_mode != "NONE"
    return bool(data.bevel_depth or data.extrude or data.bevel_object or is_filled or obj.modifiers)


def draw(curve: Any, points: Sequence[Vector], curved: bool, closed: bool, bend: float = 0) -> Any:
    """Add a spline. A point that is given twice is a corner, and one that ends at its start is closed."""
    runs = [(point, len(list(run)) > 1) for point, run in groupby(points)]
    if len(runs) > 3 and runs[0][0] == runs[-1][0]:
        closed, runs = True, [(runs[0][0], runs[0][1] or runs[-1][1]), *runs[1:-1]]
    if len(runs) < 2 + closed:
        raise ToolError(f"It needs at least {2 + closed} points that differ.")
    if bend:
        runs = [(point, False) for point in _rounded([point for point, _ in runs], closed, bend)]
    spline = curve.splines.new("BEZIER" if curved else "POLY")
    spline.use_cyclic_u, spline.use_smooth = closed, curved or bool(bend)
    made = spline.bezier_points if curved else spline.points
    made.add(len(runs) - 1)
    made.foreach_set("co", [part for point, _ in runs for part in (*point.to_tuple(), 1)[: 4 - curved]])
    for point, (_, is_corner) in zip(made, runs, strict=True) if curved else ():
        point.handle_left_type = point.handle_right_type = "VECTOR" if is_corner else "AUTO"
    return spline


def _rounded(points: Sequence[Vector], closed: bool, radius: float) -> list[Vector]:
    """An arc in place of each corner. It is tighter where it would reach past the middle of a side."""
    found: list[Vector] = []
    for place, corner in enumerate(points):
        back, ahead = points[place - 1] - corner, points[(place + 1) % len(points)] - corner
        half = back.angle(ahead, math.pi) / 2
        if not ((closed or 0 < place < len(points) - 1) and 0.01 < half < math.pi / 2 - 0.01):
            found.append(corner)
            continue
        reach = min(radius / math.tan(half), 0.499 * min(back.length, ahead.length))
        middle = corner + (back.normalized() + ahead.normalized()).normalized() * reach / math.cos(half)
        first, last = (corner + side.normalized() * reach - middle for side in (back, ahead))
        turn, steps = first.rotation_difference(last), math.ceil((math.pi - 2 * half) / _ARC_STEP)
        found += [middle + Quaternion().slerp(turn, step / steps) @ first for step in range(steps + 1)]
    return found


def path(view: SceneView, obj: Any, number: int) -> Any:
    """A spline as world points close together. A closed one ends at its start.

    Shape keys, hooks and other modifiers that move its control points count.
    """
    return paths(view, obj, [number])[0]


def paths(view: SceneView, obj: Any, numbers: Sequence[int] = ()) -> list[Any]:
    """Like `path`, for several splines, or by default all, from one evaluation."""
    if obj.mode == "EDIT":
        obj.update_from_editmode()
    own = obj.data.splines[:]
    numbers = numbers or range(max(len(own), 1))
    for number in numbers:
        if not 0 <= number < len(own):
            raise ToolError(f"{quote(obj.name)} has {len(own)} splines, which count from 0.")
        if own[number].point_count_u < 2:
            raise ToolError(f"That spline of {quote(obj.name)} is a single point.")
    with _deformed(view, obj) as curve:
        shown = curve.splines[:]
        lines = [_line(shown[number]) for number in numbers]
    world = np.array(transforms.world_matrix(view, obj))
    lines = [points @ world[:3, :3].T + world[:3, 3] for points in lines]
    if not all(map(length, lines)):
        raise ToolError(f"That spline of {quote(obj.name)} has no length.")
    return lines


def _line(spline: Any) -> Any:
    points = _pieces(spline)
    if spline.use_cyclic_u:
        first = np.array((spline.bezier_points or spline.points)[0].co[:3])
        points = np.roll(points, -np.linalg.norm(points - first, axis=1).argmin(), axis=0)
        points = np.vstack((points, points[:1]))
    return points[np.append(True, np.diff(points, axis=0).any(axis=1))]


@contextmanager
def _deformed(view: SceneView, obj: Any) -> Iterator[Any]:
    if not (obj.modifiers or obj.data.shape_keys):
        yield obj.data
        return
    view.view_layer.update()
    graph = view.view_layer.depsgraph
    shown = obj.evaluated_get(graph)
    try:
        yield shown.to_curve(graph, apply_modifiers=True)
    finally:
        shown.to_curve_clear()


def surface_modifiers(obj: Any) -> list[str]:
    """Those that work on the line or the mesh that is made from the control points."""
    shown = (each for each in obj.modifiers if each.show_viewport)
    return [each.name for each in dropwhile(_moves_control_points, shown)]


def _moves_control_points(modifier: Any) -> bool:
    return modifier.use_apply_on_spline or modifier.type in ("HOOK", "SOFT_BODY", "MESH_DEFORM")


def _pieces(source: Any) -> Any:
    """Blender works out each type of spline, on a bare copy with no thickness."""
    curve: Any = bpy.data.curves.new("Path", "CURVE")
    holder = bpy.data.objects.new("Path", curve)
    try:
        curve.dimensions = "3D"
        spline = curve.splines.new(source.type)
        is_bezier = source.type == "BEZIER"
        old, new = (each.bezier_points if is_bezier else each.points for each in (source, spline))
        new.add(len(old) - 1)
        for name in ("co", "handle_left", "handle_right") if is_bezier else ("co",):
            old.foreach_get(name, numbers := np.empty(len(old) * (3 if is_bezier else 4), np.float32))
            new.foreach_set(name, numbers)
        for name in ("use_cyclic_u", "order_u", "use_endpoint_u", "use_bezier_u"):
            setattr(spline, name, getattr(source, name))
        spline.resolution_u = min(max(_MOST_PIECES // len(old), 4), _FINEST)
        mesh: Any = holder.to_mesh()
        mesh.vertices.foreach_get("co", points := np.empty(3 * len(mesh.vertices), np.float32))
        return points.reshape(-1, 3).astype(float)
    finally:
        bpy.data.batch_remove([holder, curve])


def length(points: Any) -> float:
    return float(np.linalg.norm(np.diff(points, axis=0), axis=1).sum())


def at_distances(points: Any, distances: Any) -> tuple[Any, Any]:
    """The position and the direction at each distance along `points`."""
    steps = np.diff(points, axis=0)
    sizes = np.maximum(np.linalg.norm(steps, axis=1), 1e-20)
    starts = np.cumsum(sizes) - sizes
    piece = (np.searchsorted(starts, distances + 1e-6 * sizes.sum(), side="right") - 1).clip(0)
    ways = steps[piece] / sizes[piece, None]
    return points[piece] + ways * (distances - starts[piece])[:, None], ways
