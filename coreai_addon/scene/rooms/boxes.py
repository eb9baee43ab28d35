"""Upright boxes, turned about Z, and an index that finds those which meet."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

from .outline import Point, Wall

T = TypeVar("T")
# In metres. Boxes that only touch do not overlap.
_SLACK = 1e-4
_CELL = 1.5


@dataclass(frozen=True)
class Box:
    """About the middle of its base. As with a kit item, its front is its own -Y."""

    x: float
    y: float
    z: float
    width: float
    depth: float
    height: float
    turn: float = 0

    @classmethod
    def on_wall(cls, wall: Wall, at: float, z: float, size: tuple[float, ...], out: float = 0) -> "Box":
        """With its back `out` metres from the wall."""
        width, depth, height = size
        return cls(*wall.point(at, out + depth / 2), z, width, depth, height, wall.turn)

    @property
    def center(self) -> Point:
        return self.x, self.y

    @property
    def top(self) -> float:
        return self.z + self.height

    @cached_property
    def axis(self) -> Point:
        return math.cos(self.turn), math.sin(self.turn)

    @cached_property
    def corners(self) -> list[Point]:
        return [self.point(x * self.width / 2, y * self.depth / 2) for x in (-1, 1) for y in (-1, 1)]

    def point(self, x: float, y: float) -> Point:
        """From its own frame to the room's."""
        cos, sin = self.axis
        return self.x + x * cos - y * sin, self.y + x * sin + y * cos

    def measure(self, point: Point) -> Point:
        """The reverse of `point`."""
        (cos, sin), x, y = self.axis, point[0] - self.x, point[1] - self.y
        return x * cos + y * sin, y * cos - x * sin

    def reach(self, x: float, y: float) -> float:
        """How far it extends from its middle in a direction."""
        cos, sin = self.axis
        return (abs(x * cos + y * sin) * self.width + abs(y * cos - x * sin) * self.depth) / 2

    def grown(self, x: float, y: float) -> "Box":
        return Box(self.x, self.y, self.z, self.width + 2 * x, self.depth + 2 * y, self.height, self.turn)

    def ahead(self, depth: float, height: float) -> "Box":
        """The space on the floor in front of it."""
        return Box(*self.point(0, -(self.depth + depth) / 2), 0, self.width - 0.06, depth, height, self.turn)

    def overlaps(self, other: "Box") -> bool:
        return self.z + _SLACK < other.top and other.z + _SLACK < self.top and self.covers_part_of(other)

    def covers_part_of(self, other: "Box") -> bool:
        """Seen from above."""
        dx, dy, (a, b), (c, d) = other.x - self.x, other.y - self.y, self.axis, other.axis
        return all(
            abs(dx * x + dy * y) < self.reach(x, y) + other.reach(x, y) - _SLACK
            for x, y in ((a, b), (-b, a), (c, d), (-d, c))
        )


class BoxIndex(Generic[T]):
    """Boxes, each with what it belongs to."""

    def __init__(self) -> None:
        self._cells: defaultdict[tuple[int, int], list[tuple[Box, T]]] = defaultdict(list)

    def add(self, box: Box, owner: T) -> None:
        for cell in _cells(box):
            self._cells[cell].append((box, owner))

    def remove(self, box: Box) -> None:
        for cell in _cells(box):
            self._cells[cell] = [entry for entry in self._cells[cell] if entry[0] is not box]

    def meeting(self, box: Box) -> Iterator[tuple[Box, T]]:
        near = {id(entry[0]): entry for cell in _cells(box) for entry in self._cells.get(cell, ())}
        return (entry for entry in near.values() if box.overlaps(entry[0]))


def _cells(box: Box) -> Iterator[tuple[int, int]]:
    across, along = (
        range(math.floor((middle - reach) / _CELL), math.floor((middle + reach) / _CELL) + 1)
        for middle, reach in ((box.x, box.reach(1, 0)), (box.y, box.reach(0, 1)))
    )
    return itertools.product(across, along)
