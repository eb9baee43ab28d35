"""Opens rooms towards a snapshot's camera."""

import numpy as np
from bpy.types import Object

from ...agent.steps import at_once
from ..core.journal import Journal
from ..core.view import SceneView
from ..objects import room_parts, transforms
from ..spatial.scene_index import SceneIndex
from ..spatial.shapes import Array, Shape

# In metres. What is this close to a wall hangs on it, and reaches no farther than the second from it.
_TOUCHING, _DEEPEST = 0.012, 0.55


def open_rooms(view: SceneView, journal: Journal, camera: Object) -> bool:
    """Hide the ceilings and walls through which it looks in, with what hangs on those. False if none."""
    if not (rooms := room_parts.rooms(view)):
        return False
    index, matrix = SceneIndex(view), transforms.world_matrix(view, camera)
    eye, hidden = np.array(matrix.to_translation()), []
    if getattr(camera.data, "type", "") == "ORTHO":
        eye += np.array(matrix.to_3x3())[:, 2] * 1000 * view.space.metre
    for room in rooms:
        if room_parts.holds(view, room, matrix.to_translation()):
            continue
        hidden += room_parts.parts(view, room, "ceiling")
        for wall in room_parts.parts(view, room, "wall"):
            if shape := index.own(wall):
                a, b, c = shape.points[shape.triangles[0]]
                inward = np.cross(b - a, c - a) / max(np.linalg.norm(np.cross(b - a, c - a)), 1e-12)
                if (eye - a) @ inward < -0.1 * np.linalg.norm(eye - a):
                    hidden += [*view.relations.family(wall), *_hung(index, shape, a, inward)]
    for obj in hidden:
        if obj.type != "LIGHT" and not obj.library:
            journal.set(obj, "hide_render", True)
    return bool(hidden)


def _hung(index: SceneIndex, wall: Shape, on_face: Array, inward: Array) -> list[Object]:
    found, metre = [], index.metre
    for obj, shape in at_once(index.around(wall, _DEEPEST * metre)).items():
        out = (shape.points - on_face) @ inward / metre
        is_high = shape.low[2] - wall.low[2] > 1.3 * metre
        is_near = out.min() > -_TOUCHING and out.max() < _DEEPEST
        if is_near and (is_high or out.min() < _TOUCHING) and not room_parts.room_of(obj):
            found.append(obj)
    return found
