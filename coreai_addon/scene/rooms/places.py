"""For each relation, the places that a thing might take, the best first. The plan says which of them fit."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..kit.blueprint import Top
from .boxes import Box
from .outline import Point, Wall
from .plan import WALL_GAP, Plan
from .things import Spot, Thing

# How good a place is, in addition to what a relation itself thinks of it. A metre of distance is about 1.
Liking = Callable[[Spot], float]
_MOST_TRIES = 1500


def near(point: Point, weight: float = 1) -> Liking:
    return lambda spot: -weight * math.dist(spot.box.center, point)


def at_wall(thing: Thing, wall: Wall, at: float, z: float | None = None, partner: Spot | None = None) -> Spot:
    hangs = thing.mount == "wall"
    z = (thing.elevation if hangs else 0) if z is None else z
    return Spot(
        thing, Box.on_wall(wall, at, z, thing.size, 0.001 if hangs else WALL_GAP), wall, None, partner
    )


def against_wall(
    plan: Plan, thing: Thing, liking: Liking, walls: Iterable[Wall] | None = None, at_end: bool = False
) -> Iterator[Spot]:
    """In the middle of a long free stretch, or with `at_end` at the end of one, as in a corner."""
    half, rated = thing.size[0] / 2, []
    for wall in plan.room.walls if walls is None else walls:
        for start, end in plan.spans(wall, thing, thing.elevation if thing.mount == "wall" else 0):
            low, high = start + half, end - half
            if low > high + 1e-6 or (thing.mount == "wall" and not wall.is_solid):
                continue
            steps = np.linspace(low, high, min(int((high - low) / 0.15), 24) + 2).tolist()
            for at in [min(max(wall.length / 2, low), high), (low + high) / 2, *steps]:
                spare, in_corner = min(at - low, high - at), min(at, wall.length - at) < half + 0.05
                if at_end:
                    score = 1.5 * in_corner - 2 * min(spare, 0.6)
                else:
                    score = 2 * min(spare, 0.9) + 0.6 * (abs(at - wall.length / 2) < 0.01) + 0.1 * spare
                spot = at_wall(thing, wall, at)
                rated.append((score + liking(spot) - 5 * (not wall.is_solid), spot))
    return _best_first(rated)


def in_corner(plan: Plan, thing: Thing, liking: Liking, angled: bool = False) -> Iterator[Spot]:
    """`angled` turns it towards the middle of the room, as an armchair is set."""
    rated, walls = [], plan.room.walls
    for before, wall in zip([walls[-1], *walls], walls, strict=False):
        if wall.measure(before.start)[1] <= 0.3 * before.length or wall.is_solid != before.is_solid:
            continue
        for out in (0, 0.08, 0.18, 0.35):
            spots = [
                at_wall(thing, wall, thing.size[0] / 2 + WALL_GAP + out),
                at_wall(thing, before, before.length - thing.size[0] / 2 - WALL_GAP - out),
            ]
            if thing.mount != "wall" and (angled or not thing.clearance):
                x, y = (a + b for a, b in zip(before.inward, wall.inward, strict=True))
                box = Box(0, 0, 0, *thing.size, math.atan2(x, -y) if angled else wall.turn)
                reach = max(box.reach(*each.inward) for each in (before, wall)) + WALL_GAP + out
                reach /= (x * x + y * y) / 2
                turned = Spot(thing, replace(box, x=wall.start[0] + x * reach, y=wall.start[1] + y * reach))
                spots = [turned] if angled else [*spots, turned]
            rated += [(liking(spot) - 3 * out, spot) for spot in spots]
    return _best_first(rated)


def in_the_open(
    plan: Plan, thing: Thing, around: Point, margin: Point = (0, 0), turns: Sequence[float] = ()
) -> Iterator[Spot]:
    """Nearest to `around`, with `margin` free at its sides and at its front and back."""
    room = plan.room
    sides = np.subtract(room.high, room.low)
    turns = turns or ((0, math.pi / 2) if sides[0] >= sides[1] else (math.pi / 2, 0))
    step = max(0.15, math.sqrt(sides.prod() / _MOST_TRIES))
    across, along = (
        middle + step * np.arange(math.ceil((low - middle) / step), (high - middle) / step)
        for low, middle, high in zip(room.low, around, room.high, strict=True)
    )
    points = np.stack(np.meshgrid(across, along), -1).reshape(-1, 2)
    distances = np.hypot(*(points - around).T)
    # A later turn is taken only where it is a good deal nearer.
    order = np.argsort(np.concatenate([distances + 0.5 * rank for rank in range(len(turns))]), kind="stable")
    z = room.height - thing.size[2] if thing.mount == "ceiling" else 0
    for number in order.tolist():
        x, y = points[number % len(points)].tolist()
        box = Box(x, y, z, *thing.size, turns[number // len(points)])
        if thing.is_flat or plan.is_empty(box.grown(*margin)):
            yield Spot(thing, box)


def relative(other: Spot, thing: Thing, x: float, y: float, turn: float = 0) -> Spot:
    """On the floor, in the frame of `other`, to whose group it then belongs."""
    return Spot(thing, Box(*other.box.point(x, y), 0, *thing.size, other.box.turn + turn), partner=other)


def beside(other: Spot, thing: Thing, sides: Sequence[int] = (1, -1), gap: float = 0.04) -> Iterator[Spot]:
    """With their backs in line. Side 1 is on the right of one who faces `other`."""
    for more, side in itertools.product((0, 0.1, 0.25), sides):
        x = side * ((other.box.width + thing.size[0]) / 2 + gap + more)
        if other.wall:
            at = other.wall.measure(other.box.point(x, 0))[0]
            yield at_wall(thing, other.wall, at, partner=other)
        else:
            yield relative(other, thing, x, (other.box.depth - thing.size[1]) / 2)


def in_front(other: Spot, thing: Thing, gap: float, turn: float = 0, side: int = -1) -> Iterator[Spot]:
    """Side 1 is behind it."""
    reach = other.box.depth / 2 + Box(0, 0, 0, *thing.size, turn).reach(0, 1)
    for x, share in itertools.product((0, 0.15, -0.15, 0.35, -0.35), (1, 0.75)):
        yield relative(other, thing, x, side * (reach + gap * share), turn)


def opposite(plan: Plan, other: Spot, thing: Thing, farthest: float = 4.2) -> Iterator[Spot]:
    """Against the wall that `other` faces."""
    cos, sin = other.box.axis
    if (hit := plan.wall_ahead(other.box.center, (sin, -cos))) and hit[1] <= farthest:
        aim = near(other.box.point(0, -hit[1]), 10)
        spots = against_wall(plan, thing, aim, [hit[0]])
        yield at_wall(thing, hit[0], hit[0].measure(other.box.point(0, -hit[1]))[0])
        yield from (spot for spot in spots if abs(other.box.measure(spot.box.center)[0]) < 1.2)


def around(other: Spot, thing: Thing, count: int | None, gap: float = 0.02) -> list[Spot]:
    """Evenly, each facing `other`. With no count, as many as have elbow room."""
    box, (width, depth, _) = other.box, thing.size
    sides = [(0.0, box.width, box.depth), (math.pi, box.width, box.depth)]
    sides += [(math.pi / 2, box.depth, box.width), (-math.pi / 2, box.depth, box.width)]
    if box.depth > box.width + 0.01:
        sides = sides[2:] + sides[:2]
    pitch = width + (0.14 if count is None else 0.02)
    room = [max(int((length + 0.02) / pitch), 1) for _, length, _ in sides]
    if count is not None and count > sum(room):
        radius = max(math.hypot(box.width, box.depth) / 2 + gap, pitch / 2 / math.tan(math.pi / count))
        turns = [math.tau * number / count for number in range(count)]
        reach = radius + depth / 2
        return [relative(other, thing, -math.sin(t) * reach, math.cos(t) * reach, t) for t in turns]
    seats = [0, 0, 0, 0]
    for _ in range(sum(room) if count is None else count):
        vacant = [side for side in range(4) if seats[side] < room[side]]
        seats[
            max(vacant, key=lambda side: round(sides[side][1] / (seats[side] + 1) + 0.1 * (side < 2), 3))
        ] += 1
    spots = []
    for (turn, length, across), number in zip(sides, seats, strict=True):
        frame = Box(0, 0, 0, 0, 0, 0, turn)
        for seat in range(number):
            x, y = frame.point(length * ((seat + 0.5) / number - 0.5), (across + depth) / 2 + gap)
            spots.append(relative(other, thing, x, y, turn))
    return spots


def at_each_side(other: Spot, thing: Thing, gap: float) -> Iterator[Spot]:
    """In the middle of each, facing `other`."""
    x, y = ((side + thing.size[1]) / 2 + gap for side in (other.box.width, other.box.depth))
    for place in ((0, y, 0), (0, -y, math.pi), (-x, 0, math.pi / 2), (x, 0, -math.pi / 2)):
        yield relative(other, thing, *place)


def hung_above(
    plan: Plan, other: Spot, thing: Thing, gap: float | None = None, x: float = 0
) -> Iterator[Spot]:
    """From the ceiling, or on the wall behind `other`. `x` is along `other`, from its middle."""
    room, box = plan.room, other.box
    if thing.mount == "ceiling":
        if room.has_ceiling:
            yield Spot(thing, Box(*box.point(x, 0), room.height - thing.size[2], *thing.size, box.turn))
        return
    thing = replace(thing, mount="wall", clearance=0)
    wall = other.wall or min(room.walls, key=lambda wall: wall.distance(box.center) - box.reach(*wall.inward))
    if not wall.is_solid or wall.distance(box.center) - box.reach(*wall.inward) > 0.8:
        return
    at = wall.measure(box.point(x, 0))[0]
    usual = max(box.top + 0.2, thing.elevation or 1.5 - thing.size[2] / 2) if gap is None else box.top + gap
    for rise, aside in itertools.product((0, -0.1, 0.15, 0.35, 0.55), (0, 0.12, -0.12)):
        if usual + rise >= box.top + (0.02 if rise else 0):
            yield at_wall(thing, wall, at + aside, usual + rise)


def on(
    other: Spot, tops: Sequence[Top], thing: Thing, where: Point = (0, 0), turn: float = 0
) -> Iterator[Spot]:
    """`where` runs from -1 to 1 across the top and from its front to its back."""
    shape = Box(0, 0, 0, *thing.size, turn)
    for top in sorted(tops, key=lambda top: (top.headroom is not None, -top.center[2])):
        # A pot is wider than its burner, and a lampshade than its foot.
        overhang = 0.07 if top.headroom is None else 0
        play = [top.size[0] / 2 - shape.reach(1, 0), top.size[1] / 2 - shape.reach(0, 1)]
        if min(play) < -overhang or thing.size[2] > (top.headroom or math.inf) - 0.01:
            continue
        play = [max(each - 0.02, 0) for each in play]
        across, along = (
            np.linspace(-each, each, min(int(each / 0.04), 12) * 2 + 1).tolist() for each in play
        )
        wanted = where[0] * play[0], where[1] * play[1]
        for x, y in [wanted, *sorted(itertools.product(across, along), key=lambda at: math.dist(at, wanted))]:
            position = other.box.point(top.center[0] + x, top.center[1] + y)
            box = Box(*position, other.box.z + top.center[2], *thing.size, other.box.turn + turn)
            yield Spot(thing, box, support=other)


def grid(plan: Plan, wall: Wall, pitch: Point, margins: tuple[float, float, float]) -> Iterator[Point]:
    """Points all over the floor, in rows along `wall`. The margins are at the sides, at it and opposite."""
    at, out = zip(*map(wall.measure, plan.room.outline), strict=True)
    side, first, last = margins
    columns = max(int((max(at) - min(at) - 2 * side) / pitch[0] + 1e-6), 0) + 1
    for row in range(max(int((max(out) - first - last) / pitch[1] + 1e-6), 0) + 1):
        for column in range(columns):
            yield wall.point(
                (min(at) + max(at)) / 2 + (column - (columns - 1) / 2) * pitch[0], first + row * pitch[1]
            )


def _best_first(rated: list[tuple[float, Spot]]) -> Iterator[Spot]:
    return (spot for _, spot in sorted(rated, key=lambda pair: -round(pair[0], 3)))
