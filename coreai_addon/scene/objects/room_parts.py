"""Marks the objects that `room` makes, and finds them again."""

from typing import Any, Literal

import numpy as np
from bpy.types import Object
from mathutils import Vector

from ..core.view import SceneView
from . import transforms
from .hierarchy import ancestors

# A custom property that holds the object's role. The number is the version of this format.
KEY = "coreai_room_1"
Role = Literal["room", "floor", "wall", "ceiling", "skirting"]


def role(obj: Any) -> str | None:
    found: str | None = obj.get(KEY)
    return found


def rooms(view: SceneView) -> list[Object]:
    return [obj for obj in view.scene.objects if role(obj) == "room"]


def room_of(obj: Object) -> Object | None:
    """The room that it is, or is built into."""
    if not role(obj) and not (obj.parent and role(obj.parent) == "wall"):
        return None
    return next((link for link in (obj, *ancestors(obj)) if role(link) == "room"), None)


def parts(view: SceneView, room: Object, wanted: Role) -> list[Object]:
    return [child for child in view.relations.children(room) if role(child) == wanted]


def holds(view: SceneView, room: Object, point: Any) -> bool:
    """Whether a point of the world is over the room's floor, and no higher than its walls."""
    for floor in parts(view, room, "floor"):
        local = transforms.world_matrix(view, floor).inverted_safe() @ Vector(point)
        tops = [np.array(wall.bound_box)[:, 2].max() for wall in parts(view, room, "wall")]
        mesh: Any = floor.data
        corners = [mesh.vertices[number].co for number in mesh.polygons[0].vertices] if mesh.polygons else []
        crossings = sum(
            (a.y > local.y) != (b.y > local.y) and local.x < a.x + (local.y - a.y) * (b.x - a.x) / (b.y - a.y)
            for a, b in zip(corners, corners[1:] + corners[:1], strict=True)
        )
        if crossings % 2 and -0.1 * view.space.metre <= local.z <= max(tops, default=0):
            return True
    return False
