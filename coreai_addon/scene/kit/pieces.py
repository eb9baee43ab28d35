"""Polygons as arrays, and the few forms from which all of a recipe's shapes are made."""

import functools
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]
_NEXT = [1, 2, 3, 0]
_BEFORE = [3, 0, 1, 2]


class Shading(IntEnum):
    BY_ANGLE = 0
    SMOOTH = 1
    FLAT = 2


@dataclass(frozen=True)
class Piece:
    points: Array
    # The points of each face in turn, and how many each face has.
    corners: Array
    sizes: Array
    # For each corner, in metres. u runs along the piece, as the grain of wood does.
    uvs: Array
    shading: Shading = Shading.BY_ANGLE

    def transformed(self, matrix: Array) -> "Piece":
        moved = replace(self, points=self.points @ matrix[:3, :3].T + matrix[:3, 3])
        return moved.flipped() if np.linalg.det(matrix[:3, :3]) < 0 else moved

    def flipped(self) -> "Piece":
        return replace(self, corners=self.corners[::-1], sizes=self.sizes[::-1], uvs=self.uvs[::-1])


def from_faces(points: Array, corners: Array, sizes: Array, shading: Shading = Shading.BY_ANGLE) -> Piece:
    """With UVs as seen from the nearest side of its box."""
    starts, at = np.cumsum(sizes) - sizes, points[corners]
    first = at[starts]
    normals = np.cross(at[starts + 1] - first, at[starts + 2] - first)
    longest = np.argsort(-np.ptp(points, axis=0), kind="stable").tolist()
    others = np.array([[axis for axis in longest if axis != facing] for facing in range(3)])
    axes = np.repeat(others[np.abs(normals).argmax(axis=1)], sizes, axis=0)
    return Piece(points, corners, sizes, np.take_along_axis(at, axes, axis=1), shading)


def skin(rings: Array, closed: bool = True, caps: bool = False, shading: Shading = Shading.BY_ANGLE) -> Piece:
    """Quads between rows of points. Anticlockwise rings that rise face outwards.

    A first or last ring of no size becomes one point, and a last one that repeats the first is joined to it.
    With `caps`, any other end is closed by a face.
    """
    rows, columns = rings.shape[:2]
    first, last = (closed and bool(np.ptp(rings[end], axis=0).max() < 1e-9) for end in (0, -1))
    looped = closed and rows > 3 and not first and bool(np.abs(rings[0] - rings[-1]).max() < 1e-9)
    used, corners, sizes, cells = _skin_faces(rows, columns, closed, first, last, looped)
    around = np.concatenate((rings, rings[:, :1]), axis=1) if closed else rings
    uvs = np.zeros((*around.shape[:2], 2))
    uvs[1:, :, 0] = np.linalg.norm(np.diff(around, axis=0), axis=2).mean(axis=1).cumsum()[:, None]
    uvs[:, 1:, 1] = np.linalg.norm(np.diff(around, axis=1), axis=2).max(axis=0).cumsum()
    points, uvs = rings.reshape(-1, 3)[used], uvs.reshape(-1, 2)[cells]
    for is_point, ring in ((first, np.arange(columns)[::-1]), (last, np.arange(-columns, 0) + len(points))):
        if caps and not (is_point or looped):
            corners, sizes = np.append(corners, ring), np.append(sizes, columns)
            axes = np.argsort(-np.ptp(points[ring], axis=0).round(6), kind="stable")[:2]
            uvs = np.concatenate((uvs, points[ring][:, axes]))
    return Piece(points, corners, sizes, uvs, shading)


@functools.lru_cache(maxsize=256)
def _skin_faces(
    rows: int, columns: int, closed: bool, first: bool, last: bool, looped: bool
) -> tuple[Array, ...]:
    """The points that are used, the faces' corners and sizes, and each corner's place in the UV grid."""
    numbers = np.arange(rows * columns).reshape(rows, columns)
    for end, is_point in ((0, first), (-1, last)):
        if is_point:
            numbers[end] = numbers[end, 0]
    if looped:
        numbers[-1] = numbers[0]
    grid = np.hstack((numbers, numbers[:, :1])) if closed else numbers
    quads = _quads(grid)
    kept = quads != quads[:, _BEFORE]
    used, corners = np.unique(quads[kept], return_inverse=True)
    return used, corners, kept.sum(axis=1), _quads(np.arange(grid.size).reshape(grid.shape))[kept]


def _quads(grid: Array) -> Array:
    return np.stack((grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]), axis=2).reshape(-1, 4)


def _welded(points: Array, quads: Array) -> tuple[Array, Array, Array]:
    _, first, numbers = np.unique(points.round(6) + 0.0, axis=0, return_index=True, return_inverse=True)
    quads = numbers.reshape(-1)[quads]
    kept = quads != quads[:, _NEXT]
    kept &= (kept.sum(axis=1) > 2)[:, None]
    sizes = kept.sum(axis=1)
    return points[first], quads[kept], sizes[sizes > 0]


@functools.cache
def cube(steps: tuple[float, ...]) -> tuple[Array, Array, Array]:
    """Points, corners and sizes of a cube whose sides are cut at `steps`, which run from -a to a."""
    count = len(steps)
    top = np.stack((*np.meshgrid(steps, steps), np.full((count, count), steps[-1])), axis=2).reshape(-1, 3)
    sides = [np.roll(side, turn, axis=1) for side in (top, top * (-1, 1, -1)) for turn in range(3)]
    quads = _quads(np.arange(count**2).reshape(count, count))
    return _welded(np.concatenate(sides), np.concatenate([quads + side * count**2 for side in range(6)]))


@functools.cache
def rounded_cube(segments: int) -> tuple[Array, Array, Array, Array]:
    """For each point, its corner of the cube and its direction from there. Then corners and sizes."""
    quarter = np.linspace(0, np.pi / 2, segments + 1)
    turns = [(x, y, angle + np.pi / 2 * n) for n, (x, y) in enumerate(QUADRANTS) for angle in quarter]
    rises = [(z, angle + start) for z, start in ((-1, -np.pi / 2), (1, 0)) for angle in quarter]
    table = np.array(
        [
            (x, y, z, np.cos(turn) * np.cos(rise), np.sin(turn) * np.cos(rise), np.sin(rise))
            for z, rise in rises
            for x, y, turn in turns
        ]
    )
    grid = np.arange(len(table)).reshape(len(rises), len(turns))
    ends = [grid[0, :: segments + 1][::-1], grid[-1, :: segments + 1]]
    points, corners, sizes = _welded(table, np.vstack((_quads(np.hstack((grid, grid[:, :1]))), *ends)))
    return points[:, :3], points[:, 3:], corners, sizes


QUADRANTS = ((1, 1), (-1, 1), (-1, -1), (1, -1))
