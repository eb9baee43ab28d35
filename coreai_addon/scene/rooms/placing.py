"""`place` with the relations of a room, which also turn a thing."""

import numpy as np
from bpy.types import Object

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote
from ..core.edit import Edit
from ..objects import room_parts
from ..spatial import ground
from ..spatial.move import shift
from ..spatial.scene_index import SceneIndex
from . import contents, furnishing, listed, setting
from .designer import Designer
from .plan import Plan
from .room import Room
from .things import Spot, Thing

BY_WALLS = ("against_wall", "in_corner")


def place(
    edit: Edit,
    objects: list[Object],
    relation: listed.Relation | None,
    reference: Object | None,
    gap: float | None,
    is_new: bool,
) -> Steps[None]:
    """With no relation, to where such a thing usually goes in the room that `reference` is."""
    room = yield from setting.walled(edit, objects[0], reference)
    is_open = room is None or (
        relation in ("facing", "around") and len(room.shell) == 1 and not room.has_ceiling
    )
    if room is None and (relation not in ("facing", "around") or reference is None):
        raise ToolError(
            f"{relation} needs a wall. Give a room, its floor or a wall as reference, or make a room."
        )
    if room is None or is_open:
        assert reference is not None
        reach = (
            sum(SceneIndex.of(edit).whole(obj).span for obj in objects) / 4 + (gap or 0) * edit.space.metre
        )
        room = setting.in_the_open(edit, reference, reach)
    things: tuple[Thing, ...] = ()
    for obj in objects:
        things += ((yield from contents.movable(edit, room, obj, is_new)),)
    moving = contents.moving(edit, things) | (setting.grounds(edit, room) if is_open else set())
    # The free floor in front of things is kept if it can be. The caller's word counts for more.
    for is_strict in (True, False):
        plan = Plan(room, keeps_ways=is_strict and not is_open, keeps_floor=is_strict)
        yield from contents.fill(edit, plan, moving)
        design, (other, side) = Designer(edit, plan), _anchor(edit, plan, reference)
        if other is None and relation not in (*BY_WALLS, None):
            raise ToolError(
                f"{relation} needs a piece of furniture as reference, and not a part of the room."
            )
        if relation in BY_WALLS:
            other = other or contents.measure(edit, room, objects[0])
        request = listed.Request(things, relation, reference.name if reference else None, gap, side)
        if not (left_out := (yield from listed.fulfil(design, request, other))):
            break
    else:
        thing, reason = left_out[0]
        raise ToolError(f"{quote(str(thing.name))} was not moved. {reason}")
    for spot in [spot for spot in plan.spots if not spot.is_fixed]:
        obj = furnishing.move(edit, plan, spot)
        if is_open:
            yield from _follow_ground(edit, obj, spot)
        yield None


def _anchor(edit: Edit, plan: Plan, reference: Object | None) -> tuple[Spot | None, str | None]:
    """The thing that the reference is, or the side of the room whose wall it is."""
    if reference is None or room_parts.role(reference) in ("room", "floor"):
        return None, None
    room, measured = plan.room, contents.measure(edit, plan.room, reference)
    if reference.name in room.shell and (room_parts.role(reference) or not measured.thing.key):
        return None, _side(room, measured)
    return next((spot for spot in plan.spots if spot.thing.name == reference.name), measured), None


def _side(room: Room, part: Spot) -> str | None:
    wall = min(room.walls, key=lambda wall: wall.distance(part.box.center))
    return wall.side if wall.distance(part.box.center) < 0.5 else None


def _follow_ground(edit: Edit, obj: Object, spot: Spot) -> Steps[None]:
    index = SceneIndex.of(edit)
    if rise := (yield from ground.rise(index, index.whole(obj), edit.relations.family(obj))):
        for each in (obj, *map(edit.find, spot.thing.load)):
            # Not down from a balcony to the ground under it.
            shift(edit, each, np.array((0, 0, rise if abs(rise) < 0.6 * index.metre else 0)))
