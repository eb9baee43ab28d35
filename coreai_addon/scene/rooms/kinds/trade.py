"""The rooms in which something is sold."""

import math

from ....agent.steps import Steps
from .. import groups, places, trimmings
from ..boxes import Box
from ..designer import Designer
from ..things import Spot


def _counter(
    design: Designer, behind: str, lengths: tuple[float, ...]
) -> Steps[tuple[Spot | None, Spot | None]]:
    """A counter, and across a gangway from it a unit against the wall."""
    item, plan = design.item, design.plan
    for length in lengths if design.room.area > 14 else ():
        mark = plan.mark()
        back = yield from design.against_wall(
            item(behind, length, clearance=0.85), liking=design.far_from_door, at_end=True
        )
        counter = item("shop_counter", length, clearance=0.9)
        if back and (front := (yield from design.put(places.in_front(back, counter, 0.9)))):
            return front, back
        plan.go_back(mark)
    return (yield from design.against_wall(item("shop_counter", 1.2, 0.55, clearance=0.6))), None


def shop(design: Designer) -> Steps[None]:
    """An odd seed sells clothes, and an even one groceries."""
    item, room, sells_clothes = design.item, design.room, design.seed % 2 == 1
    counter, _ = yield from _counter(design, "sideboard" if sells_clothes else "shop_shelf", (2.2, 1.4))
    design.dress(counter, (item("cash_register"), -0.5, 0), (item("vase"), 1, 0), (item("bowl"), 0.3, -0.5))
    if counter:
        trimmings.lamps_over(design, counter)
    yield from groups.plants(design)
    for wall in sorted(room.walls, key=lambda wall: -wall.length):
        yield from groups.line_wall(design, wall, "clothes_rack" if sells_clothes else "shop_shelf", 1.1)
    wall = counter.partner.wall if counter and counter.partner and counter.partner.wall else room.walls[0]
    for number, point in enumerate(places.grid(design.plan, wall, (1.9, 1.11), (1.8, 1.9, 1.9))):
        island = Box(*point, 0, 1.1, 0.9, 1, wall.turn + math.pi / 2)
        if not design.plan.is_empty(island.grown(0, 0.6)):
            continue
        if sells_clothes or number % 7 == 6:
            thing = item("dining_table", 1.05, 0.8, clearance=0.6)
            table = yield from design.put([Spot(thing, Box(*point, 0, *thing.size, island.turn))])
            goods = [
                item("towels", seed=n, color=color)
                for n, color in enumerate(("#a8502c", "#d9cfc0", "#3a4d68"))
            ]
            goods = goods if sells_clothes else [item("bowl")] * 3
            design.dress(table, *((goods[(x + y) % 3], x, y * 0.8) for x in (-1, 1) for y in (-1, 1)))
            continue
        for side in (-1, 1):
            thing = item("shop_shelf", 1.1, 0.44, 1.35, clearance=0.6)
            box = Box(*island.point(0, side * 0.222), 0, *thing.size, island.turn + math.pi * (side > 0))
            yield from design.put([Spot(thing, box)])
    for _ in range(2):
        yield from design.against_wall(item("basket"), at_end=True)
    trimmings.on_walls(design, "wall_clock", *(["mirror"] if sells_clothes else []), pictures=1)
    trimmings.ceiling_lights(
        design, *(("pendant_lamp", "globe") if sells_clothes else ("ceiling_light", "panel")), 2.6
    )


def cafe(design: Designer) -> Steps[None]:
    item, plan = design.item, design.plan
    counter, back = yield from _counter(
        design, "kitchen_counter", (2.6, 1.6) if design.room.area > 28 else (1.6,)
    )
    design.dress(back or counter, (item("coffee_machine"), -0.7, 0.3))
    design.dress(
        back,
        *((item("mug", style="cup"), x, -0.3) for x in (0, 0.2)),
        (item("plate", style="stack"), 0.6, 0),
        (item("teapot"), 1, 0),
    )
    design.dress(counter, (item("cash_register"), 0.7, 0), (item("bowl"), -0.2, 0), (item("vase"), -1, 0))
    if counter:
        trimmings.lamps_over(design, counter)
        yield from design.put(places.beside(counter, item("display_case", 1.1, clearance=0.7)))
    if back:
        design.to_hang.append(
            design.put(
                places.hung_above(plan, back, item("blackboard", back.box.width * 0.7, None, 0.8), 0.75)
            )
        )
    wall = back.wall if back and back.wall else design.room.walls[0]
    table, chair = (
        item("cafe_table", clearance=0, style="square" if design.seed % 2 else "round"),
        item("chair", style="bistro"),
    )
    for number, point in enumerate(places.grid(plan, wall, (0.8, 0.7), (0.42, 0.98, 0.95))):
        box = Box(*point, 0, *table.size, wall.turn)
        if plan.is_empty(box.grown(0.08, 0.56)):
            mark = plan.mark()
            spot = yield from design.put([Spot(table, box)])
            chairs = (yield from groups.seats(design, spot, chair, 2)) if spot else []
            if spot is None or len(chairs) < 2:
                plan.go_back(mark)
                continue
            plan.keep_free(spot, box.grown(0.75, 0.85))
            design.dress(
                spot,
                (
                    item("vase", None, None, 0.24) if number % 2 else item("small_plant", style="succulent"),
                    0.8,
                    0,
                ),
            )
            design.dress(spot, *((item("mug", style="cup"), -0.3, y) for y in (-1, 1)[: 1 + number % 2]))
        yield None
    yield from groups.plants(design, 2)
    yield from design.against_wall(item("coat_rack"), at_end=True)
    trimmings.windows(design, curtains=False)
    trimmings.shelves(design, 1, ("bottle", "bottle", "small_plant"))
    trimmings.on_walls(design, "wall_clock", "wall_lamp", "wall_lamp", pictures=3)
    trimmings.ceiling_lights(design, "pendant_lamp", "globe", 2.8)
