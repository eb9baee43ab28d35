"""The rooms with fitted units: kitchens and bathrooms."""

import itertools
import math
from dataclasses import replace

from ....agent.steps import Steps
from .. import groups, places, trimmings
from ..designer import Designer
from ..outline import Point, Wall
from ..things import Spot

# In metres: the longest run of units, and the longest single one.
_RUN, _UNIT = 5.2, 1.8
_ON_WORKTOPS = (
    ("kettle", "toaster", "mug"),
    ("microwave", "bottle"),
    ("bowl", "small_plant", "teapot"),
    ("coffee_machine", "plate"),
)


def kitchen(design: Designer) -> Steps[None]:
    item, room = design.item, design.room
    main, side, corner = _kitchen_walls(design)
    length = min(main.length, _RUN)

    def along(share: float) -> places.Liking:
        at = share * length
        return places.near(main.point(at if corner == main.start else main.length - at), 8)

    fridge = item("fridge", clearance=0.8)
    if not (
        yield from design.against_wall(
            fridge, liking=along(1), walls=[main] if length > 2.9 else None, at_end=True
        )
    ):
        yield from design.against_wall(fridge, item("fridge", 0.5, 0.55, 0.85, clearance=0.6))
    basin = item("kitchen_sink", 1, clearance=0.8)
    windows = [each for each in room.windows if each.wall == side and math.dist(each.center, corner) < 3.6]
    sink = yield from design.put(places.at_wall(basin, each.wall, each.at) for each in windows)
    cooker = item("stove", clearance=0.8)
    stove = yield from design.against_wall(cooker, liking=along(0.5 if sink else 0.62), walls=[main])
    sink = sink or (yield from design.against_wall(basin, liking=along(0.22), walls=[main]))
    sink = sink or (yield from design.against_wall(basin, item("kitchen_sink", 0.6, clearance=0.6)))
    stove = stove or (yield from design.against_wall(replace(cooker, clearance=0.6)))
    if stove:
        hood = item("range_hood", stove.box.width, None, min(room.height - 1.6, 1.3))
        yield from design.put(places.hung_above(design.plan, stove, hood, 1.6 - stove.box.top))
        design.dress(stove, (item("cooking_pot", 0.26), 0, 0))
    counters = yield from _run(design, main, corner, length)
    if side:
        reach = math.dist(sink.box.center, corner) + 1.2 if sink and sink.wall == side else 2.4
        counters += yield from _run(design, side, corner, reach)
    for counter, keys in zip(counters, itertools.cycle(_ON_WORKTOPS)):
        design.plan.keep_free(counter, counter.box.ahead(0.85, 1))
        things = [item(key, 0.3 if key == "coffee_machine" else None, style="stack") for key in keys]
        design.dress(counter, *((thing, 0.7 - 0.7 * number, 0.5) for number, thing in enumerate(things)))
    for unit in filter(None, [*counters, stove, sink]):
        design.to_hang.append(_over_unit(design, unit))
    yield from _places_to_eat(design, main)
    yield from design.against_wall(item("waste_bin", style="pedal"), at_end=True)
    yield from groups.along_walls(design, ("sideboard", "bookcase"), 14)
    yield from groups.plants(design)
    trimmings.shelves(design, 1, ("bowl", "mug", "mug", "small_plant"))
    trimmings.on_walls(design, "wall_clock", pictures=1)
    trimmings.ceiling_lights(design)


def _kitchen_walls(design: Designer) -> tuple[Wall, Wall | None, Point]:
    """The wall with most room for tall units, the one that continues the run, and their corner."""
    walls, tall = design.room.walls, design.item("fridge")

    def worth(wall: Wall) -> float:
        free = max((end - start for start, end in design.plan.spans(wall, tall)), default=0)
        middle = places.at_wall(tall, wall, wall.length / 2)
        return min(free, 4.2) + 0.5 * design.far_from_door(middle) - 5 * (not wall.is_solid)

    main = max(walls, key=worth)
    number = walls.index(main)
    ends = [(walls[number - 1], main.start), (walls[(number + 1) % len(walls)], main.end)]
    square = [
        (wall, corner)
        for wall, corner in ends
        if main.measure(wall.point(wall.length / 2))[1] > 0.499 * wall.length
    ]
    if not square:
        return main, None, main.start
    side, corner = max(square, key=lambda end: any(each.wall == end[0] for each in design.room.windows))
    return main, side, corner


def _run(design: Designer, wall: Wall, corner: Point, reach: float) -> Steps[list[Spot]]:
    """Worktops in all the gaps within `reach` of the corner."""
    spots, origin = [], wall.measure(corner)[0]
    for start, end in design.plan.spans(wall, design.item("kitchen_counter", clearance=0)):
        start, end = max(start, origin - reach), min(end, origin + reach)
        count = math.ceil((end - start) / _UNIT) if end - start >= 0.302 else 0
        for number in range(count):
            unit = design.item("kitchen_counter", (end - start) / count - 0.002, clearance=0)
            place = places.at_wall(unit, wall, start + (end - start) * (number + 0.5) / count)
            if spot := (yield from design.put([place])):
                spots.append(spot)
    return spots


