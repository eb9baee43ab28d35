"""A surface as triangles in world space, to measure and to search."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from mathutils import Matrix
from mathutils.bvhtree import BVHTree

from ...agent.steps import PlainSteps, at_once, empty_in_steps
from . import long_arrays
from .box_index import Array as Array
from .box_index import Boxes
from .long_arrays import ROWS, blocks

UP = np.array((0.0, 0.0, 1.0))
_FEW_TRIANGLES = 2000
# Blender builds a search tree in one call, which takes 5 ms for this many triangles.
_MANY_TRIANGLES = 20_000
# Searching a patch costs about as much as putting this many triangles in a tree.
_TRIANGLES_A_SEARCH = 500


class Shape:
    """Plain data, so it outlives any change in the scene."""

    def __init__(self, points: Array, triangles: Array, box: tuple[Array, Array] | None = None) -> None:
        """`box` has the lowest and the highest of `points` on each axis, where those are known."""
        self.points = points
        self.triangles = triangles
        self.low, self.high = box or _box(points)
        self.size: Array = self.high - self.low
        self.center: Array = (self.low + self.high) / 2
        self._tree: Any = None
        self._edges: Array | None = None
        # For each block of triangles, the boxes around them.
        self._boxes: list[Boxes] = []
        self._searches = 0

    @cached_property
    def span(self) -> float:
        return math.hypot(*self.size.tolist())

    @cached_property
    def noise(self) -> float:
        """A length that cannot be told from zero here, since Blender's numbers have 32 bits."""
        return float(2e-5 * self.span + 1e-6 * max(map(abs, self.center.tolist())) + 1e-7)

    @property
    def tree(self) -> Any:
        return self._tree or at_once(self.tree_in_steps())

    def tree_in_steps(self) -> PlainSteps[Any]:
        if self._tree is None:
            points = yield from long_arrays.listed(self.points)
            triangles = yield from long_arrays.listed(self.triangles)
            self._tree = search_tree(points, triangles)
            if len(triangles) > ROWS:
                yield from empty_in_steps(points, triangles)
            yield None
        return self._tree

    def edges(self) -> PlainSteps[Array]:
        if self._edges is None:
            count, parts = len(self.points), blocks(len(self.triangles))
            # Each edge as one number. They are dealt into ranges, which are sorted one by one.
            ranges: list[list[Array]] = [[] for _ in parts]
            for rows in parts:
                starts = self.triangles[rows].astype(np.int64)
                ends = starts[:, [1, 2, 0]]
                codes = np.sort(np.minimum(starts, ends) * count + np.maximum(starts, ends), axis=None)
                cuts = codes.searchsorted(np.arange(1, len(parts)) * count // len(parts) * count)
                for dealt, some in zip(ranges, np.split(codes, cuts), strict=True):
                    dealt.append(some)
                yield None
            edges = [np.empty((0, 2), np.int32)]
            for dealt in ranges:
                codes = np.sort(np.concatenate(dealt))
                edges.append(
                    np.stack(np.divmod(codes[np.diff(codes, prepend=-1) > 0], count), 1, dtype=np.int32)
                )
                yield None
            self._edges = np.concatenate(edges)
        return self._edges

    @cached_property
    def is_block(self) -> bool:
        """Whether it is the same as the box around it: an unturned cube or plane."""
        if (len(self.points), len(self.triangles)) not in ((8, 12), (4, 2)):
            return False
        at_corners = np.abs(np.abs(self.points - self.center) - self.size / 2).max() <= self.noise
        return bool(at_corners and (len(self.points) == 8 or self.size.min() <= self.noise))

    def patch(self, low: Array, high: Array) -> PlainSteps["Shape | None"]:
        """Of a fine mesh, only the triangles in a box, so that what stands on a terrain costs little."""
        if len(self.triangles) < _FEW_TRIANGLES or ((low <= self.low) & (high >= self.high)).all():
            return self
        parts = []
        for number, rows in enumerate(blocks(len(self.triangles))):
            if number == len(self._boxes):
                a, b, c = (self.points.take(corner, axis=0) for corner in self.triangles[rows].T)
                self._boxes.append(Boxes(np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)))
                yield None
            if self._boxes[number].may_meet(low, high):
                parts.append(self._boxes[number].meeting(low, high) + rows.start)
                yield None
        count = sum(map(len, parts))
        if count > len(self.triangles) // 2:
            return self
        return (yield from self.part(np.concatenate(parts))) if count else None

    def part(self, faces: Array) -> PlainSteps["Shape"]:
        """Those of its triangles."""
        triangles = yield from long_arrays.take(self.triangles, faces)
        used, triangles = yield from long_arrays.renumbered(triangles, len(self.points))
        return (yield from _computed(len(used), lambda rows: self.points[used[rows]], triangles))

    def near(self, low: Array, high: Array) -> PlainSteps["Shape | None"]:
        """It or a patch of it, with a `tree` that is built and that holds all its triangles in a box.

        A very fine mesh gets a tree of its own only when it has been searched so often that this pays.
        """
        shape: Shape | None = self
        self._searches += 1
        if not self._tree and len(self.triangles) > max(
            _MANY_TRIANGLES, self._searches * _TRIANGLES_A_SEARCH
        ):
            shape = yield from self.patch(low - 10 * self.noise, high + 10 * self.noise)
        if shape:
            yield from shape.tree_in_steps()
        return shape

    def release(self) -> PlainSteps[None]:
        """Free what it has built for searching, which for a whole landscape would be a long step."""
        while self._boxes:
            self._boxes.pop()
            yield None

    def moved(self, offset: Array) -> "Shape":
        return Shape(self.points + offset, self.triangles, (self.low + offset, self.high + offset))

    def transformed(self, matrix: Matrix) -> "Shape":
        return at_once(placed(self.points, self.triangles, matrix))

    def shrunk(self, margins: Array | float) -> PlainSteps["Shape"]:
        """Smaller by a margin at each end of each axis."""
        factors = np.maximum(1 - 2 * margins / np.maximum(self.size, 1e-12), 0)
        return _computed(
            len(self.points),
            lambda rows: self.center + (self.points[rows] - self.center) * factors,
            self.triangles,
        )

    def inset(self, depth: float) -> "Shape":
        """With each point moved inwards, against the normals of its faces."""
        return at_once(self.inset_in_steps(depth))

    def inset_in_steps(self, depth: float) -> PlainSteps["Shape"]:
        normals = np.zeros_like(self.points)
        for rows in blocks(len(self.triangles), ROWS // 4):
            a, b, c = (self.points[corner] for corner in self.triangles[rows].T)
            np.add.at(normals, self.triangles[rows], _unit(np.cross(b - a, c - a))[:, None])
            yield None
        return (
            yield from _computed(
                len(normals),
                lambda rows: self.points[rows] - _unit(normals[rows]) * 2 * depth,
                self.triangles,
            )
        )


def search_tree(points: list[Any], triangles: list[Any]) -> Any:
    return BVHTree.FromPolygons(points, triangles, all_triangles=True)


def _unit(vectors: Array) -> Array:
    units: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)
    return units


