"""Places along a curve, and copies that stay on it."""

import math
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.jsondata import JsonObject
from ...tools.arguments import Coordinate, Name
from ...tools.names import quote, quote_all
from ...tools.paging import Paged, page
from ..background.trial import FACES_AN_INSTANCE
from ..core import name_index
from ..core.edit import Edit
from ..core.space import rounded
from ..modelling import along_curve as copies
from ..modelling import splines
from ..nodes import rows
from ..objects import collections
from ..spatial.reader import Reader
from .arguments import Targeted
from .toolset import scene_tool, world_command


class Spaced(Targeted):
    count: int | None = Field(default=None, ge=1, le=copies.MOST_COPIES, description="How many, evenly.")
    spacing: float | None = Field(default=None, gt=0, le=1e6, description="Metres apart, in place of count.")

    def require_one_measure(self) -> None:
        if self.count and self.spacing:
            raise ToolError("Give count or spacing, not both.")


def _require_few(count: float, metres: float) -> None:
    if count > copies.MOST_COPIES:
        raise ToolError(
            f"That is {count:,.0f} along {metres:.4g} m, and the limit is {copies.MOST_COPIES:,}. "
            "Use a wider spacing."
        )


class SampleCurve(Paged, Spaced):
    spline: int = Field(default=0, ge=0, description="Which of its splines.")


@scene_tool.action(
    "sample_curve",
    group="query",
    reads=True,
    hint="",
    lua={"sample_curve": ("name", "count")},
    sample={"targetName": "Chair", "count": 5},
)
def sample_curve(arguments: SampleCurve, edit: Edit) -> JsonObject:
    """A curve's length, and evenly spaced world positions and directions along it. By default, 10."""
    arguments.require_one_measure()
    obj, space = splines.require_curve(edit.find(arguments.name)), edit.space
    path = splines.path(edit, obj, arguments.spline)
    if ignored := splines.surface_modifiers(obj):
        edit.note(f"These places are without the modifiers {quote_all(ignored)}, which act on its surface.")
    metres, closed = splines.length(path) / space.metre, obj.data.splines[arguments.spline].use_cyclic_u
    if arguments.spacing:
        _require_few(steps := metres / arguments.spacing, metres)
        count = math.ceil(steps - 1e-4) if closed else math.floor(steps + 1e-4) + 1
        distances = np.arange(count) * arguments.spacing
    else:
        distances = np.linspace(0, metres, arguments.count or 10, endpoint=not closed)
    positions, ways = splines.at_distances(path, distances * space.metre)

    def row(number: int) -> JsonObject:
        return {
            "distance": rounded([float(distances[number])])[0],
            "position": space.point_out(positions[number].tolist()),
            "direction": space.scale_out(ways[number].tolist()),
        }

    room = 10**9 if edit.in_script else edit.settings.max_result_chars - 200
    whole = {"length": rounded([metres])[0], "closed": closed, "splines": len(obj.data.splines)}
    return whole | page("points", range(len(distances)), row, arguments, room)


class AlongCurve(Spaced):
    reference: Name = Field(description="The curve, with no radius or depth.")
    span: bool = Field(
        default=False, description="Stretch each along X to reach the next, as a fence's rails."
    )
    upright: bool = Field(default=True, description="false tilts them with the slope.")
    aside: Coordinate = Field(default=0, description="Metres to the left of the curve.")
    height: Coordinate = Field(default=0, description="Metres above it.")
    twist: float = Field(
        default=0, ge=-360, le=360, description="Degrees that each rolls beyond the last: 90 for a chain."
    )
    new_name: Name | None = Field(default=None, description="For the row. The same name again changes it.")


