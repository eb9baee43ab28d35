"""What floats. An object is held up if a chain of contacts leads from it to the ground."""

import math
from collections.abc import Iterator

import numpy as np
from bpy.types import Object

from ...agent.jsondata import JsonObject
from ...agent.steps import PlainSteps, any_in_steps, each_in_steps
from ..animation import fcurves
from ..objects import component_state
from ..objects.hierarchy import Nearest, topmost
from ..spatial import contact, placement, shapes
from ..spatial.move import hovers
from ..spatial.shapes import UP, Shape
from . import doubts
from .findings import Finding, Scope, along, glows

# In metres: something this near a wall or a ceiling was meant to be on it.
_NEARLY_MOUNTED = 0.25
_MOVING = {"location", "rotation_euler", "rotation_quaternion"}


def find(scope: Scope) -> Iterator[Finding | None]:
    held: set[Object] = set(scope.settled)
    carried = Nearest(_is_kept_aloft)
    for obj in scope.parts:
        if obj not in held and (yield from scope.index.own_in_steps(obj)):
            island, is_held = yield from _island(scope, obj, held)
            held.update(island)
            if not is_held and not any(_may_hover(part) or carried(part) for part in island):
                yield (yield from _judge(scope, island))
        yield None


def _island(scope: Scope, start: Object, held: set[Object]) -> PlainSteps[tuple[dict[Object, Shape], bool]]:
    """What is joined to `start`, as far as it takes to find something that is held up."""
    first = scope.index.own(start)
    assert first is not None
    island, queue = {start: first}, [start]
    while queue:
        shape = island[part := queue.pop()]
        reach = scope.reach(shape)
        if (yield from _is_ground(scope, shape, island)):
            return island, True
        near = yield from scope.index.around(shape, reach, island)
        # Its own group's parts are the likeliest to hold it, and after them the largest things.
        likely = sorted(
            (obj for obj in near if obj in held),
            key=lambda obj: (scope.root(obj) != scope.root(part), -near[obj].span),
        )
        for obj in likely:
            if (yield from contact.touches(shape, near[obj], reach)):
                return island, True
            yield None
        # The lowest is taken next.
        for obj in sorted(
            (obj for obj in near if obj not in held), key=lambda obj: (-near[obj].low[2], obj.name)
        ):
            if (yield from contact.touches(shape, near[obj], reach)):
                island[obj] = near[obj]
                queue.append(obj)
            yield None
    return island, False


def _is_ground(scope: Scope, shape: Shape, island: dict[Object, Shape]) -> PlainSteps[bool]:
    """Whether it reaches height 0, and there is no ground elsewhere that it should be on."""
    reach = scope.reach(shape)
    if shape.low[2] > reach:
        return False
    ceiling = math.inf if shape.low[2] < -reach else shape.low[2]
    middle = shape.center[:2]
    column = yield from scope.index.within_in_steps(
        np.append(middle, -math.inf), np.append(middle, ceiling), island
    )
    return not any(placement.is_bed(other, shape) for other in column.values())


def _may_hover(obj: Object) -> bool:
    """Labels, lamps, emitters and triggers."""
    return bool(obj.type == "FONT" or obj.particle_systems or component_state.read(obj).trigger or glows(obj))


def _is_kept_aloft(obj: Object) -> bool:
    """What moves, and what was placed `above` something. That goes for its children too."""
    return bool(
        hovers(obj)
        or obj.constraints
        or (obj.rigid_body and obj.rigid_body.type == "ACTIVE")
        or not _MOVING.isdisjoint(fcurves.animated_paths(obj))
    )


