"""Works through a long array in blocks, each of which takes a few milliseconds at most."""

from typing import Any

import numpy as np

from ...agent.steps import PlainSteps
from .box_index import Array

ROWS = 10_000


def blocks(count: int, size: int = ROWS) -> list[slice]:
    return [slice(first, first + size) for first in range(0, count, size)]


def argsort(keys: Array) -> PlainSteps[Array]:
    if len(keys) <= ROWS:
        return np.argsort(keys)
    order, size = np.arange(len(keys)), ROWS
    # NumPy's stable sort only has to merge the runs that are in order already.
    while size < 2 * len(keys):
        for rows in blocks(len(keys), size):
            order[rows] = order[rows][keys[order[rows]].argsort(kind="stable")]
            yield None
        size *= 2
    return order


def renumbered(triangles: Array, count: int) -> PlainSteps[tuple[Array, Array]]:
    """Of `count` points, those that `triangles` use, in order, and the triangles as numbered among those."""
    if len(triangles) <= ROWS // 4:
        used, numbers = np.unique(triangles, return_inverse=True)
        return used, numbers.reshape(-1, 3)
    is_used, numbers = np.zeros(count, bool), np.empty(triangles.shape, np.int32)
    for rows in blocks(len(triangles)):
        is_used[triangles[rows]] = True
        yield None
    places = np.cumsum(is_used, dtype=np.int32) - 1
    for rows in blocks(len(triangles)):
        yield None
        numbers[rows] = places[triangles[rows]]
    return np.flatnonzero(is_used), numbers


def take(array: Array, places: Array) -> PlainSteps[Array]:
    """`array[places]`."""
    if len(places) <= ROWS:
        return array.take(places, axis=0)
    taken = np.empty(places.shape + array.shape[1:], array.dtype)
    for rows in blocks(len(places)):
        taken[rows] = array.take(places[rows], axis=0)
        yield None
    return taken


def within(points: Array, low: Array, high: Array) -> PlainSteps[Array]:
    """Those of `points` that lie in a box."""
    found = [points[:0]]
    for rows in blocks(len(points)):
        found.append(points[rows][((points[rows] >= low) & (points[rows] <= high)).all(axis=1)])
        if len(points) > ROWS:
            yield None
    return np.concatenate(found)


def listed(array: Array) -> PlainSteps[list[Any]]:
    """Its rows as Python's own numbers. The garbage collector passes over tuples, unlike lists."""
    rows: list[Any] = []
    for block in blocks(len(array), ROWS // 2):
        rows += zip(*array[block].T.tolist(), strict=True)
        if len(array) > ROWS // 10:
            yield None
    return rows