def _box(points: Array) -> tuple[Array, Array]:
    by_axis = np.ascontiguousarray(points.T)
    return by_axis.min(axis=1), by_axis.max(axis=1)


def _computed(count: int, points_at: Callable[[slice], Array], triangles: Array) -> PlainSteps[Shape]:
    """A shape of so many points, which are worked out block by block."""
    if count <= ROWS:
        return Shape(points_at(slice(None)), triangles)
    points = np.empty((count, 3))
    corners: list[Array] = []
    for rows in blocks(count):
        points[rows] = points_at(rows)
        corners += _box(points[rows])
        yield None
    return Shape(points, triangles, _box(np.array(corners)))


def box_around(shapes: Sequence[Shape]) -> Shape:
    """Two corners and no faces, with the measures that `merge` would give."""
    box = _box(np.array([corner for shape in shapes for corner in (shape.low, shape.high)]))
    return Shape(np.array(box), np.empty((0, 3), np.int32), box)


def merge(shapes: Sequence[Shape]) -> Shape:
    return at_once(merge_in_steps(shapes))


def merge_in_steps(shapes: Sequence[Shape]) -> PlainSteps[Shape]:
    if len(shapes) == 1:
        return shapes[0]
    box = box_around(shapes)
    points = np.empty((sum(len(shape.points) for shape in shapes), 3))
    triangles = np.empty((sum(len(shape.triangles) for shape in shapes), 3), np.int32)
    point = triangle = 0
    for shape in shapes:
        yield None
        points[point : point + len(shape.points)] = shape.points
        triangles[triangle : triangle + len(shape.triangles)] = shape.triangles + point
        point, triangle = point + len(shape.points), triangle + len(shape.triangles)
    return Shape(points, triangles, (box.low, box.high))


def placed(points: Array, triangles: Array, matrix: Any) -> PlainSteps[Shape]:
    move = np.array(matrix, float)
    return _computed(
        len(points),
        lambda rows: points[rows] @ move[:3, :3].T + move[:3, 3],
        triangles[:, ::-1] if matrix.is_negative else triangles,
    )


def phasor(radians: float | Array) -> Any:
    """The complex number of length 1 at that angle. NumPy's complex `exp` ends the process under Wine."""
    return np.cos(radians) + 1j * np.sin(radians)
