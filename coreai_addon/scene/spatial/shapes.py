"""Objects' surfaces as they are evaluated: triangles in world space, with modifiers and instances."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Matrix
from mathutils.bvhtree import BVHTree

from ..core.view import SceneView
from ..objects import bounds, helper_objects, transforms
from ..objects.bounds import may_have_instances as may_have_instances
from .box_index import Array as Array
from .box_index import Boxes

SURFACES = frozenset({"MESH", "CURVE", "SURFACE", "META", "FONT"})
# A custom property of what only dresses a picture, such as grass and distant hills.
BACKDROP = "coreai_backdrop"
UP = np.array((0.0, 0.0, 1.0))
# Of one object's instances. Geometry nodes can make more than memory holds.
_MOST_INSTANCED_POINTS = 2_000_000
_FEW_TRIANGLES = 2000
_COVER = 20


class Shape:
    """Plain data, so it outlives any change in the scene."""

    def __init__(self, points: Array, triangles: Array) -> None:
        self.points = points
        self.triangles = triangles
        by_axis = np.ascontiguousarray(points.T)
        self.low: Array = by_axis.min(axis=1)
        self.high: Array = by_axis.max(axis=1)
        self.size: Array = self.high - self.low
        self.center: Array = (self.low + self.high) / 2

    @cached_property
    def span(self) -> float:
        return math.hypot(*self.size.tolist())

    @cached_property
    def noise(self) -> float:
        """A length that cannot be told from zero here, since Blender's numbers have 32 bits."""
        return float(2e-5 * self.span + 1e-6 * max(map(abs, self.center.tolist())) + 1e-7)

    @cached_property
    def tree(self) -> Any:
        return search_tree(self.points.tolist(), self.triangles.tolist())

    @cached_property
    def edges(self) -> Array:
        pairs = np.sort(self.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1).astype(np.int64)
        return np.stack(
            np.divmod(np.unique(pairs[:, 0] * len(self.points) + pairs[:, 1]), len(self.points)), 1
        )

    @cached_property
    def is_block(self) -> bool:
        """Whether it is the same as the box around it: an unturned cube or plane."""
        if (len(self.points), len(self.triangles)) not in ((8, 12), (4, 2)):
            return False
        at_corners = np.abs(np.abs(self.points - self.center) - self.size / 2).max() <= self.noise
        return bool(at_corners and (len(self.points) == 8 or self.size.min() <= self.noise))

    def patch(self, low: Array, high: Array) -> "Shape | None":
        """Of a fine mesh, only the triangles in a box, so that what stands on a terrain costs little."""
        if len(self.triangles) < _FEW_TRIANGLES:
            return self
        found = self._boxes.meeting(low, high)
        if len(found) > len(self.triangles) // 2:
            return self
        used, triangles = np.unique(self.triangles[found], return_inverse=True)
        return Shape(self.points[used], triangles.reshape(-1, 3)) if len(found) else None

    @cached_property
    def _boxes(self) -> Boxes:
        a, b, c = (self.points[self.triangles[:, corner]] for corner in range(3))
        return Boxes(np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c))

    def moved(self, offset: Array) -> "Shape":
        return Shape(self.points + offset, self.triangles)

    def transformed(self, matrix: Matrix) -> "Shape":
        return _placed(self.points, self.triangles, matrix)

    def shrunk(self, margins: Array | float) -> "Shape":
        """Smaller by a margin at each end of each axis."""
        factors = np.maximum(1 - 2 * margins / np.maximum(self.size, 1e-12), 0)
        return Shape(self.center + (self.points - self.center) * factors, self.triangles)

    def inset(self, depth: float) -> "Shape":
        """With each point moved inwards, against the normals of its faces."""
        a, b, c = (self.points[self.triangles[:, corner]] for corner in range(3))
        normals = np.zeros_like(self.points)
        np.add.at(normals, self.triangles, _unit(np.cross(b - a, c - a))[:, None])
        return Shape(self.points - _unit(normals) * 2 * depth, self.triangles)


def search_tree(points: list[Any], triangles: list[Any]) -> Any:
    return BVHTree.FromPolygons(points, triangles, all_triangles=True)


def _unit(vectors: Array) -> Array:
    units: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)
    return units


def merge(shapes: Sequence[Shape]) -> Shape:
    if len(shapes) == 1:
        return shapes[0]
    starts = np.cumsum([0, *(len(shape.points) for shape in shapes[:-1])])
    triangles = [shape.triangles + start for shape, start in zip(shapes, starts, strict=True)]
    return Shape(np.concatenate([shape.points for shape in shapes]), np.concatenate(triangles))


def is_scenery(obj: Object) -> bool:
    """False for what only serves other objects: helpers, cutters, backdrops, and patterns to instance."""
    serves = helper_objects.is_helper(obj) or is_backdrop(obj) or bounds.is_pattern(obj)
    return obj.display_type != "WIRE" and not serves


