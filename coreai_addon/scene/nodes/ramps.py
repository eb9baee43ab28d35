"""Colour ramps and curves, as lists of stops and of points."""

from typing import Any

from ...agent.errors import ToolError
from ...agent.jsondata import Json
from ..core import rna
from ..core.view import SceneView
from . import values

# Blender's own limit.
_MOST_STOPS = 32
_MOST_POINTS = 64


def read_stops(view: SceneView, ramp: Any) -> list[Json]:
    return [[values.read(view, stop, name) for name in ("position", "color")] for stop in ramp.elements]


def write_stops(view: SceneView, ramp: Any, given: Any, what: str) -> bool:
    """From [position, colour] pairs, or from colours alone, which are spread evenly."""
    if not isinstance(given, list) or not 1 <= len(given) <= _MOST_STOPS:
        raise ToolError(f'stops of {what} takes 1 to {_MOST_STOPS} pairs such as [0.5, "#ff8800"].')
    stops, before = ramp.elements, read_stops(view, ramp)
    known, wanted = stops[0].bl_rna.properties, []
    for place, stop in enumerate(given):
        pair = [stop.get("position", stop.get("pos")), stop.get("color")] if isinstance(stop, dict) else stop
        if not (isinstance(pair, list) and len(pair) == 2):
            pair = [place / max(len(given) - 1, 1), stop]
        named = zip(("position", "color"), pair, strict=True)
        wanted.append([rna.checked(view, stops[0], known[k], v, f"a stop's {k} in {what}") for k, v in named])
    while len(stops) > 1:
        stops.remove(stops[-1])
    (stops[0].position, stops[0].color), *rest = sorted(wanted, key=lambda pair: pair[0])
    for position, color in rest:
        stops.new(position).color = color
    return read_stops(view, ramp) != before


def read_curves(view: SceneView, mapping: Any) -> list[Json]:
    return [[_read_point(view, point) for point in curve.points] for curve in mapping.curves]


def write_curves(view: SceneView, mapping: Any, given: Any, what: str) -> bool:
    """From one list of points for each curve. One list alone is for the last: that of all colour channels."""
    before = read_curves(view, mapping)
    if isinstance(given, list) and given and _is_point(given[0]):
        given = [*before[:-1], given]
    if not (isinstance(given, list) and len(given) == len(before) and all(map(_is_curve, given))):
        raise ToolError(
            f"curves of {what} takes 2 to {_MOST_POINTS} points such as [0.5, 0.7], "
            f"or {len(before)} such lists, one for each channel."
        )
    for curve, wanted, old in zip(mapping.curves, given, before, strict=True):
        if wanted != old:
            _write_points(view, curve.points, sorted(wanted, key=lambda point: point[0]), what)
    asked = [[point.location[:] for point in curve.points] for curve in mapping.curves]
    mapping.update()
    if asked != [[point.location[:] for point in curve.points] for curve in mapping.curves]:
        raise ToolError(
            f"A point of {what} lies outside its limits, {mapping.clip_min_x:g} to {mapping.clip_max_x:g}. "
            "Keep within them, or set the property mapping.use_clip to false."
        )
    return read_curves(view, mapping) != before


def _write_points(view: SceneView, points: Any, wanted: list[Any], what: str) -> None:
    while len(points) > len(wanted):
        points.remove(points[1])
    while len(points) < len(wanted):
        points.new(0, 0)
    for point, (x, y, *handle) in zip(points, wanted, strict=True):
        given = {"location": [x, y], "handle_type": handle[0] if handle else "AUTO"}
        rna.assign(view, point, given, f"a point in {what}")


def _read_point(view: SceneView, point: Any) -> Json:
    return [*values.read(view, point, "location"), *([point.handle_type] * (point.handle_type != "AUTO"))]


def _is_curve(given: Any) -> bool:
    return isinstance(given, list) and 2 <= len(given) <= _MOST_POINTS and all(map(_is_point, given))


def _is_point(given: Any) -> bool:
    return isinstance(given, list) and len(given) in (2, 3) and type(given[0]) in (int, float)
