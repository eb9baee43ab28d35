"""Moving and shaping the points of a curve or a lattice."""

import math
from typing import Any

import numpy as np
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.arguments import Coordinate, Name
from ...tools.names import quote
from ..animation.warnings import noting_overrides
from ..core.edit import Edit
from ..modelling.editing import access, arrays
from ..modelling.editing.selection import Selection
from ..objects import transforms
from ..rigging import vertices
from .arguments import mention
from .displacement import Displaced
from .toolset import world_command

_KINDS = ("CURVE", "LATTICE")


class EditPoints(Displaced):
    name: Name | None = Field(
        default=None, alias="targetName", description="By default, what is in Edit Mode."
    )
    select: Selection | None = Field(
        default=None,
        description="Chosen as vertices are in edit_mesh. Default: all, or in Edit Mode the user's.",
    )
    swell: float | None = Field(
        default=None, ge=0, le=1000, description="Multiplies a curve's thickness there."
    )
    tilt: Coordinate | None = Field(default=None, description="Twists a curve there, by degrees.")


@world_command.action(
    "edit_points",
    group="mesh",
    hint="",
    lua={"edit_points": ("name",)},
    sample={"targetName": "Chair", "select": {"side": "right"}, "move": [0, 0, 0.5]},
)
def edit_points(arguments: EditPoints, edit: Edit) -> Steps[str]:
    """Move, thicken or twist chosen points of a curve, or move those of a lattice. Handles go along."""
    objects = _targets(arguments, edit)
    for obj in objects:
        _require_fitting(arguments, edit, obj)
    yield from edit.approve("Change the shape of", objects)
    is_editing = objects[0].mode == "EDIT"
    wanted = arguments.select or Selection(selected=is_editing)
    with access.object_mode(edit, list(map(edit.touch, objects))):
        counts = [_change(arguments, edit, obj, wanted, is_editing) for obj in objects]
    return f"Changed {sum(counts):,} points of {mention(objects)}."


def _change(arguments: EditPoints, edit: Edit, obj: Any, wanted: Selection, is_editing: bool) -> int:
    # In Edit Mode the user sees linked duplicates change together.
    edit.journal.checkpoint(obj.data if is_editing else edit.own_data(obj))
    chosen, points = vertices.chosen(edit, obj, wanted), vertices.control_points(obj)
    if is_editing and not (
        chosen := [place for place in chosen if not getattr(points[place], "hide", False)]
    ):
        raise ToolError("The user has hidden all the points that fit. Ask them to reveal those.")
    with noting_overrides(edit, obj, obj.data):
        _displace(arguments, edit, obj, chosen)
        if obj.type == "CURVE":
            _shape_curve(arguments, obj, [points[place] for place in chosen])
        obj.data.update_tag()
    return len(chosen)


def _shape_curve(arguments: EditPoints, obj: Any, points: list[Any]) -> None:
    for point in points:
        point.radius *= 1 if arguments.swell is None else arguments.swell
        point.tilt += math.radians(arguments.tilt or 0) * (obj.data.dimensions == "3D")
    # Only an assignment makes Blender work out a spline's automatic handles again.
    for spline, _ in vertices.point_lists(obj):
        spline[0].co = spline[0].co


def _targets(arguments: EditPoints, edit: Edit) -> list[Any]:
    """The user's selection may lie in several objects, and need not be in the active one."""
    if arguments.name:
        return [edit.find(arguments.name)]
    objects = edit.view_layer.objects
    if not (active := objects.active) or active.mode != "EDIT":
        raise ToolError("Name the curve or the lattice in targetName: none is in Edit Mode.")
    if active.type not in _KINDS or (arguments.select and not arguments.select.selected):
        return [active]
    editing = [
        sharers[0] for sharers in access.by_mesh([obj for obj in (active, *objects) if obj.mode == "EDIT"])
    ]
    return [obj for obj in editing if any(map(vertices.is_selected, vertices.control_points(obj)))] or [
        active
    ]


def _require_fitting(arguments: EditPoints, edit: Edit, obj: Any) -> None:
    if obj.type not in _KINDS:
        raise ToolError(f"{quote(obj.name)} is no curve or lattice. edit_mesh changes a mesh.")
    shapes_curve = arguments.swell is not None or arguments.tilt is not None
    if not (arguments.move or arguments.stretch or shapes_curve):
        raise ToolError("Say what the points do: move, stretch, swell or tilt.")
    if shapes_curve and obj.type != "CURVE":
        raise ToolError("swell and tilt are for a curve. A lattice's points only move.")
    if obj.type == "CURVE" and obj.data.dimensions == "2D" and (arguments.move or arguments.tilt):
        edit.note("It is a 2D curve, so its points stay in its own plane, untwisted.")
    if obj.data.shape_keys:
        raise ToolError(f"{quote(obj.name)} has shape keys, which would hide the change. Edit those instead.")


def _displace(arguments: EditPoints, edit: Edit, obj: Any, chosen: list[int]) -> None:
    matrix = np.array(transforms.world_matrix(edit, obj))
    world, origin = matrix[:3, :3], matrix[:3, 3]
    places, inward = vertices.positions(obj) @ world.T + origin, np.linalg.pinv(world).T
    if obj.type == "CURVE" and obj.data.dimensions == "2D":
        inward[:, 2] = 0
    is_chosen, first = np.isin(np.arange(len(places)), chosen), 0
    box = np.array([places[chosen].min(axis=0), places[chosen].max(axis=0)])
    for points, names in vertices.point_lists(obj):
        for name in names:
            values = arrays.vectors(points, name, len(getattr(points[0], name)))
            change = arguments.offsets(edit.space, values[:, :3] @ world.T + origin, box) @ inward
            values[:, :3] += change * is_chosen[first : first + len(points), None]
            points.foreach_set(name, values.astype(np.float32).ravel())
        first += len(points)
