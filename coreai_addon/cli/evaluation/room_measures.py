"""Measures a furnished room from its triangles, as SceneEval does. It shares nothing with the layout."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...scene.checking.eval_capture import Piece
from ...scene.spatial.shapes import Array, Shape, merge
from .measures import Absent

# All in metres.
_NUDGE = 0.005
_CONTACT = 0.01
_CELL = 0.025
_WALKER_RADIUS = 0.1
# What is lower is walked on, and what starts higher is walked under.
_STEP, _HEAD = 0.04, 1.8


@dataclass(frozen=True)
class RoomMeasures:
    """Each list has the names of things."""

    things: list[str]
    # Its mesh still runs into another's, or into the room's, after a nudge apart.
    colliding: list[str]
    # Over 1% of it is not above the floor.
    out_of_bounds: list[str]
    # It touches nothing under its centre, and no wall or ceiling.
    unsupported: list[str]
    # It is in the square in front of a door.
    blocking_doors: list[str]
    doors: int
    # The largest connected free floor, over all free floor.
    navigability: float
    floor_area: float

    @property
    def is_sound(self) -> bool:
        faults = self.colliding + self.out_of_bounds + self.unsupported + self.blocking_doors
        return not faults and self.navigability >= 0.99


def measure(pieces: Sequence[Piece], room: str | None = None) -> RoomMeasures:
    """Of a scene in metres, such as `scene.after[1].pieces`.

    `room` names the object that the floor, walls and doors are under. Default: that of the largest floor. A
    floor and a door have that word in their names. Every other topmost object is a thing, but for a ground.
    """
    floors = [each for each in pieces if "floor" in _words(each.names[0]) and room in (None, *each.names)]
    if not (floors := [each for each in floors if each.shape.size[2] < 0.5]):
        raise Absent("a room")
    largest = max(floors, key=lambda each: each.shape.size[:2].prod() * (1 + 1000 * (len(each.names) > 1)))
    room, floor = room or largest.names[-1], largest.shape
    level, parts, grouped = float(floor.high[2]), defaultdict(list), defaultdict(list)
    for piece in pieces:
        if room in piece.names:
            parts[piece.names[0]].append(piece.shape)
        elif piece.shape.high[2] > level + 1e-4:
            grouped[piece.names[-1]].append(piece.shape)
    shell, things = ({name: merge(shapes) for name, shapes in some.items()} for some in (parts, grouped))
    doors = [shape for name, shape in shell.items() if "door" in _words(name)]
    squares = [square for door in doors for square in _squares(door, floor)]
    navigability, area = _walk(floor, list(things.values()), list(shell.values()))
    return RoomMeasures(
        list(things),
        _colliding(things, shell),
        [name for name, thing in things.items() if _is_out(thing, floor)],
        [name for name, thing in things.items() if not _is_supported(thing, things, shell, level)],
        [name for name, thing in things.items() if any(_is_in(thing, level, *each) for each in squares)],
        len(doors),
        navigability,
        area,
    )


def _words(name: str) -> list[str]:
    return name.lower().replace(".", " ").replace("_", " ").split()


def _are_near(a: Shape, b: Shape, within: float = 0) -> bool:
    return bool((np.minimum(a.high - b.low, b.high - a.low) >= -within).all())


def _part(shape: Shape, other: Shape) -> Shape | None:
    """The triangles that come near the box of `other`."""
    low, high = other.low - 2 * _CONTACT, other.high + 2 * _CONTACT
    # One bit for each side of the box that a point is beyond.
    beyond = (np.hstack([shape.points < low, shape.points > high]) @ (1 << np.arange(6)))[shape.triangles]
    corners = shape.points[shape.triangles[beyond[:, 0] & beyond[:, 1] & beyond[:, 2] == 0]].reshape(-1, 3)
    return Shape(corners, np.arange(len(corners)).reshape(-1, 3)) if len(corners) else None


def _colliding(things: dict[str, Shape], shell: dict[str, Shape]) -> list[str]:
    found: dict[str, None] = {}
    pairs = itertools.chain(
        itertools.combinations(things.items(), 2), itertools.product(things.items(), shell.items())
    )
    for (first, a), (second, b) in pairs:
        if _are_near(a, b) and _collide(a, b):
            found |= dict.fromkeys(name for name in (first, second) if name in things)
    return list(found)


def _collide(a: Shape, b: Shape) -> bool:
    """Apart is away from where they meet, or along the axis in which their boxes overlap least."""
    if not ((own := _part(a, b)) and (other := _part(b, a)) and (crossed := own.tree.overlap(other.tree))):
        return False
    away = a.center - own.points[own.triangles[[number for number, _ in crossed]]].mean(axis=(0, 1))
    shortest = np.vstack([np.eye(3), -np.eye(3)])[np.concatenate([b.high - a.low, a.high - b.low]).argmin()]
    ways = away / max(float(np.linalg.norm(away)), 1e-9), shortest
    return all(own.moved(way * _NUDGE).tree.overlap(other.tree) for way in ways)


def _is_out(thing: Shape, floor: Shape) -> bool:
    points = thing.points[:: len(thing.points) // 200 + 1]
    level = float(floor.high[2])
    off = sum(
        z < level - _CONTACT or floor.tree.ray_cast((x, y, level + 1), (0, 0, -1))[0] is None
        for x, y, z in points.tolist()
    )
    return off > 0.01 * len(points)


def _is_supported(thing: Shape, things: dict[str, Shape], shell: dict[str, Shape], level: float) -> bool:
    foot = (*thing.center[:2].tolist(), float(thing.low[2]) + _CONTACT)
    spot = Shape(np.array([foot]), np.empty((0, 3), int))
    for other in (*shell.values(), *things.values()):
        is_below = other is not thing and other.low[2] < thing.low[2] + 1e-4
        near = _part(other, spot) if is_below and _are_near(spot, other, 2 * _CONTACT) else None
        if near and near.tree.ray_cast(foot, (0, 0, -1), 2 * _CONTACT)[0] is not None:
            return True
    mounts = (
        part for part in shell.values() if part.high[2] > level + _HEAD and _are_near(thing, part, _CONTACT)
    )
    return any(
        mount.tree.find_nearest(point, _CONTACT)[0] is not None
        for mount in mounts
        for point in thing.points.tolist()
    )


def _squares(door: Shape, floor: Shape) -> Iterator[tuple[Array, Array, Array]]:
    """On each side that has floor: its middle, its axes, and its half sides with the door's height."""
    flat = door.points[:, :2] - door.points[:, :2].mean(axis=0)
    axes = np.linalg.eigh(flat.T @ flat)[1].T
    low, high = (door.points[:, :2] @ axes.T).min(axis=0), (door.points[:, :2] @ axes.T).max(axis=0)
    thickness, width = high - low
    for side in (-1, 1):
        middle = ((low + high) / 2 + (side * (thickness + width) / 2, 0)) @ axes
        if floor.tree.ray_cast((*middle, floor.high[2] + 1), (0, 0, -1))[0] is not None:
            yield middle, axes, np.array((width / 2, width / 2, door.high[2]))


