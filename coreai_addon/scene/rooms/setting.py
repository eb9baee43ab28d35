"""Finds the room in which `place` works, and makes one up where things stand in the open."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np
from bpy.types import Object

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ..core.view import SceneView
from ..kit import items
from ..objects import room_parts
from ..spatial import ground, resting
from ..spatial.scene_index import SceneIndex
from ..spatial.shapes import Array, Shape
from . import outline, survey
from .room import Room

# In metres: the open floor that is taken to lie around a thing, in addition to its size.
_OPEN = 6


def walled(view: SceneView, obj: Object, reference: Object | None) -> Steps[Room | None]:
    """The room that the reference is or stands in, or else that of `obj`. One wall will do."""
    index = yield from SceneIndex.of_in_steps(view)
    if own := survey.find(view, reference or obj) or (None if reference else survey.find(view)):
        return (yield from survey.read(view, own))
    shape, family = (yield from index.whole_in_steps(reference or obj)), set(view.relations.family(obj))
    if reference and _is_wall(shape, index.metre):
        alone: Room | None = _before(reference.name, shape, index.whole(obj).center, index.metre)
    else:
        near = (yield from index.around(shape, index.metre, family)).items()
        walls = [(each, its) for each, its in near if not items.is_item(each) and _is_wall(its, index.metre)]
        walls.sort(key=lambda wall: wall[1].tree.find_nearest(shape.center.tolist())[3])
        alone = _before(walls[0][0].name, walls[0][1], shape.center, index.metre) if walls else None
    is_large = reference and not items.is_item(reference) and shape.size[:2].min() > 1.8 * index.metre
    skipped = family | set(view.relations.family(reference or obj))
    floor = reference if is_large else (yield from resting.bearer(index, shape, skipped))[0]
    with suppress(ToolError):
        room = (yield from survey.read(view, floor)) if floor else None
        # A wall that stands free on a large floor is no side of that floor.
        if room and any(wall.is_solid for wall in room.walls) and (not alone or alone.name in room.shell):
            return room
    return alone


def in_the_open(view: SceneView, reference: Object, reach: float) -> Room:
    """A square without walls around `reference`, level with its foot. `reach` is in Blender's units."""
    shape, metre = SceneIndex.of(view).whole(reference), view.space.metre
    half = _OPEN + (shape.span + reach) / metre
    matrix = np.diag([metre, metre, metre, 1.0])
    matrix[:3, 3] = *shape.center[:2], shape.low[2]
    walls = outline.walls_of([(-half, -half), (half, -half), (half, half), (-half, half)])
    return Room(reference.name, matrix, tuple(replace(wall, is_solid=False) for wall in walls), half, False)


def grounds(view: SceneView, room: Room) -> set[Object]:
    """Terrain rises through the level floor of a room that is made up, and is no obstacle in it."""
    index = SceneIndex.of(view)
    corners = room.to_world(np.array([(*point, z) for point in room.outline for z in (0, room.height)]))
    near = index.within(corners.min(axis=0), corners.max(axis=0)).items()
    return {
        obj for obj, shape in near if ground.is_ground(shape.size, index.metre) and not room_parts.role(obj)
    }


def _thin_way(shape: Shape) -> Array:
    """The level direction in which most of its surface faces."""
    a, b, c = (shape.points[shape.triangles[:, corner]] for corner in range(3))
    normals = np.cross(b - a, c - a)[:, :2]
    way: Array = np.linalg.eigh(normals.T @ normals)[1][:, 1]
    return way


def _is_wall(shape: Shape, metre: float) -> bool:
    if shape.size[2] < metre or not len(shape.triangles):
        return False
    x, y = _thin_way(shape)
    thickness, length = (np.ptp(shape.points[:, :2] @ way) / metre for way in ((x, y), (y, -x)))
    return bool(thickness <= 0.6 and length >= max(1, 4 * thickness))


def _before(name: str, wall: Shape, point: Array, metre: float) -> Room:
    """The floor on that side of one wall on which `point` lies."""
    inward = _thin_way(wall)
    inward *= math.copysign(1, (point - wall.center)[:2] @ inward)
    axes = np.array([(inward[1], -inward[0]), inward])
    flat = wall.points[:, :2] @ axes.T
    length = float(np.ptp(flat[:, 0]) / metre)
    matrix = np.diag([metre, metre, metre, 1.0])
    matrix[:2, :2], matrix[:3, 3] = (
        axes.T * metre,
        (*((flat[:, 0].min(), flat[:, 1].max()) @ axes), wall.low[2]),
    )
    first, *rest = outline.walls_of([(0, 0), (length, 0), (length, _OPEN), (0, _OPEN)])
    walls = first, *(replace(each, is_solid=False) for each in rest)
    return Room(name, matrix, walls, max(float(wall.size[2] / metre), 3), False, shell=frozenset({name}))
