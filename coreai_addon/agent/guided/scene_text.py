"""The scene in few words: no coordinates, and the relations that a request is likely to use."""

import colorsys
import math
from collections.abc import Iterator

from ..jsondata import dumps
from ..overview import Overview, Thing

_SELECTED_SHOWN = 6
_RELATIONS = {"above": "floating above", "sunk in": "half buried in"}
# Each colour's name, with the hue in degrees at which it ends.
_HUES = {
    "red": 15,
    "orange": 42,
    "yellow": 70,
    "green": 160,
    "cyan": 195,
    "blue": 255,
    "purple": 300,
    "pink": 345,
}


def names(overview: Overview) -> str:
    labels = [thing.stands_for or thing.name for thing in overview.things]
    return f"Scene: {', '.join(map(dumps, labels)) or 'empty'}"


def describe(overview: Overview, *, sizes: bool) -> str:
    lines = ["Scene, from left to right:"]
    for thing in overview.things:
        facts = ", ".join(_facts(overview, thing, sizes))
        lines.append(dumps(thing.stands_for or thing.name) + (f": {facts}" if facts else ""))
    if overview.selected:
        more = "..." * (len(overview.selected) > _SELECTED_SHOWN)
        lines.append(f"Selected: {', '.join(map(dumps, overview.selected[:_SELECTED_SHOWN]))}{more}")
    if overview.mode:
        lines.append(overview.mode)
    return "\n".join(lines)


def _facts(overview: Overview, thing: Thing, sizes: bool) -> Iterator[str]:
    if thing.stands_for:
        yield f"{len(overview.series[thing.stands_for]):,} things"
    yield from _among_its_like(overview, thing)
    if thing.type in ("light", "camera"):
        yield thing.type
    if thing.hidden:
        yield "hidden"
    if thing.is_ground:
        yield "ground"
    elif thing.color:
        yield _color_name(thing.color)
    if sizes and thing.size and not thing.is_ground:
        width, depth, height = (f"{round(side, 2):g}" for side in thing.size)
        yield f"{width} m wide, {depth} deep, {height} high"
    if support := thing.support:
        relation = _RELATIONS.get(support.relation, support.relation)
        yield f"{relation} {dumps(support.other) if support.other else 'the ground'}"


def _among_its_like(overview: Overview, thing: Thing) -> Iterator[str]:
    """Which one it is, in a short series: numbers in names say nothing of place or size."""
    members = next((members for members in overview.series.values() if thing.name in members), ())
    alike = [other for other in overview.things if other.name in members]
    if len(alike) < 2 or len(alike) < len(members):
        return
    spreads = [max(values) - min(values) for values in zip(*(other.center for other in alike), strict=True)]
    axis = spreads.index(max(spreads))
    first, last = (("left", "right"), ("front", "back"), ("bottom", "top"))[axis]
    rank = sorted(alike, key=lambda other: other.center[axis]).index(thing)
    places = {(len(alike) - 1) / 2: "middle", 0: first, len(alike) - 1: last}
    if rank in places:
        yield f"the {places[rank]} one"
    own, *others = (math.hypot(*(other.size or (0,))) for other in sorted(alike, key=thing.__ne__))
    if own > 1.1 * max(others):
        yield "the largest"
    elif own < min(others) / 1.1:
        yield "the smallest"


def _color_name(html: str) -> str:
    hue, saturation, value = colorsys.rgb_to_hsv(*(channel / 255 for channel in bytes.fromhex(html[1:7])))
    if saturation < 0.15 or value < 0.15:
        return "black" if value < 0.2 else "grey" if value < 0.85 else "white"
    name = next((name for name, end in _HUES.items() if hue * 360 < end), "red")
    if name == "orange" and (value < 0.85 or saturation < 0.4):
        return "brown" if saturation > 0.35 else "beige"
    return name
