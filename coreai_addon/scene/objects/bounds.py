"""World-space boxes around objects, as they are evaluated: with modifiers, constraints and instances."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, product
from typing import Any

import bpy
import numpy as np
from bpy.types import Mesh, Object, ViewLayer
from mathutils import Matrix, Vector

from ...agent.steps import PlainSteps, at_once

_SOLID = frozenset({"MESH", "CURVE", "SURFACE", "META", "FONT", "CURVES", "POINTCLOUD", "VOLUME"})
_DEEPEST_INSTANCE = 4
# Geometry nodes can make more than there is time to walk.
_MOST_INSTANCES = 100_000
_INSTANCES_A_STEP = 250


@dataclass(frozen=True, slots=True)
class Box:
    low: Vector
    high: Vector

    @classmethod
    def around(cls, points: Iterable[Vector]) -> "Box | None":
        axes = list(zip(*(point.to_tuple() for point in points), strict=True))
        return (
            cls(Vector([min(axis) for axis in axes]), Vector([max(axis) for axis in axes])) if axes else None
        )

    @property
    def size(self) -> Vector:
        return self.high - self.low

    @property
    def center(self) -> Vector:
        return (self.low + self.high) / 2


def box(objects: Iterable[Object]) -> Box | None:
    """The box around the objects' own, or None if they have no geometry. Update the view layer first."""
    return at_once(box_in_steps(objects))


def box_in_steps(objects: Iterable[Object]) -> PlainSteps[Box | None]:
    measured = shown(list(objects))
    points = [corner for obj in measured if not is_pattern(obj) for corner in corners(obj)]
    if makers := {obj for obj in measured if obj.instance_type != "COLLECTION" and may_have_instances(obj)}:
        yield None
        instances = _instances(makers)
        for first in range(0, len(instances), _INSTANCES_A_STEP):
            yield None
            some = instances[first : first + _INSTANCES_A_STEP]
            found = Box.around(matrix @ corner for matrix, own in some for corner in own)
            points += (found.low, found.high) if found else ()
    return Box.around(points)


def may_have_instances(obj: Object) -> bool:
    return obj.instance_type != "NONE" or any(modifier.type == "NODES" for modifier in obj.modifiers)


def is_pattern(obj: Object) -> bool:
    """Whether it is rendered only as instances on its parent's vertices or faces."""
    return obj.parent is not None and obj.parent.instance_type in ("VERTS", "FACES")


def shown(parts: list[Object], layer: ViewLayer | None = None) -> list[Object]:
    """The parts of one thing that a picture shows, or all of them if it is hidden as a whole."""
    if len(parts) == 1:
        return parts
    widgets = {bone.custom_shape for part in parts if part.pose for bone in part.pose.bones}
    rendered = [part for part in parts if not (part in widgets or part.hide_render or part.hide_viewport)]
    visible = [part for part in rendered if part.visible_get(view_layer=layer)]
    for some in (visible, rendered):
        if any(part.type in _SOLID or part.instance_type != "NONE" for part in some):
            return some
    return parts


def _instances(makers: set[Object]) -> list[tuple[Matrix, list[Vector]]]:
    """Each one's matrix and its mesh's corners. Blender's walk through them cannot be paused."""
    boxes: dict[int, list[Vector]] = {}
    graph: Any = bpy.context.evaluated_depsgraph_get()
    evaluated, found = {obj.evaluated_get(graph) for obj in makers}, []
    for item in islice(graph.object_instances, _MOST_INSTANCES):
        if item.parent in evaluated and isinstance(mesh := item.object.data, Mesh):
            if (key := mesh.as_pointer()) not in boxes:
                boxes[key] = _mesh_corners(mesh)
            found.append((item.matrix_world.copy(), boxes[key]))
    return found


def _mesh_corners(mesh: Any) -> list[Vector]:
    points = np.empty((len(mesh.vertices), 3), np.float32)
    if not len(points):
        return []
    mesh.attributes["position"].data.foreach_get("vector", points.ravel())
    return [Vector(corner) for corner in product(*((axis.min(), axis.max()) for axis in points.T))]


def corners(obj: Object, outer: Matrix | None = None, depth: int = 0) -> Iterator[Vector]:
    matrix = obj.matrix_world if outer is None else outer @ obj.matrix_world
    if obj.type in _SOLID:
        yield from (matrix @ Vector(corner) for corner in obj.bound_box)
    elif obj.instance_type == "COLLECTION" and obj.instance_collection and depth < _DEEPEST_INSTANCE:
        inner = matrix @ Matrix.Translation(-obj.instance_collection.instance_offset)
        for member in obj.instance_collection.all_objects:
            yield from corners(member, inner, depth + 1)
