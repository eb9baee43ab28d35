"""The ground, and free spots on it."""

import itertools
import math
from collections.abc import Collection

import numpy as np
from bpy.types import Object

from ...agent.steps import PlainSteps, any_in_steps, each_in_steps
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


def rise(index: SceneIndex, shape: Shape, without: Collection[Object]) -> PlainSteps[float | None]:
    """The move that stands `shape` on the ground, or None where there is no ground under its middle.

    Of several floors it takes the one nearest to its foot.
    """
    middle = shape.center[:2]
    column = yield from index.within_in_steps(np.append(middle, -np.inf), np.append(middle, np.inf), without)
    grounds = [other for other in column.values() if is_ground(other.size, index.metre)]
    layers = yield from each_in_steps(contact.layers(other, *middle) for other in grounds)
    hits = [hit for each in layers for hit in each if hit.facing > 0]
    if not hits:
        return None
    return min((hit.height - float(shape.low[2]) for hit in hits), key=abs)


def height(index: SceneIndex, x: float, y: float, floor: Object | None = None) -> PlainSteps[float]:
    """The top of `floor` at that place, or else of any ground. Where there is none, 0."""
    if floor:
        grounds = [(yield from index.own_in_steps(floor)) or (yield from index.whole_in_steps(floor))]
    else:
        column = yield from index.within_in_steps(np.array((x, y, -np.inf)), np.array((x, y, np.inf)))
        grounds = [each for each in column.values() if is_ground(each.size, index.metre)]
    hits = yield from each_in_steps(contact.top(shape, x, y) for shape in grounds)
    return max((hit.height for hit in hits if hit), default=0)


def free_spot(index: SceneIndex, shape: Shape, near: Array, without: Collection[Object]) -> PlainSteps[Array]:
    """The move that stands `shape` on the ground as close to `near` as it is clear of everything."""
    start = near - np.append(shape.center[:2], shape.low[2])
    pitch = np.maximum(shape.size[:2] / 2, index.metre / 4) + _GAP * index.metre
    cells = itertools.product(range(-_RINGS, _RINGS + 1), repeat=2)
    # Sideways first, so that nothing hides behind another in the front view.
    for cell in sorted(cells, key=lambda cell: (math.hypot(cell[0], 1.5 * cell[1]), -cell[0])):
        offset: Array = start + np.append(pitch * cell, 0)
        offset += UP * ((yield from rise(index, shape.moved(offset), without)) or 0)
        moved = shape.moved(offset)
        around = yield from index.around(moved, 0, without)
        others = (other for other in around.values() if not is_ground(other.size, index.metre))
        if not (yield from any_in_steps(contact.collides(moved, other) for other in others)):
            return offset
        yield None
    return np.array(start + UP * ((yield from rise(index, shape.moved(start), without)) or 0))
