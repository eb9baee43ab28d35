"""The rooms of a home in which one sleeps and sits."""

import itertools
import math

from ....agent.steps import Steps
from .. import groups, places, trimmings
from ..boxes import Box
from ..designer import Designer
from ..things import Spot


def bedroom(design: Designer) -> Steps[None]:
    item, area = design.item, design.room.area
    widths = [width for width, least in ((1.9, 20), (1.7, 11), (1.45, 8), (1, 0)) if area >= least]
    beds = [*(item("bed", width) for width in widths), item("bed", 0.9, 1.95, 0.9, clearance=0)]
    if bed := (yield from design.against_wall(*beds, liking=design.far_from_door, at_end=area < 8)):
        yield from _bedsides(design, bed, (1, -1))
        trimmings.above(design, bed)
    height = min(2.1, design.room.height - 0.15)
    yield from design.against_wall(
        *(item("wardrobe", width, None, height) for width in (1.5, 1, 0.7)), at_end=True
    )
    yield from groups.cabinet(design, "dresser", 1.2, 0.8, above="mirror")
    if bed and design.plan.is_empty(bed.box.ahead(1.25, 1)):
        yield from design.put(places.in_front(bed, item("bench", bed.box.width - 0.4, style="padded"), 0.05))
    if area > 14:
        yield from groups.reading_corner(design)
    if area > 20:
        desk = yield from design.against_wall(item("desk", 1.2, 0.6), liking=design.by_window)
        yield from groups.workplace(design, desk, "laptop")
    if bed:
        yield from groups.rug(design, bed, bed.box.width + 1.1, 2.1, -0.6)
    yield from groups.fill_open_floor(design)
    yield from groups.along_walls(design, ("bookcase", "wardrobe", "sideboard", "sofa"), 22)
    yield from groups.plants(design)
    yield from design.against_wall(item("basket"), at_end=True)
    trimmings.windows(design)
    trimmings.shelves(design, 1, ("books", "candle", "small_plant"))
    trimmings.on_walls(design, "wall_clock")
    trimmings.ceiling_lights(design, "pendant_lamp", "drum")


def _bedsides(design: Designer, bed: Spot, sides: tuple[int, ...]) -> Steps[None]:
    item, box = design.item, bed.box
    for side in sides:
        stand = yield from design.put(places.beside(bed, item("nightstand"), (side,)))
        small = item("books", 0.16, 0.13, 0.05) if side > 0 else item("wine_glass", style="tumbler")
        design.dress(stand, (item("table_lamp", 0.26), side * 0.8, 0.8), (small, -side, -1))
        design.plan.keep_free(
            bed, Box(*box.point(side * (box.width / 2 + 0.25), 0), 0, 0.5, box.depth, 1, box.turn)
        )


def kids_room(design: Designer) -> Steps[None]:
    item = design.item
    beds = [item("bed", 1, 1.95, 0.9, style="wooden", clearance=0)]
    if design.seed % 2:
        beds.insert(0, item("bunk_bed", clearance=0))
    for _ in range(1 + int(design.room.area / 22)):
        if bed := (yield from design.against_wall(*beds, liking=design.far_from_door, at_end=True)):
            yield from _bedsides(design, bed, (1, -1))
            trimmings.above(design, bed if bed.box.top < 1.3 else None, "wall_shelf")
    desk = yield from design.against_wall(item("desk", 1, 0.55, 0.66, clearance=0.7), liking=design.by_window)
    if desk:
        yield from design.put(
            places.in_front(desk, item("chair", 0.38, 0.42, 0.7, style="spindle"), 0.03, math.pi)
        )
    design.dress(desk, (item("desk_lamp"), -1, 1), (item("globe"), 1, 0.8), (item("books"), 0, -0.3))
    yield from design.against_wall(
        item("wardrobe", 1, 0.55, 1.8, style="classic"), item("dresser", 0.8), at_end=True
    )
    shelf = yield from design.against_wall(item("bookcase", 0.9, 0.3, 0.95))
    design.dress(shelf, (item("teddy_bear"), -0.8, 0), (item("toy_blocks"), 0.8, 0))
    trimmings.above(design, shelf)
    yield from design.against_wall(item("basket"), at_end=True)
    mats = places.grid(design.plan, design.room.walls[0], (3.5, 3.5), (2.4, 2.4, 2.4))
    for point in mats if design.room.area > 50 else [design.middle]:
        yield from _play_mat(design, point)
    yield from groups.along_walls(design, ("dresser", "bookcase", "sofa", "basket"), 16)
    trimmings.windows(design)
    trimmings.shelves(design, 1, ("books", "toy_blocks"))
    trimmings.on_walls(design, "wall_clock")
    trimmings.ceiling_lights(design, "pendant_lamp", "globe")


