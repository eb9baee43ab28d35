"""Rows of things beside a path."""

import math
from typing import Literal

import numpy as np
from bpy.types import Object
from mathutils import Matrix
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.jsondata import Json
from ...agent.steps import Steps, any_in_steps, each_in_steps
from ...tools.arguments import Coordinate, Name
from ...tools.names import quote
from ..core.edit import Edit
from ..core.names_in_use import next_free
from ..modelling import splines
from ..objects import transforms
from ..outdoors import footing, lines, stored
from ..spatial import contact, ground
from ..spatial.reader import Reader
from ..spatial.scene_index import SceneIndex
from ..spatial.shapes import UP, Array, Shape
from .arguments import named
from .copies import carry
from .item_values import ItemValues
from .spawn import Spawn, make
from .toolset import world_command

_MOST_IN_A_ROW = 2000


class AlongPath(ItemValues):
    prefab: Name = Field(alias="prefabKey", description="As in `spawn`.")
    reference: Name = Field(description="A path, a road or a curve.")
    spacing: float | None = Field(
        default=None, ge=0.05, le=1e4, description="Metres. Default: to suit the thing."
    )
    side: Literal["left", "right", "both"] = Field(default="both", description="Seen from the path's start.")
    aside: Coordinate = Field(default=0.4, description="Metres from the path's edge to the things.")


@world_command.action(
    "along_path",
    group="outdoors",
    makes=True,
    returns=True,
    hint="prefabKey, reference",
    sample={"prefabKey": "cube", "reference": "Chair", "spacing": 3},
)
def along_path(arguments: AlongPath, edit: Edit) -> Steps[Json]:
    """Stand a row of things on the ground beside a path, facing it: lamps, trees, houses, or a fence.

    It leaves gaps for water, for other paths and for what stands there.
    """
    line, reach, kerb = _middle_line(edit, reference := edit.find(arguments.reference, "path"))
    index, metre = (yield from SceneIndex.in_steps(edit)), edit.space.metre
    values = arguments.model_dump(include=set(ItemValues.model_fields) - {"color"}, exclude_unset=True)
    stem = arguments.prefab.replace("_", " ").title()

    def spawned(name: str) -> Steps[Object]:
        asked = Spawn.model_validate(
            {"prefabKey": arguments.prefab, "targetName": name, "y": 0, "z": 0, **values}
        )
        return make(asked.model_copy(update={"color": arguments.color}), edit)

    made = [(yield from spawned(next_free(edit, stem)))]
    shape = Reader(edit).whole(made[0])
    width, depth, _ = shape.size.tolist()
    is_barrier = width > 3 * depth
    usual = width if is_barrier else max(width * 1.4, 8 * metre)
    spacing = arguments.spacing * metre if arguments.spacing else usual
    if spacing < width * 0.95:
        raise ToolError(f"Each is {width / metre:.3g} m wide, so they would overlap. Use a wider spacing.")
    length = lines.lengths(line)[-1]
    spots, ways = np.empty(0, complex), np.empty(0, complex)
    for side in {"left": (1,), "right": (-1,), "both": (1, -1)}[arguments.side]:
        if 2 * length / spacing > _MOST_IN_A_ROW:
            raise ToolError(
                f"That is over {_MOST_IN_A_ROW:,} along {length / metre:,.0f} m. Use a wider spacing."
            )
        points, along = lines.at(line, np.linspace(0, length, 1000))
        # Things stand on a pavement, but not what is too deep for it.
        edge = kerb if depth < reach - kerb else reach
        beside = lines.through(
            points + along * 1j * side * (edge + arguments.aside * metre + depth / 2), False
        )
        count = max(int(lines.lengths(beside)[-1] / spacing), 1)
        middles, along = lines.at(
            beside, (np.arange(count) - (count - 1) / 2) * spacing + lines.lengths(beside)[-1] / 2
        )
        spots, ways = np.append(spots, middles), np.append(ways, along * side)
    foot = Matrix.Translation((-np.append(shape.center[:2], shape.low[2])).tolist())
    moves = []
    for at, way in zip(spots.tolist(), ways.tolist(), strict=True):
        move = (
            Matrix.Translation((at.real, at.imag, 0))
            @ Matrix.Rotation(math.atan2(way.imag, way.real), 4, "Z")
            @ foot
        )
        if (height := (yield from _standing(edit, index, reference, shape.transformed(move)))) is not None:
            moves.append(Matrix.Translation((0, 0, height)) @ move)
        yield None
    if not moves:
        raise ToolError(
            f"There is no room for that beside {quote(reference.name)}. Try another side or aside."
        )
    edit.budget.require_copies(edit.relations.family(made[0]), len(moves) - 1)
    for number, move in enumerate(moves):
        made += [(yield from spawned(next_free(edit, stem)))] if number else []
        carry(edit, made[-1], move)
        yield None
    return named(edit, made)


def _middle_line(edit: Edit, obj: Object) -> tuple[Array, float, float]:
    """In the world, with the distances from it to the path's edge and to its kerb."""
    matrix = transforms.world_matrix(edit, obj)
    if (found := stored.record(obj, "path")) and found.line:
        flat, size = np.array(found.line), edit.space.metre * matrix.median_scale
        points = np.c_[flat * edit.space.metre, np.zeros(len(flat)), np.ones(len(flat))] @ np.array(matrix).T
        return lines.through(points[:, 0] + 1j * points[:, 1], False), found.reach * size, found.kerb * size
    if obj.type != "CURVE":
        raise ToolError(f"{quote(obj.name)} is no path or curve. Make one with path.")
    points = splines.path(edit, obj, 0)
    if len(line := lines.through(points[:, 0] + 1j * points[:, 1], False)) < 2:
        raise ToolError(f"{quote(obj.name)} has no length on the ground. Give it other points.")
    return line, 0, 0


def _standing(edit: Edit, index: SceneIndex, path: Object, shape: Shape) -> Steps[float | None]:
    """The height at which it stands there, or None if the place is taken."""
    middle = np.append(shape.center[:2], 0)
    low = shape.points[shape.points[:, 2] <= shape.low[2] + shape.size[2] * 0.02]
    feet = np.vstack(
        (middle, low[[low[:, 0].argmin(), low[:, 0].argmax(), low[:, 1].argmin(), low[:, 1].argmax()]])
    )
    paving = (yield from index.own_in_steps(path)) if path.type == "MESH" else None
    if paving and (hit := (yield from contact.top(paving, *middle[:2]))):
        height = hit.height
    elif terrain := footing.under(edit, middle):
        if terrain.clearance(feet).min() < 0:
            return None
        height = float(np.nanmin(terrain.height(feet)))
    elif path.parent in stored.terrains(edit):
        return None
    else:
        height = min((yield from each_in_steps(ground.height(index, x, y) for x, y, _ in feet.tolist())))
    placed = shape.moved(UP * height)
    near = yield from index.around(placed, 0, [path])
    others = (
        other
        for obj, other in near.items()
        if not ((found := stored.record(obj)) and found.part != "plant")
        and not ground.is_ground(other.size, index.metre)
    )
    return None if (yield from any_in_steps(contact.collides(placed, other) for other in others)) else height
