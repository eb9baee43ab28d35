"""A room as plain data."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..spatial.shapes import Array
from . import outline as outlines
from .outline import Point, Wall


@dataclass(frozen=True)
class Opening:
    """A door or a window."""

    wall: Wall
    # Its middle, in metres from the wall's start.
    at: float
    width: float
    bottom: float
    top: float

    @property
    def center(self) -> Point:
        return self.wall.point(self.at)


@dataclass(frozen=True, eq=False)
class Room:
    """In metres, in a frame of its own: the floor is at height 0, and the longest wall runs along an axis."""

    name: str
    # From that frame to the world, in Blender's units.
    matrix: Array
    walls: tuple[Wall, ...]
    height: float
    has_ceiling: bool
    doors: tuple[Opening, ...] = ()
    windows: tuple[Opening, ...] = ()
    # The names of the objects that are its floor, walls, ceiling, doors and windows.
    shell: frozenset[str] = frozenset()

    @cached_property
    def outline(self) -> list[Point]:
        return [wall.start for wall in self.walls]

    @cached_property
    def area(self) -> float:
        return outlines.area(self.outline)

    @cached_property
    def low(self) -> Point:
        return min(x for x, _ in self.outline), min(y for _, y in self.outline)

    @cached_property
    def high(self) -> Point:
        return max(x for x, _ in self.outline), max(y for _, y in self.outline)

    def contains(self, x: Array | float, y: Array | float) -> Array:
        return outlines.contains(self.outline, x, y)

    def to_world(self, points: Array) -> Array:
        """One point of three numbers, or an array of them."""
        moved: Array = np.asarray(points) @ self.matrix[:3, :3].T + self.matrix[:3, 3]
        return moved

    def from_world(self, points: Array) -> Array:
        moved: Array = (np.asarray(points) - self.matrix[:3, 3]) @ np.linalg.inv(self.matrix[:3, :3]).T
        return moved