def _play_mat(design: Designer, point: tuple[float, float]) -> Steps[None]:
    for side in (1.8, 1.4, 1):
        thing = design.item("rug", side, side, 0.008, style="round")
        if mat := (yield from design.put(places.in_the_open(design.plan, thing, point))):
            for toy, x, y in (("teddy_bear", -0.2, 0.2), ("toy_blocks", 0.2, -0.1), ("ottoman", 0.25, 0.3)):
                thing = design.item(toy, *((0.4, 0.4, 0.28) if toy == "ottoman" else ()), style="round")
                turns = itertools.product((1, -1), repeat=2)
                yield from design.put(
                    places.relative(mat, thing, a * x * side, b * y * side, x * 2) for a, b in turns
                )
            return


def living_room(design: Designer) -> Steps[None]:
    item, area = design.item, design.room.area
    sofa, stand = yield from _sofa_and_tv(design)
    if stand:
        yield from design.on(stand, item("tv", min(stand.box.width - 0.3, 1.35)))
    if sofa:
        yield from _about_sofa(design, sofa)
    if design.scheme.is_classic and area > 20:
        hearth = yield from design.against_wall(item("fireplace"))
        trimmings.above(design, hearth, "mirror")
        design.dress(hearth, *((item("candle"), x, 0) for x in (-0.9, 0.9)))
    yield from design.against_wall(item("bookcase", 1.2), item("bookcase", 0.7), at_end=True)
    yield from groups.cabinet(design, "sideboard", 1.5, 1)
    if area > 34:
        yield from groups.dining_set(design, (1.8, 1.3), design.middle, laid=False)
    if area > 28:
        yield from groups.reading_corner(design)
    yield from groups.fill_open_floor(design)
    yield from groups.along_walls(design, ("piano", "bookcase", "console_table", "sofa"), 28)
    yield from groups.plants(design, 2)
    trimmings.windows(design)
    trimmings.on_walls(design, "wall_clock")
    trimmings.ceiling_lights(design, "chandelier", pitch=4.2)


def _sofa_and_tv(design: Designer) -> Steps[tuple[Spot | None, Spot | None]]:
    """Across the room from each other. Where that is too far, the sofa stands free."""
    item, plan = design.item, design.plan
    sofas = [
        item("sofa", width) for width in (2.3, 1.9, 1.4) if width < math.sqrt(design.room.area) * 0.66 + 0.1
    ]
    sofas = sofas or [item("sofa", 1.4)]
    stands = [item("tv_stand", width) for width in (1.7, 1.2)]
    sofa, stand = design.present("sofa"), design.present("tv_stand")
    if not (sofa or stand):
        walls = [places.at_wall(sofas[0], wall, wall.length / 2) for wall in plan.room.walls]
        for middle in sorted(walls, key=lambda spot: -design.far_from_door(spot)):
            mark = plan.mark()
            seat = yield from design.against_wall(*sofas, walls=[middle.wall] if middle.wall else None)
            for thing in stands:
                if seat and (found := (yield from design.put(places.opposite(plan, seat, thing)))):
                    return seat, found
            plan.go_back(mark)
    if not sofa:
        mark = plan.mark()
        if front := stand or (yield from design.against_wall(*stands, liking=design.far_from_door)):
            for gap in (2.5, 1.9):
                if seat := (yield from design.put(places.in_front(front, sofas[0], gap, math.pi))):
                    return seat, front
        plan.go_back(mark)
        sofa = yield from design.against_wall(*sofas, liking=design.far_from_door)
    for thing in stands:
        stand = stand or (sofa and (yield from design.put(places.opposite(plan, sofa, thing, 6))))
    return sofa, stand or (yield from design.against_wall(*stands))


