"""Layouts of places that people have made. Each is seen from the front."""

import numpy as np

from ...agent.steps import Steps
from ..spatial.shapes import phasor
from . import species as kinds
from . import water
from .noise import ramp
from .paths import STYLES
from .site import Item, Site, Viewpoint, item
from .wilds import beyond, shores, winding


def park(site: Site) -> Steps[None]:
    site.waters.append((yield from water.pond(site.land, site.noise, "pond", 9 + 1j, 17, 19)))
    walk = yield from site.path(
        "gravel", winding(site, 1 - 28j, -0.5 - 15j, -5 - 3j, -3 + 11j, 8 + 19j, 30 + 20j), 2.6
    )
    site.view, site.opening = Viewpoint(site.beside(walk, -20j, -1.3)[0], 2 + 8j, 2, 1), 0.3
    for near in (-5 - 12j, -10 + 1j, 6 + 24j):
        at, facing = site.beside(walk, near, 0.8)
        yield from site.put(item("park_bench", "classic"), at, facing)
        yield from site.put(
            item("flower_bed", seed=site.pick(0, 1, 2)), at + facing * 3j - facing * 0.4, facing
        )
    yield from site.put(item("litter_bin"), *site.beside(walk, -5 - 14j, 0.6))
    yield from site.put(item("flower_bed", seed=3), *site.beside(walk, 5 - 13j, 1.1))
    for at, facing in site.row(walk, 11, 0.5, -1, 4):
        yield from site.put(item("street_lamp", "classic"), at, facing)
    yield from site.put(item("fountain", width=4), -9 + 14j, level=True)
    yield from site.put(kinds.BLOSSOMS[0], site.near(-9 - 7j, 0.5))
    yield from site.scatter([*kinds.OAKS, *kinds.OAKS, *kinds.BLOSSOMS, *kinds.BIRCHES], 2.6)
    yield from site.scatter(kinds.SHRUBS, 2, site.patches(10, 0.4))
    yield from site.scatter(kinds.ROCKS, 8, shores(site, 0, 1.5), 0.4)
    yield from site.cover("Reeds", kinds.REEDS, 45, shores(site, 0, 0.9), 0.8)
    yield from site.cover("Lawn", kinds.LAWN, 170)
    yield from site.surround([*kinds.OAKS, *kinds.BIRCHES], 1.4)


def garden(site: Site) -> Steps[None]:
    site.view, site.opening = Viewpoint(2.6 - 11j, -0.5 + 8j, 1.9, 2), 0.3
    site.waters.append((yield from water.pond(site.land, site.noise, "pond", -3.8 - 2.5j, 4.6, 3.6)))
    yield from site.path("paved", [1 - 14j, 1.6 - 7j, 0.4 - 1j, 3j, 6.8j], 1.2)
    yield from site.place(
        item("house", site.pick("cottage", "cottage", "brick"), seed=site.pick(0, 1, 2, 3)), 10.4j
    )
    for side in (-1, 1):
        yield from site.put(item("flower_bed", seed=side + 1), side * 2.8 + 5.4j)
        yield from site.put(kinds.CYPRESS, side * 5.8 + 6.4j)
        yield from site.put(item("hedge", width=18, height=1.5), side * 10 - 1j, -side)
        yield from site.put(item("fence", "picket", width=5), side * 7.2 + 8.4j)
        yield from site.put(item("fence", "picket", width=8.6), 1 + side * 5.4 - 13.5j)
    yield from site.put(item("flower_bed", seed=3), 3.6 - 4.6j, -1 - 0.2j)
    yield from site.put(kinds.BLOSSOMS[0], -7 + 2.4j)
    yield from site.put(item("park_bench", "classic"), -3 + 1.6j, 0.3 - 1j)
    yield from site.put(item("cafe_table", "round"), 4.4 + 1j)
    for way in (-1 + 0.2j, 1 - 0.3j):
        yield from site.put(item("chair", "bistro"), 4.4 + 1j + way * 0.75, -way)
    yield from site.put(item("parasol"), 6.2 + 2.8j)
    yield from site.scatter([*kinds.OAKS, *kinds.BIRCHES], 4, beyond(0, 14))
    yield from site.scatter(
        kinds.SHRUBS,
        16,
        lambda points: ramp(np.abs(np.abs(points.real) - 8.3), 1.5, 0.8) * (np.abs(points) < 14),
    )
    yield from site.cover("Stones", kinds.ROCKS[:2], 400, shores(site, 0, 0.5), 0.35)
    yield from site.cover("Reeds", kinds.REEDS, 60, shores(site, 0.1, 0.7), 0.6)
    yield from site.cover("Lawn", kinds.LAWN, 170)
    yield from site.surround(kinds.OAKS, 1.2)


