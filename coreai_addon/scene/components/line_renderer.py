"""The linerenderer component: a bevelled curve."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import bpy
from bpy.types import Object
from mathutils import Vector

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote
from ..core.edit import Edit
from ..core.space import Point
from ..core.view import SceneView
from ..objects import helper_objects, mounting, transforms
from . import kinds, surface
from .declaration import Component, Property, carried, remove_child

_ROLE = "Line"
_WIDTH = 0.1
_POINTS_LISTED = 50


@dataclass(frozen=True)
class _Line:
    points: list[Vector]
    start_width: float
    end_width: float
    loop: bool


def _add(edit: Edit, obj: Object) -> None:
    curve = bpy.data.curves.new(obj.name, "CURVE")
    curve.dimensions, curve.use_fill_caps = "3D", True
    mounting.mount(edit, obj, _ROLE, curve)
    metre = edit.space.metre
    _draw(curve, _Line([Vector(), Vector((0, metre, 0))], _WIDTH * metre, _WIDTH * metre, False))


def _knots(curve: Any) -> Any:
    return (curve.splines[0].points or curve.splines[0].bezier_points) if curve.splines else []


def _read(curve: Any) -> _Line:
    knots = _knots(curve)
    if not knots:
        return _Line([], 2 * curve.bevel_depth, 2 * curve.bevel_depth, False)
    start, end = (2 * curve.bevel_depth * knot.radius for knot in (knots[0], knots[-1]))
    return _Line([knot.co.xyz for knot in knots], start, end, curve.splines[0].use_cyclic_u)


def _draw(curve: Any, line: _Line) -> None:
    curve.splines.clear()
    if line.points:
        spline = curve.splines.new("POLY")
        spline.points.add(len(line.points) - 1)
        spline.points.foreach_set("co", [part for point in line.points for part in (*point.to_tuple(), 1)])
    _shape(curve, line)


def _shape(curve: Any, line: _Line) -> None:
    widest = max(line.start_width, line.end_width)
    curve.bevel_depth = widest / 2
    if not line.points:
        return
    curve.splines[0].use_cyclic_u = line.loop
    along = [0.0, *accumulate((after - before).length for before, after in pairwise(line.points))]
    # Points that are all in one place still have to remember both widths.
    along = along if along[-1] else [float(place) for place in range(len(along))]
    for knot, distance in zip(_knots(curve), along, strict=True):
        width = line.start_width + (line.end_width - line.start_width) * distance / (along[-1] or 1)
        knot.radius = width / widest if widest else 1


def _reshape(edit: Edit, holder: Object, **changes: Any) -> None:
    curve = edit.own_data(holder)
    _shape(curve, replace(_read(curve), **changes))


def _redraw(edit: Edit, holder: Any, points: list[Vector]) -> Steps[None]:
    if len(holder.data.splines) > 1:
        raise ToolError(f"{quote(holder.name)} has several splines, and a line is one. Draw it on an empty.")
    if not helper_objects.is_helper(holder):
        yield from edit.approve("Replace the points of", [holder])
    curve = edit.own_data(holder)
    _draw(curve, replace(_read(curve), points=points))


def _points(view: SceneView, holder: Any) -> list[list[float]]:
    matrix = transforms.world_matrix(view, holder)
    knots = _knots(holder.data)[: None if view.in_script else _POINTS_LISTED]
    return [view.space.point_out(matrix @ knot.co.xyz) for knot in knots]


def _set_points(edit: Edit, holder: Object, points: list[Point]) -> Steps[None]:
    inward = transforms.world_matrix(edit, holder).inverted_safe()
    return _redraw(edit, holder, [inward @ edit.space.point_in(point.parts) for point in points])


def _set_count(edit: Edit, holder: Object, count: int) -> Steps[None]:
    points = _read(holder.data).points[:count]
    return _redraw(edit, holder, points + (points[-1:] or [Vector()]) * (count - len(points)))


def _width(name: str, field: str, description: str) -> Property:
    return Property(
        name,
        kinds.number(),
        description,
        lambda edit, holder: getattr(_read(holder.data), field) / edit.space.metre,
        lambda edit, holder, metres: _reshape(edit, holder, **{field: metres * edit.space.metre}),
    )


LINE_RENDERER = Component(
    "linerenderer",
    "A round line through points.",
    carried("CURVE", _ROLE),
    _add,
    partial(remove_child, role=_ROLE),
    (
        Property(
            "positionCount",
            kinds.number(0, kinds.MOST_POINTS, int),
            "The number of points. New ones start on the last.",
            lambda _, holder: len(_knots(holder.data)),
            _set_count,
        ),
        Property(
            "points", kinds.POINTS, "In world space. They move with the object later.", _points, _set_points
        ),
        _width("startWidth", "start_width", "Metres across at the first point."),
        _width("endWidth", "end_width", "Metres across at the last point."),
        Property(
            "loop",
            kinds.SWITCH,
            "Join the last point to the first.",
            lambda _, holder: _read(holder.data).loop,
            lambda edit, holder, on: _reshape(edit, holder, loop=on),
        ),
        surface.COLOR,
    ),
)
