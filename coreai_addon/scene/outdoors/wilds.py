"""Layouts of country places. Each is seen from the front, and is drawn about the middle of its site."""

import numpy as np

from ...agent.steps import Steps
from ..spatial.shapes import Array
from . import lines, water
from . import species as kinds
from .noise import over, ramp
from .site import Habitat, Site, Viewpoint, item


def shores(site: Site, start: float, end: float) -> Habitat:
    """From `start` to `end` metres from water."""
    return lambda points: (
        (np.abs(site.land.at("shore", points) - (start + end) / 2) < (end - start) / 2) * 1.0
    )


def inland(site: Site) -> Habitat:
    return lambda points: ramp(site.land.at("sand", points), 0.6, 0.3)


def beyond(middle: complex, radius: float) -> Habitat:
    return lambda points: ramp(np.abs(points - middle), radius, radius + 4)


def winding(site: Site, *points: complex) -> list[complex]:
    """A course through about these points, which goes on beyond the terrain at both ends."""
    first, *middle, last = points
    reach = site.half * 4 + 120
    bent = [first, *(site.near(point, 1.2) for point in middle), last]
    return [first * reach / abs(first), *bent, last * reach / abs(last)]


def forest(site: Site) -> Steps[None]:
    trail = yield from site.path(
        "trail", winding(site, -24j, 0.5 - 14j, -2.5 - 4j, 3 + 7j, -2 + 18j, -14 + 28j)
    )
    site.view, site.opening = Viewpoint(site.beside(trail, -19j, -0.6)[0], -2j, 1.5, 3), 0.04
    yield from site.put(
        item("log", "fallen", width=3), site.beside(trail, 5 - 11j, 2)[0], site.near(-1 - 0.5j, 0.3)
    )
    yield from site.put(kinds.ROCKS[2], site.beside(trail, -6 - 11j, 1.4)[0])
    # A glade on the left, where the rigs put the sun, lets light onto the trail.
    yield from _woodland(site, beyond(-9 - 17j, 7))


def _woodland(site: Site, habitat: Habitat) -> Steps[None]:
    site.land.paint("dirt", (yield from over(site.land.points, site.patches(7, 0.3))) * 0.6)
    trees = kinds.WOODS
    yield from site.scatter(trees, 12, habitat)
    yield from site.scatter(trees[:2], 20, habitat, scale=0.6)
    yield from site.scatter([*kinds.ROCKS, *kinds.LOGS, *kinds.BUSHES], 2.5, habitat)
    yield from site.cover("Ferns", kinds.FERNS, 34, site.patches(8, 0.45))
    yield from site.cover("Grass", kinds.GRASS, 110, site.patches(6, 0.75), 0.9)
    yield from site.cover("Stones", kinds.ROCKS[:2], 8, None, 0.2)
    yield from site.surround(trees, 2)


def campsite(site: Site) -> Steps[None]:
    site.view, site.opening = Viewpoint(0.5 - 7j, 2j, 1.6, 1), 0.5
    yield from site.put(item("campfire"), 0.3 - 0.5j, level=True)
    yield from site.put(item("tent", seed=site.pick(0, 1)), -2.6 + 2.6j, 0.6 - 1j, level=True)
    yield from site.put(item("tent", seed=2), 3.4 + 4.6j, -0.5 - 1j, level=True)
    for at in (2.2 - 0.2j, 0.4 + 1.5j):
        yield from site.put(item("log", "fallen"), at, 0.3 - 0.5j - at)
    yield from site.put(item("log", "stump", width=0.6), -1.3 - 1.2j)
    yield from site.put(item("log", "pile"), -4.2 + 0.2j, 1 - 1j)
    site.keep_bare(0.3, 3)
    yield from _woodland(site, beyond(-3 - 3j, 9))