def _over_unit(design: Designer, unit: Spot) -> Steps[None]:
    """Tiles, and cupboards where there is wall for them."""
    if not (wall := unit.wall) or not wall.is_solid:
        return
    middle, half = wall.measure(unit.box.center)[0], unit.box.width / 2
    rows = [("backsplash", 0.015, 0.53 + 0.14 * (unit.thing.key == "stove"), 0.922)]
    if unit.thing.key == "kitchen_counter":
        rows.append(("wall_cabinet", 0.36, 0.72, 1.455))
    for key, depth, height, z in rows:
        probe = design.item(key, None, depth, height)
        for start, end in design.plan.spans(wall, probe, z):
            start, end = max(start, middle - half), min(end, middle + half)
            if end - start > (0.1 if key == "backsplash" else 0.35):
                thing = design.item(key, end - start - 0.002, depth, height)
                yield from design.put([places.at_wall(thing, wall, (start + end) / 2, z)])


def _places_to_eat(design: Designer, main: Wall) -> Steps[None]:
    item, island = design.item, None
    for length in (2.2, 1.5) if design.room.area > 17 else ():
        thing = item("kitchen_island", length, 0.9, clearance=0)
        spots = places.in_the_open(
            design.plan, thing, main.point(main.length / 2, 2.1), (0.9, 0.95), [main.turn + math.pi]
        )
        if island := (yield from design.put(spots)):
            count = int(island.box.width / 0.6)
            for seat in range(count):
                x = island.box.width * ((seat + 0.5) / count - 0.5)
                stool = item("stool", 0.36, 0.36, 0.66)
                yield from design.put([places.relative(island, stool, x, island.box.depth / 2 + 0.2)])
            design.plan.keep_free(island, island.box.grown(0.7, 0.9))
            design.dress(
                island,
                (item("bowl"), -0.5, 0),
                (item("vase"), 0.7, 0),
                (item("plate", style="stack"), 0.1, -0.5),
            )
            trimmings.lamps_over(design, island)
            break
    if design.room.area > (28 if island else 8):
        yield from groups.dining_set(design, (1.8, 1.2), design.middle, laid=False)
    yield from groups.fill_open_floor(design)


def bathroom(design: Designer) -> Steps[None]:
    item, area, away = design.item, design.room.area, design.far_from_door
    tubs = [item("bathtub", 1.7, clearance=0.55), item("bathtub", 1.4, 0.7, style="built_in", clearance=0.55)]
    tub = (yield from design.against_wall(*tubs, liking=away, at_end=True)) if area > 4.5 else None
    toilet = yield from design.against_wall(
        item("toilet", clearance=0.55), liking=lambda spot: _tucked(design, spot)
    )
    if toilet:
        design.plan.keep_free(toilet, toilet.box.grown(0.15, 0))
        design.to_hang.append(design.put(places.beside(toilet, item("toilet_roll"), gap=0.08)))
        trimmings.above(design, toilet)
    basins = [item("washbasin", width, clearance=0.55) for width in (1.3 if area > 10 else 0.9, 0.6)]
    for _ in range(1 + int(area / 25)):
        basin = yield from design.against_wall(
            *basins, item("washbasin", 0.45, 0.38, style="pedestal", clearance=0.45)
        )
        if basin:
            yield from _about_basin(design, basin)
    if area > 7 or not tub:
        height = min(2.1, design.room.height - 0.1)
        showers = [item("shower", side, side, height, clearance=0.55) for side in (0.95, 0.75)]
        yield from design.against_wall(*showers, liking=away, at_end=True)
    stand = yield from design.against_wall(item("sideboard", 0.6, 0.35, 0.8, clearance=0.45), at_end=True)
    design.dress(stand, (item("towels"), -1, 0), (item("small_plant", 0.2), 1, 0))
    if tub and (stool := (yield from design.put(places.beside(tub, item("stool", 0.32, 0.32, 0.45))))):
        design.dress(stool, (item("candle", style="lantern"), 0, 0))
    if area > 9:
        washer = yield from design.against_wall(item("washing_machine"), at_end=True)
        design.dress(washer, (item("towels"), 0, 0))
    yield from groups.along_walls(design, ("bench", "dresser", "wardrobe"), 10)
    for small in (item("waste_bin", 0.22, style="pedal"), item("basket", 0.36)):
        yield from design.against_wall(small, at_end=True)
    yield from groups.plants(design)
    design.to_hang += [design.against_wall(item("towel_rail", width)) for width in (0.7, 0.45)]
    trimmings.shelves(design, 1, ("toiletries", "candle", "small_plant"))
    trimmings.shelves(design, 1, ("towels", "vase", "toiletries"))
    trimmings.windows(design, curtains=False)
    trimmings.on_walls(design, pictures=2)
    trimmings.ceiling_lights(design)


def _tucked(design: Designer, spot: Spot) -> float:
    """A toilet leaves the long stretches of wall to the washbasin."""
    others = (wall.distance(spot.box.center) for wall in design.room.walls if wall != spot.wall)
    return -4 * abs(min(others) - 0.42) + 2 * design.far_from_door(spot)


def _about_basin(design: Designer, basin: Spot) -> Steps[None]:
    item, plan = design.item, design.plan
    mirror = item("mirror", 0.55, None, 0.8 if design.scheme.is_classic else 0.55)
    yield from design.put(places.hung_above(plan, basin, mirror, 0.15))
    for x in (-0.42, 0.42):
        design.to_hang.append(design.put(places.hung_above(plan, basin, item("wall_lamp"), x=x)))
    yield from groups.rug(design, basin, 0.9, 0.6, -basin.box.depth / 2 - 0.35, "striped")
