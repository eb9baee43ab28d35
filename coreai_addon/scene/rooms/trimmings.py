"""What hangs on a room's walls and from its ceiling. Each waits until the furniture stands."""

import itertools
import math
from dataclasses import replace

from ...agent.steps import Steps
from . import places
from .boxes import Box
from .designer import Designer
from .room import Opening
from .things import Spot, Thing

# The number of things from which a room no longer looks bare.
_LIVED_IN = 28


def above(design: Designer, other: Spot | None, key: str = "picture") -> None:
    """A picture or two, a mirror, a shelf or a clock, of a size that suits what is below."""
    if other is None:
        return
    width = other.box.width
    if key == "picture" and width > 1.5 and not design.scheme.is_classic:
        row = [(design.item(key, 0.6, None, 0.8), x) for x in (-0.37, 0.37)]
    elif key == "picture":
        width = min(max(round(width * 0.6, 1), 0.5), 1.3)
        row = [(design.item(key, width, None, min(width * 0.72, 0.85)), 0)]
    else:
        row = [(design.item(key, min(width, 1.2) if key == "wall_shelf" else None), 0)]
    design.to_hang += [_hang(design, other, thing, x) for thing, x in row]


def _hang(design: Designer, other: Spot, thing: Thing, x: float) -> Steps[None]:
    # A shelf leaves room for what stands under it.
    gap = max(0.62, 1.4 - other.box.top) if thing.key == "wall_shelf" else None
    spot = yield from design.put(places.hung_above(design.plan, other, thing, gap, x))
    if thing.key == "wall_shelf":
        _stock(design, spot, ("books", "small_plant"))


def shelves(design: Designer, count: int, keys: tuple[str, ...]) -> None:
    def steps() -> Steps[None]:
        for _ in range(count):
            _stock(design, (yield from design.against_wall(design.item("wall_shelf", 0.85))), keys)

    design.to_hang.append(steps())


def _stock(design: Designer, shelf: Spot | None, keys: tuple[str, ...]) -> None:
    styles = {"books": "row", "small_plant": "succulent", "bowl": "empty", "vase": "empty"}
    things = [design.item(key, style=styles.get(key)) for key in keys]
    design.dress(shelf, *((thing, 2 * n / max(len(keys) - 1, 1) - 1, 0) for n, thing in enumerate(things)))


def top_up(design: Designer) -> Steps[None]:
    """A few more small things for a room that is still bare."""
    wanted, plan = min(design.room.area * 3.5, _LIVED_IN), design.plan
    for spot, key in zip(list(plan.spots), itertools.cycle(("small_plant", "candle", "vase"))):
        is_free = spot.thing.mount == "floor" and not (spot.is_fixed or spot.thing.is_flat or spot.support)
        if (
            is_free
            and len(plan.spots) < wanted
            and spot.thing.key not in ("stove", "stool", "bench", "tv_stand")
        ):
            yield from design.on(spot, design.item(key), (0.8, 0.5))
    for keys in (("small_plant", "vase", "candle"), ("bowl", "vase", "small_plant")):
        if len(plan.spots) < wanted:
            shelves(design, 1, keys)
            yield from design.finish(design.to_hang)
            yield from design.finish(design.to_dress)


def on_walls(design: Designer, *keys: str, pictures: int = 2) -> None:
    """On the barest stretches. A large room gets more pictures."""

    def steps() -> Steps[None]:
        more = max(int((sum(wall.length for wall in design.room.walls) - 18) / 4), 0) if pictures else 0
        for number, key in enumerate([*keys, *["picture"] * (pictures + more)]):
            size = ((0.8, None, 0.6), (0.5, None, 0.7))[number % 2] if key == "picture" else ()
            thing = design.item(key, *size)
            # With bare wall around it.
            padded = replace(thing, size=(thing.size[0] + 0.3, 0.35, 0.95), elevation=1.2)
            roomy = places.against_wall(design.plan, padded, lambda spot: 0)
            yield from design.put(
                places.at_wall(thing, spot.wall, spot.wall.measure(spot.box.center)[0])
                for spot in roomy
                if spot.wall
            )

    design.to_hang.append(steps())


def windows(design: Designer, curtains: bool = True) -> None:
    design.to_hang += [_window(design, window, curtains) for window in design.room.windows]


def _window(design: Designer, window: Opening, curtains: bool) -> Steps[None]:
    top = min(window.top + 0.2, design.room.height - 0.04)
    choices = []
    for bottom, beyond in itertools.product((0.02, window.bottom - 0.02) if curtains else (), (0.7, 0.4)):
        thing = design.item("curtains", window.width + beyond, None, top - bottom, fields={"open": 0.62})
        choices.append(places.at_wall(thing, window.wall, window.at, bottom))
    if window.bottom > 0.7 and not curtains:
        radiator = design.item("radiator", min(window.width - 0.2, 1.2), None, 0.55)
        choices.append(places.at_wall(radiator, window.wall, window.at, 0.13))
    yield from design.put(choices)


def lamps_over(design: Designer, table: Spot, key: str = "pendant_lamp") -> None:
    count = max(int(table.box.width / (0.7 if key == "pendant_lamp" else 1.8)), 1)
    drop = (
        design.room.height - table.box.top - (0.9 if min(table.box.width, table.box.depth) > 0.75 else 1.15)
    )
    width = 0.32 if key == "pendant_lamp" else 0.7
    thing = design.item(key, width, width, drop)
    for number in range(count):
        x = table.box.width * ((number + 0.5) / count - 0.5)
        design.to_hang.append(design.put(places.hung_above(design.plan, table, thing, x=x)))


def ceiling_lights(
    design: Designer, key: str = "ceiling_light", style: str | None = None, pitch: float = 3.6
) -> None:
    """In an even grid, but for where a lamp hangs already."""
    room = design.room
    drop = min(room.height - 2.1, 1.2)
    thing = design.item("ceiling_light", style=style, seed=0)
    if key != "ceiling_light" and drop >= 0.5:
        thing = design.item(
            key, *((0.45, 0.45) if key == "pendant_lamp" else (0.75, 0.75)), drop, style=style
        )

    def steps() -> Steps[None]:
        across, along = (
            [low + (high - low) * (number + 0.5) / count for number in range(count)]
            for low, high in zip(room.low, room.high, strict=True)
            for count in [max(round((high - low) / pitch - 0.1), 1)]
        )
        points = [point for point in itertools.product(across, along) if room.contains(*point)]
        for x, y in points or [design.middle]:
            box = Box(x, y, room.height - thing.size[2], *thing.size)
            clear = min(pitch / 5, math.sqrt(room.area) / 12)
            if design.plan.is_empty(box.grown(clear, clear)):
                yield from design.put([Spot(thing, box)])
            yield None

    if room.has_ceiling:
        design.to_hang.append(steps())
