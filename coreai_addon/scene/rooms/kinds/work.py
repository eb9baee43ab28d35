"""The rooms in which one works and learns."""

import itertools
import math

from ....agent.steps import Steps
from .. import groups, places, trimmings
from ..boxes import Box
from ..designer import Designer
from ..outline import Wall
from ..things import Spot


def office(design: Designer) -> Steps[None]:
    item, area = design.item, design.room.area
    desks = yield from _desk_rows(design) if area > 26 else _own_desk(design)
    if not desks:
        desks = yield from _own_desk(design)
    for desk in desks:
        yield from groups.workplace(design, desk)
    for desk in desks[::4]:
        yield from design.put(places.beside(desk, item("waste_bin")))
    for _ in range(2):
        yield from design.against_wall(
            item("bookcase", 1), item("bookcase", 0.6), liking=design.far_from_door, at_end=True
        )
    files = yield from design.against_wall(item("filing_cabinet"), at_end=True)
    design.dress(files, (item("small_plant"), 0, 0))
    yield from groups.cabinet(design, "sideboard", 1.4, 0.9)
    if area > 12:
        yield from groups.reading_corner(design)
    yield from groups.along_walls(design, ("filing_cabinet", "sofa", "bookcase", "sideboard"), 22)
    yield from groups.plants(design, 2)
    if area <= 26:
        yield from groups.rug(design, Spot(item("rug"), Box(*design.middle, 0, 0, 0, 0)), 2.4, 1.7)
    trimmings.windows(design, curtains=area <= 26)
    trimmings.on_walls(design, "wall_clock")
    trimmings.ceiling_lights(
        design, *(("ceiling_light", "panel", 2.8) if area > 26 else ("pendant_lamp", None, 3.6))
    )


def _own_desk(design: Designer) -> Steps[list[Spot]]:
    choices = [design.item("desk", width, depth) for width, depth in ((1.6, 0.75), (1.2, 0.6), (0.9, 0.55))]
    desk = yield from design.against_wall(*choices, liking=design.far_from_door)
    trimmings.above(design, desk, "wall_shelf")
    return [desk] if desk else []


def _desk_rows(design: Designer) -> Steps[list[Spot]]:
    """Islands of four desks, back to back."""
    desk, wall, found = design.item("desk", 1.4, 0.7, style="office"), _longest(design), []
    for point in places.grid(design.plan, wall, (4, 3.7), (2.3, min(2.4, _across(design, wall) / 2), 2)):
        island = Box(*point, 0, 2.8, 1.4, 1, wall.turn)
        for x, y in ((-0.702, -0.352), (0.702, -0.352), (-0.702, 0.352), (0.702, 0.352)):
            box = Box(*island.point(x, y), 0, *desk.size, wall.turn + math.pi * (y > 0))
            if spot := (yield from design.put([Spot(desk, box)])):
                found.append(spot)
    return found


def _longest(design: Designer) -> Wall:
    return max(design.room.walls, key=lambda wall: round(wall.length, 2))


def _across(design: Designer, wall: Wall) -> float:
    return max(wall.measure(point)[1] for point in design.room.outline)


def meeting_room(design: Designer) -> Steps[None]:
    item, longest = design.item, _longest(design).length
    for length in (length for length in (6, 4.8, 3.9, 3.2, 2.4, 1.6, 1) if length < max(longest - 2.4, 1.1)):
        thing = item("dining_table", length, 1.2 if length > 2 else 0.8, style="modern", clearance=0)
        if table := (
            yield from design.put(places.in_the_open(design.plan, thing, design.middle, (0.6, 0.9)))
        ):
            chairs = yield from groups.seats(design, table, item("office_chair", style="task"))
            for number, chair in enumerate(chairs):
                groups.set_before(
                    design, table, chair, item(("laptop", "books", "mug")[number % 3], None, None, None)
                )
            design.dress(table, (item("small_plant"), 0, 0), (item("bottle"), 0.3, 0))
            trimmings.lamps_over(design, table)
            yield from groups.rug(design, table, length + 1.8, 3)
            break
    boards = [item("blackboard", width, style="whiteboard") for width in (2.2, 1.3)]
    yield from design.against_wall(*boards, liking=design.far_from_door)
    yield from groups.cabinet(design, "sideboard", 1.8, 1.1)
    yield from groups.fill_open_floor(design)
    yield from groups.along_walls(design, ("bookcase", "sofa", "sideboard"), 26)
    yield from groups.plants(design, 2)
    yield from design.against_wall(item("waste_bin"), at_end=True)
    trimmings.windows(design, curtains=False)
    trimmings.on_walls(design, "wall_clock")
    trimmings.ceiling_lights(design, style="panel")


