"""Moving and shaping the points of a curve or a lattice."""

import math
from typing import Any

import numpy as np
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.arguments import Arguments, Coordinate, Name
from ...tools.names import quote
from ..core.edit import Edit
from ..core.space import Point
from ..modelling.editing import access, arrays
from ..modelling.editing.selection import Selection
from ..objects import transforms
from ..objects.transforms import NOTHING
from ..rigging import vertices
from .toolset import world_command


class EditPoints(Arguments):
    name: Name | None = Field(
        default=None, alias="targetName", description="By default, what is in Edit Mode."
    )
    select: Selection | None = Field(
        default=None,
        description="Chosen as vertices are in edit_mesh. Default: all, or in Edit Mode the user's.",
    )
    move: Point | None = Field(default=None, description="By [x, y, z] metres, in the world.")
    stretch: Point | None = Field(default=None, description="Scale them by [x, y, z] about their middle.")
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
    obj = _target(arguments, edit)
    yield from edit.approve("Change the shape of", [obj])
    is_editing = obj.mode == "EDIT"
    with access.object_mode(edit, [edit.touch(obj)]):
        if obj.data.shape_keys:
            raise ToolError(
                f"{quote(obj.name)} has shape keys, which would hide the change. Edit those instead."
            )
        chosen = vertices.chosen(edit, obj, arguments.select or Selection(selected=is_editing))
        # In Edit Mode the user sees linked duplicates change together.
        edit.journal.checkpoint(obj.data if is_editing else edit.own_data(obj))
        _displace(arguments, edit, obj, chosen)
        points = vertices.control_points(obj)
        for point in (points[place] for place in chosen if obj.type == "CURVE"):
            point.radius *= 1 if arguments.swell is None else arguments.swell
            point.tilt += math.radians(arguments.tilt or 0)
            # Only an assignment makes Blender work out the automatic handles again.
            point.co = point.co
        obj.data.update_tag()
    return f"Changed {len(chosen):,} of the {len(points):,} points of {quote(obj.name)}."


def _target(arguments: EditPoints, edit: Edit) -> Any:
    obj: Any = edit.find(arguments.name) if arguments.name else edit.view_layer.objects.active
    if not (arguments.name or (obj and obj.mode == "EDIT")):
        raise ToolError("Name the curve or the lattice in targetName: none is in Edit Mode.")
    if obj.type not in ("CURVE", "LATTICE"):
        raise ToolError(f"{quote(obj.name)} is no curve or lattice. edit_mesh changes a mesh.")
    shapes_curve = arguments.swell is not None or arguments.tilt is not None
    if not (arguments.move or arguments.stretch or shapes_curve):
        raise ToolError("Say what the points do: move, stretch, swell or tilt.")
    if shapes_curve and obj.type != "CURVE":
        raise ToolError("swell and tilt are for a curve. A lattice's points only move.")
    if obj.type == "CURVE" and obj.data.dimensions == "2D" and (arguments.move or arguments.tilt):
        edit.note("It is a 2D curve, so its points stay in its own plane, untwisted.")
    return obj


def _displace(arguments: EditPoints, edit: Edit, obj: Any, chosen: list[int]) -> None:
    world = np.array(transforms.world_matrix(edit, obj))[:3, :3]
    places = vertices.positions(obj)[chosen] @ world.T
    middle = (places.min(axis=0) + places.max(axis=0)) / 2
    factors = np.array(edit.space.scale_in(arguments.stretch.parts if arguments.stretch else NOTHING))
    offset = np.array(edit.space.point_in(arguments.move.parts if arguments.move else NOTHING))
    inward = np.linalg.pinv(world).T
    if obj.type == "CURVE" and obj.data.dimensions == "2D":
        inward[:, 2] = 0
    is_chosen, first = np.isin(np.arange(len(vertices.positions(obj))), chosen), 0
    for points, names in vertices.point_lists(obj):
        for name in names:
            values = arrays.vectors(points, name, len(getattr(points[0], name)))
            change = ((values[:, :3] @ world.T - middle) * (factors - 1) + offset) @ inward
            values[:, :3] += change * is_chosen[first : first + len(points), None]
            points.foreach_set(name, values.astype(np.float32).ravel())
        first += len(points)
