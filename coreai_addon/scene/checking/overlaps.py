"""What sinks into the thing that it stands on, or runs into another. A group is one thing here."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...agent.steps import PlainSteps, each_in_steps
from ..spatial import contact, placement
from ..spatial.shapes import Array, Shape
from . import doubts
from .findings import Finding, Scope, along, is_clear

_WAYS = ((2, 1), (0, 1), (0, -1), (1, 1), (1, -1), (2, -1))
_MOST_NEIGHBOURS = 12
_MOST_RIDERS = 30


@dataclass(frozen=True)
class _Clash:
    mover: Object
    shape: Shape
    # The part of another thing that is in the way.
    part: Object
    fixed: Shape


def find(scope: Scope) -> Iterator[Finding | None]:
    tried: set[tuple[Object, Object]] = set()
    for obj, number in scope.parts.items():
        for other in _neighbours(scope, obj, number):
            clash = yield from _clash(scope, obj, other)
            if clash and (clash.mover, clash.part) not in tried:
                tried.add((clash.mover, clash.part))
                yield (yield from _judge(scope, clash))
        yield None


def _neighbours(scope: Scope, obj: Object, number: int) -> Iterator[Object]:
    """The parts of other things whose boxes reach furthest into its own."""
    index = scope.index
    low, high = index.low[number], index.high[number]
    near = index.numbers(low, high)
    depths = np.minimum(high - index.low[near], index.high[near] - low).min(axis=1)
    order = np.argsort(-depths)[: np.count_nonzero(depths > scope.edit.space.metre / 250)]
    own, count = scope.root(obj), 0
    for other in (index.objects[place] for place in near[order].tolist()):
        if obj in scope.settled or count == _MOST_NEIGHBOURS:
            return
        if other not in scope.settled and scope.root(other) != own and index.is_solid(other):
            count += 1
            yield other


def _clash(scope: Scope, obj: Object, other: Object) -> PlainSteps[_Clash | None]:
    """The smaller thing is to move. Of two much alike, the newer or the one that is being checked."""
    own, theirs = (yield from scope.box(scope.root(obj))), (yield from scope.box(scope.root(other)))
    if not (own and theirs):
        return None
    if other in scope.parts and math.isclose(own.span, theirs.span, rel_tol=0.01):
        gives_way = scope.root(obj).session_uid > scope.root(other).session_uid
    else:
        gives_way = own.span < theirs.span * (1 if other in scope.parts else 2)
    if not gives_way and scope.automatic and other not in scope.parts:
        return None
    mover, part = (scope.root(obj), other) if gives_way else (scope.root(other), obj)
    shape, fixed = (yield from scope.group(mover)), (yield from scope.index.own_in_steps(part))
    return _Clash(mover, shape, part, fixed) if shape and fixed else None


def _judge(scope: Scope, clash: _Clash) -> PlainSteps[Finding | None]:
    shape, fixed, other = clash.shape, clash.fixed, scope.root(clash.part)
    if (yield from _is_shallow(scope, shape, fixed)):
        return None
    if not (yield from _collides(scope, shape, clash)) or is_clear(clash.part) or is_clear(clash.mover):
        return None
    ways = yield from _ways_out(scope, clash)
    if not ways or _is_meant(scope, clash, *ways[0]):
        return None
    axis, distance = ways[0]
    are_loose = all(
        len(parts) == 1 for parts in (yield from each_in_steps(map(scope.solids, (clash.mover, other))))
    )
    if doubt := (yield from doubts.about_overlap(shape, fixed, are_loose)):
        is_sunk = axis == 2 and distance > 0
        return Finding(clash.mover, "sinks" if is_sunk else "intersects", other, abs(distance), {}, [], doubt)
    if axis == 2 and distance > 0:
        movers = yield from _with_riders(scope, clash, distance)
        return Finding(clash.mover, "sinks", other, distance, scope.move(movers, along(2, distance)), movers)
    offsets = [along(*way) for way in ways if way[0] != 2] or [along(axis, distance)]
    for offset in offsets:
        if (yield from _is_free(scope, clash, offset)):
            break
    else:
        offset = offsets[0]
    return Finding(
        clash.mover, "intersects", other, abs(distance), scope.move([clash.mover], offset), [clash.mover]
    )


def _is_shallow(scope: Scope, shape: Shape, fixed: Shape) -> PlainSteps[bool]:
    """A foot in a rug, or a tree rooted in a hill."""
    if any(b.high[2] - a.low[2] <= _allowed_sink(scope, a) for a, b in ((shape, fixed), (fixed, shape))):
        return True
    hit = (yield from contact.top(fixed, *shape.center[:2])) if placement.is_bed(fixed, shape) else None
    if hit is None or abs(hit.facing) > 0.99999:
        return False
    return bool(hit.height - shape.low[2] <= shape.size[2] * (0.6 if scope.automatic else 0.4))


def _allowed_sink(scope: Scope, shape: Shape) -> float:
    is_tall = shape.size[2] > max(1.5 * scope.edit.space.metre, 1.2 * shape.size[:2].max())
    return float(shape.size[2] * (0.2 if scope.automatic else 0.15 if is_tall else 0.04))


def _collides(scope: Scope, shape: Shape, clash: _Clash) -> PlainSteps[bool]:
    fixed = clash.fixed
    return (yield from contact.crosses(shape, fixed)) or (
        (yield from contact.encloses(fixed, shape)) and not scope.is_room(clash.part, fixed)
    )


def _ways_out(scope: Scope, clash: _Clash) -> PlainSteps[list[tuple[int, float]]]:
    """Each axis with a move along it that ends the clash, the shortest first."""
    shape, fixed = clash.shape, clash.fixed
    obstacles = [fixed]
    may_be_hollow = not fixed.is_block or scope.is_room(clash.part, fixed)
    # Out of a hollow thing, the way is past the faces that it crosses and no others.
    if may_be_hollow and (crossed := (yield from contact.crossed_faces(shape, fixed))):
        points = crossed.points[crossed.triangles].reshape(-1, 3)
        obstacles.append(Shape(points, np.arange(len(points)).reshape(-1, 3)))
    ways: dict[tuple[int, int], float] = {}
    for axis, sign in _WAYS:
        distances = yield from each_in_steps(contact.clearance(shape, each, axis, sign) for each in obstacles)
        for distance in sorted(distances):
            if distance > 0 and not (
                yield from _collides(scope, shape.moved(along(axis, sign * distance)), clash)
            ):
                ways[axis, sign] = distance
                break
    if (
        placement.is_bed(fixed, shape)
        and fixed.low[2] < shape.center[2] + shape.size[2] / 4
        and (2, 1) in ways
    ):
        ways.pop((2, -1), None)
    if fixed.low[2] <= scope.reach(shape):
        ways.pop((2, -1), None)
    return [
        (axis, sign * ways[axis, sign]) for axis, sign in sorted(ways, key=lambda way: round(ways[way], 5))
    ]


def _is_meant(scope: Scope, clash: _Clash, axis: int, distance: float) -> bool:
    """Whether the shortest way out shows this to be a joint or a mounting."""
    shape, fixed, depth = clash.shape, clash.fixed, abs(distance)
    if axis == 2 and distance < 0:
        # It hangs from the other, or holds it up, unless it comes out at the top.
        return bool(shape.high[2] <= fixed.high[2] or fixed.size[2] <= fixed.noise)
    if axis == 2:
        return depth <= _allowed_sink(scope, shape)
    if depth <= shape.size[axis] * (0.2 if scope.automatic else 0.08):
        return True
    is_off_the_floor = shape.low[2] > fixed.low[2] + fixed.size[2] / 10
    is_panel = shape.size[axis] < shape.size.max() / 4
    is_wall_end = fixed.size[1 - axis] < fixed.size[axis] / 4 and depth < fixed.size[axis] / 4
    is_upright = fixed.size[2] > shape.size[2] / 2
    return bool(
        is_upright and (is_wall_end or ((is_off_the_floor or is_panel) and fixed.span > 1.5 * shape.span))
    )


def _with_riders(scope: Scope, clash: _Clash, depth: float) -> PlainSteps[list[Object]]:
    """With what stands on it or is sunk along with it: a loose table's top, and its other legs."""
    things, foot, reach = [clash.mover], clash.shape.low[2], scope.reach(clash.shape)
    seen = {clash.mover, scope.root(clash.part)}
    for thing in things:
        shape = yield from scope.group(thing)
        assert shape is not None
        around = yield from scope.index.around(shape, reach, scope.settled)
        for other in dict.fromkeys(map(scope.root, around)):
            box = None if other in seen else (yield from scope.box(other))
            if (
                box
                and (box.low[2] > foot + depth + reach or abs(box.low[2] - foot) < reach)
                and (rider := (yield from scope.group(other)))
                and (yield from contact.touches(shape, rider, reach))
            ):
                things.append(other)
                seen.add(other)
        if len(things) > _MOST_RIDERS:
            return things[:1]
    return things


def _is_free(scope: Scope, clash: _Clash, offset: Array) -> PlainSteps[bool]:
    moved = clash.shape.moved(offset)
    near = yield from scope.index.around(moved, 0, set(scope.edit.relations.family(clash.mover)))
    for other in near.values():
        if (yield from contact.crosses(moved, other)) and not (yield from _is_shallow(scope, moved, other)):
            return False
    return True
