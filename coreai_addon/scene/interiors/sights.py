"""All that can be seen in a room, for casting rays at. Lengths are metres in the room's frame."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Object

from ...agent.steps import Steps, each_in_steps
from ..core.view import SceneView
from ..kit import items
from ..objects import room_parts, transforms
from ..rooms.room import Room
from ..spatial import shapes
from ..spatial.scene_index import SceneIndex
from ..spatial.shapes import Array, Shape

# What a ray meets if it is no thing: the room itself, or nothing.
SHELL, OUTSIDE = 0, 1
# How far a camera keeps from any surface.
ELBOW_ROOM = 0.22
# A parent of more than this holds many things, and is not one itself.
_MOST_PARTS = 24


@dataclass(frozen=True)
class Sights:
    room: Room
    tree: Any
    # For each triangle, the number of its thing.
    owners: Array
    # For each thing, after SHELL and OUTSIDE: its object, its box, and the way that it faces, or 0.
    objects: list[Object | None]
    low: Array
    high: Array
    fronts: Array

    def cast(self, eye: Array, ways: list[list[float]]) -> tuple[Array, Array, Array]:
        """For each ray: the thing that it meets, how far off, and whether from behind."""
        origin, cast = eye.tolist(), self.tree.ray_cast
        hits = [cast(origin, way) for way in ways]
        faces = np.array([-1 if hit[2] is None else hit[2] for hit in hits])
        distances = np.array([hit[3] or 50.0 for hit in hits])
        from_behind = np.array(
            [bool(hit[1] and hit[1].dot(way) > 0) for hit, way in zip(hits, ways, strict=True)]
        )
        return np.where(faces < 0, OUTSIDE, self.owners[faces]), distances, from_behind

    def has_room_at(self, eye: Array) -> bool:
        """Whether a camera there is in the room, and neither in a thing nor up against one."""
        if not (self.room.contains(*eye[:2]) and 0 < eye[2] < self.room.height):
            return False
        if self.tree.find_nearest(eye.tolist(), ELBOW_ROOM)[0] is not None:
            return False
        owners, _, from_behind = self.cast(eye, np.vstack((np.eye(3), -np.eye(3))).tolist())
        return bool(np.bincount(owners[from_behind & (owners > OUTSIDE)], minlength=1).max() < 4)


def of(view: SceneView, room: Room) -> Steps[Sights]:
    index = yield from SceneIndex.of_in_steps(view)
    box = room.to_world(np.array([(x, y, z) for x, y in room.outline for z in (0, room.height)]))
    near = yield from index.within_in_steps(
        box.min(axis=0) - 0.3 * index.metre, box.max(axis=0) + 0.3 * index.metre
    )
    parts: dict[Object | None, list[Shape]] = {None: []}
    for obj, shape in near.items():
        local = Shape(room.from_world(shape.points), shape.triangles)
        fills_the_room = (local.size[:2] > np.subtract(room.high, room.low) * 0.95).all()
        is_shell = obj.name in room.shell or room_parts.room_of(obj) or fills_the_room
        is_thing = not is_shell and room.contains(*local.center[:2]) and 0 <= local.center[2] <= room.height
        parts.setdefault(_whole_thing(view, obj, room) if is_thing else None, []).append(local)
        yield None
    shell = parts.pop(None)
    things = yield from each_in_steps(map(shapes.merge_in_steps, parts.values()))
    numbers = [*[SHELL] * len(shell), *range(2, len(things) + 2)]
    owners = np.repeat(numbers, [len(shape.triangles) for shape in (*shell, *things)])
    low, high = (
        np.array([(0, 0, 0), (0, 0, 0), *(getattr(each, end) for each in things)]) for end in ("low", "high")
    )
    fronts = np.array([0, 0, *(_front(view, room, obj) for obj in parts)], complex)
    yield None
    everything = yield from shapes.merge_in_steps([*shell, *things])
    tree = yield from everything.tree_in_steps()
    return Sights(room, tree, owners, [None, None, *parts], low, high, fronts)


def _whole_thing(view: SceneView, obj: Object, room: Room) -> Object:
    """Its highest ancestor that is no part of the room. A kit item is whole by itself."""
    while obj.parent and not items.is_item(obj):
        above = obj.parent
        if (
            above.name in (room.name, *room.shell)
            or room_parts.role(above)
            or len(view.relations.children(above)) > _MOST_PARTS
        ):
            break
        obj = above
    return obj


def _front(view: SceneView, room: Room, obj: Any) -> complex:
    if not items.is_item(obj):
        return 0
    x, y, _ = -np.array(transforms.world_matrix(view, obj).to_3x3())[:, 1] @ room.matrix[:3, :3]
    return complex(x, y) / max(abs(complex(x, y)), 1e-9)
