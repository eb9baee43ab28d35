"""Places the things that a caller lists, each by its relation."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from ...agent.steps import Steps
from ...tools.names import fold, quote
from . import places
from .designer import Designer
from .things import Spot, Thing

RoomRelation = Literal["against_wall", "in_corner", "facing", "around", "hung_above"]
Relation = Literal[
    RoomRelation, "center", "on", "beside", "left_of", "right_of", "in_front_of", "behind", "above", "under"
]
_SIDES = {"beside": (1, -1), "left_of": (-1,), "right_of": (1,)}
_TABLES = ("dining_table", "cafe_table", "kitchen_island", "coffee_table")
_SEATS = ("chair", "office_chair", "school_chair", "stool")


@dataclass(frozen=True)
class Request:
    # Several that are alike, but for their names.
    things: tuple[Thing, ...]
    relation: Relation | None = None
    reference: str | None = None
    gap: float | None = None
    # The side of the room.
    wall: str | None = None


def find(design: Designer, reference: str) -> Spot | None:
    """By its name, or else the first of that kind."""
    spots, wanted = design.plan.spots, fold(reference)
    named = (spot for spot in spots if spot.thing.name and fold(spot.thing.name) == wanted)
    alike = (spot for spot in spots if fold(spot.thing.key) == wanted)
    called = (
        spot for spot in spots if spot.thing.recipe and wanted in map(fold, spot.thing.recipe.header.aliases)
    )
    return next(itertools.chain(named, alike, called), None)


def fulfil(design: Designer, request: Request, other: Spot | None) -> Steps[list[tuple[Thing, str]]]:
    """Gives back what was left out, with the reason."""
    left_out: list[tuple[Thing, str]] = []
    relation = request.relation or _usual_relation(request.things[0], other)
    ring = (
        places.around(other, request.things[0], len(request.things), request.gap or 0.02)
        if other and relation == "around"
        else []
    )
    for number, thing in enumerate(request.things):
        if left_out and not ring:
            spot = None
        elif other and ring:
            seat = replace(thing, clearance=0)
            spare = [
                *places.at_each_side(other, seat, request.gap or 0.02),
                *places.around(other, seat, None, request.gap or 0.02),
            ]
            spot = yield from design.put([replace(ring[number], thing=seat), *spare])
        elif other:
            spot = yield from _by(design, replace(request, relation=relation), thing, other)
        else:
            spot = yield from _anywhere(design, request, thing)
        if spot is None:
            left_out.append((thing, _reason(design, replace(request, relation=relation), thing)))
    return left_out


def _usual_relation(thing: Thing, other: Spot | None) -> Relation | None:
    if other is None:
        return None
    by_mount: dict[str, Relation] = {"surface": "on", "wall": "hung_above", "ceiling": "hung_above"}
    return by_mount.get(
        thing.mount, "under" if thing.is_flat else "around" if thing.key in _SEATS else "beside"
    )


def _by(design: Designer, request: Request, thing: Thing, other: Spot) -> Steps[Spot | None]:
    relation, gap, plan = request.relation, request.gap, design.plan
    if relation == "on":
        return (yield from design.on(other, thing))
    if relation in ("against_wall", "in_corner", "center"):
        return (yield from _anywhere(design, request, thing, places.near(other.box.center, 3)))
    if relation in ("hung_above", "above"):
        pitch = thing.size[0] + 0.12
        row = [(number - (len(request.things) - 1) / 2) * pitch for number in range(len(request.things))]
        return (
            yield from design.put(
                itertools.chain(*(places.hung_above(plan, other, thing, gap, x) for x in row))
            )
        )
    if relation == "under":
        return (yield from design.put(places.relative(other, thing, 0, -0.1 * step) for step in range(15)))
    if relation == "facing":
        return (yield from design.put(_facing(design, other, thing, gap)))
    if relation in _SIDES:
        pitch, first = thing.size[0] + 0.04, 0.04 if gap is None else gap
        rows = (
            places.beside(other, thing, _SIDES[relation], first + pitch * step)
            for step in range(len(request.things))
        )
        return (yield from design.put(itertools.chain(*rows)))
    is_seat = thing.key in _SEATS
    gap = (0.03 if is_seat else 0.4) if gap is None else gap
    side = 1 if relation == "behind" else -1
    turn = math.pi if is_seat and side < 0 else 0
    return (yield from design.put(places.in_front(other, replace(thing, clearance=0), gap, turn, side)))


def _facing(design: Designer, other: Spot, thing: Thing, gap: float | None) -> Iterator[Spot]:
    """Across from it if there is room, and else wherever it can be turned towards it."""
    is_close = thing.key in _SEATS or other.thing.key in _TABLES
    if gap is None and not is_close:
        yield from places.opposite(design.plan, other, thing)
    thing = replace(thing, clearance=0)
    gaps = (
        [gap] if gap is not None else [0.03 if thing.key in _SEATS else 0.45] if is_close else [2.2, 1.6, 1]
    )
    for each in gaps:
        yield from places.in_front(other, thing, each, math.pi)
    for each, degrees in itertools.product(gaps, (35, -35, 60, -60, 90, -90, 180)):
        x, y = math.sin(math.radians(degrees)), -math.cos(math.radians(degrees))
        reach = (abs(x) * other.box.width + abs(y) * other.box.depth + thing.size[1]) / 2 + each
        yield places.relative(other, thing, x * reach, y * reach, math.radians(degrees + 180))


def _anywhere(
    design: Designer, request: Request, thing: Thing, liking: places.Liking | None = None
) -> Steps[Spot | None]:
    plan, relation = design.plan, request.relation
    walls = [wall for wall in design.room.walls if request.wall in (None, wall.side)]
    if thing.mount == "ceiling" and not design.room.has_ceiling:
        return None
    if relation is None and thing.mount == "surface":
        surfaces = [spot for spot in plan.spots if not (spot.support or spot.thing.is_flat)]
        for other in sorted(surfaces, key=lambda spot: abs(spot.box.top - 0.7)):
            if spot := (yield from design.on(other, thing)):
                return spot
    if relation == "in_corner":
        liked = liking or (
            lambda spot: -min(wall.distance(spot.box.center) for wall in walls or design.room.walls)
        )
        return (yield from design.in_corner(thing, thing.key == "armchair", liked))
    is_central = thing.key in _TABLES or thing.is_flat or thing.mount == "ceiling"
    if (
        relation == "against_wall"
        or thing.mount == "wall"
        or (relation is None and (request.wall or not is_central))
    ):
        for choice in (thing, replace(thing, clearance=min(thing.clearance, 0.45))):
            if spot := (yield from design.against_wall(choice, liking=liking, walls=walls)):
                return spot
        if relation or request.wall or thing.mount == "wall":
            return None
    return (yield from _in_the_middle(design, replace(thing, clearance=0) if is_central else thing))


def _in_the_middle(design: Designer, thing: Thing) -> Steps[Spot | None]:
    margins = (0,) if thing.is_flat else (0.9, 0.55, 0)
    spots = (places.in_the_open(design.plan, thing, design.middle, (margin, margin)) for margin in margins)
    return design.put(itertools.chain(*spots))


def no_room(thing: Thing, where: str = "in the room") -> str:
    width, depth, _ = thing.size
    return f"There is no free place of {width:.2f} x {depth:.2f} m {where} that keeps doors and ways clear."


def _reason(design: Designer, request: Request, thing: Thing) -> str:
    if thing.size[2] > design.room.height:
        return f"It is {thing.size[2]:.2f} m high, and the room is {design.room.height:.2f} m."
    if thing.mount == "ceiling" and not design.room.has_ceiling:
        return "The room has no ceiling to hang it from."
    where = {"against_wall": "against a wall", "in_corner": "in a corner", "center": "in the middle"}
    if request.relation in where:
        return no_room(thing, where[str(request.relation)])
    if request.relation == "on":
        return f"{quote(str(request.reference))} has no free level surface that is large enough."
    if request.relation and request.reference:
        return no_room(thing, f"{request.relation.replace('_', ' ')} {quote(request.reference)}")
    return no_room(thing)
