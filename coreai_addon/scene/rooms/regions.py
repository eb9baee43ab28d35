"""Finds the floor that walls enclose, from level cuts through them."""

from collections import defaultdict
from typing import Any

import numpy as np
from mathutils import geometry

from ..spatial.shapes import Array
from . import outline
from .outline import Point

# In metres. Ends that are this close meet.
_WELD = 0.001


def cut(triangles: Array, height: float) -> Array:
    """The segments in which a level plane meets triangles, each of which is three points."""
    above = triangles[:, :, 2] > height
    starts, ends = triangles, np.roll(triangles, -1, axis=1)
    crossed = above != np.roll(above, -1, axis=1)
    a, b = starts[crossed], ends[crossed]
    points: Array = a + (b - a) * ((height - a[:, 2]) / (b[:, 2] - a[:, 2]))[:, None]
    return points[:, :2].reshape(-1, 2, 2)


def rim(triangles: Array) -> Array:
    """The edges that only one of these level triangles has."""
    edges = triangles[:, [0, 1, 1, 2, 2, 0], :2].reshape(-1, 2, 2)
    _, ends = np.unique(edges.reshape(-1, 2).round(4) + 0.0, axis=0, return_inverse=True)
    _, first, counts = np.unique(
        np.sort(ends.reshape(-1, 2), axis=1), axis=0, return_index=True, return_counts=True
    )
    single: Array = edges[first[counts == 1]]
    return single


def enclosed(segments: Array) -> list[tuple[list[Point], Point]]:
    """The outline of each area that the segments enclose, and a point within it. The largest is first."""
    numbers = [(number, number + 1) for number in range(0, 2 * len(segments), 2)]
    triangulate: Any = geometry.delaunay_2d_cdt
    points, edges, faces, _, sources, _ = triangulate(segments.reshape(-1, 2).tolist(), numbers, [], 0, _WELD)
    points = [(point.x, point.y) for point in points]
    fixed = {frozenset(edge) for edge, source in zip(edges, sources, strict=True) if source}
    sides = [[(a, b), (b, c), (c, a)] for a, b, c in faces]
    owner = {side: number for number, own in enumerate(sides) for side in own}
    sizes = [outline.area([points[corner] for corner in face]) for face in faces]
    left, found = set(range(len(faces))), []
    while left:
        members, border, leaks = [left.pop()], defaultdict(list), False
        for member in members:
            for a, b in sides[member]:
                if frozenset((a, b)) in fixed:
                    border[a].append(b)
                elif (beyond := owner.get((b, a))) is None:
                    leaks = True
                elif beyond in left:
                    left.remove(beyond)
                    members.append(beyond)
        if not leaks and border:
            x, y = np.mean([points[corner] for corner in faces[max(members, key=sizes.__getitem__)]], axis=0)
            loop = max(_loops(border, points), key=outline.area)
            found.append((sum(sizes[member] for member in members), loop, (float(x), float(y))))
    return [(loop, inside) for _, loop, inside in sorted(found, reverse=True)]


def _loops(border: dict[int, list[int]], points: list[Point]) -> list[list[Point]]:
    loops = []
    for start in list(border):
        loop, corner = [], start
        while border[corner]:
            loop.append(points[corner])
            corner = border[corner].pop()
        if loop:
            loops.append(loop)
    return loops
