"""Where shapes meet. All that reads their faces works in steps, since a mesh may be of any size."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...agent.steps import PlainSteps
from . import long_arrays
from .shapes import UP, Array, Shape

# Past these counts a mesh is so fine that the rest would change the answer by a hair.
_MOST_RAYS = 4000
_MOST_EDGES = 300
_MOST_LAYERS = 32
_RAYS_A_STEP = 200


@dataclass(frozen=True, slots=True)
class Hit:
    height: float
    # The upward part of the face's normal: 1 on a floor, -1 on a ceiling.
    facing: float


def layers(shape: Shape, x: float, y: float, most: int = _MOST_LAYERS) -> PlainSteps[list[Hit]]:
    """The surfaces on a vertical line, from the top down."""
    near = yield from shape.near(np.array((x, y, -math.inf)), np.array((x, y, math.inf)))
    hits: list[Hit] = []
    height = shape.high[2] + 10 * shape.noise
    while near and len(hits) < most:
        point, normal, _, _ = near.tree.ray_cast((x, y, height), (0, 0, -1))
        if point is None:
            break
        hits.append(Hit(point.z, normal.z))
        height = min(point.z, height) - 2 * shape.noise
    return hits


def top(shape: Shape, x: float, y: float) -> PlainSteps[Hit | None]:
    return next(iter((yield from layers(shape, x, y, 1))), None)


def normal_met(shape: Shape, point: Array, direction: Array) -> PlainSteps[Any]:
    """The normal of the face that a ray along an axis meets, or None."""
    near = yield from shape.near(
        np.where(direction < 0, -math.inf, point), np.where(direction > 0, math.inf, point)
    )
    return near.tree.ray_cast(point.tolist(), direction.tolist())[1] if near else None


def travel(mover: Shape, fixed: Shape, axis: int = 2, sign: int = -1) -> PlainSteps[float]:
    """How far `mover` can go along an axis until it meets `fixed`. Infinite if it never does."""
    across = [other for other in range(3) if other != axis]
    slack = 2 * mover.noise + 1e-6 * fixed.span
    low, high = np.maximum(mover.low, fixed.low), np.minimum(mover.high, fixed.high)
    yield None
    if not len(fixed.triangles) or (low[across] > high[across]).any():
        return math.inf
    low[axis], high[axis] = -math.inf, math.inf
    window = low - slack, high + slack
    if (in_line := (yield from fixed.patch(*window))) is None:
        return math.inf
    fixed = in_line
    # Narrowed, so that it slides past what it only grazes, and lands on what is exactly as wide.
    margins = np.full(3, slack)
    margins[axis] = 0
    mover = yield from mover.shrunk(margins)
    best = yield from _cast(mover, fixed, axis, sign, window, slack, math.inf)
    if best > _least_travel(mover, fixed, axis, sign) + slack and len(mover.triangles):
        best = yield from _cast(fixed, mover, axis, -sign, window, slack, best)
        flat = window[0][across], window[1][across]
        best = min(best, (yield from _edge_travel(mover, fixed, axis, sign, flat, slack)))
    return best


def clearance(mover: Shape, fixed: Shape, axis: int = 2, sign: int = 1) -> PlainSteps[float]:
    """The move along an axis that leaves `mover` just beyond all of `fixed`. Minus infinity if it misses."""
    clear = -_least_travel(mover, fixed, axis, sign=-sign)
    yield None
    return clear - (yield from travel(mover.moved(np.eye(3)[axis] * sign * clear), fixed, axis, -sign))


def fall(mover: Shape, others: Iterable[Shape]) -> PlainSteps[float]:
    best = math.inf
    for other in sorted(others, key=lambda other: -other.high[2]):
        if mover.low[2] - other.high[2] >= best:
            break
        best = min(best, (yield from travel(mover, other)))
    return best


def boxes_meet(a: Shape, b: Shape, margin: float = 0) -> bool:
    return bool((np.maximum(a.low - b.high, b.low - a.high) <= margin).all())


def crossed_faces(a: Shape, b: Shape) -> PlainSteps[Shape | None]:
    """The triangles of `b` that those of `a` pass through or touch."""
    near, pairs = yield from _overlap(a, b)
    return (yield from near.part(np.array(sorted({face for face, _ in pairs})))) if pairs else None


def _overlap(a: Shape, b: Shape) -> PlainSteps[tuple[Shape, list[tuple[int, int]]]]:
    """`b` or a patch of it, and the pairs of one of its faces and one of `a` that meet."""
    if (theirs := (yield from b.near(a.low, a.high))) and (
        own := (yield from a.near(theirs.low, theirs.high))
    ):
        pairs = theirs.tree.overlap(own.tree)
        yield None
        return theirs, pairs
    return b, []


def crosses(a: Shape, b: Shape) -> PlainSteps[bool]:
    """Whether their surfaces pass through each other, rather than only touch."""
    slack = 10 * a.noise + 1e-6 * b.span
    if not (len(a.triangles) and len(b.triangles) and boxes_meet(a, b, -slack)):
        return False
    # Scaling alone would push a hollow's faces outwards, and insetting alone trusts the normals.
    for smaller in (a.shrunk, a.inset_in_steps):
        if not (yield from _overlap((yield from smaller(slack)), b))[1]:
            return False
    return True


def encloses(outer: Shape, inner: Shape) -> PlainSteps[bool]:
    """Whether `inner` is in the solid of `outer`, given that their surfaces do not cross."""
    slack = 10 * outer.noise
    if (inner.low < outer.low - slack).any() or (inner.high > outer.high + slack).any():
        return False
    point = inner.points[0] * 0.99 + inner.center * 0.01
    for direction in (UP, -UP, *np.eye(3)[:2]):
        normal = yield from normal_met(outer, point, direction)
        if normal is None or np.dot(normal, direction) <= 0:
            return False
    return True


def collides(a: Shape, b: Shape) -> PlainSteps[bool]:
    return boxes_meet(a, b, -a.noise) and (
        (yield from crosses(a, b)) or (yield from encloses(b, a)) or (yield from encloses(a, b))
    )


def touches(a: Shape, b: Shape, within: float) -> PlainSteps[bool]:
    """Whether they are that near each other, or overlap. The cheapest proofs come first."""
    small, large = (a, b) if a.span <= b.span else (b, a)
    if not boxes_meet(a, b, within):
        return False
    if large.is_block and (small.is_block or covers(large, small)):
        return True
    if (yield from is_near(large, small.points[small.points[:, 2].argmin(), None], within)):
        return True
    if (yield from is_near(large, small.center[None], small.span / 2 + within)):
        near = yield from large.patch(small.low - within, small.high + within)
        if near and (yield from _surfaces_touch(small, near, within)):
            return True
    return (yield from encloses(large, small))


def _surfaces_touch(a: Shape, b: Shape, within: float) -> PlainSteps[bool]:
    if (yield from _overlap(a, b))[1]:
        return True
    for one, other in ((a, b), (b, a)):
        points = yield from long_arrays.within(one.points, other.low - within, other.high + within)
        if len(points) and (yield from is_near(other, _thinned(points), within)):
            return True
    axis = int(np.maximum(a.low - b.high, b.low - a.high).argmax())
    return (yield from travel(a, b, axis, 1 if b.center[axis] > a.center[axis] else -1)) <= within


def covers(large: Shape, small: Shape) -> bool:
    """Whether the box of `small` lies within that of `large`, seen from above."""
    return bool((np.minimum(small.low - large.low, large.high - small.high)[:2] >= -large.noise).all())


def is_near(shape: Shape, points: Array, within: float) -> PlainSteps[bool]:
    """Whether any of `points` is that near its surface."""
    if near := (yield from shape.near(points.min(axis=0) - within, points.max(axis=0) + within)):
        for count, point in enumerate(points.tolist(), 1):
            if near.tree.find_nearest(point, within)[0] is not None:
                return True
            if count % _RAYS_A_STEP == 0:
                yield None
    return False


def _thinned(points: Array) -> Array:
    return points[:: len(points) // _MOST_RAYS + 1]


def _least_travel(mover: Shape, fixed: Shape, axis: int, sign: int) -> float:
    return float(fixed.low[axis] - mover.high[axis] if sign > 0 else mover.low[axis] - fixed.high[axis])


def _cast(
    source: Shape, target: Shape, axis: int, sign: int, window: tuple[Array, Array], slack: float, best: float
) -> PlainSteps[float]:
    """The shortest way from a point of `source` to a face of `target`, if that is under `best`."""
    points = yield from long_arrays.within(source.points, *window)
    points = points[_thinned((yield from long_arrays.argsort(-sign * points[:, axis])))]
    direction = np.eye(3)[axis] * sign
    nearest = (target.low if sign > 0 else target.high)[axis]
    bounds, ray = (sign * (nearest - points[:, axis])).tolist(), direction.tolist()
    if not bounds or bounds[0] >= best - slack / 4 or not (near := (yield from target.near(*window))):
        return best
    for count, (origin, least) in enumerate(
        zip((points - direction * slack).tolist(), bounds, strict=True), 1
    ):
        if least >= best - slack / 4:
            break
        if (distance := near.tree.ray_cast(origin, ray)[3]) is not None:
            best = min(best, distance - slack)
        if count % _RAYS_A_STEP == 0:
            yield None
    return best


def _edge_travel(
    mover: Shape, fixed: Shape, axis: int, sign: int, window: tuple[Array, Array], slack: float
) -> PlainSteps[float]:
    """Crossed planks meet edge to edge, with no corner over a face."""
    p, r = yield from _long_edges(mover, axis, window)
    q, s = yield from _long_edges(fixed, axis, window)
    p, r = p[:, None], r[:, None]
    apart = q - p
    with np.errstate(divide="ignore", invalid="ignore"):
        turn = r[..., 0] * s[..., 1] - r[..., 1] * s[..., 0]
        t = (apart[..., 0] * s[..., 1] - apart[..., 1] * s[..., 0]) / turn
        u = (apart[..., 0] * r[..., 1] - apart[..., 1] * r[..., 0]) / turn
        ways = sign * (apart[..., 2] + u * s[..., 2] - t * r[..., 2])
    return float(ways[(t >= 0) & (t <= 1) & (u >= 0) & (u <= 1) & (ways >= -slack)].min(initial=math.inf))


def _long_edges(shape: Shape, axis: int, window: tuple[Array, Array]) -> PlainSteps[tuple[Array, Array]]:
    """The starts and extents of the longest edges in the window, with `axis` last."""
    edges, axes = (yield from shape.edges()), [*(other for other in range(3) if other != axis), axis]
    starts, extents = np.empty((2, 0, 3))
    for rows in long_arrays.blocks(len(edges)):
        first, last = (shape.points.take(ends, axis=0)[:, axes] for ends in edges[rows].T)
        meets = (np.maximum(first, last)[:, :2] >= window[0]) & (np.minimum(first, last)[:, :2] <= window[1])
        inside = meets[:, 0] & meets[:, 1]
        starts, extents = np.vstack((starts, first[inside])), np.vstack((extents, (last - first)[inside]))
        longest = np.argsort(-np.hypot(extents[:, 0], extents[:, 1]))[:_MOST_EDGES]
        starts, extents = starts[longest], extents[longest]
        yield None
    return starts, extents
