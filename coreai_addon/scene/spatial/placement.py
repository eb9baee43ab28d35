"""Works out the move that puts one shape on, in or next to another."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import numpy as np

from . import contact
from .shapes import UP, Array, Shape

# Says whether the mover would be clear of other objects after a move.
IsFree = Callable[[Array], bool]
# Each side as an axis and a direction, as the front view shows them.
SIDES = {"right_of": (0, 1), "left_of": (0, -1), "in_front_of": (1, -1), "behind": (1, 1)}
# In metres. A flat thing that lies in the very plane of its support would flicker.
Z_FIGHT_GAP = 0.001
_GRID = 21
_MOST_TRIES = 120


def on(mover: Shape, base: Shape, is_free: IsFree, taken: tuple[Array, Array] | None = None) -> Array:
    """Where it is, if it is over `base` already. Otherwise the free spot nearest the middle of its top.

    `taken` has the low and high corners of what is on `base`. Spots clear of those are tried first.
    """

    def landing(spot: Array) -> Array:
        offset = np.append(spot - mover.center[:2], 0)
        lift = contact.clearance(mover.moved(offset), base)
        lifted: Array = offset + UP * (lift if math.isfinite(lift) else base.high[2] - mover.low[2])
        return lifted

    def is_seated(offset: Array) -> bool:
        """Not so where it has caught on a backrest or a rim."""
        under = contact.top(base, *(mover.center + offset)[:2])
        slope = math.sqrt(max(1 - under.facing**2, 0)) / max(abs(under.facing), 0.3) if under else 0
        allowed = (slope + 0.1) * math.hypot(*mover.size[:2]) / 2 + 10 * base.noise
        return under is not None and mover.low[2] + offset[2] - under.height <= allowed

    def spots() -> Iterator[Array]:
        if contact.covers(base, mover):
            yield mover.center[:2]
            yield from _around(mover, base)
        yield from _top_spots(mover, base, taken)

    seated = (offset for offset in map(landing, islice(spots(), _MOST_TRIES)) if is_seated(offset))
    found = _first_free(seated, is_free)
    return landing(base.center[:2]) if found is None else found


def inside(mover: Shape, container: Shape, is_free: IsFree) -> Array | None:
    """None if there is no room for it."""
    here = [mover.center[:2]] if contact.covers(container, mover) else []
    spots = [*here, container.center[:2], *_nearest_first(_grid(container, 9), container.center[:2])]
    rests = (_rest_inside(mover, container, spot) for spot in spots)
    return _first_free((offset for offset in rests if offset is not None), is_free)


def next_to(
    mover: Shape, other: Shape, sides: Iterable[str], gap: float, grounds: list[Shape], is_free: IsFree
) -> Array:
    """On the first free one of `sides`, standing on `grounds` or else level with the foot of `other`.

    With no gap, what is off the ground and within that face goes straight to it, as a picture is hung.
    """

    def offsets() -> Iterator[Array]:
        for shift in (0, 1, -1, 2, -2):
            for axis, sign in (SIDES[side] for side in sides):
                offset = np.append((other.center - mover.center)[:2], other.low[2] - mover.low[2])
                offset[axis] += sign * ((other.size[axis] + mover.size[axis]) / 2 + gap)
                hung = gap == 0 and _hangs(mover, other, 1 - axis, grounds)
                if hung:
                    offset[[1 - axis, 2]] = 0
                offset[1 - axis] += shift * (mover.size[1 - axis] + gap)
                yield offset if hung else offset + UP * _step(mover.moved(offset), other, grounds)

    found = _first_free(offsets(), is_free)
    assert found is not None
    return found


def nearest_sides(mover: Shape, other: Shape) -> list[str]:
    away = (mover.center - other.center) / (mover.size + other.size + 1e-9)
    return sorted(SIDES, key=lambda side: -round(away[SIDES[side][0]] * SIDES[side][1], 3))


def above(mover: Shape, other: Shape, gap: float) -> Array:
    return np.append((other.center - mover.center)[:2], other.high[2] + gap - mover.low[2])


def settle(mover: Shape, others: list[Shape]) -> float | None:
    """The rise that leaves it resting: out of what it is sunk in, or down to what is below."""
    beds = [other for other in others if is_bed(other, mover) and contact.crosses(mover, other)]
    lifts = [lift for bed in beds if 0 < (lift := contact.clearance(mover, bed)) <= 2 * mover.span]
    if lifts:
        return max(lifts)
    distance = contact.fall(mover, others)
    if math.isfinite(distance):
        return -distance
    # Buried whole, under the ground.
    lifts = [contact.clearance(mover, other) for other in others if is_bed(other, mover)]
    return min((lift for lift in lifts if math.isfinite(lift)), default=None)


def is_bed(large: Shape, small: Shape) -> bool:
    """Whether `large` spreads under the middle of `small`, as ground or a table does."""
    middle = small.center[:2]
    wider = (large.size[:2] >= small.size[:2] * 0.999).all() and large.size[:2].sum() > 1.2 * small.size[
        :2
    ].sum()
    return bool(wider and (large.low[:2] <= middle).all() and (middle <= large.high[:2]).all())


def _first_free(offsets: Iterable[Array], is_free: IsFree) -> Array | None:
    """Or the very first, where none is free."""
    first = None
    for offset in offsets:
        if is_free(offset):
            return offset
        first = offset if first is None else first
    return first


def _hangs(mover: Shape, other: Shape, along: int, grounds: list[Shape]) -> bool:
    slack = 10 * other.noise
    within = (np.minimum(mover.low - other.low, other.high - mover.high)[[along, 2]] >= -slack).all()
    return bool(within and min(mover.low[2] - other.low[2], contact.fall(mover, grounds)) > slack)


def _step(mover: Shape, other: Shape, grounds: list[Shape]) -> float:
    """How much higher the ground is here, unless it is too far off to be the same ground."""
    reach = max(mover.span, other.span) / 2
    distance = contact.fall(mover.moved(UP * reach), grounds)
    return reach - distance if distance <= 2 * reach else 0.0


def _grid(shape: Shape, count: int) -> Array:
    steps = (np.arange(count) + 0.5) / count
    cells: Array = shape.low[:2] + np.stack(np.meshgrid(steps, steps), -1).reshape(-1, 2) * shape.size[:2]
    return cells


def _nearest_first(spots: Array, middle: Array) -> Array:
    return spots[np.argsort(np.hypot(*(spots - middle).T).round(6), kind="stable")]


def _fitting(spots: Array, mover: Shape, base: Shape) -> Array:
    """Those where it would not hang over the edge."""
    room = (base.size - mover.size)[:2] / 2 + base.noise
    fitting: Array = spots[(np.abs(spots - base.center[:2]) <= np.maximum(room, base.noise)).all(axis=1)]
    return fitting


def _around(mover: Shape, base: Shape) -> Array:
    steps = np.arange(-2, 3)
    shifts = np.stack(np.meshgrid(steps, steps), -1).reshape(-1, 2) * mover.size[:2] * 1.2
    return _fitting(_nearest_first(mover.center[:2] + shifts, mover.center[:2])[1:], mover, base)


def _top_spots(mover: Shape, base: Shape, taken: tuple[Array, Array] | None) -> Iterator[Array]:
    """From the middle of the largest level surface outwards: a table's top, a chair's seat."""
    cells = _grid(base, _GRID)
    hits = [contact.top(base, x, y) for x, y in cells.tolist()]
    heights = np.array([hit.height if hit and abs(hit.facing) > 0.98 else np.nan for hit in hits])
    alike = np.abs(heights[:, None] - heights) <= 0.02 * base.size[2] + base.noise
    level = alike[alike.sum(axis=1).argmax()]
    struck = np.array([hit is not None for hit in hits])
    chosen = cells[level if level.sum() > 0.2 * struck.sum() else struck]
    if len(chosen):
        middle = (chosen.min(axis=0) + chosen.max(axis=0)) / 2
        yield middle
        spots = _fitting(_nearest_first(chosen, middle), mover, base)
        if taken is not None:
            low, high = taken[0][:, :2] - mover.size[:2] / 2, taken[1][:, :2] + mover.size[:2] / 2
            x, y = spots[:, :1], spots[:, 1:]
            is_taken = ((low[:, 0] < x) & (x < high[:, 0]) & (low[:, 1] < y) & (y < high[:, 1])).any(axis=1)
            yield from spots[~is_taken][:10]
        yield from spots[:: len(spots) // (_MOST_TRIES - 30) + 1]


def _rest_inside(mover: Shape, container: Shape, spot: Array) -> Array | None:
    slack = 20 * container.noise
    rim = container.high[2] - container.size[2] / 20 - slack
    hits = [hit for hit in contact.layers(container, *spot) if hit.height < rim][::-1]
    # A container with walls of no thickness has a floor that faces down.
    for floor in [hit for hit in hits if hit.facing > 0] or hits[:1]:
        ceiling = next((hit.height for hit in hits if hit.height > floor.height + slack), math.inf)
        highest = min(ceiling - mover.size[2] - slack, rim)
        for height in np.linspace(floor.height + slack, highest, 4) if highest > floor.height else ():
            offset = np.append(spot - mover.center[:2], height - mover.low[2])
            held = mover.moved(offset)
            distance = math.inf if contact.crosses(held, container) else contact.travel(held, container)
            if math.isfinite(distance) and _holds(container, mover, spot, height - distance):
                rested: Array = offset - UP * distance
                return rested
    return None


def _holds(container: Shape, mover: Shape, spot: Array, foot: float) -> bool:
    """Whether what rests there is under a cover, or well down between walls. A dip in a lid is neither."""
    depth = container.high[2] - foot
    point = [*spot.tolist(), foot + min(depth, mover.size[2]) / 2 + 10 * container.noise]

    def is_closed(direction: Array) -> bool:
        return container.tree.ray_cast(point, direction.tolist())[0] is not None

    is_walled = any(is_closed(way) and is_closed(-way) for way in np.eye(3)[:2])
    return is_closed(UP) or bool(is_walled and depth >= container.size[2] / 4)
