"""The order in which a room is furnished: what stands, what hangs, and what is set on surfaces."""

from ...agent.steps import Steps
from ...tools.names import unknown
from . import kinds, listed, trimmings
from .designer import Designer
from .things import Thing


def lay_out(
    design: Designer, kind: kinds.Kind | None, requests: list[listed.Request]
) -> Steps[list[tuple[Thing, str]]]:
    """What is listed has the first choice: the largest first, and each after what it refers to.

    Gives back what was left out, with the reasons.
    """
    left_out: list[tuple[Thing, str]] = []

    def order(request: listed.Request) -> tuple[bool, bool, float]:
        thing = request.things[0]
        is_loose = request.relation is None and request.reference is None
        return (
            thing.mount != "floor",
            is_loose and thing.size[0] * thing.size[1] < 0.5,
            -thing.size[0] * thing.size[1],
        )

    def take(mounts: tuple[str, ...]) -> Steps[None]:
        while ready := [
            each
            for each in waiting
            if each.things[0].mount in mounts and (not each.reference or listed.find(design, each.reference))
        ][:1]:
            waiting.remove(request := ready[0])
            other = listed.find(design, request.reference) if request.reference else None
            left_out.extend((yield from listed.fulfil(design, request, other)))

    waiting = sorted(requests, key=order)
    yield from take(("floor",))
    if kind:
        design.take_stock()
        yield from kind.furnish(design)
    yield from take(("floor", "wall", "ceiling", "surface"))
    yield from design.finish(design.to_hang)
    yield from design.finish(design.to_dress)
    yield from take(("floor", "wall", "ceiling", "surface"))
    if kind:
        yield from trimmings.top_up(design)
    for request in waiting:
        names = [spot.thing.name or spot.thing.key for spot in design.plan.spots]
        reason = unknown("thing in the room called", str(request.reference), names)
        left_out += [(thing, reason) for thing in request.things]
    keys = {spot.thing.key for spot in design.plan.spots}
    missing = [each.split("|") for each in (kind.essentials.split() if kind else ())]
    usual = [design.item(choices[-1]) for choices in missing if keys.isdisjoint(choices)]
    return left_out + [(thing, listed.no_room(thing)) for thing in usual]
