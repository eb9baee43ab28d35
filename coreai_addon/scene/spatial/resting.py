"""What rests on what."""

import math
from collections.abc import Collection, Sequence

import numpy as np
from bpy.types import Object

from ...agent.steps import PlainSteps
from ..core.view import SceneView
from ..objects.hierarchy import ancestors
from . import contact, shapes
from .scene_index import SceneIndex
from .shapes import Shape

# In metres: a gap that still looks like contact.
CONTACT = 0.02


def whole_thing(obj: Object, apart_from: Collection[Object] = ()) -> Object:
    """The highest of its ancestors that is not among `apart_from`, or itself."""
    return [obj, *(parent for parent in ancestors(obj) if parent not in apart_from)][-1]


def riders(view: SceneView, index: SceneIndex, objects: Sequence[Object]) -> PlainSteps[list[Object]]:
    """The things that stand on `objects`, or in them, and what stands on those."""
    reach = CONTACT * index.metre
    shared = {parent for obj in objects for parent in ancestors(obj)}
    moving = {part for obj in objects for part in view.relations.family(obj)}
    carriers = list(objects)
    for carrier in carriers:
        yield None
        base = yield from index.whole_in_steps(carrier)
        around = yield from index.around(base, reach, moving)
        for thing in dict.fromkeys(whole_thing(near, shared) for near in around):
            if thing not in moving and (yield from _stands_on((yield from index.parts(thing)), base, reach)):
                carriers.append(thing)
                moving.update(view.relations.family(thing))
    return carriers[len(objects) :]


def loads(
    view: SceneView, index: SceneIndex, objects: Sequence[Object]
) -> PlainSteps[dict[Object, list[Object]]]:
    """The riders of each by itself."""
    found = {}
    for obj in objects:
        found[obj] = yield from riders(view, index, [obj])
    return found


def bearer(
    index: SceneIndex, shape: Shape, without: Collection[Object]
) -> PlainSteps[tuple[Object | None, float]]:
    """The object that `shape` would land on, and how far it would fall. None and infinity without one."""
    under = yield from index.under(shape, without)
    best: tuple[Object | None, float] = None, math.inf
    for obj, other in sorted(under.items(), key=lambda item: -item[1].high[2]):
        if shape.low[2] - other.high[2] >= best[1]:
            break
        is_lower = other.low[2] <= shape.low[2] + shape.noise
        if is_lower and (distance := (yield from contact.travel(shape, other))) < best[1]:
            best = obj, distance
    return best


def _stands_on(parts: list[Shape], base: Shape, reach: float) -> PlainSteps[bool]:
    box = shapes.box_around(parts)
    is_over = np.all((base.low <= box.center)[:2] & (box.center <= base.high)[:2])
    if not (is_over and box.low[2] > base.low[2]):
        return False
    return (yield from contact.travel((yield from shapes.merge_in_steps(parts)), base)) <= reach
