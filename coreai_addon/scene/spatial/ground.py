"""The ground, and free spots on it."""

import itertools
import math
from collections.abc import Collection

import numpy as np
from bpy.types import Object

from . import contact
from .scene_index import SceneIndex
from .shapes import UP, Array, Shape

# In metres: the shorter side of the smallest floor, and the room that a new thing keeps from others.
_LEAST_SIDE = 3
_GAP = 0.2
_RINGS = 8


def is_ground(size: Array, metre: float) -> bool:
    """Whether a box of this size is that of a floor or a terrain."""
    side = size[:2].min()
    return bool(side >= _LEAST_SIDE * metre * 0.999 and size[2] <= side / 3)


def rise(index: SceneIndex, shape: Shape, without: Collection[Object]) -> float | None:
    """The move that stands `shape` on the ground, or None where there is no ground under its middle.

    Of several floors it takes the one nearest to its foot.
    """
    middle = shape.center[:2]
    column = index.within(np.append(middle, -np.inf), np.append(middle, np.inf), without).values()
    grounds = [other for other in column if is_ground(other.size, index.metre)]
    hits = [hit for other in grounds for hit in contact.layers(other, *middle) if hit.facing > 0]
    if not hits:
        return None
    return min((hit.height - float(shape.low[2]) for hit in hits), key=abs)


def height(index: SceneIndex, x: float, y: float, floor: Object | None = None) -> float:
    """The top of `floor` at that place, or else of any ground. Where there is none, 0."""
    column = index.within(np.array((x, y, -np.inf)), np.array((x, y, np.inf))).values()
    grounds = (
        [index.own(floor) or index.whole(floor)]
        if floor
        else [each for each in column if is_ground(each.size, index.metre)]
    )
    return max((hit.height for shape in grounds if (hit := contact.top(shape, x, y))), default=0)


def free_spot(index: SceneIndex, shape: Shape, near: Array, without: Collection[Object]) -> Array:
    """The move that stands `shape` on the ground as close to `near` as it is clear of everything."""
    start = near - np.append(shape.center[:2], shape.low[2])
    pitch = np.maximum(shape.size[:2] / 2, index.metre / 4) + _GAP * index.metre
    cells = itertools.product(range(-_RINGS, _RINGS + 1), repeat=2)
    # Sideways first, so that nothing hides behind another in the front view.
    for cell in sorted(cells, key=lambda cell: (math.hypot(cell[0], 1.5 * cell[1]), -cell[0])):
        offset: Array = start + np.append(pitch * cell, 0)
        offset += UP * (rise(index, shape.moved(offset), without) or 0)
        moved = shape.moved(offset)
        others = index.around(moved, 0, without).values()
        if not any(_is_in_the_way(other, moved, index.metre) for other in others):
            return offset
    return np.array(start + UP * (rise(index, shape.moved(start), without) or 0))


def _is_in_the_way(other: Shape, shape: Shape, metre: float) -> bool:
    return not is_ground(other.size, metre) and contact.collides(shape, other)