def is_backdrop(obj: Any) -> bool:
    return BACKDROP in obj


def is_shown(view: SceneView, obj: Object) -> bool:
    return not obj.hide_render and obj.visible_get(view_layer=view.view_layer)


class Reader:
    """Reads shapes while the scene stands still. It evaluates the scene only for objects that need it."""

    def __init__(self, view: SceneView) -> None:
        self._view = view
        self._shapes: dict[Object, Shape | None] = {}

    def own(self, obj: Object) -> Shape | None:
        """Without its children. None if it has no faces."""
        if obj not in self._shapes:
            self._shapes[obj] = self._read(obj)
        return self._shapes[obj]

    def whole(self, obj: Object, without: Iterable[Object] = (), dressed: bool = False) -> Shape:
        """With its children. One with no faces at all, such as a light, is a point.

        `dressed` takes in the small instances that cover a surface, such as grass.
        """
        left_out = set(without)
        parts = [part for part in self._view.relations.family(obj) if part not in left_out]
        parts = [part for part in parts if part == obj or is_scenery(part)]
        shown = bounds.shown(parts, self._view.view_layer)
        shapes = [self._read(part, True) if dressed else self.own(part) for part in shown]
        if any(shapes):
            return merge([shape for shape in shapes if shape])
        origin = transforms.world_matrix(self._view, obj).to_translation()
        return Shape(np.array([origin.to_tuple()]), np.empty((0, 3), np.int32))

    def forget(self, objects: Iterable[Object]) -> None:
        for obj in objects:
            self._shapes.pop(obj, None)
        for cached in ("_graph", "_instances"):
            self.__dict__.pop(cached, None)

    def _read(self, obj: Object, dressed: bool = False) -> Shape | None:
        mesh: Any = obj.data
        surface = None
        if obj.type == "MESH" and not (obj.modifiers or mesh.shape_keys or mesh.is_editmode):
            surface = _surface(mesh)
        elif obj.type in SURFACES:
            evaluated = obj.evaluated_get(self._graph)
            surface = _surface(evaluated.to_mesh())
            evaluated.to_mesh_clear()
        own = _placed(*surface, transforms.world_matrix(self._view, obj)) if surface else None
        if not may_have_instances(obj) or not (instances := self._instances.get(obj)):
            return own
        # A curve's or a text's own surface is among its instances.
        if own is None or obj.type != "MESH" or not obj.show_instancer_for_render:
            return merge(instances)
        # Many small instances on a surface are nothing to stand on.
        is_cover = len(instances) >= _COVER and max(shape.span for shape in instances) < own.span / _COVER
        return own if is_cover and not dressed else merge([own, *instances])

    @cached_property
    def _graph(self) -> Any:
        self._view.view_layer.update()
        return self._view.view_layer.depsgraph

    @cached_property
    def _instances(self) -> dict[Object, list[Shape]]:
        surfaces: dict[int, tuple[Array, Array] | None] = {}
        parts: dict[Object, list[Shape]] = {}
        points: dict[Object, int] = {}
        for item in self._graph.object_instances:
            if not item.is_instance or item.particle_system or item.object.type != "MESH":
                continue
            owner, key = item.parent.original, item.object.data.as_pointer()
            if key not in surfaces:
                surfaces[key] = _surface(item.object.data)
            if (surface := surfaces[key]) and points.get(owner, 0) < _MOST_INSTANCED_POINTS:
                parts.setdefault(owner, []).append(_placed(*surface, item.matrix_world))
                points[owner] = points.get(owner, 0) + len(surface[0])
        return parts


def _surface(mesh: Any) -> tuple[Array, Array] | None:
    if mesh is None or not mesh.polygons:
        return None
    points = np.empty(len(mesh.vertices) * 3, np.float32)
    mesh.attributes["position"].data.foreach_get("vector", points)
    # By way of the corners, which Blender copies in one piece: asking for the vertices is far slower.
    corners, vertices = np.empty(len(mesh.loop_triangles) * 3, np.uint32), np.empty(len(mesh.loops), np.int32)
    mesh.loop_triangles.foreach_get("loops", corners)
    mesh.attributes[".corner_vert"].data.foreach_get("value", vertices)
    return points.reshape(-1, 3), vertices[corners].reshape(-1, 3)


def _placed(points: Array, triangles: Array, matrix: Any) -> Shape:
    rows = np.array(matrix, float)
    return Shape(
        points @ rows[:3, :3].T + rows[:3, 3], triangles[:, ::-1] if matrix.is_negative else triangles
    )


def phasor(radians: float | Array) -> Any:
    """The complex number of length 1 at that angle. NumPy's complex `exp` ends the process under Wine."""
    return np.cos(radians) + 1j * np.sin(radians)
