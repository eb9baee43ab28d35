"""Finds random spots on a surface that keep clear of each other."""

import itertools
import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from mathutils import Matrix

from ...agent.steps import PlainSteps
from . import contact
from .shapes import Array, Shape, phasor

# The upward part of the normal on a slope of 40 degrees.
_STEEPEST = 0.76
_MISSES_IN_A_ROW = 400


@dataclass(frozen=True, slots=True)
class Spot:
    # Where the middle of the shape's underside goes.
    foot: tuple[float, float, float]
    turn: float
    scale: float

    def matrix(self, shape: Shape) -> Matrix:
        """The move in world space that takes `shape` here."""
        sized = Matrix.Rotation(self.turn, 4, "Z") @ Matrix.Scale(self.scale, 4)
        return Matrix.Translation(self.foot) @ sized @ Matrix.Translation((-_foot(shape)).tolist())


def spots(
    shape: Shape,
    ground: Shape,
    seed: int,
    gap: float,
    variation: float,
    is_free: Callable[[Spot, float], PlainSteps[bool]],
) -> Iterator[Spot | None]:
    """Spots until the surface is full, with None for each pause. `is_free` gets the radius too."""
    chance, relative = random.Random(seed), shape.points - _foot(shape)
    radius = float(np.hypot(*relative[:, :2].T).max())
    footprint = _footprint(relative, shape.size[2])
    cell = max(2 * radius * (1 + variation) + gap, ground.noise)
    taken: defaultdict[tuple[int, int], list[tuple[float, float, float]]] = defaultdict(list)
    misses = 0
    while misses < _MISSES_IN_A_ROW:
        x, y = (chance.uniform(ground.low[axis], ground.high[axis]) for axis in (0, 1))
        turn, scale = chance.uniform(0, math.tau), 1 + chance.uniform(-variation, variation)
        column, row, reach = int(x // cell), int(y // cell), radius * scale
        cells = itertools.product(range(column - 1, column + 2), range(row - 1, row + 2))
        near = (other for key in cells for other in taken.get(key, ()))
        if all(math.hypot(x - ox, y - oy) >= reach + theirs + gap for ox, oy, theirs in near):
            height = yield from _rooted(
                ground, complex(x, y), footprint * scale * phasor(turn), shape.size[2] * scale
            )
            if height is not None and (yield from is_free(spot := Spot((x, y, height), turn, scale), reach)):
                taken[column, row].append((x, y, reach))
                misses = 0
                yield spot
                continue
        misses += 1
        yield None


def sole_radius(shape: Shape) -> float:
    return float(np.abs(_footprint(shape.points - _foot(shape), shape.size[2])).max())


def _foot(shape: Shape) -> Array:
    return np.append(shape.center[:2], shape.low[2])


def _footprint(relative: Array, height: float) -> Array:
    """The outermost of the points that it stands on, as complex numbers, which turn by multiplying."""
    low = relative[relative[:, 2] <= height * 0.02 + 1e-9]
    points = low[:, 0] + 1j * low[:, 1]
    ways = phasor(-np.arange(8) * math.tau / 8)
    return np.unique(points[(points[:, None] * ways).real.argmax(axis=0)])


def _rooted(ground: Shape, middle: complex, footprint: Array, tall: float) -> PlainSteps[float | None]:
    """The height at which no part of the sole is in the air. None at an edge or on a cliff."""
    heights = []
    for point in (middle + footprint).tolist():
        hit = yield from contact.top(ground, point.real, point.imag)
        if hit is None or abs(hit.facing) < _STEEPEST:
            return None
        heights.append(hit.height)
    return min(heights) if max(heights) - min(heights) <= tall * 0.3 + ground.noise else None
