"""Reads what is in a room into a plan, and measures objects that are to be placed in it."""

import math
import re
from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np
from bpy.types import Object

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import fold
from ..core.view import SceneView
from ..kit import catalog, items, meshes
from ..kit.blueprint import Top
from ..kit.recipe import Recipe
from ..objects import room_parts, transforms
from ..spatial import long_arrays, resting
from ..spatial.reader import Reader
from ..spatial.scene_index import SceneIndex
from ..spatial.shapes import Array, Shape, merge
from .boxes import Box
from .plan import WALL_GAP, Plan
from .room import Room
from .things import FLAT, Spot, Thing

# In metres: the squares in which a surface that spans the room is noted.
_TILE = 0.25
_TRIANGLES_A_STEP = 2000


def fill(view: SceneView, plan: Plan, without: Collection[Object] = ()) -> Steps[None]:
    """Add all that is in the room, as fixed."""
    room, index = plan.room, (yield from SceneIndex.of_in_steps(view))
    corners = room.to_world(np.array([(*point, z) for point in room.outline for z in (0.001, room.height)]))
    extent = np.subtract(room.high, room.low)
    whole: dict[Object, list[Shape]] = {}
    near = yield from index.within_in_steps(corners.min(axis=0), corners.max(axis=0), without)
    for obj, shape in near.items():
        yield None
        points = room.from_world(shape.points)
        yield None
        is_fitting = obj.name in room.shell and items.is_item(obj)
        if is_fitting or room_parts.role(obj) or points[:, 2].max() < 0.001:
            continue
        is_spread = np.ptp(points[:, 0]) * np.ptp(points[:, 1]) > extent.prod() * 0.6
        if obj.name in room.shell or (is_spread and points[:, 2].max() > FLAT and not items.is_item(obj)):
            for box in (yield from _tiles(room, points, shape.triangles)):
                plan.add(Spot(Thing("", (box.width, box.depth, box.height)), box, is_fixed=True))
                yield None
        else:
            whole.setdefault(_owner(index, obj), []).append(shape)
    for obj, parts in whole.items():
        spot = measure(view, room, obj, merge(parts))
        if any(room.contains(*point) for point in (spot.box.center, *spot.box.corners)):
            plan.add(spot)
        yield None


def _owner(index: SceneIndex, obj: Object) -> Object:
    """A table of five boxes under an empty is one thing. A group that holds a whole set is not."""
    while (
        not items.is_item(obj) and obj.parent and index.whole(obj.parent).size[:2].max() < 2.6 * index.metre
    ):
        obj = obj.parent
    return obj


def measure(view: SceneView, room: Room, obj: Object, shape: Shape | None = None) -> Spot:
    """An object where it is now. Its front is taken to be its own -Y."""
    shape = shape or Reader(view).whole(obj)
    points, heading = room.from_world(shape.points), _heading(view, room, obj)
    frame = Box(0, 0, 0, 0, 0, 0, heading)
    cos, sin = frame.axis
    own = points @ np.array(((cos, -sin, 0), (sin, cos, 0), (0, 0, 1)))
    low, high = own.min(axis=0), own.max(axis=0)
    (x, y, _), (width, depth, height) = ((low + high) / 2).tolist(), (high - low).tolist()
    box = Box(*frame.point(x, y), float(low[2]), width, depth, height, heading)
    thing = Thing("", (width, depth, height), name=obj.name, exists=True)
    if recipe := _recipe(view, obj):
        header = recipe.header
        thing = replace(
            thing, key=recipe.key, mount=header.mount, elevation=header.elevation, clearance=header.clearance
        )
    if recipe and items.summary(obj) and meshes.is_as_made(obj.data) and _is_its_size(obj, recipe, thing):
        thing = replace(thing, recipe=recipe, values=items.stored(obj).values)
    else:
        thing = replace(thing, tops=_tops((own - (x, y, low[2]))[shape.triangles], width * depth))
    behind = box.point(0, depth / 2)
    backed = (
        wall for wall in room.walls if wall.distance(behind) < 0.2 and math.cos(wall.turn - heading) > 0.99
    )
    return Spot(thing, box, next(backed, None), is_fixed=True)


def movable(view: SceneView, room: Room, obj: Object, is_new: bool = False) -> Steps[Thing]:
    """An object that is to get a new place, with room for what stands on it."""
    thing = measure(view, room, obj).thing
    if not thing.key and max(thing.size) < 0.45:
        thing = replace(thing, mount="surface")
    if is_new or thing.is_flat:
        return thing
    if not (riders := (yield from resting.riders(view, (yield from SceneIndex.of_in_steps(view)), [obj]))):
        return thing
    reader = Reader(view)
    rise = max(reader.whole(each).high[2] for each in (obj, *riders)) - reader.whole(obj).low[2]
    size = *thing.size[:2], float(rise / view.space.metre)
    return replace(thing, size=size, recipe=None, tops=(), load=tuple(rider.name for rider in riders))