def _is_in(thing: Shape, level: float, middle: Array, axes: Array, limits: Array) -> bool:
    is_far = (np.maximum(thing.low[:2] - middle, middle - thing.high[:2]) > 1.5 * limits[0]).any()
    if is_far or thing.high[2] < level + _STEP or thing.low[2] > limits[2]:
        return False
    return bool((np.abs((_seen_from_above(thing) - middle) @ axes.T) < limits[:2]).all(axis=1).any())


def _seen_from_above(shape: Shape) -> Array:
    """Points all over its triangles, less than a cell apart."""
    a, b, c = (shape.points[shape.triangles[:, corner], :2] for corner in range(3))
    spans = np.maximum(np.maximum(a, b), c) - np.minimum(np.minimum(a, b), c)
    # The corners of a small one will do.
    corners = np.stack([a, b, c], axis=1)[np.maximum(spans[:, 0], spans[:, 1]) > 0.7 * _CELL]
    # From the corner between the two shorter sides, so that a long thin triangle takes few points.
    sides = np.linalg.norm(np.roll(corners, -1, axis=1) - np.roll(corners, -2, axis=1), axis=2)
    corners = np.take_along_axis(corners, np.argsort(-sides, axis=1)[:, :, None], axis=1)
    edges = corners[:, 1:] - corners[:, :1]
    counts = 2 ** np.ceil(np.log2(np.maximum(np.linalg.norm(edges, axis=2) / (0.7 * _CELL), 1))).astype(int)
    keys, points = counts[:, 0] * 2**20 + counts[:, 1], [shape.points[:, :2]]
    for key in np.unique(keys[counts.max(axis=1) > 1]).tolist():
        u, v = np.meshgrid(*(np.linspace(0, 1, count + 1) for count in divmod(key, 2**20)))
        shares = np.stack([u[u + v <= 1.0001], v[u + v <= 1.0001]], axis=1)
        points.append((corners[keys == key, :1] + shares @ edges[keys == key]).reshape(-1, 2))
    return np.concatenate(points)


def _walk(floor: Shape, things: list[Shape], shell: list[Shape]) -> tuple[float, float]:
    """The navigability, and the area of the floor between the walls."""
    reach, level = round(_WALKER_RADIUS / _CELL), floor.high[2]
    origin = floor.low[:2] - (reach + 1) * _CELL
    size = np.ceil(floor.size[:2] / _CELL).astype(int) + 2 * reach + 3

    def covered(shapes: list[Shape]) -> Array:
        grid = np.zeros(size, bool)
        for shape in shapes:
            x, y = ((_seen_from_above(shape) - origin) / _CELL).T.astype(int)
            grid[x.clip(0, size[0] - 1), y.clip(0, size[1] - 1)] = True
        return grid

    def in_the_way(shapes: list[Shape]) -> Array:
        return covered(
            [each for each in shapes if each.high[2] > level + _STEP and each.low[2] < level + _HEAD]
        )

    between_walls = covered([floor]) & ~in_the_way(shell)
    bare = between_walls & ~in_the_way(things)
    free = bare.copy()
    for x, y in itertools.product(range(-reach, reach + 1), repeat=2):
        if x * x + y * y <= reach * reach:
            free &= np.roll(bare, (x, y), (0, 1))
    sizes = _regions(free)
    return max(sizes, default=0) / max(sum(sizes), 1), float(between_walls.sum() * _CELL**2)


def _regions(free: Array) -> list[int]:
    """The number of cells in each connected region, found by joining the runs of neighbouring rows."""
    starts = free & ~np.roll(free, 1, axis=1)
    runs = np.where(free, starts.cumsum().reshape(free.shape), 0)
    parents, both = list(range(runs.max() + 1)), free[1:] & free[:-1]

    def root(run: int) -> int:
        while parents[run] != run:
            parents[run] = parents[parents[run]]
            run = parents[run]
        return run

    for pair in np.unique(runs[1:][both] * len(parents) + runs[:-1][both]).tolist():
        a, b = divmod(pair, len(parents))
        parents[root(a)] = root(b)
    roots = np.array([root(run) for run in range(len(parents))])
    return [count for count in np.bincount(roots[runs[free]]).tolist() if count]
