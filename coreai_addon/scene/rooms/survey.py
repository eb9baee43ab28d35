"""Reads a room from its surfaces, so that one which the user has modelled or altered is read like ours."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from bpy.types import Object
from mathutils import Matrix, geometry

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote
from ..core.refs import alive
from ..core.view import SceneView
from ..kit import items
from ..objects import room_parts, transforms
from ..spatial import contact, shapes
from ..spatial.reader import SURFACES, Reader, is_scenery
from ..spatial.scene_index import SceneIndex
from ..spatial.shapes import Array, Shape
from . import outline, regions
from .outline import Point, Wall
from .room import Opening, Room

# All in metres.
LOWEST = 1.8
_USUAL_HEIGHT = 2.7
_SMALLEST_AREA = 0.6
_THICKEST_WALL = 0.6
_PROBE_STEP = 0.1


def find(view: SceneView, obj: Object | None = None) -> Object | None:
    """The room, made by `room`, that `obj` is, is part of or stands in. With no `obj`, the only room."""
    if obj is not None and (own := room_parts.room_of(obj)):
        return own
    rooms = room_parts.rooms(view)
    if obj is None:
        return rooms[0] if len(rooms) == 1 else None
    point = Reader(view).whole(obj).center
    return next((room for room in rooms if room_parts.holds(view, room, point)), None)


def read(view: SceneView, target: Object | Sequence[Object]) -> Steps[Room]:
    """`target` is a room, its floor or its walls: one object with all that is under it, or several."""
    roots = [room_parts.room_of(target) or target] if isinstance(target, Object) else list(target)
    index, name = (yield from SceneIndex.of_in_steps(view)), roots[0].name
    family = dict.fromkeys(part for root in roots for part in view.relations.family(root))
    own = {}
    for part in family:
        if alive(part) and _is_part(index, part) and (shape := (yield from index.own_in_steps(part))):
            own[part] = shape
    if not (built := [shape for part, shape in own.items() if not items.is_item(part)]):
        raise _no_room(name, "it has no floor or walls")
    yield None
    whole, metre = (yield from shapes.merge_in_steps(built)), view.space.metre
    # About its middle, since Blender's geometry routines have only 32 bits.
    origin = np.append(whole.center[:2], _floor_level(whole, metre))
    reach = np.array((_THICKEST_WALL, _THICKEST_WALL, 0)) * metre
    near = yield from index.within_in_steps(whole.low - reach, whole.high + reach + shapes.UP * 5 * metre)
    local = {}
    for part, shape in (near | own).items():
        if part in own or not room_parts.room_of(part):
            local[part] = Shape((shape.points - origin) / metre, shape.triangles)
        yield None
    room = yield from _enclosure(name, local, [part for part in own if not items.is_item(part)])
    yield None
    room = yield from _with_openings(room, local)
    return _squared(room, transforms.world_matrix(view, roots[0]).to_euler().z, origin, metre)


def _no_room(name: str, cause: str) -> ToolError:
    return ToolError(f"{quote(name)} is no room: {cause}. Name a room or its floor, or make one with room.")


def _is_part(index: SceneIndex, obj: Object) -> bool:
    """A ceiling or a wall that the user has hidden in order to see in is still there."""
    return (obj.type in SURFACES and is_scenery(obj) and not obj.hide_render) or index.is_solid(obj)


def _corners(shape: Shape) -> Array:
    corners: Array = shape.points[shape.triangles]
    return corners


def _levels(corners: Array, metre: float = 1) -> dict[float, float]:
    """The area of level surface at each height."""
    level = corners[np.ptp(corners[:, :, 2], axis=1) < 0.002 * metre]
    areas = np.abs(np.cross(level[:, 1] - level[:, 0], level[:, 2] - level[:, 0])[:, 2]) / 2
    _, first, which = np.unique((level[:, 0, 2] / metre).round(3), return_index=True, return_inverse=True)
    return dict(zip(level[first, 0, 2].tolist(), np.bincount(which, areas).tolist(), strict=True))


def _floor_level(whole: Shape, metre: float) -> float:
    """The top of a slab, or the foot of walls that have no floor."""
    levels = _levels(_corners(whole), metre)
    low = {height: area for height, area in levels.items() if height < whole.low[2] + _THICKEST_WALL * metre}
    largest = max(low.values(), default=0)
    return max((height for height, area in low.items() if area > largest / 2), default=float(whole.low[2]))


def _enclosure(name: str, local: dict[Object, Shape], own: list[Object]) -> Steps[Room]:
    whole = yield from shapes.merge_in_steps([local[part] for part in own])
    if whole.size[0] * whole.size[1] < _SMALLEST_AREA:
        raise _no_room(name, "it is too small")
    built = {
        part: shape
        for part, shape in local.items()
        if part in own or (not items.is_item(part) and _is_structure(shape, whole))
    }
    yield None
    corners = np.concatenate([_corners(shape) for shape in built.values()])
    wide = [z for z, area in _levels(corners).items() if area > whole.size[0] * whole.size[1] * 0.3]
    ceiling = min((z for z in wide if z >= LOWEST - 0.01), default=None)
    top = float(corners[:, :, 2].max())
    if ceiling is None and top < LOWEST and any(z > 0.1 for z in wide):
        raise _no_room(name, f"it is less than {LOWEST} m high")
    yield None
    height = ceiling or (top if top >= LOWEST else _USUAL_HEIGHT)
    tall = {part: shape for part, shape in built.items() if shape.high[2] >= min(height - 0.1, 2.35)}
    faces = np.concatenate([np.empty((0, 3, 3)), *map(_corners, tall.values())])
    # Below windows and above doors.
    cuts = np.concatenate([regions.cut(faces, level) for level in (0.301, min(height - 0.05, 2.301))])
    floors = {part: shape for part, shape in local.items() if shape.low[2] < 0.003 and shape.high[2] > -0.003}
    if (points := (yield from _outline(whole, cuts))) is None:
        raise _no_room(name, "it encloses no level floor")
    walls = [replace(wall, is_solid=_is_along(wall, cuts)) for wall in outline.walls_of(points)]
    shell = [*tall, *(part for part, shape in floors.items() if shape.high[2] < 0.003)]
    return Room(name, np.eye(4), tuple(walls), height, bool(ceiling), shell=frozenset(o.name for o in shell))


def _outline(whole: Shape, cuts: Array) -> Steps[list[Point] | None]:
    """What the walls enclose. Where they leave it open, the edge of the floor closes it."""
    yield None
    extent, corners = whole.size[0] * whole.size[1], _corners(whole)
    level = corners[np.abs(corners[:, :, 2]).max(axis=1) < 0.003]
    # The undersides of walls are level too. A floor's normals may be either way up.
    upward = level[np.cross(level[:, 1] - level[:, 0], level[:, 2] - level[:, 0])[:, 2] > 0]
    floor = next((some for some in (upward, level) if sum(_levels(some).values()) > extent * 0.2), None)
    yield None
    closed = np.concatenate([cuts, _box_around(whole) if floor is None else regions.rim(floor)])
    yield None
    for segments, least in ((cuts, extent / 5), (closed, 0)):
        for loop, inside in regions.enclosed(segments) if len(segments) else ():
            points = outline.simplified(loop)
            is_on_floor = yield from contact.is_near(whole, np.array([(*inside, 0)]), 0.02)
            is_sized = len(points) > 2 and max(least, _SMALLEST_AREA) <= outline.area(points) <= extent * 1.1
            if is_sized and is_on_floor == (floor is not None):
                return points
    return None


def _is_structure(shape: Shape, whole: Shape) -> bool:
    """Whether something that was not named is a wall or a ceiling of this floor."""
    if shape.high[2] < 2.2 or whole.high[2] >= LOWEST > shape.low[2]:
        return False
    sides = np.linalg.norm(np.diff(_box_around(shape)[:2], axis=1), axis=2)
    is_wall = sides.min() < _THICKEST_WALL * 0.75 and sides.max() > 0.6
    return bool(is_wall or (shape.size[:2] > whole.size[:2] * 0.8).all())


def _box_around(shape: Shape) -> Array:
    """The four sides of the smallest rectangle."""
    # As complex numbers, since NumPy is far slower to sort rows.
    flat = np.unique(shape.points[:, 0] + 1j * shape.points[:, 1]).view(float).reshape(-1, 2)
    turn = np.array(Matrix.Rotation(geometry.box_fit_2d(flat.tolist()), 2))
    (left, right), (front, back) = ((axis.min(), axis.max()) for axis in (flat @ turn.T).T)
    corners = np.array([(left, front), (right, front), (right, back), (left, back)]) @ turn
    return np.stack([corners, np.roll(corners, -1, axis=0)], axis=1)


def _is_along(wall: Wall, cuts: Array) -> bool:
    at, out = (cuts - wall.start) @ wall.along, (cuts - wall.start) @ wall.inward
    covered = np.ptp(at[np.abs(out).max(axis=1) < 0.02].clip(0, wall.length), axis=1).sum()
    return bool(covered > wall.length / 2)


def _with_openings(room: Room, local: dict[Object, Shape]) -> Steps[Room]:
    found: dict[str, list[Opening]] = {"door": [], "window": []}
    shell = set(room.shell)
    for part, shape in local.items():
        label = str(items.summary(part).get("item", part.name)).casefold()
        kinds = [word for word in re.findall(r"[a-z]+", label) if word in found]
        if kinds and part.name not in room.shell and (opening := _filled_by(room, shape)):
            found[kinds[-1]].append(opening)
            shell.add(part.name)
    solids = [shape for part, shape in local.items() if part.name in room.shell]
    masonry = shapes.merge(solids) if solids else None
    for wall in room.walls:
        known = [each for each in (*found["door"], *found["window"]) if each.wall == wall]
        holes = _holes(wall, masonry, room.height) if masonry and wall.is_solid else ()
        for hole in holes:
            if all(abs(hole.at - each.at) > (hole.width + each.width) / 2 - 0.05 for each in known):
                found["door" if hole.bottom < 0.2 else "window"].append(hole)
        if not wall.is_solid and 0.6 < wall.length < 2.5 and any(each.is_solid for each in room.walls):
            found["door"].append(Opening(wall, wall.length / 2, wall.length, 0, room.height))
        yield None
    return replace(room, doors=tuple(found["door"]), windows=tuple(found["window"]), shell=frozenset(shell))


def _filled_by(room: Room, shape: Shape) -> Opening | None:
    middle = float(shape.center[0]), float(shape.center[1])
    wall = min(room.walls, key=lambda wall: wall.distance(middle))
    at = (shape.points[:, :2] - wall.start) @ wall.along
    if wall.distance(middle) > _THICKEST_WALL or np.ptp(at) < 0.3 or shape.low[2] > room.height:
        return None
    bottom, top = max(float(shape.low[2]), 0), float(shape.high[2])
    return Opening(wall, float(at.min() + at.max()) / 2, float(np.ptp(at)), bottom, top)


def _holes(wall: Wall, masonry: Shape, height: float) -> Iterator[Opening]:
    outward = (-wall.inward[0], -wall.inward[1], 0)

    def is_open(at: float, z: float) -> bool:
        return masonry.tree.ray_cast((*wall.point(at, 0.02), z), outward, 0.05)[0] is None

    count = max(round(wall.length / _PROBE_STEP), 1)
    step, first = wall.length / count, None
    for number in range(count + 1):
        at = (number + 0.5) * step
        if number < count and any(is_open(at, z) for z in (1.03, 1.43, 1.77)):
            first = number if first is None else first
        elif first is not None:
            middle, width, first = (first + number) / 2 * step, (number - first + 1) * step, None
            clear = [z for z in np.arange(0.025, height, 0.05).tolist() if is_open(middle, z)]
            if clear and width > 0.35:
                yield Opening(wall, middle, width, clear[0] - 0.025, clear[-1] + 0.025)


def _squared(room: Room, heading: float, origin: Array, metre: float) -> Room:
    """In a frame about its middle, turned as little from `heading` as puts its longest wall along an axis."""
    longest = max(room.walls, key=lambda wall: wall.length)
    angle = heading + math.remainder(longest.turn - heading, math.pi / 2)
    turn = np.array(Matrix.Rotation(angle, 3, "Z"))
    turned = np.array(room.outline) @ turn[:2, :2]
    middle = (turned.min(axis=0) + turned.max(axis=0)) / 2
    points: list[Point] = [(x, y) for x, y in (turned - middle).round(4).tolist()]
    walls = {
        old: replace(new, is_solid=old.is_solid)
        for old, new in zip(room.walls, outline.walls_of(points), strict=True)
    }
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = turn * metre, origin + turn[:, :2] @ middle * metre
    # From the front left corner, so that the order does not depend on how the room is turned.
    ordered = list(walls.values())
    first = min(range(len(points)), key=lambda number: (round(points[number][1], 2), points[number][0]))
    doors, windows = (
        tuple(replace(each, wall=walls[each.wall]) for each in some) for some in (room.doors, room.windows)
    )
    return replace(
        room,
        matrix=matrix,
        walls=(*ordered[first:], *ordered[:first]),
        height=round(room.height, 4),
        doors=doors,
        windows=windows,
    )