def meadow(site: Site) -> Steps[None]:
    trail = yield from site.path("trail", winding(site, -26j, -1 - 15j, 3 - 3j, -3 + 12j, -12 + 30j))
    site.view, site.opening = Viewpoint(site.beside(trail, -20j, -0.8)[0], 25j, 2, 1), 0.3
    yield from site.put(item("tree", "oak", height=10), site.near(11 + 3j, 1.5))
    yield from site.line(item("fence", "rail"), trail, 1.2, 1, -16, 14)
    yield from site.scatter([*kinds.OAKS, *kinds.BIRCHES], 0.8, site.patches(25, 0.35))
    yield from site.scatter([*kinds.SHRUBS, *kinds.ROCKS], 0.5)
    yield from site.cover("Grass", kinds.GRASS, 150, None, 1.1)
    yield from site.cover("Flowers", kinds.FLOWERS, 70, site.patches(10, 0.7), 1.35)
    yield from site.surround(kinds.OAKS, 1, site.patches(45, 0.25))


def river(site: Site) -> Steps[None]:
    course = winding(site, 3 - 30j, -1 - 14j, 1, -4 + 16j, 6 + 34j)
    site.waters.append((yield from water.river(site.land, site.noise, lines.through(course), 6)))
    yield from site.path("trail", winding(site, -30 - 4j, -12 + 1j, 12 - 1j, 30 + 6j))
    site.view, site.opening = Viewpoint(3.5 - 17j, -1 + 6j, 2, 0), 0.28
    trees = [*kinds.OAKS, *kinds.BIRCHES, *kinds.FIRS]
    yield from site.scatter(trees, 4, site.patches(20, 0.6))
    yield from site.scatter(kinds.ROCKS, 22, shores(site, 0, 1.6), 0.5)
    yield from site.scatter(kinds.SHRUBS, 1.2)
    yield from _banks(site)
    yield from site.cover("Grass", kinds.GRASS, 140)
    yield from site.cover("Flowers", kinds.FLOWERS, 25, site.patches(9, 0.3))
    yield from site.surround(trees, 1.6, site.patches(40, 0.6))


def _banks(site: Site) -> Steps[None]:
    edge, clumps = shores(site, 0, 1), site.patches(6, 0.4)
    yield from site.cover("Reeds", kinds.REEDS, 220, lambda points: edge(points) * clumps(points))
    yield from site.cover("Stones", kinds.ROCKS[:2], 120, edge, 0.3)


def mountain_lake(site: Site) -> Steps[None]:
    lake = yield from water.pond(site.land, site.noise, "lake", -8 + 26j, 44, 88)
    site.waters.append(lake)
    yield None
    near = site.shore_towards(-6 + 10j, -1j)
    home = site.shore_towards(-6 + 22j, 1)
    site.view, site.opening = Viewpoint(near + 1 - 6j, 6 + 45j, 2.4, 3, 26), 0.42
    yield from site.place(item("jetty"), near + 4 + 3j, height=lake.level - 1.1)
    yield from site.place(item("rowboat", seed=0), near + 1.6 + 6j, 0.5 - 1j, lake.level - 0.1)
    yield from site.put(item("house", "cabin"), home + 6.5, -1 - 0.8j, level=True)
    yield from site.scatter(kinds.FIRS, 6, site.patches(22, 0.7))
    yield from site.scatter(kinds.ROCKS, 12, shores(site, 0, 3), 0.5)
    yield from _banks(site)
    yield from site.cover("Grass", kinds.GRASS, 140)
    yield from site.cover("Flowers", kinds.FLOWERS, 20, site.patches(9, 0.4))
    yield from site.surround(kinds.FIRS, 3, site.patches(45, 0.75))


def mountains(site: Site) -> Steps[None]:
    trail = yield from site.path("trail", winding(site, -28j, 1 - 16j, -3 - 4j, 4 + 10j, 1 + 30j), 1.2)
    site.view, site.opening = Viewpoint(site.beside(trail, -22j, -0.6)[0], 60j, 2.2, 6), 0.3
    yield from site.put(item("signpost", "wooden"), site.beside(trail, 5 - 13j, 1.2)[0])
    yield from site.put(kinds.BOULDERS[0], site.near(-6 - 11j, 0.6))
    yield from site.scatter(kinds.FIRS, 3.5, site.patches(20, 0.5), 0.4)
    yield from site.scatter(kinds.BOULDERS, 0.5, None, 0.5)
    yield from site.scatter(kinds.ROCKS, 2, None, 0.5)
    yield from site.cover("Grass", kinds.GRASS, 140, None, 0.9)
    yield from site.cover("Flowers", kinds.FLOWERS, 25, site.patches(9, 0.4), 0.8)
    yield from site.surround(kinds.FIRS, 2, site.patches(45, 0.5))