def classroom(design: Designer) -> Steps[None]:
    item, plan = design.item, design.plan
    boards = [item("blackboard", width) for width in (3.2, 2.2, 1.2)]
    board = yield from design.against_wall(
        *boards, liking=lambda spot: design.far_from_door(spot) + (spot.wall.length / 2 if spot.wall else 0)
    )
    wall = board.wall if board and board.wall else _longest(design)
    trimmings.above(design, board, "wall_clock")
    is_roomy = _across(design, wall) > 4.6
    desk = item("desk", 1.3, 0.65, clearance=0.8)
    middle = wall.measure(board.box.center)[0] if board else wall.length / 2
    spots = (
        Spot(desk, Box(*wall.point(middle + x, 1.3), 0, *desk.size, wall.turn + math.pi))
        for x in (1.7, -1.7, 0.8, 0)
    )
    if teacher := (
        yield from design.put(spots) if is_roomy else design.against_wall(item("desk", 0.9, 0.55))
    ):
        yield from design.put(places.in_front(teacher, item("chair", clearance=0), 0.03, math.pi))
        design.dress(
            teacher,
            (item("globe"), -0.9, 0.5),
            (item("books"), 0.8, 0),
            (item("laptop"), 0, -0.3),
            (item("mug"), 0.5, -1),
        )
        yield from design.put(places.beside(teacher, item("waste_bin")))
    pupil, chair = item("school_desk", clearance=0.5), item("school_chair", clearance=0)
    margins = (1.25, 2.6, 1.7) if is_roomy else (0.7, 1.2, 0.85)
    for point in places.grid(plan, wall, (1.3, 1.4), margins):
        mark = plan.mark()
        spot = yield from design.put([Spot(pupil, Box(*point, 0, *pupil.size, wall.turn))])
        if not spot or not (yield from design.put([places.relative(spot, chair, 0, -0.505, math.pi)])):
            plan.go_back(mark)
        elif design.dice.random() < 0.6:
            design.dress(spot, (item("books", 0.24, 0.18, 0.04), design.dice.uniform(-0.8, 0.8), 0))
    others = [each for each in design.room.walls if each != wall]
    yield from design.against_wall(
        *(item("lockers", width, clearance=0.55) for width in (2.4, 1.2)), walls=others, at_end=True
    )
    for _ in range(1 + int(design.room.area / 35)):
        shelf = yield from design.against_wall(item("bookcase", 1.2, None, 0.9, clearance=0.5), walls=others)
        design.dress(shelf, (item("small_plant"), -0.8, 0), (item("books"), 0.6, 0))
    yield from groups.plants(design)
    trimmings.windows(design, curtains=False)
    trimmings.on_walls(design, pictures=3)
    trimmings.ceiling_lights(design, style="panel", pitch=2.8)


def library(design: Designer) -> Steps[None]:
    item, room = design.item, design.room
    if room.area > 18 and (
        hearth := (yield from design.against_wall(item("fireplace"), liking=design.far_from_door))
    ):
        trimmings.above(design, hearth)
        design.dress(hearth, *((item("candle"), x, 0) for x in (-0.9, 0.9)))
        for side in (-1, 1):
            chair = item("armchair", 0.82, 0.82, clearance=0)
            yield from design.put(
                [places.relative(hearth, chair, side * 0.95, -1.55, -side * math.radians(115))]
            )
        table = yield from design.put([places.relative(hearth, item("side_table"), 0, -1.75)])
        design.dress(table, (item("teapot", 0.2), 0, 0.8), (item("mug", style="cup"), 0.5, -1))
        yield from groups.rug(design, hearth, 2.8, 1.8, -1.45)
    else:
        yield from groups.reading_corner(design)
    for wall in sorted(room.walls, key=lambda wall: -wall.length):
        # Low ones beside a door let the room be seen on coming in.
        height = 1 if any(door.wall == wall for door in room.doors) else min(room.height - 0.3, 2.4)
        cases = yield from groups.line_wall(design, wall, "bookcase", 0.9, None, height)
        for case, key in zip(
            cases if height == 1 else (), itertools.cycle(("globe", "books", "small_plant"))
        ):
            design.dress(case, (item(key), 0, 0))
    thing = item("dining_table", 1.6, 0.85, clearance=0)
    points = list(places.grid(design.plan, _longest(design), (3.2, 2.9), (2.2, 1.8, 1.8)))
    for point in points:
        box = Box(*point, 0, *thing.size, _longest(design).turn)
        spots = [Spot(thing, box)] if design.plan.is_empty(box.grown(0.6, 0.9)) else []
        yield from _reading_table(design, (yield from design.put(spots)))
    if not any(spot.thing.key == thing.key for spot in design.plan.spots):
        yield from _reading_table(
            design, (yield from design.put(places.in_the_open(design.plan, thing, design.middle, (0.5, 0.8))))
        )
    yield from groups.plants(design)
    yield from design.in_corner(item("floor_lamp"))
    trimmings.windows(design)
    trimmings.on_walls(design, "wall_clock", pictures=1)
    trimmings.ceiling_lights(design, "chandelier", pitch=4)


def _reading_table(design: Designer, table: Spot | None) -> Steps[None]:
    if table:
        design.dress(table, (design.item("table_lamp"), 0, 0))
        for chair in (yield from groups.seats(design, table, design.item("chair"), 4))[:3]:
            groups.set_before(design, table, chair, design.item("books"))
