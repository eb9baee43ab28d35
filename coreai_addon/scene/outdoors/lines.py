"""Lines on the map: the courses of paths and rivers."""

from collections.abc import Sequence

import numpy as np

from ...agent.steps import Steps
from ..spatial.shapes import Array
from .land import FAR

_SEGMENTS_A_STEP = 25


def through(points: Sequence[complex] | Array, curved: bool = True) -> Array:
    """A line through the points. It is closed if the last is the first."""
    given = np.array(points, complex)
    knots: Array = given[np.append(True, np.abs(np.diff(given)) > 1e-6)]
    if not curved or len(knots) < 3:
        return knots
    sides = np.diff(knots)
    ways = sides / np.abs(sides)
    ends = (ways[-1], ways[0]) if is_closed(knots) else (ways[0], ways[-1])
    tangents = (np.append(ends[0], ways) + np.append(ways, ends[1])) / 2
    t = np.linspace(0, 1, max(2, min(10, 200 // len(sides))), endpoint=False)[:, None]
    bends = np.abs(sides) * (tangents[:-1] * t * (1 - t) ** 2 - tangents[1:] * t * t * (1 - t))
    return np.append((knots[:-1] + sides * t * t * (3 - 2 * t) + bends).T, knots[-1])


def is_closed(line: Array) -> bool:
    return bool(abs(line[0] - line[-1]) < 1e-6)


def lengths(line: Array) -> Array:
    """From its start to each of its points."""
    return np.append(0, np.cumsum(np.abs(np.diff(line))))


def at(line: Array, distances: Array) -> tuple[Array, Array]:
    """The points so far along it, and its direction at each."""
    known, sides = lengths(line), np.diff(line)
    ahead, behind = (np.interp(distances + step, known, line) for step in (0.3, -0.3))
    # Where a line doubles back on itself, the two are one point.
    ways = np.where(np.abs(ahead - behind) > 1e-9, ahead - behind, sides[0])
    return np.interp(distances, known, line), ways / np.abs(ways)


def nearest(line: Array, points: Array, reach: Array | float) -> Steps[tuple[Array, Array]]:
    """For each point: how far it is from the line, and how far along. Beyond `reach` it may be FAR."""
    apart, along = np.full(len(points), FAR), np.zeros(len(points))
    known = lengths(line)
    for first in range(0, len(line) - 1, _SEGMENTS_A_STEP):
        part = line[first : first + _SEGMENTS_A_STEP + 1]
        middle = part.mean()
        near = np.flatnonzero(np.abs(points - middle) <= np.abs(part - middle).max() + reach)
        local, best, where = points[near], apart[near], along[near]
        for start, side, before in zip(part, np.diff(part), known[first:], strict=False):
            share = ((local - start) * (1 / side)).real.clip(0, 1)
            distance = np.abs(local - start - share * side)
            closer = distance < best
            best[closer], where[closer] = distance[closer], before + share[closer] * abs(side)
            yield None
        apart[near], along[near] = best, where
    return apart, along
