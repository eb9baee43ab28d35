"""Seeded noise over the map, the same in every version of Blender."""

from collections.abc import Callable

import numpy as np

from ...agent.steps import Steps
from ..spatial.shapes import Array, phasor

_PERIOD = 256
# Each octave is finer and turned, so that no lattice shows.
_OCTAVE = 2.03 * phasor(0.6)
_POINTS_A_STEP = 4000


def over(points: Array, field: Callable[[Array], Array]) -> Steps[Array]:
    """`field(points)` in steps. Each point's value must depend on that point alone."""
    parts = []
    for part in np.array_split(points, len(points) // _POINTS_A_STEP + 1):
        parts.append(field(part))
        yield None
    return np.concatenate(parts)


def ramp(values: Array | float, start: Array | float, end: Array | float) -> Array:
    """0 at `start` and 1 at `end`, eased."""
    share = np.clip((np.asarray(values) - start) / (end - start), 0, 1)
    eased: Array = share * share * (3 - 2 * share)
    return eased


def blend(first: Array | float, second: Array | float, share: Array) -> Array:
    mixed: Array = first + (second - first) * share
    return mixed


class Noise:
    def __init__(self, dice: np.random.Generator) -> None:
        self._slopes = phasor(2 * np.pi * dice.random((_PERIOD, _PERIOD)))

    def rolling(self, points: Array, size: float, octaves: int = 3) -> Array:
        """From about -1 to 1, with features `size` metres apart."""
        return np.asarray(np.sum([self._wave(points / size, n) * 0.45**n for n in range(octaves)], axis=0))

    def ridged(self, points: Array, size: float, octaves: int = 5) -> Array:
        """From 0 to about 1, with sharp crests that are rougher than the valleys."""
        total, weight = np.zeros(points.shape), np.ones(points.shape)
        for octave in range(octaves):
            crest = (1 - np.abs(self._wave(points / size, octave))) ** 2 * weight
            total += crest * 0.55 * 0.48**octave
            weight = np.clip(crest * 1.6, 0, 1)
        return total

    def _wave(self, points: Array, octave: int) -> Array:
        points = points * _OCTAVE**octave + (17.3 + 5.7j) * (octave + 1)
        column, row = np.floor(points.real).astype(int), np.floor(points.imag).astype(int)
        x, y = points.real - column, points.imag - row

        def corner(right: int, up: int) -> Array:
            slope = self._slopes[(column + right) % _PERIOD, (row + up) % _PERIOD]
            return np.asarray(slope.real * (x - right) + slope.imag * (y - up))

        across = ramp(x, 0, 1)
        low, high = (blend(corner(0, up), corner(1, up), across) for up in (0, 1))
        return blend(low, high, ramp(y, 0, 1)) * 1.6