def _judge(scope: Scope, island: dict[Object, Shape]) -> PlainSteps[Finding | None]:
    movers = yield from _movers(scope, island)
    if not movers:
        return None
    whole, falls = (yield from shapes.merge_in_steps(list(island.values()))), {}
    for obj, shape in (yield from scope.index.under(whole, island)).items():
        falls[obj] = yield from contact.travel(whole, shape)
    below = min(falls, key=falls.__getitem__, default=None)
    if below is None or not math.isfinite(falls[below]):
        return (yield from _over_nothing(scope, island, whole, movers))
    if falls[below] <= scope.reach(whole):
        return None
    within = min(falls[below] / 3, _NEARLY_MOUNTED * scope.edit.space.metre)
    if mount := (yield from _mount(scope, island, whole, within)):
        distance, axis, sign, wall = mount
        mend = scope.move(movers, along(axis, sign * distance))
        doubt = yield from doubts.about_floating(scope, island, whole, wall, falls[below])
        return Finding(movers[0], "floats", wall, distance, mend, movers, doubt)
    other = below if scope.root(below) == scope.root(movers[0]) else scope.root(below)
    doubt = yield from doubts.about_floating(scope, island, whole, below, falls[below])
    return Finding(movers[0], "floats", other, falls[below], _drop(movers), movers, doubt)


def _movers(scope: Scope, island: dict[Object, Shape]) -> PlainSteps[list[Object]]:
    """The fewest objects that carry the island and nothing else. None if it is the parent of more."""

    def strays(obj: Object) -> PlainSteps[bool]:
        others = (part for part in scope.edit.relations.walk(obj) if part not in island)
        return any_in_steps(map(scope.index.own_in_steps, filter(scope.index.is_solid, others)))

    def carrier(obj: Object) -> PlainSteps[Object]:
        while obj.parent and len(solids := (yield from scope.solids(obj.parent))) <= len(island):
            if not all(part in island for part in solids):
                break
            obj = obj.parent
        return obj

    lowest_first = sorted(island, key=lambda part: (island[part].low[2], part.name))
    tops = [part for part in lowest_first if part.parent not in island]
    if (yield from any_in_steps(map(strays, tops))):
        return []
    carriers = list(dict.fromkeys((yield from each_in_steps(map(carrier, tops)))))
    return topmost(carriers) if len(carriers) > 1 else carriers


def _mount(
    scope: Scope, island: dict[Object, Shape], whole: Shape, within: float
) -> PlainSteps[tuple[float, int, int, Object] | None]:
    """The shortest move, sideways or up, that brings it against something larger."""
    ways = []
    for obj, other in (yield from scope.index.around(whole, within, island)).items():
        for axis, sign in ((0, 1), (0, -1), (1, 1), (1, -1), (2, 1)) if other.span > 1.5 * whole.span else ():
            if (distance := (yield from contact.travel(whole, other, axis, sign))) <= within:
                ways.append((distance, axis, sign, obj))
    return min(ways, key=lambda way: way[0], default=None)


def _over_nothing(
    scope: Scope, island: dict[Object, Shape], whole: Shape, movers: list[Object]
) -> PlainSteps[Finding | None]:
    index, reach = scope.index, scope.reach(whole)
    if whole.low[2] < -reach:
        column = yield from index.within_in_steps(whole.center, np.append(whole.center[:2], math.inf), island)
        for obj, bed in column.items():
            lift = (yield from contact.clearance(whole, bed)) if placement.is_bed(bed, whole) else -math.inf
            if lift > 0 and not scope.is_room(obj, bed):
                return Finding(movers[0], "sinks", obj, lift, scope.move(movers, UP * lift), movers)
        return None
    standing = (index.objects[number] for number in np.flatnonzero(np.abs(index.low[:, 2]) <= reach).tolist())
    if scope.automatic or not any(index.is_solid(obj) for obj in standing):
        return None
    height = float(whole.low[2])
    doubt = yield from doubts.about_floating(scope, island, whole, None, height)
    return Finding(movers[0], "floats", None, height, _drop(movers), movers, doubt)


def _drop(movers: list[Object]) -> JsonObject:
    if len(movers) == 1:
        return {"action": "drop", "targetName": movers[0].name}
    return {"action": "drop", "targetNames": [obj.name for obj in movers], "together": True}