def desert(site: Site) -> Steps[None]:
    site.view = Viewpoint(-20j, 10j, 2.8, 0, 32)
    yield from site.put(kinds.CACTI[0], site.near(4.5 - 5j, 0.5))
    yield from site.put(kinds.RED_ROCKS[1], site.near(-4 - 7j, 0.5))
    yield from site.scatter(kinds.CACTI, 0.6, None, 0.4)
    yield from site.scatter(kinds.RED_ROCKS, 1.2, site.patches(14, 0.3), 0.6)
    yield from site.cover("Dry Grass", kinds.DRY_GRASS, 12, site.patches(9, 0.4))
    yield from site.cover("Stones", kinds.RED_ROCKS[:1], 14, site.patches(11, 0.4), 0.1)


def oasis(site: Site) -> Steps[None]:
    site.land.grade(0, ramp(np.abs(site.land.points), 36, 14))
    site.waters.append((yield from water.pond(site.land, site.noise, "lake", 0, 19, 13)))
    site.land.layers["dirt"] *= 0.5
    site.view, site.opening = Viewpoint(1 - 19j, 3j, 2.6, 3), 0.3
    yield from site.scatter(kinds.PALMS, 14, shores(site, 1, 8))
    yield from site.scatter(kinds.RED_ROCKS, 0.8, None, 0.6)
    yield from _banks(site)
    yield from site.cover("Ferns", kinds.FERNS, 14, shores(site, 0.5, 4))
    yield from site.cover("Dry Grass", kinds.DRY_GRASS, 25, shores(site, 1, 12))


def island(site: Site) -> Steps[None]:
    scale = site.half / 35
    site.view, site.opening = Viewpoint((8 - 56j) * scale, 0, 11 * scale, -8, 30), -10
    yield from site.place(item("jetty"), (near := site.shore_towards(5, -1j)) - 3j, height=-1.05)
    yield from site.place(item("rowboat", seed=0), near - 2.4 - 5j, 0.3 - 1j, -0.1)
    yield from _tropics(site, lambda points: ramp(site.land.at("shore", points), 2, 5))


def beach(site: Site) -> Steps[None]:
    site.waters.append((yield from water.coast(site.land, site.noise, -3, -1 + 0.55j)))
    yield None
    edge = site.shore_towards(-30 - 14j, 1)
    site.view, site.opening = Viewpoint(edge + 2.5 - 3j, edge + 17 + 24j, 1.8, 2), 0.12
    yield from site.put(
        item("rowboat", seed=site.pick(0, 2)), site.shore_towards(-30 - 8j, 1) + 2.6, 1 - 0.2j
    )
    yield from site.put(item("parasol", seed=site.pick(0, 1, 2)), site.shore_towards(-30 - 3j, 1) + 3.5)
    yield from site.put(kinds.PALMS[0], site.shore_towards(-30 - 8j, 1) + 7)

    def behind(points: Array) -> Array:
        return ramp(site.land.at("shore", points), 5, 10)

    yield from _tropics(site, behind)
    yield from site.surround(kinds.PALMS, 2, behind)


def _tropics(site: Site, habitat: Habitat) -> Steps[None]:
    yield from site.scatter(kinds.PALMS, 9, habitat)
    yield from site.scatter([*kinds.ROCKS, *kinds.BOULDERS[:1]], 2.5, shores(site, 0, 4), 0.5)
    yield from site.cover("Bushes", kinds.BUSHES, 9, inland(site), 1.5)
    yield from site.cover("Ferns", kinds.FERNS, 18, inland(site), 1.4)
    yield from site.cover("Grass", kinds.GRASS, 110, inland(site))
    yield from site.cover("Dry Grass", kinds.DRY_GRASS, 14, habitat)
