"""The plan of a room while it is furnished: what stands where, and what must stay free."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from .boxes import Box, BoxIndex
from .outline import Point, Wall
from .room import Room
from .things import Spot, Thing
from .walking import Walkway

# In metres. What stands on the floor keeps this far from walls, which leaves room for skirting.
WALL_GAP = 0.025
_HEAD_HEIGHT = 1.85
# Free floor is kept free up to here. A shelf may hang over it.
_KNEE_HEIGHT = 0.6
# What hangs on a wall and is no deeper than this is in nobody's way.
_SHALLOW = 0.17
# The radius of each, and the area that may be closed to it: a cat, a child and an adult.
_WALKERS = (0.1, 0.008), (0.145, 0.015), (0.24, 0.15)
Span = tuple[float, float]


class Plan:
    def __init__(self, room: Room, keeps_ways: bool = True, keeps_floor: bool = True) -> None:
        self.room, self._keeps_floor = room, keeps_floor
        self.spots: dict[Spot, None] = {}
        self._solids: BoxIndex[Spot] = BoxIndex()
        self._rugs: BoxIndex[Spot] = BoxIndex()
        self._free_floor: BoxIndex[Spot] = BoxIndex()
        self._walls: BoxIndex[Wall] = BoxIndex()
        self._doors: BoxIndex[None] = BoxIndex()
        self._windows: BoxIndex[None] = BoxIndex()
        self._views: BoxIndex[None] = BoxIndex()
        self._ways = [Walkway(room, *each) for each in _WALKERS] if keeps_ways else []
        self._undo: list[Callable[[], object]] = []
        for wall in room.walls:
            self._walls.add(Box.on_wall(wall, wall.length / 2, -1, (wall.length, 0, 1000)), wall)
        for door in room.doors:
            size = door.width + 0.06, min(max(door.width, 0.8), 1.8) + 0.06, door.top + 0.03
            self._doors.add(Box.on_wall(door.wall, door.at, 0, size), None)
        for each in room.windows:
            width, height = each.width + 0.04, each.top - each.bottom
            frame = Box.on_wall(each.wall, each.at, each.bottom - 0.012, (width, 0.06, height + 0.03))
            self._windows.add(frame, None)
            self._views.add(Box.on_wall(each.wall, each.at, each.bottom + 0.3, (width, 0.6, height)), None)

    def add(self, spot: Spot) -> Spot:
        self.spots[spot] = None
        index = self._rugs if spot.thing.is_flat else self._solids
        index.add(spot.box, spot)
        self._undo += [partial(self.spots.pop, spot), partial(index.remove, spot.box)]
        for way in self._ways if _is_in_the_way(spot) else ():
            way.add(spot.box)
            self._undo.append(partial(way.add, spot.box, -1))
        if spot.thing.clearance and not spot.support:
            self.keep_free(spot, spot.box.ahead(spot.thing.clearance, _KNEE_HEIGHT))
        return spot

    def keep_free(self, owner: Spot, floor: Box) -> None:
        box = replace(floor, z=0, height=_KNEE_HEIGHT)
        self._free_floor.add(box, owner)
        self._undo.append(partial(self._free_floor.remove, box))

    def mark(self) -> int:
        return len(self._undo)

    def go_back(self, mark: int) -> None:
        while len(self._undo) > mark:
            self._undo.pop()()

    def fits(self, spot: Spot) -> bool:
        box, thing = spot.box, spot.thing
        gap = WALL_GAP - 0.002 if thing.mount == "floor" and not spot.support else 0
        if box.top > self.room.height + 1e-3 or not self.is_inside(box.grown(gap, gap)):
            return False
        if any(self._doors.meeting(box)):
            return False
        if thing.is_flat:
            # What was there before is not lifted onto it.
            return not any(self._rugs.meeting(box)) and not any(
                other.is_fixed for _, other in self._solids.meeting(box)
            )
        if any(other is not spot.support for _, other in self._solids.meeting(box)) or self._hides_window(
            spot
        ):
            return False
        if self._keeps_floor and not spot.support and not self._has_free_floor(spot):
            return False
        return not (_is_in_the_way(spot) and any(way.is_cut_by(box) for way in self._ways))

    def is_inside(self, box: Box) -> bool:
        return not any(self._walls.meeting(box)) and bool(self.room.contains(box.x, box.y))

    def is_empty(self, box: Box) -> bool:
        """Whether it is all within the room, and nothing stands there."""
        return self.is_inside(box) and not any(self._solids.meeting(box))

    def rug_under(self, box: Box) -> float:
        """The height of the floor there."""
        return max((rug.top for rug, _ in self._rugs.meeting(replace(box, z=0))), default=0)

    def spans(self, wall: Wall, thing: Thing, z: float = 0) -> list[Span]:
        """The stretches of a wall that are free for something as deep and high as `thing`."""
        _, depth, height = thing.size
        strip = Box.on_wall(wall, wall.length / 2, z, (wall.length, depth + WALL_GAP, height), 0.001)
        body = replace(strip, height=thing.body)
        found = [self._solids.meeting(strip), self._doors.meeting(strip)]
        found += [self._windows.meeting(body), self._views.meeting(body)]
        if self._keeps_floor and (thing.mount != "wall" or depth > _SHALLOW):
            found.append(self._free_floor.meeting(strip))
        if self._keeps_floor and thing.clearance:
            found.append(self._solids.meeting(strip.ahead(thing.clearance, _KNEE_HEIGHT)))
        taken = sorted(_extent(wall, box) for some in found for box, _ in some)
        spans, start = [], WALL_GAP
        for low, high in [*taken, (wall.length - WALL_GAP + 0.002, math.inf)]:
            if (end := min(low - 0.002, wall.length - WALL_GAP)) - start > 0.1:
                spans.append((start, end))
            start = max(start, high + 0.002)
        return spans

    def wall_ahead(self, start: Point, direction: Point) -> tuple[Wall, float] | None:
        """The first wall that a ray meets, and how far off it is."""
        return min(self._crossed(start, direction), key=lambda hit: hit[1], default=None)

    def _crossed(self, start: Point, direction: Point) -> Iterator[tuple[Wall, float]]:
        for wall in self.room.walls:
            closing = -(direction[0] * wall.inward[0] + direction[1] * wall.inward[1])
            if closing > 1e-6 and (distance := wall.measure(start)[1] / closing) > 0:
                at, _ = wall.measure((start[0] + direction[0] * distance, start[1] + direction[1] * distance))
                if 0 <= at <= wall.length:
                    yield wall, distance

    def _hides_window(self, spot: Spot) -> bool:
        if spot.thing.key == "curtains":
            return False
        body = replace(spot.box, height=spot.thing.body)
        is_small = spot.support is not None and spot.box.height < 0.65
        return any(self._windows.meeting(body)) or (not is_small and any(self._views.meeting(body)))

    def _has_free_floor(self, spot: Spot) -> bool:
        """Whether it leaves others the floor that they need, and has its own."""
        box, group = spot.box, spot.group
        is_slim = spot.thing.mount == "wall" and box.depth <= _SHALLOW
        if not is_slim and any(owner.group is not group for _, owner in self._free_floor.meeting(box)):
            return False
        if not spot.thing.clearance:
            return True
        ahead = box.ahead(spot.thing.clearance, _KNEE_HEIGHT)
        return self.is_inside(ahead) and all(other.group is group for _, other in self._solids.meeting(ahead))


def _is_in_the_way(spot: Spot) -> bool:
    is_thin = spot.thing.mount == "wall" and spot.box.depth < 0.06
    return spot.box.z < _HEAD_HEIGHT and not (spot.support or spot.thing.is_flat or is_thin)


def _extent(wall: Wall, box: Box) -> Span:
    at, reach = wall.measure(box.center)[0], box.reach(*wall.along)
    return at - reach, at + reach
