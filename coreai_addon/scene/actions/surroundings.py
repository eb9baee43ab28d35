"""Finds the room or the landscape that a camera or a lighting rig is meant for."""

from bpy.types import Object

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ..core.edit import Edit
from ..interiors import finding
from ..interiors import views as indoors
from ..objects import room_parts
from ..outdoors import stored
from ..outdoors import views as outdoors
from ..rooms import survey
from ..rooms.room import Room
from ..spatial import framing
from ..spatial.viewpoint import Viewpoint


def viewpoint(edit: Edit, objects: list[Object]) -> Steps[Viewpoint | None]:
    """The view from within the room or the landscape that `objects` are, or with none that the scene is.

    Things in a room are seen from within it too. None for anything else.
    """
    terrains = stored.terrains(edit)
    if named := [obj for obj in objects if obj in terrains]:
        return (yield from outdoors.showing(edit, named[-1], objects))
    if not objects:
        if (rooms := finding.ours(edit)) and (room := (yield from finding.read(edit, rooms[0]))):
            return (yield from indoors.best(edit, room))
        return (yield from outdoors.showing(edit, terrains[-1], [])) if terrains else None
    if not room_parts.rooms(edit):
        return None
    homes = {survey.find(edit, obj) for obj in objects}
    if len(homes) > 1 or not (home := homes.pop()) or not (room := (yield from finding.read(edit, home))):
        return None
    if home not in objects:
        points = framing.with_room((yield from framing.points_of(edit, objects)), edit.space.metre / 4)
        if found := (yield from indoors.close_up(edit, room, objects, points)):
            return found
    return (yield from indoors.best(edit, room))


def viewpoint_inside(edit: Edit, objects: list[Object]) -> Steps[Viewpoint]:
    """Like `viewpoint`, but also in a room that the user modelled, and there must be one."""
    if found := (yield from viewpoint(edit, objects)):
        return found
    if room := (yield from finding.modelled(edit, objects)):
        return (yield from indoors.best(edit, room))
    raise ToolError("There is no room or landscape to stand in. Name a room's floor, or make one with room.")


def rooms_to_light(edit: Edit, subject: list[Object], any_room: bool) -> Steps[list[Room]]:
    """The roofed rooms, with the subject's first. Empty where the subject is out of doors.

    One that `room` did not make counts only with `any_room`: scripts light those with lamps of their own.
    """
    ours, eye = finding.ours(edit), finding.camera_position(edit)
    home = survey.find(edit, subject[0]) if subject and ours else None
    rooms = []
    if home or not subject:
        for each in sorted(ours, key=lambda room: room != home):
            rooms.append((yield from finding.read(edit, each)))
    if any_room and not rooms and eye is not None:
        rooms.append((yield from finding.roofed_around(edit, eye)))
    return [room for room in rooms if room and room.has_ceiling]
