"""The outline of a floor: a polygon in metres, anticlockwise seen from above."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..spatial.shapes import Array

Point = tuple[float, float]


@dataclass(frozen=True)
class Wall:
    """One side of the outline. The room is on its left."""

    start: Point
    end: Point
    # False where the floor just ends.
    is_solid: bool = True

    @cached_property
    def length(self) -> float:
        return math.dist(self.start, self.end)

    @cached_property
    def along(self) -> Point:
        return (self.end[0] - self.start[0]) / self.length, (self.end[1] - self.start[1]) / self.length

    @cached_property
    def inward(self) -> Point:
        return -self.along[1], self.along[0]

    @cached_property
    def turn(self) -> float:
        """The rotation about Z, in radians, of a thing that has its back to this wall."""
        return math.atan2(-self.along[1], -self.along[0])

    @property
    def side(self) -> str:
        """As in the front view."""
        x, y = self.inward
        return ("left" if x > 0 else "right") if abs(x) > abs(y) else ("front" if y > 0 else "back")

    def point(self, at: float, out: float = 0) -> Point:
        """`at` metres from its start, and `out` metres into the room."""
        (x, y), (dx, dy) = self.start, self.along
        return x + dx * at - dy * out, y + dy * at + dx * out

    def measure(self, point: Point) -> Point:
        """The reverse of `point`."""
        x, y, (dx, dy) = point[0] - self.start[0], point[1] - self.start[1], self.along
        return x * dx + y * dy, y * dx - x * dy

    def distance(self, point: Point) -> float:
        at, out = self.measure(point)
        return math.hypot(max(-at, at - self.length, 0), out)


def walls_of(outline: Sequence[Point]) -> list[Wall]:
    return [Wall(start, end) for start, end in itertools.pairwise([*outline, outline[0]])]


def area(outline: Sequence[Point]) -> float:
    """Negative if the points run clockwise."""
    return sum(a[0] * b[1] - a[1] * b[0] for a, b in itertools.pairwise([*outline, outline[0]])) / 2


def contains(outline: Sequence[Point], x: Array | float, y: Array | float) -> Array:
    """For one point, or for arrays of them."""
    inside: Any = np.False_
    for (ax, ay), (bx, by) in itertools.pairwise([*outline, outline[0]]):
        if ay != by:
            inside = inside ^ (((ay > y) != (by > y)) & (x < ax + (y - ay) * (bx - ax) / (by - ay)))
    return np.asarray(inside)


def simplified(outline: Sequence[Point], within: float = 0.002) -> list[Point]:
    """Without repeated points, and without those that lie in line with their neighbours."""
    points, number, kept = list(outline), 0, 0
    while len(points) > 2 and kept < len(points):
        number %= len(points)
        before, point, after = points[number - 1], points[number], points[(number + 1) % len(points)]
        if math.dist(before, after) < within or abs(Wall(before, after).measure(point)[1]) < within:
            del points[number]
            kept = 0
        else:
            number, kept = number + 1, kept + 1
    return points


def crossing(outline: Sequence[Point]) -> tuple[int, int] | None:
    """The numbers of two sides that meet though they are no neighbours."""
    walls = walls_of(outline)
    for (first, a), (second, b) in itertools.combinations(enumerate(walls), 2):
        if second - first in (1, len(walls) - 1):
            continue
        ends = [(one, point) for one, other in ((a, b), (b, a)) for point in (other.start, other.end)]
        sides = [wall.measure(point)[1] for wall, point in ends]
        crosses = sides[0] * sides[1] < 0 and sides[2] * sides[3] < 0
        if crosses or any(wall.distance(point) < 1e-3 for wall, point in ends):
            return first, second
    return None


def offset(outline: Sequence[Point], out: float) -> list[Point]:
    """Each side moved `out` metres into the room, with mitred corners."""
    walls, points = walls_of(outline), []
    for before, wall in zip([walls[-1], *walls], walls, strict=False):
        (ax, ay), (bx, by) = before.inward, wall.inward
        reach = out / max(1 + ax * bx + ay * by, 0.02)
        points.append((wall.start[0] + (ax + bx) * reach, wall.start[1] + (ay + by) * reach))
    return points