def moving(view: SceneView, things: Iterable[Thing]) -> set[Object]:
    names = (name for thing in things if thing.exists for name in (thing.name, *thing.load))
    return {part for name in names for part in view.relations.family(view.find(str(name)))}


def _heading(view: SceneView, room: Room, obj: Object) -> float:
    x, y, _ = np.linalg.inv(room.matrix[:3, :3]) @ np.array(transforms.world_matrix(view, obj).to_3x3())[:, 0]
    return math.atan2(y, x)


def _recipe(view: SceneView, obj: Object) -> Recipe | None:
    """That of a kit item, or of the item that an object's name says it is, as "Old Sofa.001" does."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", str(items.summary(obj).get("item", obj.name)))
    kit = catalog.of(view)
    keys = (fold("".join(words[start:])) for start in range(len(words)))
    return next(filter(None, (kit.find(key) for key in keys if key not in kit.problems)), None)


def _is_its_size(obj: Object, recipe: Recipe, thing: Thing) -> bool:
    try:
        return math.dist(Thing.from_kit(recipe, items.stored(obj).values).size, thing.size) < 0.003
    except ToolError:
        return False


def _tops(corners: Array, footprint: float) -> tuple[Top, ...]:
    """Its highest surface, if that is level and fills most of a rectangle."""
    if not len(corners):
        return ()
    level = corners[corners[:, :, 2].min(axis=1) > corners[:, :, 2].max() - 0.002]
    area = np.abs(np.cross(level[:, 1] - level[:, 0], level[:, 2] - level[:, 0])[:, 2]).sum() / 2
    if area <= footprint * 0.3:
        return ()
    low, high = level.min(axis=(0, 1)), level.max(axis=(0, 1))
    (x, y, _), (width, depth, _) = ((low + high) / 2).tolist(), (high - low).tolist()
    # The square within a round top.
    share = 1 if area > width * depth * 0.95 else 0.7
    return (
        (Top((x, y, float(high[2])), (width * share, depth * share), None),)
        if area > width * depth * 0.7
        else ()
    )


def _tiles(room: Room, points: Array, triangles: Array) -> Steps[list[Box]]:
    """Boxes around what reaches into the room: pillars, beams, and furniture that is joined to the walls."""
    low, high = np.empty((2, 0, 3))
    for rows in long_arrays.blocks(len(triangles), _TRIANGLES_A_STEP):
        samples = _samples(room, points[triangles[rows]])
        low, high = _by_tile(np.vstack((low, samples)), np.vstack((high, samples)))
        yield None
    boxes = []
    for (left, front, bottom), (right, back, top) in zip(low.tolist(), high.tolist(), strict=True):
        # Nothing goes under a table that is part of the walls' mesh, but much under a beam.
        bottom = 0 if bottom < 1.2 else bottom - 0.05
        width, depth = right - left + _TILE / 3, back - front + _TILE / 3
        middle = (left + right) / 2, (front + back) / 2
        boxes.append(Box(*middle, bottom, width, depth, max(top - bottom, 2 * FLAT)))
    return boxes


def _samples(room: Room, corners: Array) -> Array:
    """Points all over those parts of the triangles that are in the room."""
    heights = corners[:, :, 2]
    corners = corners[(heights.max(axis=1) > FLAT) & (heights.min(axis=1) < room.height - 0.01)]
    longest = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).max(axis=1)
    counts = 2 ** np.ceil(np.log2(np.clip(longest / (_TILE / 3), 1, 128))).astype(int)
    samples = [np.empty((0, 3))]
    for count in np.unique(counts).tolist():
        shares = [(a, b, count - a - b) for a in range(count + 1) for b in range(count + 1 - a)]
        samples.append((np.array(shares) / count @ corners[counts == count]).reshape(-1, 3))
    points = np.concatenate(samples)
    for dx, dy in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
        points = points[room.contains(points[:, 0] + dx * WALL_GAP, points[:, 1] + dy * WALL_GAP)]
    return points


def _by_tile(lows: Array, highs: Array) -> tuple[Array, Array]:
    """For each tile, the box around those of the boxes that are in it."""
    x, y = np.floor(lows[:, :2] / _TILE).T
    tiles, which = np.unique(x + 1j * y, return_inverse=True)
    low, high = np.full((len(tiles), 3), np.inf), np.full((len(tiles), 3), -np.inf)
    np.minimum.at(low, which, lows)
    np.maximum.at(high, which, highs)
    return low, high
