"""Objects that are in exactly the same place, where they hide each other and flicker."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from bpy.types import Object

from ...agent.jsondata import JsonObject
from ...agent.steps import empty_in_steps
from ..spatial import contact
from ..spatial.placement import Z_FIGHT_GAP
from ..spatial.shapes import UP, Shape
from .findings import Finding, Scope


def find(scope: Scope) -> Iterator[Finding | None]:
    index = scope.index
    boxes = np.hstack((index.low, index.high)) / scope.edit.space.metre
    alike = defaultdict(list)
    for obj, box in zip(index.objects, boxes.round(3) + 0.0, strict=True):
        alike[box.tobytes()].append(obj)
        yield None
    for objects in alike.values():
        yield None
        if len(objects) > 1 and any(obj in scope.parts for obj in objects):
            # The oldest stays, unless it is the one being checked.
            solid = [obj for obj in objects if index.is_solid(obj)]
            first, *rest = sorted(solid, key=lambda obj: (obj in scope.parts, obj.session_uid))
            yield from (_double(scope, obj, first) for obj in rest if obj in scope.parts)
    yield from empty_in_steps(alike)
    thin = (index.high - index.low)[:, 2] < 1e-5 * scope.edit.space.metre
    yield from (_film(scope, obj) if thin[number] else None for obj, number in scope.parts.items())


def _double(scope: Scope, obj: Object, first: Object) -> Finding | None:
    own, other = scope.index.own(obj), scope.index.own(first)
    if obj in scope.settled or not (own and other and _are_same(own, other)):
        return None
    if scope.root(obj) == scope.root(first):
        if scope.edit.relations.children(obj):
            return None
        return Finding(obj, "coincides", first, 0, {"action": "destroy", "targetName": obj.name}, [obj])
    obj, first = scope.root(obj), scope.root(first)
    mend: JsonObject = {
        "action": "place",
        "targetName": obj.name,
        "relation": "beside",
        "reference": first.name,
    }
    return Finding(obj, "coincides", first, 0, mend, [obj])


def _are_same(a: Shape, b: Shape) -> bool:
    if a.points.shape != b.points.shape:
        return False
    # Sorted along a skew line, since the order of the vertices says nothing.
    first, second = (np.sort(shape.points @ (0.31, 0.53, 0.79)) for shape in (a, b))
    return bool(np.abs(first - second).max() <= a.span / 1000)


def _film(scope: Scope, obj: Object) -> Finding | None:
    """A flat thing that lies in the very surface of another."""
    if obj in scope.settled or not (shape := scope.index.own(obj)):
        return None
    slack = Z_FIGHT_GAP * scope.edit.space.metre / 10
    for found, other in scope.index.within(shape.center - 2 * slack, shape.center + 2 * slack, [obj]).items():
        hit = contact.top(other, *shape.center[:2]) if other.span > shape.span else None
        if hit and abs(hit.height - shape.low[2]) < slack and abs(hit.facing) > 0.9999:
            return Finding(obj, "coincides", found, 0, scope.move([obj], UP * slack * 10), [obj])
    return None
