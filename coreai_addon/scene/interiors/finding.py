"""Finds the room that is meant, also where the user has modelled it."""

import numpy as np
from bpy.types import Object

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ..core.view import SceneView
from ..kit import items
from ..objects import room_parts, transforms
from ..outdoors import stored
from ..rooms import survey
from ..rooms.room import Room
from ..spatial import contact
from ..spatial.scene_index import SceneIndex
from ..spatial.shapes import Array

_MOST_TRIED = 6


def holds(room: Room, point: Array) -> bool:
    """`point` is in the world."""
    x, y, z = room.from_world(point)
    return bool(room.contains(x, y)) and 0 <= z <= room.height


def camera_position(view: SceneView) -> Array | None:
    camera = view.scene.camera
    return np.array(transforms.world_matrix(view, camera).to_translation(), float) if camera else None


def ours(view: SceneView) -> list[Object]:
    """The rooms that `room` made. The one that the camera is in comes first, and then the latest."""
    eye, rooms = camera_position(view), room_parts.rooms(view)[::-1]
    return sorted(rooms, key=lambda room: eye is None or not room_parts.holds(view, room, eye))


def read(view: SceneView, target: Object | list[Object]) -> Steps[Room | None]:
    try:
        return (yield from survey.read(view, target))
    except ToolError:
        return None


def around(view: SceneView, point: Array) -> Steps[Room | None]:
    """The room whose floor is under a point of the world."""
    index = yield from SceneIndex.of_in_steps(view)
    column, floors = (yield from index.within_in_steps(np.append(point[:2], -np.inf), point)), []
    for obj, shape in column.items():
        if _may_be_floor(index, obj) and (yield from contact.top(shape, *point[:2])):
            floors.append(obj)
    for floor in sorted(floors, key=lambda obj: -column[obj].low[2])[:_MOST_TRIED]:
        if (room := (yield from read(view, floor))) and _has_walls(room) and holds(room, point):
            return room
    return None


def roofed_around(view: SceneView, point: Array) -> Steps[Room | None]:
    """Like `around`, but quick where there is open sky above."""
    index = yield from SceneIndex.of_in_steps(view)
    is_covered = yield from index.within_in_steps(point, np.append(point[:2], np.inf))
    return (yield from around(view, point)) if is_covered else None


def modelled(view: SceneView, objects: list[Object]) -> Steps[Room | None]:
    """The room that `objects` are or stand in. With none: the camera's, or else the scene's largest."""
    index = yield from SceneIndex.of_in_steps(view)
    if objects:
        room = yield from read(view, objects)
        if room and _has_walls(room):
            return room
        return (yield from around(view, index.whole(objects[0]).center)) or room
    eye = camera_position(view)
    if eye is not None and (room := (yield from around(view, eye))):
        return room
    areas = (index.high - index.low)[:, :2].prod(axis=1)
    largest = (index.objects[number] for number in np.argsort(-areas)[:100].tolist())
    for floor in [obj for obj in largest if index.is_solid(obj) and _may_be_floor(index, obj)][:_MOST_TRIED]:
        if (room := (yield from read(view, floor))) and _has_walls(room):
            return room
    return None


def _may_be_floor(index: SceneIndex, obj: Object) -> bool:
    shape = None if items.is_item(obj) or stored.record(obj) else index.own(obj)
    return bool(shape and shape.size[:2].min() > 1.2 * index.metre and shape.span < 300 * index.metre)


def _has_walls(room: Room) -> bool:
    return sum(wall.is_solid for wall in room.walls) >= 2
