"""Signs in the geometry that what looks like a fault is meant. Each function gives a reason, or None."""

import numpy as np
from bpy.types import Object

from ...agent.steps import PlainSteps
from ..spatial import contact, long_arrays, placement
from ..spatial.shapes import Shape
from .findings import Scope

_MOST_NEIGHBOURS = 24
_FEWEST_IN_CLOTH = 100


def about_floating(
    scope: Scope, island: dict[Object, Shape], whole: Shape, below: Object | None, fall: float
) -> PlainSteps[str | None]:
    """For an island that would fall so far, onto `below`."""
    part = next(iter(island))
    landing = scope.index.own(below) if below else None
    has_sole = yield from _has_sole(whole)
    if len((yield from scope.solids(scope.root(part)))) > len(island):
        # Setting it down on a wide, level part of its own group takes nothing apart.
        is_own = below and scope.root(below) == scope.root(part)
        rejoins = is_own and landing and (yield from _is_stage(landing, whole))
        if not (rejoins and has_sole) or scope.rig(part):
            return "It is a part of a larger thing."
    if not (has_sole or (yield from _could_balance(whole))):
        return "It could not stand as it is turned, so it may be meant to hover."
    if landing and not has_sole and landing.span < 3 * whole.span:
        return "It may be a loose part of what is below it."
    if (yield from _is_in_formation(scope, island, whole, below, fall)):
        return "It may belong with what is next to it, as a letter of a sign does."
    return None


def about_overlap(mover: Shape, fixed: Shape, are_loose: bool) -> PlainSteps[str | None]:
    """For two things that run into each other. `are_loose` if neither is a group."""
    if (yield from _is_draped(mover, fixed)) or (yield from _is_draped(fixed, mover)):
        return "One may be a cloth that is draped over the other."
    is_stage = yield from _is_stage(fixed, mover)
    if mover.high[2] <= fixed.high[2] and is_stage:
        return None
    is_level = abs(mover.low[2] - fixed.low[2]) <= min(mover.size[2], fixed.size[2]) / 10
    if (yield from _is_boulder(mover)) and (
        placement.is_bed(fixed, mover) or (yield from _is_boulder(fixed))
    ):
        return "It has no flat base, so it may be bedded in, as a rock or a hill is."
    if are_loose and not is_level and not is_stage:
        return "The two may be shapes that make up one thing."
    if are_loose and _are_in_one_plane(mover, fixed):
        return "The two are flat and in one plane, as the letters of a logo are."
    return None


def _is_draped(sheet: Shape, under: Shape) -> PlainSteps[bool]:
    """Whether it is an open surface that lies on the top of `under`, and hangs down on two sides or more."""
    is_on_top = abs(sheet.high[2] - under.high[2]) < under.size[2] / 10 < sheet.size[2]
    is_across = ((sheet.low[:2] < under.low[:2]) & (sheet.high[:2] > under.high[:2])).any()
    if not (is_on_top and is_across and len(sheet.triangles) >= _FEWEST_IN_CLOTH):
        return False
    is_open = 2 * len((yield from sheet.edges())) > 3 * len(sheet.triangles)
    return is_open and (yield from contact.top(sheet, *under.center[:2])) is not None


def _foot(shape: Shape, share: float) -> PlainSteps[tuple[bool, float]]:
    """Of its lowest points: whether its middle is over them, and their width as a share of its own."""
    ceiling = np.array((np.inf, np.inf, shape.low[2] + shape.size[2] * share + shape.noise))
    foot = Shape((yield from long_arrays.within(shape.points, shape.low, ceiling)), shape.triangles[:0])
    low, high, slack = foot.low[:2], foot.high[:2], shape.size[:2] / 4 + shape.noise
    is_balanced = ((low - slack <= shape.center[:2]) & (shape.center[:2] <= high + slack)).all()
    return bool(is_balanced), float(((high - low + shape.noise) / (shape.size[:2] + shape.noise)).min())


def _has_sole(shape: Shape) -> PlainSteps[bool]:
    """Whether it has a flat base, or feet that end in one plane."""
    return (yield from _foot(shape, 0.002))[1] > 0.02


def _could_balance(shape: Shape) -> PlainSteps[bool]:
    """Not so on a tip or a corner."""
    is_balanced, width = yield from _foot(shape, 0.1)
    return is_balanced and width > 0.05


def _is_boulder(shape: Shape) -> PlainSteps[bool]:
    """Rounded or rough below, and neither upright nor a true ball."""
    if (yield from _has_sole(shape)) or shape.size[2] > 1.5 * shape.size[:2].max():
        return False
    extremes = []
    for rows in long_arrays.blocks(len(shape.points)):
        radii = np.linalg.norm(shape.points[rows] - shape.center, axis=1)
        extremes += [radii.min(), radii.max()]
        yield None
    return bool(np.ptp(extremes) > max(extremes) / 50)


def _is_stage(large: Shape, small: Shape) -> PlainSteps[bool]:
    """Whether `large` is a level surface much wider than `small`, as a floor or a table's top is."""
    if not placement.is_bed(large, small) or large.size[:2].max() < 3 * small.size[:2].max():
        return False
    if large.low[2] > small.low[2] and large.size[2] > large.size[:2].min() / 3:
        return False
    hit = yield from contact.top(large, *small.center[:2])
    return hit is not None and abs(hit.facing) > 0.98


def _are_in_one_plane(a: Shape, b: Shape) -> bool:
    axis = int(a.size.argmin())
    is_flat = all(shape.size[axis] < np.median(shape.size) / 3 for shape in (a, b))
    return bool(is_flat and abs(a.center[axis] - b.center[axis]) <= max(a.size[axis], b.size[axis]) / 4)


def _is_in_formation(
    scope: Scope, island: dict[Object, Shape], whole: Shape, below: Object | None, fall: float
) -> PlainSteps[bool]:
    """Whether it is well up in the air, beside a thing of like size that is aloft too or very near."""
    if fall < whole.size[2] * 0.75:
        return False
    index, level = scope.index, whole.low[2] - fall
    near = index.numbers(whole.low - whole.span / 2, whole.high + whole.span / 2)
    gaps = np.maximum(index.low[near] - whole.high, whole.low - index.high[near]).max(axis=1)
    for place in gaps.argsort()[: len(island) + _MOST_NEIGHBOURS].tolist():
        obj = index.objects[near[place]]
        is_other = obj not in island and obj != below and index.is_solid(obj)
        if not (is_other and (other := (yield from index.own_in_steps(obj)))):
            continue
        is_aloft = other.low[2] - level > fall / 2 and not contact.covers(other, whole)
        if whole.span / 4 < other.span < whole.span * 8 and (is_aloft or gaps[place] < fall / 4):
            return True
    return False
