"""The kinds of terrain: their heights, and what covers them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...agent.steps import Steps
from ..spatial.shapes import Array, phasor
from .land import Grid, Land
from .noise import Noise, blend, over, ramp

GRASS, SAND = "#55702c", "#c8924e"
# The side of the terrain on which the heights below are in metres. Others are scaled.
_SIDE = 70


def _hills(noise: Noise, points: Array) -> Array:
    return noise.rolling(points, 42, 4) * 0.6


def _level(noise: Noise, points: Array) -> Array:
    return np.zeros(len(points))


def _peaks(noise: Noise, points: Array) -> Array:
    return noise.ridged(points, 55, 6) * blend(0.25, 1, ramp(np.abs(points - 8j), 42, 8))


def _basin(noise: Noise, points: Array) -> Array:
    return ramp(np.abs(points), 12, 60) + noise.rolling(points, 25) * 0.2


def _island(noise: Noise, points: Array) -> Array:
    out = np.abs(points) * (1 + 0.25 * noise.rolling(points, 22, 2).clip(-0.7, 0.7))
    hill = ramp(out, 19, 0) * (0.65 + 0.35 * noise.rolling(points, 14))
    return np.asarray(hill + np.interp(out, (0, 16, 23, 30, 44, 90), (0.3, 0.26, 0, -0.25, -1, -2)))


def _dunes(noise: Noise, points: Array) -> Array:
    across = ((points * phasor(0.4)).real + 14 * noise.rolling(points, 34, 2)) / 26 % 1
    # The wind builds a long slope up to a crest, and the sand slips down a short one.
    crest = np.minimum(across / 0.68, (1 - across) / 0.32) ** 1.5
    return np.asarray(
        crest * (0.65 + 0.45 * noise.rolling(points + 400, 45, 1)) * ramp(np.abs(points), 330, 120)
    )


def _far_hills(noise: Noise, points: Array) -> Array:
    out = np.abs(points)
    return np.asarray(
        (noise.rolling(points, 330, 4) + 0.55) * (ramp(out, 55, 420) * 22 + ramp(out, 400, 1500) * 75)
    )


def _far_peaks(noise: Noise, points: Array) -> Array:
    out = np.abs(points)
    foothills = (noise.rolling(points, 170) + 0.7) * ramp(out, 60, 330) * 22
    return np.asarray(foothills + (noise.ridged(points, 700, 6) + 0.05) * ramp(out, 260, 1200) * 400)


def _far_dunes(noise: Noise, points: Array) -> Array:
    out = np.abs(points)
    swell = _dunes(noise, points / 3.2) * ramp(out, 40, 150) * 13
    mesas = np.interp(noise.rolling(points, 380, 4), (0.1, 0.36, 0.42, 1), (0, 45, 115, 125))
    return np.asarray(swell + mesas * ramp(out, 550, 800))


@dataclass(frozen=True)
class Relief:
    # About 1 from its lowest to its highest, and how many metres that usually is.
    near: Callable[[Noise, Array], Array]
    height: float
    # What is added towards the horizon, in metres.
    far: Callable[[Noise, Array], Array]
    color: str = GRASS
    # Where snow begins.
    snow: float | None = None
    # Its sea is at height 0. Any other terrain has its middle there.
    has_sea: bool = False


RELIEFS = {
    "flat": Relief(_level, 0, _far_hills),
    "hills": Relief(_hills, 5, _far_hills),
    "mountains": Relief(_peaks, 24, _far_peaks, snow=190),
    "valley": Relief(_basin, 3, _far_peaks, snow=190),
    "island": Relief(_island, 4, _level, has_sea=True),
    "dunes": Relief(_dunes, 5, _far_dunes, SAND),
}


def usual_height(relief: Relief, grid: Grid) -> float:
    return relief.height * min(grid.width, grid.depth) / _SIDE


def shape(relief: Relief, grid: Grid, noise: Noise, height: float) -> Steps[Land]:
    scale = max(grid.width, grid.depth) / _SIDE
    points = grid.points / scale
    # An island must fit both sides.
    fitted = (grid.points.real / grid.width + 1j * grid.points.imag / grid.depth) * _SIDE
    yield None
    heights = (yield from over(fitted if relief.has_sea else points, partial(relief.near, noise))) * height
    outer = slice(grid.inner, None)
    far = yield from over(points[outer], partial(relief.far, noise))
    heights[outer] += far * ramp(grid.outwards(grid.points[outer]), 1, 2) * scale
    yield None
    land = Land(grid, heights)
    if not relief.has_sea:
        lowest = heights[: grid.inner].min()
        land.height -= lowest if relief.near is _peaks else land.height_at(np.zeros(1, complex))
    yield None
    if relief.snow:
        line = np.full(len(points), relief.snow * scale)
        if relief.near is _peaks:
            line = blend(land.height[: grid.inner].max() * 0.68, line, ramp(np.abs(points), 35, 70))
        land.paint("snow", ramp(land.height, line * 0.3, line * 1.7))
    if relief.color == GRASS and not relief.has_sea:
        patches = yield from over(points - 900, partial(noise.rolling, size=150))
        yield None
        land.paint("woods", ramp(patches, -0.1, 0.3) * ramp(np.abs(points), 70, 130))
    return land