def _houses(site: Site, styles: tuple[str, ...], **values: float) -> list[Item]:
    first = site.pick(0, 1, 2, 3, 4, 5)
    return [item("house", style, seed=first + number, **values) for number, style in enumerate(styles)]


def village(site: Site) -> Steps[None]:
    lane = yield from site.path("paved", winding(site, 2 - 30j, 1 - 16j, -2 - 2j, 3 + 13j, 16 + 27j), 3.6)
    side_lane = yield from site.path(
        "gravel", [site.beside(lane, 3j, -1.5)[0], -14 + 6j, -site.half + 2j, -site.half * 6 + 20j], 2.4
    )
    site.view, site.opening = Viewpoint(site.beside(lane, -27j, -1.9)[0], 0j, 2.6, 2), 0.15
    yield from site.put(item("fountain"), site.beside(lane, 9 - 5j, 2.3)[0], level=True)
    yield from site.put(item("signpost", "wooden"), site.beside(lane, -9 - 1j, 1)[0])
    houses = [
        *_houses(site, ("cottage",) * 3, width=8, depth=6.5),
        *_houses(site, ("cabin", "cottage"), height=8.4),
    ]
    for path in (lane, side_lane):
        for side in (1, -1):
            for at, facing in site.row(path, 2.5, 6.4, side):
                house = site.pick(*houses[:3], *houses[:3], *houses[3:])
                if at.imag > -19 and (
                    yield from site.put(house, at, facing * phasor(site.dice.uniform(-0.1, 0.1)), True, 1.6)
                ):
                    yield from _front_yard(site, at + facing * 4.6, facing)
                yield None
    for at, facing in site.row(lane, 13, 0.5, -1, 6):
        yield from site.put(item("street_lamp", "classic"), at, facing)
    yield from site.scatter([*kinds.OAKS, *kinds.BIRCHES, *kinds.BLOSSOMS], 3)
    yield from site.scatter(kinds.SHRUBS, 2.5)
    yield from site.cover("Grass", kinds.GRASS, 160, None, 0.8)
    yield from site.cover("Flowers", kinds.FLOWERS, 20, site.patches(7, 0.3), 0.8)
    yield from site.surround(kinds.OAKS, 1.2, site.patches(40, 0.5))


def _front_yard(site: Site, middle: complex, facing: complex) -> Steps[None]:
    edge = site.pick(item("fence", "picket", width=3), item("garden_wall", "stone", height=0.8))
    for side in (1j, -1j):
        yield from site.put(edge, middle + facing * (1 + side * 2.5), facing)
    yield from site.put(
        site.pick(item("barrel"), item("log", "pile"), item("flower_bed", width=2, depth=0.8)),
        middle + facing * 2.6j,
        facing,
    )


def street(site: Site) -> Steps[None]:
    half, style = site.half, STYLES["street"]
    end = half - 14
    road = yield from site.path("street", [-half * 1j, end * 1j])
    site.view, site.opening = Viewpoint(1.8 - (half - 6) * 1j, -1 + end * 1j, 1.8, 6), 0.05
    blocks = [
        item("house", kind, seed=seed, width=8, depth=9, height=height)
        for seed, (kind, height) in enumerate(
            (("brick", 12.2), ("brick", 9.3), ("cottage", 12.2), ("cottage", 9.3), ("cottage", 12.2)),
            site.pick(0, 2, 4),
        )
    ]
    kerb, top = style.width / 2 + 0.75, 0.03 + style.step
    for side in (-1, 1):
        order = site.dice.permutation(len(blocks))
        for number, y in enumerate(np.arange(end - 4.5, 5.5 - half, -8.02).tolist()):
            yield from site.place(
                blocks[order[number % len(blocks)]], side * (road.reach + 4.3) + y * 1j, -side
            )
            here = side * kerb + (y - 4) * 1j
            if (number + (side > 0)) % 2:
                yield from site.place(item("street_lamp", "classic", height=4.2), here, -side, top)
                extra = site.pick(
                    item("park_bench"), item("fire_hydrant"), item("litter_bin"), item("mailbox", "pillar")
                )
                yield from site.place(extra, here + 2.2j, -side, top)
            else:
                yield from site.place(item("tree", "birch", height=6.5), here, -side, top)
                yield from site.place(item("planter", "stone"), here + side * 2.1 + 1.5j, -side, top)
            yield None
    for number in (-1, 0, 1):
        yield from site.place(blocks[number], number * 8.02 + (end + 4.6) * 1j)
    yield from site.scatter(kinds.OAKS, 2)
    yield from site.surround(kinds.OAKS, 1)
