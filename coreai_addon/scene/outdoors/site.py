"""A landscape while it is planned: the land, and all that lies and stands on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...agent.steps import Steps
from ..core.space import Triple
from ..kit.values import Values
from ..spatial.shapes import Array, phasor
from . import lines, paths
from .land import FAR, Land
from .noise import Noise, over, ramp
from .water import Water

# For points on the map, the chance from 0 to 1 that something grows there.
Habitat = Callable[[Array], Array]
# In metres: what is taller may hide the view.
_EYE_LEVEL = 1.3
_STEEPEST = 0.75
# Metres from the middle within which scattered things are objects. Beyond, they are instances.
_NEAR = 40
_MOST_COVER = 9000


class Item(NamedTuple):
    key: str
    values: Values


def item(key: str, style: str | None = None, **values: Any) -> Item:
    return Item(key, Values(style=style, **values))


@dataclass(frozen=True)
class Thing:
    item: Item
    at: complex
    # The way that its front faces, of length 1.
    facing: complex
    scale: float = 1
    # Where that is not the ground's.
    height: float | None = None
    # It was scattered, and gives way to water and paths that come later.
    wild: bool = False


@dataclass(frozen=True)
class Cover:
    """Very many of some items, which become instances in one object."""

    name: str
    items: Sequence[Item]
    points: Array
    scales: Array
    # They lean with the ground, as turf does.
    leaning: bool


class Viewpoint(NamedTuple):
    eye: complex
    focus: complex
    # Metres above the ground, and degrees up.
    height: float = 1.7
    pitch: float = 2
    lens: float = 28


class Site:
    def __init__(
        self, land: Land, noise: Noise, dice: np.random.Generator, size_of: Callable[[Item], Triple]
    ) -> None:
        self.land, self.noise, self.dice, self.size_of = land, noise, dice, size_of
        self.half = min(land.grid.width, land.grid.depth) / 2
        # Without it, a path crosses water with no bridge.
        self.has_kit = True
        self.waters: list[Water] = []
        self.paths: list[paths.Path] = []
        self.things: list[Thing] = []
        self.covers: list[Cover] = []
        self.view: Viewpoint | None = None
        # How much wider, for each metre, the clearing in front of the viewpoint gets.
        self.opening = 0.25
        # The metres to the nearest thing that was put down, for each of the land's points.
        self._built = np.full(len(land.points), FAR)
        self._middles, self._radii = np.empty(0, complex), np.empty(0)

    def pick(self, *choices: Any) -> Any:
        return choices[self.dice.integers(len(choices))]

    def near(self, point: complex, within: float) -> complex:
        return point + complex(*self.dice.uniform(-within, within, 2))

    def patches(self, size: float, share: float = 0.5) -> Habitat:
        """About `share` of the ground, in patches `size` metres apart."""
        offset, edge = self.near(0, 5000), (0.5 - share) * 1.2
        return lambda points: ramp(self.noise.rolling(points + offset, size, 2), edge - 0.15, edge + 0.15)

    def path(
        self, style: str, points: Sequence[complex], width: float | None = None, curved: bool = True
    ) -> Steps[paths.Path]:
        path = paths.Path(style, width or paths.STYLES[style].width, lines.through(points, curved))
        yield from paths.grade(self.land, path)
        self.paths.append(path)
        yield None
        for start, end in paths.crossings(self.land, path):
            span, middle = abs(end - start), (start + end) / 2
            if 2 <= span <= 30 and 0.25 <= path.reach <= 2 and self.has_kit:
                bridge = item("footbridge", width=round(span, 1), depth=round(2 * path.reach + 0.5, 1))
                level = float(self.land.at("level", np.array([middle]))[0])
                self.things.append(Thing(bridge, middle, (end - start) / span * -1j, height=level + 0.2))
        return path

    def put(
        self, what: Item, at: complex, facing: complex = -1j, level: bool = False, margin: float = 0
    ) -> Steps[bool]:
        """Stand a thing there, unless that is in water, on a path or in another thing. `level` digs it in."""
        yield None
        (width, depth, _), facing = self.size_of(what), facing / abs(facing)
        across, along = np.meshgrid(np.linspace(-0.5, 0.5, 7) * width, np.linspace(-0.5, 0.5, 5) * depth)
        sole = at + (across + 1j * along).ravel() * facing * 1j
        is_outside = self.land.grid.outwards(sole).max() > 1 and not self.land.grid.rings
        if is_outside or self.clearance(sole).min() < margin:
            return False
        edge = self._add(Thing(what, at, facing))
        if level:
            self.land.grade(float(self.land.height_at(sole).mean()), ramp(edge, 4, self.land.grid.cell))
        return True

    def place(
        self, what: Item, at: complex, facing: complex = -1j, height: float | None = None
    ) -> Steps[None]:
        """Stand a thing exactly there: on a pavement, or afloat."""
        yield None
        self._add(Thing(what, at, facing / abs(facing), height=height))

    def beside(self, path: paths.Path, near: complex, aside: float) -> tuple[complex, complex]:
        """The point `aside` metres from a path's edge, on the side of `near`, and the way to the path."""
        points, ways = lines.at(path.line, np.arange(0, lines.lengths(path.line)[-1], 0.25))
        best = np.abs(points - near).argmin()
        out = ways[best] * 1j * (1 if ((near - points[best]) / ways[best]).imag > 0 else -1)
        return complex(points[best] + out * (path.reach + aside)), complex(-out)

    def row(
        self, path: paths.Path, spacing: float, aside: float, side: int, start: float = 0
    ) -> list[tuple[complex, complex]]:
        """Spots along a path, with the way to it. `side` is 1 for its left and -1 for its right."""
        points, ways = lines.at(path.line, np.arange(start, lines.lengths(path.line)[-1], spacing))
        out = ways * 1j * side
        spots = points + out * (path.reach + aside)
        within = self.land.grid.outwards(spots) < 0.97
        return list(zip(spots[within].tolist(), (-out[within]).tolist(), strict=True))

    def line(
        self, what: Item, path: paths.Path, aside: float, side: int, front: float, back: float
    ) -> Steps[None]:
        """Lengths of a fence, end to end along a path, between two values of y."""
        spots = [at for at, _ in self.row(path, 0.05, aside, side) if front < at.imag < back]
        start, length = spots[0], self.size_of(what)[0]
        for end in spots:
            if abs(end - start) >= length:
                yield from self.place(what, (start + end) / 2, (end - start) * 1j)
                start = end

    def shore_towards(self, start: complex, way: complex) -> complex:
        """Where a walk from `start` first goes into water or out of it."""
        points = start + way * np.arange(0, 4 * self.half, 0.2)
        wet = self.land.at("shore", points) < 0
        return complex(points[(wet != wet[0]).argmax()])

    def keep_bare(self, middle: complex, radius: float) -> None:
        edge = np.abs(self.land.points - middle) - radius
        np.minimum(self._built, edge, out=self._built)
        self.land.paint("dirt", ramp(edge, 2, -1))

    def clearance(self, points: Array) -> Array:
        """The metres to the nearest water, path or thing that was put down."""
        layers = self.land.layers
        nearest = np.minimum(np.minimum(layers["shore"], layers["way"]), self._built)
        return self.land.grid.sample(nearest, points)

    def scatter(
        self,
        items: Sequence[Item],
        density: float,
        habitat: Habitat | None = None,
        variation: float = 0.25,
        scale: float = 1,
    ) -> Steps[None]:
        """About `density` things on 100 square metres of their habitat, where none touches another."""
        grid = self.land.grid
        points = yield from self._seeds(density * grid.width * grid.depth / 100, 0, 0.97, habitat)
        kinds = self.dice.integers(len(items), size=len(points))
        scales = scale * (1 + self.dice.uniform(-variation, variation, len(points)))
        sizes = np.array([self.size_of(each) for each in items])[kinds] * scales[:, None]
        radii, heights = sizes[:, :2].max(axis=1) / 2, sizes[:, 2]
        # A crown may hang over a path or water, but not into a house.
        fits = self.clearance(points) > np.where(heights > 4, radii * 0.4, radii) + 0.1
        fits &= (grid.sample(self._built, points) > radii) & self._leaves_the_view(points, radii, heights)
        is_near = np.maximum(np.abs(points.real), np.abs(points.imag)) < _NEAR
        # About as close together as those that must not touch.
        far = np.flatnonzero(
            fits & ~is_near & (self.dice.random(len(points)) < 100 / (100 + density * 6 * radii**2))
        )
        name = f"Far {items[0].key.replace('_', ' ').title()}"
        self.covers.append(Cover(name, items, points[far], scales[far], leaning=False))
        for number in np.flatnonzero(fits & is_near).tolist():
            yield None
            at, radius = complex(points[number]), float(radii[number])
            if (np.abs(self._middles - at) >= self._radii + radius).all():
                facing = complex(phasor(2 * np.pi * self.dice.random()))
                self.things.append(Thing(items[kinds[number]], at, facing, float(scales[number]), wild=True))
                self._middles, self._radii = np.append(self._middles, at), np.append(self._radii, radius)
        yield None

    def cover(
        self,
        name: str,
        items: Sequence[Item],
        density: float,
        habitat: Habitat | None = None,
        scale: float = 1,
    ) -> Steps[None]:
        """Small plants and stones, which may touch each other. They thin out beyond 45 m from the middle."""
        reach = min(1.25, 50 / self.half)
        points = yield from self._seeds(
            min(density * (2 * self.half * reach) ** 2 / 100, 3 * _MOST_COVER), 0, reach, habitat
        )
        width, _, height = np.max([self.size_of(each) for each in items], axis=0) * scale
        room = self.clearance(points) / (width * 0.42)
        scales = np.minimum(self.dice.uniform(0.75, 1.25, len(points)), room)
        kept = (scales > 0.4) & (self.dice.random(len(points)) < ramp(np.abs(points), 55, 35))
        kept &= self._leaves_the_view(points, width / 2, np.full(len(points), height))
        points, scales = points[kept][:_MOST_COVER], scales[kept][:_MOST_COVER] * scale
        self.covers.append(Cover(name, items, points, scales, leaning=True))
        yield None

    def surround(self, items: Sequence[Item], density: float, habitat: Habitat | None = None) -> Steps[None]:
        """Trees beyond the terrain's edge: whole ones near it, and simple ones in the distant woods."""
        area, edge = (2 * self.half) ** 2 / 100, 1 + 110 / self.half
        simple = [Item(key, values.model_copy(update={"detail": "low"})) for key, values in items]

        def in_woods(points: Array) -> Array:
            woods = self.land.at("woods", points) * (1 - self.land.at("snow", points))
            return np.asarray(woods * ramp(self.land.grid.outwards(points), edge * 4, edge * 2))

        outer = yield from self._seeds(min(density * area * edge**2, 2200), 1.03, edge, habitat)
        distant = yield from self._seeds(26_000, edge, edge * 4, in_woods)
        for name, kinds, points in (("Outer Trees", items, outer), ("Distant Trees", simple, distant[:3000])):
            scales = self.dice.uniform(0.85, 1.45, len(points)) * (1 + np.abs(points) / 900)
            kept = (self.clearance(points) > 3) & self._leaves_the_view(points, 3, scales * 7)
            self.covers.append(Cover(name, kinds, points[kept], scales[kept], leaning=False))
            yield None

    def _seeds(self, count: float, start: float, end: float, habitat: Habitat | None) -> Steps[Array]:
        """Random points from `start` to `end` times as far out as the terrain's edge. Cliffs have none."""
        grid = self.land.grid
        x, y = self.dice.uniform(-end / 2, end / 2, (2, round(count)))
        points = x * grid.width + 1j * y * grid.depth
        points = points[grid.outwards(points) >= start]
        if habitat:
            points = points[self.dice.random(len(points)) < (yield from over(points, habitat))]
        return np.asarray(points[np.abs((yield from over(points, self.land.slope_at))) < _STEEPEST])

    def _leaves_the_view(self, points: Array, radii: Array | float, heights: Array) -> Array:
        if self.view is None:
            return np.ones(len(points), bool)
        sight = self.view.focus - self.view.eye
        local = (points - self.view.eye) / sight * abs(sight)
        hides = (
            (local.real > 0)
            & (local.real < abs(sight))
            & (np.abs(local.imag) < radii + local.real * self.opening)
        )
        crowds = np.abs(local) < radii + np.where(heights > 4, 4.5, np.minimum(heights * 9, 9))
        return np.asarray(~((hides & (heights > _EYE_LEVEL)) | (crowds & (heights > 0.5))))

    def _add(self, thing: Thing) -> Array:
        """Gives the metres from its sole to each of the land's points."""
        width, depth, _ = self.size_of(thing.item)
        local = (self.land.points - thing.at) * (1 / (thing.facing * 1j))
        edge: Array = np.maximum(np.abs(local.real) - width / 2, np.abs(local.imag) - depth / 2)
        np.minimum(self._built, edge, out=self._built)
        self.things.append(thing)
        return edge
