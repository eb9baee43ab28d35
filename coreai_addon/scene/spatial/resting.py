"""What rests on what."""

import math
from collections.abc import Collection, Sequence

import numpy as np
from bpy.types import Object

from ..core.view import SceneView
from ..objects.hierarchy import ancestors
from . import contact
from .scene_index import SceneIndex
from .shapes import Shape

# In metres: a gap that still looks like contact.
CONTACT = 0.02


def whole_thing(obj: Object, apart_from: Collection[Object] = ()) -> Object:
    """The highest of its ancestors that is not among `apart_from`, or itself."""
    return [obj, *(parent for parent in ancestors(obj) if parent not in apart_from)][-1]


def riders(view: SceneView, index: SceneIndex, objects: Sequence[Object]) -> list[Object]:
    """The things that stand on `objects`, or in them, and what stands on those."""
    reach = CONTACT * index.metre
    shared = {parent for obj in objects for parent in ancestors(obj)}
    moving = {part for obj in objects for part in view.relations.family(obj)}
    carriers = list(objects)
    for carrier in carriers:
        base = index.whole(carrier)
        for thing in dict.fromkeys(whole_thing(near, shared) for near in index.around(base, reach, moving)):
            if thing not in moving and _stands_on(index.whole(thing), base, reach):
                carriers.append(thing)
                moving.update(view.relations.family(thing))
    return carriers[len(objects) :]


def bearer(index: SceneIndex, shape: Shape, without: Collection[Object]) -> tuple[Object | None, float]:
    """The object that `shape` would land on, and how far it would fall. None and infinity without one."""
    best: tuple[Object | None, float] = None, math.inf
    for obj, other in sorted(index.under(shape, without).items(), key=lambda item: -item[1].high[2]):
        if shape.low[2] - other.high[2] >= best[1]:
            break
        is_lower = other.low[2] <= shape.low[2] + shape.noise
        if is_lower and (distance := contact.travel(shape, other)) < best[1]:
            best = obj, distance
    return best


def _stands_on(upper: Shape, base: Shape, reach: float) -> bool:
    is_over = np.all((base.low <= upper.center)[:2] & (upper.center <= base.high)[:2])
    return bool(is_over and upper.low[2] > base.low[2] and contact.travel(upper, base) <= reach)
