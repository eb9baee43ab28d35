"""Where shapes meet."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from .shapes import UP, Array, Shape

# Past these counts a mesh is so fine that the rest would change the answer by a hair.
_MOST_RAYS = 4000
_MOST_EDGES = 300
_MOST_LAYERS = 32


@dataclass(frozen=True, slots=True)
class Hit:
    height: float
    # The upward part of the face's normal: 1 on a floor, -1 on a ceiling.
    facing: float


def layers(shape: Shape, x: float, y: float) -> Iterator[Hit]:
    """The surfaces on a vertical line, from the top down."""
    height = shape.high[2] + 10 * shape.noise
    for _ in range(_MOST_LAYERS):
        point, normal, _, _ = shape.tree.ray_cast((x, y, height), (0, 0, -1))
        if point is None:
            return
        yield Hit(point.z, normal.z)
        height = min(point.z, height) - 2 * shape.noise


def top(shape: Shape, x: float, y: float) -> Hit | None:
    return next(layers(shape, x, y), None)


def travel(mover: Shape, fixed: Shape, axis: int = 2, sign: int = -1) -> float:
    """How far `mover` can go along an axis until it meets `fixed`. Infinite if it never does."""
    across = [other for other in range(3) if other != axis]
    slack = 2 * mover.noise + 1e-6 * fixed.span
    low, high = np.maximum(mover.low, fixed.low), np.minimum(mover.high, fixed.high)
    if not len(fixed.triangles) or (low[across] > high[across]).any():
        return math.inf
    low[axis], high[axis] = -math.inf, math.inf
    if (in_line := fixed.patch(low - slack, high + slack)) is None:
        return math.inf
    fixed = in_line
    # Narrowed, so that it slides past what it only grazes, and lands on what is exactly as wide.
    margins = np.full(3, slack)
    margins[axis] = 0
    mover = mover.shrunk(margins)
    low, high = low[across] - slack, high[across] + slack
    best = _cast(mover, fixed, axis, sign, (low, high), slack, math.inf)
    if best > _least_travel(mover, fixed, axis, sign) + slack and len(mover.triangles):
        best = _cast(fixed, mover, axis, -sign, (low, high), slack, best)
        best = min(best, _edge_travel(mover, fixed, axis, sign, (low, high), slack))
    return best


def clearance(mover: Shape, fixed: Shape, axis: int = 2, sign: int = 1) -> float:
    """The move along an axis that leaves `mover` just beyond all of `fixed`. Minus infinity if it misses."""
    clear = -_least_travel(mover, fixed, axis, sign=-sign)
    return clear - travel(mover.moved(np.eye(3)[axis] * sign * clear), fixed, axis, -sign)


def fall(mover: Shape, others: Iterable[Shape]) -> float:
    best = math.inf
    for other in sorted(others, key=lambda other: -other.high[2]):
        if mover.low[2] - other.high[2] >= best:
            break
        best = min(best, travel(mover, other))
    return best


def boxes_meet(a: Shape, b: Shape, margin: float = 0) -> bool:
    return bool((np.maximum(a.low - b.high, b.low - a.high) <= margin).all())


def crosses(a: Shape, b: Shape) -> bool:
    """Whether their surfaces pass through each other, rather than only touch."""
    slack = 10 * a.noise + 1e-6 * b.span
    if not (len(a.triangles) and len(b.triangles) and boxes_meet(a, b, -slack)):
        return False
    # Scaling alone would push a hollow's faces outwards, and insetting alone trusts the normals.
    return bool(b.tree.overlap(a.shrunk(slack).tree) and b.tree.overlap(a.inset(slack).tree))


def encloses(outer: Shape, inner: Shape) -> bool:
    """Whether `inner` is in the solid of `outer`, given that their surfaces do not cross."""
    slack = 10 * outer.noise
    if (inner.low < outer.low - slack).any() or (inner.high > outer.high + slack).any():
        return False
    point = (inner.points[0] * 0.99 + inner.center * 0.01).tolist()
    for direction in (UP, -UP, *np.eye(3)[:2]):
        normal = outer.tree.ray_cast(point, direction.tolist())[1]
        if normal is None or np.dot(normal, direction) <= 0:
            return False
    return True


def collides(a: Shape, b: Shape) -> bool:
    return boxes_meet(a, b, -a.noise) and (crosses(a, b) or encloses(b, a) or encloses(a, b))


def touches(a: Shape, b: Shape, within: float) -> bool:
    """Whether they are that near each other, or overlap. The cheapest proofs come first."""
    small, large = (a, b) if a.span <= b.span else (b, a)
    if not boxes_meet(a, b, within):
        return False
    if large.is_block and (small.is_block or covers(large, small)):
        return True
    lowest = small.points[small.points[:, 2].argmin()].tolist()
    if large.tree.find_nearest(lowest, within)[0] is not None:
        return True
    is_far = large.tree.find_nearest(small.center.tolist(), small.span / 2 + within)[0] is None
    near = None if is_far else large.patch(small.low - within, small.high + within)
    return bool(near and _surfaces_touch(small, near, within)) or encloses(large, small)


def _surfaces_touch(a: Shape, b: Shape, within: float) -> bool:
    if b.tree.overlap(a.tree) or _comes_near(a, b, within) or _comes_near(b, a, within):
        return True
    axis = int(np.maximum(a.low - b.high, b.low - a.high).argmax())
    return travel(a, b, axis, 1 if b.center[axis] > a.center[axis] else -1) <= within


def covers(large: Shape, small: Shape) -> bool:
    """Whether the box of `small` lies within that of `large`, seen from above."""
    return bool((np.minimum(small.low - large.low, large.high - small.high)[:2] >= -large.noise).all())


def _comes_near(a: Shape, b: Shape, within: float) -> bool:
    near = a.points[((a.points >= b.low - within) & (a.points <= b.high + within)).all(axis=1)]
    return any(b.tree.find_nearest(point, within)[0] is not None for point in _thinned(near).tolist())


def _thinned(points: Array) -> Array:
    return points[:: len(points) // _MOST_RAYS + 1]


def _least_travel(mover: Shape, fixed: Shape, axis: int, sign: int) -> float:
    return float(fixed.low[axis] - mover.high[axis] if sign > 0 else mover.low[axis] - fixed.high[axis])


def _cast(
    source: Shape, target: Shape, axis: int, sign: int, window: tuple[Array, Array], slack: float, best: float
) -> float:
    """The shortest way from a point of `source` to a face of `target`, if that is under `best`."""
    flat = np.delete(source.points, axis, 1)
    points = source.points[((flat >= window[0]) & (flat <= window[1])).all(axis=1)]
    points = _thinned(points[np.argsort(-sign * points[:, axis])])
    direction = np.eye(3)[axis] * sign
    nearest = (target.low if sign > 0 else target.high)[axis]
    bounds, ray = (sign * (nearest - points[:, axis])).tolist(), direction.tolist()
    for origin, least in zip((points - direction * slack).tolist(), bounds, strict=True):
        if least >= best - slack / 4:
            break
        if (distance := target.tree.ray_cast(origin, ray)[3]) is not None:
            best = min(best, distance - slack)
    return best


def _edge_travel(
    mover: Shape, fixed: Shape, axis: int, sign: int, window: tuple[Array, Array], slack: float
) -> float:
    """Crossed planks meet edge to edge, with no corner over a face."""
    (p, r), (q, s) = _long_edges(mover, axis, window), _long_edges(fixed, axis, window)
    p, r = p[:, None], r[:, None]
    apart = q - p
    with np.errstate(divide="ignore", invalid="ignore"):
        turn = r[..., 0] * s[..., 1] - r[..., 1] * s[..., 0]
        t = (apart[..., 0] * s[..., 1] - apart[..., 1] * s[..., 0]) / turn
        u = (apart[..., 0] * r[..., 1] - apart[..., 1] * r[..., 0]) / turn
        ways = sign * (apart[..., 2] + u * s[..., 2] - t * r[..., 2])
    return float(ways[(t >= 0) & (t <= 1) & (u >= 0) & (u <= 1) & (ways >= -slack)].min(initial=math.inf))


def _long_edges(shape: Shape, axis: int, window: tuple[Array, Array]) -> tuple[Array, Array]:
    """The starts and extents of the longest edges in the window, with `axis` last."""
    points = shape.points[:, [*(other for other in range(3) if other != axis), axis]]
    before, after = points[:, :2] < window[0], points[:, :2] > window[1]
    outside = np.concatenate([before, after], axis=1) @ (1, 2, 4, 8)
    edges = shape.edges[(outside[shape.edges[:, 0]] & outside[shape.edges[:, 1]]) == 0]
    starts, extents = points[edges[:, 0]], points[edges[:, 1]] - points[edges[:, 0]]
    longest = np.argsort(-np.hypot(extents[:, 0], extents[:, 1]))[:_MOST_EDGES]
    return starts[longest], extents[longest]