@world_command.action(
    "along_curve",
    group="layout",
    hint="",
    sample={"targetName": "Chair", "reference": "Table", "spacing": 2},
)
def along_curve(arguments: AlongCurve, edit: Edit) -> str:
    """Stand copies of an object or a group along a curve, as one row that follows later edits of both.

    Each has its X along the curve, and stands on it; with a twist it is centred on it. The spacing is evened
    out so that the ends and any corners get one. With no count or spacing they touch. The original goes
    into a collection that is switched off. To move the row, move the curve.
    """
    arguments.require_one_measure()
    source, path = edit.find(arguments.name), splines.require_curve(edit.find(arguments.reference, "curve"))
    family = edit.relations.family(source)
    name = arguments.new_name or f"{source.name} Row"
    row = name_index.find(edit.scene, name)
    if path in family or row in family or any(map(rows.modifier_of, family)):
        raise ToolError(f"{quote(source.name)} is or holds the curve or a row. Name one thing to copy.")
    _require_bare(path)
    count = _count(arguments, edit, source, path)
    edit.budget.spend_faces(count * len(family) * FACES_AN_INSTANCE, name, "Use a wider spacing.")
    modifier: Any = rows.modifier_of(edit.touch(row)) if row else None
    if modifier is None:
        row = edit.new_object(name, bpy.data.meshes.new(name))
        modifier = row.modifiers.new(rows.NAME, "NODES")
        modifier.node_group = copies.group(edit)
    values = {
        "Curve": path,
        "Parts": _put_away(edit, family),
        "Origin": source,
        "Spacing": float((arguments.spacing or 0) * edit.space.metre),
        "Count": arguments.count or 0,
        "Span": arguments.span,
        "Upright": arguments.upright,
        "Aside": arguments.aside * edit.space.metre,
        "Height": arguments.height * edit.space.metre,
        "Twist": math.radians(arguments.twist),
        "At Corners": _has_corners(path),
    }
    if not copies.set_inputs(modifier, values):
        return f"Nothing changed: {quote(name)} is so already."
    return f"{quote(name)} has {count:,} of {quote(source.name)} along {quote(path.name)}."


def _has_corners(path: Any) -> bool:
    return all(spline.type == "POLY" for spline in path.data.splines)


def _require_bare(path: Any) -> None:
    if splines.has_surface(path):
        raise ToolError(
            f"{quote(path.name)} has a thickness, a fill or modifiers, so Blender treats it as a mesh. "
            "Make a second curve with only points for the path."
        )


def _count(arguments: AlongCurve, edit: Edit, source: Object, path: Any) -> int:
    """How many copies the node group will make."""
    width = float(Reader(edit).whole(source).size[0])
    if not width and (arguments.span or not (arguments.count or arguments.spacing)):
        raise ToolError(f"{quote(source.name)} has no width along X. Turn it, or give a spacing and no span.")
    spacing = arguments.spacing * edit.space.metre if arguments.spacing else width
    total = metres = 0.0
    for points, spline in zip(splines.paths(edit, path), path.data.splines, strict=True):
        metres += splines.length(points) / edit.space.metre
        if arguments.count:
            total += arguments.count
            continue
        sides = np.linalg.norm(np.diff(points, axis=0), axis=1)
        sides = sides if _has_corners(path) else sides.sum(keepdims=True)
        total += np.floor(sides / spacing + 0.5).clip(1).sum() + (not (spline.use_cyclic_u or arguments.span))
    _require_few(total, metres)
    return int(total)


def _put_away(edit: Edit, family: list[Object]) -> Collection:
    """A collection of just these. It is excluded, since copies of a hidden object would be hidden too."""
    here = edit.cached(collections.editable)
    homes = [home for home, _ in edit.relations.collections(family[0]) if home in here]
    parts = next((home for home in homes if _is_source(edit, home) and {*home.objects} <= {*family}), None)
    if parts is None:
        parts = bpy.data.collections.new(f"{family[0].name} Source")
        edit.scene.collection.children.link(parts)
        here.add(parts)
        edit.note(
            f"The original is in the excluded collection {quote(parts.name)}. Changes to it show in all."
        )
    edit.leave_edit_mode(family)
    for obj in family:
        homes = [home for home, _ in edit.relations.collections(obj) if home in here]
        if parts not in homes:
            edit.link(edit.touch(obj), parts)
        for home in (home for home in homes if home != parts and not _is_source(edit, home)):
            edit.unlink(edit.touch(obj), home)
    for layer in edit.scene.view_layers if edit.journal.is_fresh(parts) else ():
        layer.layer_collection.children[parts.name].exclude = True
    return parts


def _is_source(edit: Edit, collection: Collection) -> bool:
    layer = edit.view_layer.layer_collection.children.get(collection.name)
    return bool(layer and layer.exclude and not collection.children)
