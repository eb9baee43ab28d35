"""Paths and roads: ribbons that lie on ground which is graded for them."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...agent.steps import Steps
from ..spatial.shapes import Array, phasor
from . import lines
from .land import Land, quads
from .noise import ramp

# In metres: how high a path crosses water, and how long the dashes of a road are with their gaps.
_HEADROOM = 0.5
_DASH = 6
_MOST_STATIONS = 4000


class Strip(NamedTuple):
    """A part of a path's cross-section. Each edge is metres to the left of the middle, and up."""

    surface: str
    right: tuple[float, float]
    left: tuple[float, float]


class Ribbon(NamedTuple):
    points: Array
    quads: Array
    # For each quad: its surface, and whether it is on the terrain and not beyond.
    surfaces: list[str]
    within: Array
    # The part of its middle line that is on the terrain.
    middle: Array


@dataclass(frozen=True)
class Style:
    width: float
    surface: str
    # At each side: the width of a kerb, of a pavement behind it, and their height.
    kerb: float = 0
    pavement: float = 0
    step: float = 0.04
    marked: bool = False
    # The width of the edge that slopes into the ground.
    verge: float = 0.12

    def strips(self, width: float) -> list[Strip]:
        half, top = width / 2, 0.03
        edges = [(self.surface, 0, top), (self.surface, half / 2, top), (self.surface, half, top)]
        if self.kerb:
            top += self.step
            edges += [("kerb", half + 0.01, top), ("kerb", half + self.kerb, top)]
        if self.pavement:
            edges.append(("pavement", half + self.kerb + self.pavement, top))
        edges.append((edges[-1][0], edges[-1][1] + self.verge, -0.03))
        left = [Strip(b[0], a[1:], b[1:]) for a, b in pairwise(edges)]
        return [*left, *(Strip(each, (-b[0], b[1]), (-a[0], a[1])) for each, a, b in left)]


STYLES = {
    "trail": Style(1.4, "trail", verge=0.5),
    "gravel": Style(2.2, "gravel"),
    "paved": Style(2.4, "cobbles", kerb=0.14),
    "road": Style(6, "asphalt", marked=True),
    "street": Style(7, "asphalt", kerb=0.18, pavement=3.2, step=0.12, marked=True),
}


@dataclass(frozen=True)
class Path:
    style: str
    width: float
    line: Array

    @property
    def kerb(self) -> float:
        """From its middle to where any pavement begins."""
        return self.width / 2 + STYLES[self.style].kerb

    @property
    def reach(self) -> float:
        """From its middle to its outer edge."""
        return self.kerb + STYLES[self.style].pavement


def grade(land: Land, path: Path) -> Steps[None]:
    """Level the ground across the path, and even it out along it."""
    yield None
    spacing = land.grid.spacing(land.points)
    apart, along = yield from lines.nearest(path.line, land.points, path.reach + 5 * spacing + 8)
    distances = _stations(path.line, land.grid.spacing)
    heights = dry_height(land, lines.at(path.line, distances)[0])
    window = np.hanning(2 * min(int(4 / land.grid.cell) + 2, 12) + 1)
    padded = np.pad(heights, len(window) // 2, "wrap" if lines.is_closed(path.line) else "edge")
    wanted = np.interp(along, distances, np.convolve(padded, window / window.sum(), "valid"))
    yield None
    edge = apart - path.reach
    land.grade(wanted, ramp(edge, 3 * spacing + 2, spacing))
    yield None
    land.layers["way"] = np.minimum(land.layers["way"], edge)
    land.paint("dirt", ramp(edge, 0.9, -0.1) * (1 if path.style == "trail" else 0.6))


def ribbon(
    path: Path, height: Callable[[Array], Array], spacing: Callable[[Array], Array], lift: float
) -> Steps[Ribbon]:
    """`lift` keeps it clear of the paths that it crosses."""
    style, distances = STYLES[path.style], _stations(path.line, spacing)
    middles, ways = lines.at(path.line, distances)
    if lines.is_closed(path.line):
        ways[[0, -1]] = phasor(np.angle(ways[0] + ways[-1]))
    strips = style.strips(path.width)
    strips += [Strip("paint", (-0.07, 0.036), (0.07, 0.036))] if style.marked else []
    points, faces, surfaces = [], [], []
    for number, strip in enumerate(strips):
        aside, up = np.array((strip.left, strip.right)).T
        flat = middles[:, None] + 1j * ways[:, None] * aside
        heights = height(flat.ravel()).reshape(-1, 2) + up + lift
        points.append(np.stack((flat.real, flat.imag, heights), axis=-1).reshape(-1, 3))
        own = quads(np.arange(flat.size).reshape(-1, 2) + number * flat.size)
        faces.append(own[distances[:-1] % _DASH < _DASH / 2] if strip.surface == "paint" else own)
        surfaces += [strip.surface] * len(faces[-1])
        yield None
    welded, numbers = np.unique(np.concatenate(points).round(4), axis=0, return_inverse=True)
    return Ribbon(
        welded, numbers.ravel()[np.concatenate(faces)], surfaces, np.ones(len(surfaces), bool), path.line
    )


def ribbon_on(land: Land, path: Path, lift: float) -> Steps[Ribbon]:
    whole = yield from ribbon(path, lambda points: dry_height(land, points), land.grid.spacing, lift)
    yield None
    out = land.grid.outwards(whole.points[:, 0] + 1j * whole.points[:, 1])
    middle = lines.at(path.line, _stations(path.line, land.grid.spacing))[0]
    inside = np.flatnonzero(land.grid.outwards(middle) <= 1)
    middle = middle[inside[0] : inside[-1] + 1] if len(inside) > 1 else middle
    return whole._replace(within=out[whole.quads].min(axis=1) <= 1, middle=middle)


def crossings(land: Land, path: Path) -> list[tuple[complex, complex]]:
    """The two ends of each stretch over water."""
    points = lines.at(path.line, _stations(path.line, land.grid.spacing))[0]
    wet = (land.at("shore", points) < 1.2) & (land.grid.outwards(points) < 1)
    starts, ends = np.flatnonzero(np.diff(np.r_[False, wet, False])).reshape(-1, 2).T
    stretches = (points[start:end] for start, end in zip(starts, ends, strict=True))
    return [(each[0], each[-1]) for each in stretches if land.at("shore", each).min() < 0]


def dry_height(land: Land, points: Array) -> Array:
    """The ground, or over water the deck."""
    ground, shore = land.height_at(points), land.at("shore", points)
    deck = land.at("level", points) + _HEADROOM * ramp(shore, 3, 0)
    return np.where(shore < 3, np.maximum(ground, deck), ground)


def _stations(line: Array, spacing: Callable[[Array], Array]) -> Array:
    """Distances along a line, as close as the ground is fine."""
    fine = np.linspace(0, lines.lengths(line)[-1], _MOST_STATIONS)
    steps = np.append(0, np.cumsum(np.diff(fine) / spacing(lines.at(line, fine[1:])[0])))
    count = int(np.clip(steps[-1], 1, _MOST_STATIONS)) + 1
    return np.interp(np.linspace(0, steps[-1], count), steps, fine)
