"""The ground as numbers: a grid, and around it ever wider rings that reach the horizon."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..spatial.shapes import Array
from .noise import blend, ramp

# The distance to water or to a path where there is none.
FAR = 1e4
# What is known of each point. `shore` and `way` are the metres to the nearest water and path, negative within
# them, and `level` is the height of that water. The rest say from 0 to 1 what covers the ground.
LAYERS = {"shore": FAR, "level": -FAR, "way": FAR, "sand": 0.0, "dirt": 0.0, "snow": 0.0, "woods": 0.0}
# How many times as far out as the edge of the grid the last ring is.
REACH = 50
_CELL = 0.5


@dataclass(frozen=True)
class Grid:
    width: float
    depth: float
    columns: int
    rows: int
    rings: int

    @classmethod
    def covering(cls, width: float, depth: float, horizon: bool, low: bool) -> "Grid":
        longer = max(width, depth)
        cells = 48 if low else np.clip(longer / _CELL, 96, 224)
        columns, rows = (2 * max(4, round(cells * side / longer / 2)) for side in (width, depth))
        return cls(width, depth, columns, rows, (24 if low else 90) if horizon else 0)

    @property
    def cell(self) -> float:
        return max(self.width / self.columns, self.depth / self.rows)

    @property
    def inner(self) -> int:
        """How many points the grid has. Those of the rings follow them."""
        return (self.columns + 1) * (self.rows + 1)

    @cached_property
    def points(self) -> Array:
        x = np.linspace(-0.5, 0.5, self.columns + 1) * self.width
        y = np.linspace(-0.5, 0.5, self.rows + 1) * self.depth
        inner = (x + 1j * y[:, None]).ravel()
        return np.append(inner, self._scales[1:, None] * inner[self.rim])

    @cached_property
    def rim(self) -> Array:
        """The grid's outermost points, anticlockwise from its front left corner."""
        table = np.arange(self.inner).reshape(self.rows + 1, -1)
        return np.concatenate((table[0, :-1], table[:-1, -1], table[-1, :0:-1], table[:0:-1, 0]))

    @cached_property
    def inner_quads(self) -> Array:
        return quads(np.arange(self.inner).reshape(self.rows + 1, -1))

    @cached_property
    def outer_quads(self) -> Array:
        return quads(self._ringed)[:, ::-1]

    def outwards(self, points: Array) -> Array:
        """0 in the middle, and 1 at the grid's edge."""
        return np.asarray(np.maximum(np.abs(points.real) / self.width, np.abs(points.imag) / self.depth) * 2)

    def spacing(self, points: Array) -> Array:
        """About how far apart the land's points are there."""
        out = self.outwards(points)
        return np.where(out <= 1, self.cell, np.maximum(np.abs(points) * 2.4 / max(self.rings, 1), self.cell))

    def sample(self, values: Array, points: Array) -> Array:
        """`values`, one for each of the land's points, at other points."""
        out = self.outwards(points)
        edge = points / np.maximum(out, 1)
        x, y = (edge.real / self.width + 0.5) * self.columns, (edge.imag / self.depth + 0.5) * self.rows
        found = _between(values, np.arange(self.inner).reshape(self.rows + 1, -1), x, y)
        if self.rings and (beyond := out > 1).any():
            x, y, half = x[beyond], y[beyond], self.columns + self.rows
            along = np.where(x / self.columns >= y / self.rows, x + y, 2 * half - x - y)
            ring = np.interp(out[beyond], self._scales, np.arange(self.rings + 1))
            found[beyond] = _between(values, self._ringed, along, ring)
        return found

    @cached_property
    def _scales(self) -> Array:
        return np.geomspace(1, REACH, self.rings + 1)

    @cached_property
    def _ringed(self) -> Array:
        """A row for the rim and for each ring, closed by its first point."""
        count = len(self.rim)
        table = np.vstack((self.rim, self.inner + np.arange(self.rings * count).reshape(-1, count)))
        return np.hstack((table, table[:, :1]))


class Land:
    def __init__(self, grid: Grid, height: Array) -> None:
        self.grid = grid
        self.points = grid.points
        self.height = height
        self.layers = {name: np.full(len(height), value) for name, value in LAYERS.items()}

    def height_at(self, points: Array) -> Array:
        return self.grid.sample(self.height, points)

    def at(self, layer: str, points: Array) -> Array:
        return self.grid.sample(self.layers[layer], points)

    def slope_at(self, points: Array) -> Array:
        """The way uphill, as long as the rise in a metre."""
        step, here = self.grid.spacing(points) / 2, self.height_at(points)
        east, north = (self.height_at(points + step * way) - here for way in (1, 1j))
        return np.asarray((east + 1j * north) / step)

    def paint(self, layer: str, amount: Array) -> None:
        np.maximum(self.layers[layer], amount, out=self.layers[layer])

    def grade(self, height: Array | float, share: Array) -> None:
        """Bring the ground towards `height`, but not where a path lies or water is held."""
        cell = self.grid.cell
        free = ramp(self.layers["way"], cell, cell + 1.5) * ramp(self.layers["shore"], 0, cell + 1.5)
        self.height = blend(self.height, height, share * free)


def quads(table: Array) -> Array:
    """The faces between rows of points' numbers."""
    return np.stack((table[:-1, :-1], table[:-1, 1:], table[1:, 1:], table[1:, :-1]), axis=-1).reshape(-1, 4)


def _between(values: Array, table: Array, x: Array, y: Array) -> Array:
    column, row = x.astype(int).clip(0, table.shape[1] - 2), y.astype(int).clip(0, table.shape[0] - 2)
    low, high = (
        blend(values[table[row + up, column]], values[table[row + up, column + 1]], x - column)
        for up in (0, 1)
    )
    return blend(low, high, y - row)
