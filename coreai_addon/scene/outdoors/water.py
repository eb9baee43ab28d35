"""Ponds, lakes, rivers and seas. Each is level, and shapes the ground into a bed and banks that hold it."""

from dataclasses import dataclass

import numpy as np

from ...agent.steps import Steps
from ..spatial.shapes import Array
from . import lines
from .land import Land
from .noise import Noise, blend, over, ramp

# In metres: how far the banks stand above the water at least.
_FREEBOARD = 0.25


@dataclass(frozen=True)
class Water:
    kind: str
    level: float
    # Four of the land's points for each face of its surface.
    quads: Array


def pond(land: Land, noise: Noise, kind: str, middle: complex, width: float, depth: float) -> Steps[Water]:
    """About `width` by `depth`, with a winding shore."""
    local = land.points - middle
    out = np.abs(local.real / width + 1j * local.imag / depth) * 2
    near, shorter = out < 2, min(width, depth)
    out[near] *= 1 + 0.22 * noise.rolling(land.points[near], shorter * 0.55, 2)
    # Along the way from the middle, so that a long pond's ends slope as its sides do.
    shore = (out - 1) * np.where(out > 1e-6, np.abs(local) / np.maximum(out, 1e-6), shorter / 2)
    return (yield from _dig(land, kind, shore, shorter))


def river(land: Land, noise: Noise, line: Array, width: float) -> Steps[Water]:
    apart, _ = yield from lines.nearest(line, land.points, 40 + 3 * width + np.abs(land.points) / 2)
    # Far off it is as wide as the land's points need to show it.
    half = np.maximum(width / 2, land.grid.spacing(land.points) * 0.6)
    bends = yield from over(land.points, lambda points: noise.rolling(points, width * 1.6, 2))
    return (yield from _dig(land, "river", apart - half * (1 + 0.25 * bends), width))


def coast(land: Land, noise: Noise, middle: complex, seawards: complex) -> Steps[Water]:
    """A sea beyond a shore that passes `middle`, and curves into a bay."""
    local, side = (land.points - middle) / seawards, max(land.grid.width, land.grid.depth)
    bay = side * 1.1 * ramp(np.abs(local.imag), 0, side * 2.2)
    bends = yield from over(1j * local.imag, lambda points: noise.rolling(points, side / 2.5, 2))
    return (yield from _dig(land, "sea", bay - local.real + bends * side / 30, side))


def flood(land: Land, level: float) -> Steps[Water]:
    """A sea over all that is lower than `level`."""
    slope = max(float(np.ptp(land.height[: land.grid.inner])) / land.grid.width * 1.1, 1e-3)
    return (yield from _fill(land, "sea", (land.height - level) / slope, level, land.grid.width))


def _dig(land: Land, kind: str, shore: Array, breadth: float) -> Steps[Water]:
    yield None
    grid, before = land.grid, land.layers["shore"]
    inner = np.arange(len(shore)) < grid.inner
    rim = inner & (np.abs(shore) < grid.cell)
    joined = (shore < 0) & (before < 0)
    if joined.any():
        level = float(np.median(land.layers["level"][joined]))
    else:
        level = float(np.percentile(land.height[rim if rim.any() else inner], 15)) - _FREEBOARD
    yield None
    gentle = 0.07 if kind == "sea" else 0.22
    bed = level - np.clip(breadth / 8, 0.4, 6) * (1 - np.exp(np.minimum(shore, 0) / (breadth / 4)))
    spacing = grid.spacing(land.points)
    bank = np.maximum(np.abs(land.height - level) * 4, 2 + 2 * spacing) + (12 if kind == "sea" else 0)
    yield None
    # Low ground is raised to a dyke, which falls away again behind.
    dyke = blend(np.maximum(land.height, level + _FREEBOARD), land.height, ramp(shore, bank, 2 * bank))
    dry = blend(level + gentle * np.minimum(shore, bank), dyke, ramp(shore, 0, bank))
    shaped = np.where(shore < 0, bed, dry)
    # Other water keeps its bed and its banks.
    kept = np.where(joined.any() | (shore < 0), np.minimum(shaped, land.height), land.height)
    land.height = blend(kept, shaped, ramp(before, spacing * 1.5, spacing * 1.5 + 2))
    yield None
    return (yield from _fill(land, kind, shore, level, breadth))


def _touching(faces: Array, is_wet: Array) -> Array:
    """Which quads have a wet corner."""
    first, second, third, fourth = is_wet[faces].T
    return np.asarray(first | second | third | fourth)


def _fill(land: Land, kind: str, shore: Array, level: float, breadth: float) -> Steps[Water]:
    faces, before = np.vstack((land.grid.inner_quads, land.grid.outer_quads)), land.layers["shore"]
    yield None
    faces = faces[_touching(faces, shore < 0) & ~_touching(faces, before < 0)]
    yield None
    land.layers["level"] = np.where(shore < before, level, land.layers["level"])
    land.layers["shore"] = np.minimum(before, shore)
    if kind == "sea":
        land.paint("sand", ramp(shore, breadth * 0.17, breadth * 0.03))
    else:
        land.paint("dirt", ramp(shore, min(0.6 + breadth / 14, 4), -0.4))
    land.layers["woods"] *= ramp(shore, 0, 20)
    yield None
    return Water(kind, level, faces)