def _about_sofa(design: Designer, sofa: Spot) -> Steps[None]:
    item, box = design.item, sofa.box
    small = item("coffee_table", 0.8, 0.45, style="modern")
    table = yield from design.put(
        [*places.in_front(sofa, item("coffee_table"), 0.4), *places.in_front(sofa, small, 0.35)]
    )
    design.dress(
        table, (item("books"), -0.8, 0.3), (item("vase", None, None, 0.32), 0.5, 0.7), (item("mug"), 0.6, -1)
    )
    ends = design.dice.sample((1, -1), 2)
    side = yield from design.put(places.beside(sofa, item("side_table"), ends))
    design.dress(side, (item("table_lamp"), 0, 0))
    yield from design.put(places.beside(sofa, item("floor_lamp"), ends[::-1], 0.1))
    chair = item("armchair", 0.82, 0.82, clearance=0)
    for end in ends if design.room.area > 12 else ():
        y = -box.depth / 2 - 0.95
        spots = [
            places.relative(sofa, chair, end * (box.width / 2 + x), y, -end * math.radians(105))
            for x in (0.4, 0.15)
        ]
        yield from design.put(spots)
    design.plan.keep_free(sofa, box.ahead(2, 1))
    yield from groups.rug(design, sofa, box.width + 0.7, 2, -box.depth / 2 - 0.75)
    trimmings.above(design, sofa)


def dining_room(design: Designer) -> Steps[None]:
    item, room = design.item, design.room
    longest = max(high - low for low, high in zip(room.low, room.high, strict=True))
    lengths = [length for length in (3.1, 2.5, 1.9, 1.3) if length < longest - 2.8] or [1.3]
    tables = [(yield from groups.dining_set(design, lengths, design.middle))]
    for point in places.grid(design.plan, room.walls[0], (2.5, 2), (2.6, 2.2, 2.2)) if room.area > 50 else ():
        if design.plan.is_empty(Box(*point, 0, 4.6, 3.6, 1)):
            tables.append((yield from groups.dining_set(design, (1.9,), point)))
    for table in filter(None, tables):
        design.dress(table, *((item("candle"), x, 0) for x in (-0.35, 0.35)), (item("bottle"), 0.55, 0))
        yield from groups.rug(design, table, table.box.width + 1.5, table.box.depth + 1.5)
    yield from groups.cabinet(design, "sideboard", 1.8, 1.2, 0.8)
    bar = yield from design.against_wall(item("console_table", 1))
    design.dress(
        bar,
        (item("bowl"), -0.8, 0),
        (item("bottle"), 0.4, 0.5),
        *((item("wine_glass"), x, -0.5) for x in (0.7, 1)),
    )
    trimmings.above(design, bar, "mirror")
    yield from groups.along_walls(design, ("sideboard", "bookcase", "fireplace"), 22)
    yield from groups.plants(design, 2)
    trimmings.windows(design)
    trimmings.on_walls(design, "wall_clock")


def hallway(design: Designer) -> Steps[None]:
    item, room = design.item, design.room
    yield from groups.cabinet(design, "console_table", 1.2, 0.8, above="mirror")
    by_door = places.near(room.doors[0].center if room.doors else room.low)
    yield from design.against_wall(item("coat_rack"), liking=by_door, at_end=True)
    bench = yield from design.against_wall(
        item("bench", 1.1, clearance=0.5), item("bench", 0.85, clearance=0.5)
    )
    trimmings.above(design, bench, "wall_shelf")
    design.dress(bench, (item("throw_pillow", 0.34), 0.9, 0))
    for number in range(3):
        yield from design.against_wall(item("shoes", seed=design.seed + number), liking=by_door, at_end=True)
    yield from groups.fill_open_floor(design)
    yield from groups.cabinet(design, "sideboard", 0.9)
    yield from groups.along_walls(design, ("armchair", "bookcase", "console_table", "wardrobe"), 11)
    yield from groups.plants(design)
    yield from design.against_wall(item("basket"), at_end=True)
    width, depth = (high - low for low, high in zip(room.low, room.high, strict=True))
    runner = Spot(item("rug"), Box(*design.middle, 0, 0, 0, 0, 0 if width > depth else math.pi / 2))
    yield from groups.rug(design, runner, min(max(width, depth) - 2.3, 5), min(min(width, depth) * 0.42, 2.4))
    trimmings.windows(design, curtains=False)
    trimmings.on_walls(design, "wall_clock", "wall_lamp", "wall_lamp", pictures=3)
    trimmings.ceiling_lights(design, "pendant_lamp", "globe", 2.6)
