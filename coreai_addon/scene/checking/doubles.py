"""Objects that are in exactly the same place, where they hide each other and flicker."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from bpy.types import Object

from ...agent.jsondata import JsonObject
from ...agent.steps import PlainSteps, empty_in_steps
from ..spatial import contact, long_arrays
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
            for obj in filter(scope.parts.__contains__, rest):
                yield (yield from _double(scope, obj, first))
    yield from empty_in_steps(alike)
    thin = (index.high - index.low)[:, 2] < 1e-5 * scope.edit.space.metre
    for obj, number in scope.parts.items():
        yield (yield from _film(scope, obj)) if thin[number] else None


def _double(scope: Scope, obj: Object, first: Object) -> PlainSteps[Finding | None]:
    own, other = (yield from scope.index.own_in_steps(obj)), (yield from scope.index.own_in_steps(first))
    if obj in scope.settled or not (own and other and (yield from _are_same(own, other))):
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


def _are_same(a: Shape, b: Shape) -> PlainSteps[bool]:
    if a.points.shape != b.points.shape:
        return False
    # Sorted along a skew line, since the order of the vertices says nothing.
    first, second = (shape.points @ (0.31, 0.53, 0.79) for shape in (a, b))
    first = first[(yield from long_arrays.argsort(first))]
    second = second[(yield from long_arrays.argsort(second))]
    return bool(np.abs(first - second).max() <= a.span / 1000)


def _film(scope: Scope, obj: Object) -> PlainSteps[Finding | None]:
    """A flat thing that lies in the very surface of another."""
    if obj in scope.settled or not (shape := (yield from scope.index.own_in_steps(obj))):
        return None
    slack = Z_FIGHT_GAP * scope.edit.space.metre / 10
    near = yield from scope.index.within_in_steps(shape.center - 2 * slack, shape.center + 2 * slack, [obj])
    for found, other in near.items():
        hit = (yield from contact.top(other, *shape.center[:2])) if other.span > shape.span else None
        if hit and abs(hit.height - shape.low[2]) < slack and abs(hit.facing) > 0.9999:
            return Finding(obj, "coincides", found, 0, scope.move([obj], UP * slack * 10), [obj])
    return None
