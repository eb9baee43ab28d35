"""Works out the move that puts one shape on, in or next to another."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice, product

import numpy as np

from ...agent.steps import PlainSteps, each_in_steps
from . import contact
from .shapes import UP, Array, Shape

# Says whether the mover would be clear of other objects after a move.
IsFree = Callable[[Array], PlainSteps[bool]]
# Each side as an axis and a direction, as the front view shows them.
SIDES = {"right_of": (0, 1), "left_of": (0, -1), "in_front_of": (1, -1), "behind": (1, 1)}
# In metres. A flat thing that lies in the very plane of its support would flicker.
Z_FIGHT_GAP = 0.001
_GRID = 21
_MOST_TRIES = 120


def on(
    mover: Shape, base: Shape, is_free: IsFree, taken: tuple[Array, Array] | None = None
) -> PlainSteps[Array]:
    """Where it is, if it is over `base` already. Otherwise the free spot nearest the middle of its top.

    `taken` has the low and high corners of what is on `base`. Spots clear of those are tried first.
    """

    def landing(spot: Array) -> PlainSteps[Array]:
        offset = np.append(spot - mover.center[:2], 0)
        lift = yield from contact.clearance(mover.moved(offset), base)
        lifted: Array = offset + UP * (lift if math.isfinite(lift) else base.high[2] - mover.low[2])
        return lifted

    def seated(spot: Array) -> PlainSteps[Array | None]:
        """None where it has caught on a backrest or a rim."""
        offset = yield from landing(spot)
        under = yield from contact.top(base, *(mover.center + offset)[:2])
        slope = math.sqrt(max(1 - under.facing**2, 0)) / max(abs(under.facing), 0.3) if under else 0
        allowed = (slope + 0.1) * math.hypot(*mover.size[:2]) / 2 + 10 * base.noise
        return offset if under and mover.low[2] + offset[2] - under.height <= allowed else None

    here = [mover.center[:2], *_around(mover, base)] if contact.covers(base, mover) else []
    found, is_clear = yield from _first_free(map(seated, here), is_free)
    if not is_clear:
        spots = islice((yield from _top_spots(mover, base, taken)), _MOST_TRIES - len(here))
        further, is_clear = yield from _first_free(map(seated, spots), is_free)
        found = further if is_clear or found is None else found
    return (yield from landing(base.center[:2])) if found is None else found


def inside(mover: Shape, container: Shape, is_free: IsFree | None = None) -> PlainSteps[Array | None]:
    """None if there is no room for it."""
    here = [mover.center[:2]] if contact.covers(container, mover) else []
    spots = [*here, container.center[:2], *_nearest_first(_grid(container, 9), container.center[:2])]
    return (yield from _first_free((_rest_inside(mover, container, spot) for spot in spots), is_free))[0]


def next_to(
    mover: Shape, other: Shape, sides: Sequence[str], gap: float, grounds: list[Shape], is_free: IsFree
) -> PlainSteps[Array]:
    """On the first free one of `sides`, standing on `grounds` or else level with the foot of `other`.

    With no gap, what is off the ground and within that face goes straight to it, as a picture is hung.
    """

    def offset_at(shift: int, axis: int, sign: int) -> PlainSteps[Array]:
        offset = np.append((other.center - mover.center)[:2], other.low[2] - mover.low[2])
        offset[axis] += sign * ((other.size[axis] + mover.size[axis]) / 2 + gap)
        hung = gap == 0 and (yield from _hangs(mover, other, 1 - axis, grounds))
        if hung:
            offset[[1 - axis, 2]] = 0
        offset[1 - axis] += shift * (mover.size[1 - axis] + gap)
        return offset if hung else offset + UP * (yield from _step(mover.moved(offset), other, grounds))

    offsets = (offset_at(shift, *SIDES[side]) for shift, side in product((0, 1, -1, 2, -2), sides))
    found, _ = yield from _first_free(offsets, is_free)
    assert found is not None
    return found


def nearest_sides(mover: Shape, other: Shape) -> list[str]:
    away = (mover.center - other.center) / (mover.size + other.size + 1e-9)
    return sorted(SIDES, key=lambda side: -round(away[SIDES[side][0]] * SIDES[side][1], 3))


def above(mover: Shape, other: Shape, gap: float) -> Array:
    return np.append((other.center - mover.center)[:2], other.high[2] + gap - mover.low[2])


def settle(mover: Shape, others: list[Shape]) -> PlainSteps[float | None]:
    """The rise that leaves it resting: out of what it is sunk in, or down to what is below."""
    beds, lifts = [other for other in others if is_bed(other, mover)], []
    for bed in beds:
        if (yield from contact.crosses(mover, bed)):
            lifts.append((yield from contact.clearance(mover, bed)))
    if lifts := [lift for lift in lifts if 0 < lift <= 2 * mover.span]:
        return max(lifts)
    distance = yield from contact.fall(mover, others)
    if math.isfinite(distance):
        return -distance
    # Buried whole, under the ground.
    lifts = yield from each_in_steps(contact.clearance(mover, bed) for bed in beds)
    return min((lift for lift in lifts if math.isfinite(lift)), default=None)


def is_bed(large: Shape, small: Shape) -> bool:
    """Whether `large` spreads under the middle of `small`, as ground or a table does."""
    middle = small.center[:2]
    wider = (large.size[:2] >= small.size[:2] * 0.999).all() and large.size[:2].sum() > 1.2 * small.size[
        :2
    ].sum()
    return bool(wider and (large.low[:2] <= middle).all() and (middle <= large.high[:2]).all())


def _first_free(
    tries: Iterable[PlainSteps[Array | None]], is_free: IsFree | None
) -> PlainSteps[tuple[Array | None, bool]]:
    """The first offset that is free, and True. Where none is, the very first, and False."""
    first = None
    for steps in tries:
        yield None
        if (offset := (yield from steps)) is not None:
            if is_free is None or (yield from is_free(offset)):
                return offset, True
            first = offset if first is None else first
    return first, False


def _hangs(mover: Shape, other: Shape, along: int, grounds: list[Shape]) -> PlainSteps[bool]:
    slack = 10 * other.noise
    within = (np.minimum(mover.low - other.low, other.high - mover.high)[[along, 2]] >= -slack).all()
    return bool(
        within and min(mover.low[2] - other.low[2], (yield from contact.fall(mover, grounds))) > slack
    )


def _step(mover: Shape, other: Shape, grounds: list[Shape]) -> PlainSteps[float]:
    """How much higher the ground is here, unless it is too far off to be the same ground."""
    reach = max(mover.span, other.span) / 2
    distance = yield from contact.fall(mover.moved(UP * reach), grounds)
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


def _top_spots(mover: Shape, base: Shape, taken: tuple[Array, Array] | None) -> PlainSteps[Iterable[Array]]:
    """From the middle of the largest level surface outwards: a table's top, a chair's seat."""
    cells = _grid(base, _GRID)
    hits = []
    for x, y in cells.tolist():
        hits.append((yield from contact.top(base, x, y)))
        yield None
    heights = np.array([hit.height if hit and abs(hit.facing) > 0.98 else np.nan for hit in hits])
    alike = np.abs(heights[:, None] - heights) <= 0.02 * base.size[2] + base.noise
    level = alike[alike.sum(axis=1).argmax()]
    struck = np.array([hit is not None for hit in hits])
    chosen = cells[level if level.sum() > 0.2 * struck.sum() else struck]
    if not len(chosen):
        return []
    middle = (chosen.min(axis=0) + chosen.max(axis=0)) / 2
    spots = _fitting(_nearest_first(chosen, middle), mover, base)
    clear = spots[:0]
    if taken is not None:
        yield None
        low, high = taken[0][:, :2] - mover.size[:2] / 2, taken[1][:, :2] + mover.size[:2] / 2
        x, y = spots[:, :1], spots[:, 1:]
        clear = spots[~((low[:, 0] < x) & (x < high[:, 0]) & (low[:, 1] < y) & (y < high[:, 1])).any(axis=1)]
    return chain([middle], clear[:10], spots[:: len(spots) // (_MOST_TRIES - 30) + 1])


def _rest_inside(mover: Shape, container: Shape, spot: Array) -> PlainSteps[Array | None]:
    slack = 20 * container.noise
    rim = container.high[2] - container.size[2] / 20 - slack
    hits = [hit for hit in (yield from contact.layers(container, *spot)) if hit.height < rim][::-1]
    # A container with walls of no thickness has a floor that faces down.
    for floor in [hit for hit in hits if hit.facing > 0] or hits[:1]:
        ceiling = next((hit.height for hit in hits if hit.height > floor.height + slack), math.inf)
        highest = min(ceiling - mover.size[2] - slack, rim)
        for height in np.linspace(floor.height + slack, highest, 4) if highest > floor.height else ():
            offset = np.append(spot - mover.center[:2], height - mover.low[2])
            held = mover.moved(offset)
            if (yield from contact.crosses(held, container)):
                continue
            distance = yield from contact.travel(held, container)
            if math.isfinite(distance) and (yield from _holds(container, mover, spot, height - distance)):
                rested: Array = offset - UP * distance
                return rested
    return None


def _holds(container: Shape, mover: Shape, spot: Array, foot: float) -> PlainSteps[bool]:
    """Whether what rests there is under a cover, or well down between walls. A dip in a lid is neither."""
    depth = container.high[2] - foot
    point = np.append(spot, foot + min(depth, mover.size[2]) / 2 + 10 * container.noise)
    ways = UP, *np.eye(3)[:2], *-np.eye(3)[:2]
    normals = yield from each_in_steps(contact.normal_met(container, point, way) for way in ways)
    above, right, back, left, front = (normal is not None for normal in normals)
    return above or bool(((left and right) or (front and back)) and depth >= container.size[2] / 4)
