"""Groups of things that several kinds of room have."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...agent.steps import Steps
from . import places, trimmings
from .boxes import Box
from .designer import Designer
from .outline import Point, Wall
from .things import Spot, Thing


def rug(
    design: Designer, under: Spot, width: float, depth: float, y: float = 0, style: str | None = None
) -> Steps[None]:
    def choices() -> Iterator[Spot]:
        shares = sorted(itertools.product((1, 0.88, 0.75, 0.6), repeat=2), key=lambda both: -math.prod(both))
        for (across, along), ahead in itertools.product(shares, (0, 0.2, -0.15)):
            thing = design.item("rug", round(width * across, 1), round(depth * along, 1), 0.008, style=style)
            yield places.relative(under, thing, 0, y - ahead)

    yield from design.put(choices())


def seats(design: Designer, table: Spot, chair: Thing, count: int | None = None) -> Steps[list[Spot]]:
    found = []
    for place in places.around(table, replace(chair, clearance=0), count):
        if spot := (yield from design.put([place])):
            found.append(spot)
    design.plan.keep_free(table, table.box.grown(0.6, 0.8))
    return found


def dining_set(
    design: Designer, lengths: Sequence[float], around: Point, laid: bool = True
) -> Steps[Spot | None]:
    """The longest table that has room for its chairs."""
    for length, margin in itertools.product(lengths, ((1.05, 1.05), (0.55, 0.9))):
        thing = design.item("dining_table", length, 0.8 if length < 1.5 else 0.95, clearance=0)
        if table := (yield from design.put(places.in_the_open(design.plan, thing, around, margin))):
            break
    else:
        small = design.item("dining_table", 0.9, 0.7, clearance=0.55)
        if not (table := (yield from design.against_wall(small))):
            return None
    count = 2 * int(table.box.width / 0.6) + 2 * (table.box.width > 1.7)
    chairs = yield from seats(design, table, design.item("chair"), max(count, 4) if table.wall else count)
    design.dress(table, (design.item("vase", None, None, 0.4), 0, 0))
    for chair in chairs if laid else ():
        set_before(design, table, chair, design.item("place_setting", 0.42))
    trimmings.lamps_over(design, table, "chandelier" if laid and table.box.width > 1.5 else "pendant_lamp")
    return table


def set_before(design: Designer, table: Spot, chair: Spot, thing: Thing) -> None:
    """On the table, at the edge where that chair is."""
    point = chair.box.point(0, -(chair.box.depth + thing.size[1]) / 2 - 0.06)
    box = Box(*point, table.box.top, *thing.size, chair.box.turn + math.pi)
    x, y = table.box.measure(point)

    def steps() -> Steps[None]:
        tops = yield from design.tops(table)
        if any(abs(x) < top.size[0] / 2 and abs(y) < top.size[1] / 2 for top in tops):
            yield from design.put([Spot(thing, box, support=table)])

    design.to_dress.append(steps())


def workplace(design: Designer, desk: Spot | None, screen: str = "computer") -> Steps[Spot | None]:
    """A chair at the desk, and things on it."""
    if desk is None:
        return None
    chair = design.item("office_chair" if screen == "computer" else "chair", clearance=0)
    seat = yield from design.put(
        places.in_front(desk, chair, 0.03, math.pi + design.dice.uniform(-0.25, 0.25))
    )
    design.dress(
        desk,
        (design.item(screen), 0, 0),
        (design.item("desk_lamp"), -1, 0.8),
        (design.item("mug"), 0.6, -0.5),
        (design.item(design.dice.choice(("books", "small_plant"))), 1, 0.9),
    )
    return seat


def reading_corner(design: Designer) -> Steps[Spot | None]:
    chair = design.item("armchair", 0.8, 0.8)
    seat = (yield from design.in_corner(chair, True, design.by_window)) or (
        yield from design.against_wall(chair)
    )
    if seat:
        table = yield from design.put(_by_chair(seat, design.item("side_table")))
        design.dress(table, (design.item("books", 0.22, 0.17, 0.07), -0.5, 0.5), (design.item("mug"), 1, -1))
        yield from design.put(_by_chair(seat, design.item("floor_lamp")))
    return seat


def _by_chair(seat: Spot, thing: Thing) -> Iterator[Spot]:
    for y, side in itertools.product((0.1, -0.1, -0.3, -0.45), (1, -1)):
        yield places.relative(seat, thing, side * ((seat.box.width + thing.size[0]) / 2 + 0.04), y)


def seating_island(design: Designer, around: Point) -> Steps[Spot | None]:
    """Armchairs about a low table, on a rug, in the open."""
    thing = design.item("coffee_table", 0.8, 0.8, style="round")
    if table := (yield from design.put(places.in_the_open(design.plan, thing, around, (1.7, 1.7)))):
        for place in places.around(table, design.item("armchair", 0.8, 0.8, clearance=0), 4, 0.4):
            yield from design.put([place])
        design.plan.keep_free(table, table.box.grown(1.7, 1.7))
        yield from rug(design, table, 2.8, 2.8, style="round")
        design.dress(table, (design.item("vase", None, None, 0.35), -0.6, 0.6), (design.item("books"), 1, -1))
    return table


def fill_open_floor(design: Designer, area_each: float = 24) -> Steps[None]:
    """Keeps a hall from being bare in the middle."""
    if design.room.area < 38:
        return
    pitch, thing = math.sqrt(area_each), design.item("coffee_table", 0.8, 0.8)
    for point in places.grid(design.plan, design.room.walls[0], (pitch / 2, pitch / 2), (2.2, 2.2, 2.2)):
        if design.plan.is_empty(Box(*point, 0, *thing.size).grown(1.9, 1.9)):
            yield from seating_island(design, point)
        yield None


def cabinet(design: Designer, key: str, *widths: float, above: str = "picture") -> Steps[Spot | None]:
    """A low piece against a wall, with things on it and over it."""
    spot = yield from design.against_wall(*(design.item(key, width) for width in widths))
    trimmings.above(design, spot, above)
    first, second = design.dice.sample(("sprigs", "flowers"), 2)
    design.dress(
        spot,
        (design.item("table_lamp") if first == "sprigs" else design.item("vase", style=second), -0.9, 0.2),
        (design.item("books"), 0.35, 0),
        (design.item("small_plant"), 1, 0.2),
        (design.item("candle"), -0.35, 0.3),
    )
    return spot


def line_wall(
    design: Designer, wall: Wall, key: str, unit: float, *size: float | None, most: int = 1000
) -> Steps[list[Spot]]:
    """Equal units side by side, along each free stretch."""
    spots: list[Spot] = []
    for start, end in design.plan.spans(wall, design.item(key, unit, *size)) if wall.is_solid else ():
        count = min(int((end - start) / (unit + 0.003)), most - len(spots))
        for number in range(count):
            at = (start + end) / 2 + (number - (count - 1) / 2) * (unit + 0.003)
            if spot := (yield from design.put([places.at_wall(design.item(key, unit, *size), wall, at)])):
                spots.append(spot)
    return spots


def along_walls(design: Designer, keys: Sequence[str], from_area: float) -> Steps[None]:
    """More pieces, for a room that is larger than usual."""
    count = int((math.sqrt(design.room.area) - math.sqrt(from_area)) * 1.3)
    for key in itertools.islice(itertools.cycle(keys), max(count, 0)):
        if key in ("sideboard", "dresser", "console_table"):
            yield from cabinet(design, key, 1.4)
        else:
            yield from design.against_wall(design.item(key))


def plants(design: Designer, count: int = 1) -> Steps[None]:
    for number in range(count + int(design.room.area / 30)):
        styles = ("fig", "snake") if number % 2 == 0 else ("snake",)
        choices = [design.item("potted_plant", style=style) for style in styles]
        for thing in choices:
            if (yield from design.in_corner(thing, liking=design.by_window)):
                break
        else:
            yield from design.against_wall(*choices, at_end=True)
