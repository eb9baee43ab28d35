"""Tells whether a new thing would cut part of the floor off from the rest."""

import math

import numpy as np

from ..spatial.shapes import Array
from .boxes import Box
from .room import Room

# In metres. A way round that leads farther from the new thing than the second is not looked for.
_CELL, _DETOUR = 0.05, 3.5
Window = tuple[slice, slice]


class Walkway:
    """Where on the floor a walker of some radius can stand."""

    def __init__(self, room: Room, radius: float, tolerated: float) -> None:
        """`tolerated` is the area in square metres that may be cut off."""
        self._radius, self._tolerated, self._origin = radius, tolerated / _CELL**2, room.low
        self._x, self._y = (
            np.arange(low + _CELL / 2, high, _CELL) for low, high in zip(room.low, room.high, strict=True)
        )
        # How many things keep the walker from each cell.
        self._blocked = (~room.contains(self._x[None, :], self._y[:, None])).astype(np.int16)
        for wall in room.walls:
            self.add(Box.on_wall(wall, wall.length / 2, 0, (wall.length, 0, 1)))

    def add(self, box: Box, count: int = 1) -> None:
        window = self._window(box, self._radius)
        self._blocked[window] += count * self._near(box, window)

    def is_cut_by(self, box: Box) -> bool:
        window = self._window(box, _DETOUR)
        free, near = self._blocked[window] == 0, self._near(box, window)
        row, left, taken = free.shape[1] + 1, _bits(free & ~near), _bits(free & near)
        rim = taken | taken << 1 | taken >> 1
        rim, sizes = (rim | rim << row | rim >> row) & left, list[int]()
        while rim:
            region, before = rim & -rim, 0
            while region != before:
                if not sizes and not rim & ~region:
                    return False
                before = region
                region = (region | region << 1 | region >> 1 | region << row | region >> row) & left
            sizes.append(region.bit_count())
            rim &= ~region
        return sum(sorted(sizes)[:-1]) > self._tolerated

    def _window(self, box: Box, margin: float) -> Window:
        rows, columns = (
            slice(
                max(math.floor((middle - reach - margin) / _CELL), 0),
                max(math.ceil((middle + reach + margin) / _CELL), 0),
            )
            for middle, reach in (
                (box.y - self._origin[1], box.reach(0, 1)),
                (box.x - self._origin[0], box.reach(1, 0)),
            )
        )
        return rows, columns

    def _near(self, box: Box, window: Window) -> Array:
        (cos, sin), x, y = box.axis, self._x[None, window[1]] - box.x, self._y[window[0], None] - box.y
        across = np.maximum(np.abs(x * cos + y * sin) - box.width / 2, 0)
        along = np.maximum(np.abs(y * cos - x * sin) - box.depth / 2, 0)
        near: Array = across**2 + along**2 < self._radius**2
        return near


def _bits(cells: Array) -> int:
    """One bit for each cell and a blank one after each row, so that a shift moves all cells by one."""
    padded = np.hstack([cells, np.zeros((len(cells), 1), bool)])
    return int.from_bytes(np.packbits(padded, bitorder="little").tobytes(), "little")
