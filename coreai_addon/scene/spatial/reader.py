"""Reads objects' surfaces as they are evaluated, with modifiers and instances."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...agent.steps import PlainSteps, at_once, each_in_steps, filter_in_steps
from ..core import refs
from ..core.view import SceneView
from ..objects import bounds, helper_objects, transforms
from ..objects.bounds import may_have_instances
from . import long_arrays
from .box_index import Array
from .long_arrays import ROWS
from .shapes import Shape, merge_in_steps, placed

SURFACES = frozenset({"MESH", "CURVE", "SURFACE", "META", "FONT"})
# A custom property of what only dresses a picture, such as grass and distant hills.
BACKDROP = "coreai_backdrop"
# Of one object's instances. Geometry nodes can make more than memory holds.
_MOST_INSTANCED_POINTS = 2_000_000
_COVER = 20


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
        return self._shapes[obj] if obj in self._shapes else at_once(self.own_in_steps(obj))

    def own_in_steps(self, obj: Object) -> PlainSteps[Shape | None]:
        if obj not in self._shapes:
            self._shapes[obj] = yield from self._read(obj)
        return self._shapes[obj]

    def whole(self, obj: Object, without: Iterable[Object] = (), dressed: bool = False) -> Shape:
        """With its children. One with no faces at all, such as a light, is a point.

        `dressed` takes in the small instances that cover a surface, such as grass.
        """
        return at_once(self.whole_in_steps(obj, without, dressed))

    def whole_in_steps(
        self, obj: Object, without: Iterable[Object] = (), dressed: bool = False
    ) -> PlainSteps[Shape]:
        return (yield from merge_in_steps((yield from self.parts(obj, without, dressed))))

    def parts(
        self, obj: Object, without: Iterable[Object] = (), dressed: bool = False
    ) -> PlainSteps[list[Shape]]:
        """The shapes that make up `whole`."""
        left_out, family = set(without), self._view.relations.family(obj)
        parts = yield from filter_in_steps(
            family,
            lambda part: part not in left_out and (part == obj or (refs.alive(part) and is_scenery(part))),
        )
        shown = bounds.shown(list(filter(refs.alive, parts)), self._view.view_layer)
        shapes = yield from each_in_steps(
            self._read(part, True) if dressed else self.own_in_steps(part) for part in shown
        )
        if any(shapes):
            return [shape for shape in shapes if shape]
        origin = transforms.world_matrix(self._view, obj).to_translation()
        return [Shape(np.array([origin.to_tuple()]), np.empty((0, 3), np.int32))]

    def forget(self, objects: Iterable[Object]) -> None:
        for obj in objects:
            self._shapes.pop(obj, None)
        for cached in ("_graph", "_instances"):
            self.__dict__.pop(cached, None)

    def _read(self, obj: Object, dressed: bool = False) -> PlainSteps[Shape | None]:
        yield None
        if refs.alive(obj) and obj.type == "MESH" and obj.mode != "EDIT":
            mesh: Any = obj.data if _is_plain(obj) else obj.evaluated_get(self._graph).data
            if len(mesh.polygons) > ROWS:
                mesh.calc_loop_triangles()
                yield None
        if not refs.alive(obj):
            return None
        # All that Blender holds is taken in this one step, since the user may change it at a pause.
        surface, matrix = self._surface(obj), transforms.world_matrix(self._view, obj).copy()
        instances = self._instances.get(obj, []) if may_have_instances(obj) else []
        # A curve's or a text's own surface is among its instances.
        if instances and (obj.type != "MESH" or not obj.show_instancer_for_render):
            surface = None
        own = (yield from surface.placed(matrix)) if surface else None
        copies = []
        for each, where in instances:
            copies.append((yield from each.placed(where)))
            yield None
        # Many small instances on a surface are nothing to stand on.
        is_cover = own and len(copies) >= _COVER and max(shape.span for shape in copies) < own.span / _COVER
        if not copies or (is_cover and not dressed):
            return own
        return (yield from merge_in_steps([own, *copies] if own else copies))

    def _surface(self, obj: Object) -> "_Surface | None":
        if obj.type not in SURFACES:
            return None
        if _is_plain(obj):
            return _Surface.of(obj.data)
        evaluated = obj.evaluated_get(self._graph)
        surface = _Surface.of(evaluated.to_mesh())
        evaluated.to_mesh_clear()
        return surface

    @cached_property
    def _graph(self) -> Any:
        self._view.view_layer.update()
        return self._view.view_layer.depsgraph

    @cached_property
    def _instances(self) -> dict[Object, list[tuple["_Surface", Matrix]]]:
        surfaces: dict[int, _Surface | None] = {}
        parts: dict[Object, list[tuple[_Surface, Matrix]]] = {}
        points: dict[Object, int] = {}
        for item in self._graph.object_instances:
            if not item.is_instance or item.particle_system or item.object.type != "MESH":
                continue
            owner, key = item.parent.original, item.object.data.as_pointer()
            if key not in surfaces:
                surfaces[key] = _Surface.of(item.object.data)
            if (surface := surfaces[key]) and points.get(owner, 0) < _MOST_INSTANCED_POINTS:
                parts.setdefault(owner, []).append((surface, item.matrix_world.copy()))
                points[owner] = points.get(owner, 0) + len(surface.points)
        return parts


def _is_plain(obj: Any) -> bool:
    """Whether it is a mesh that evaluation leaves as it is."""
    return obj.type == "MESH" and not (obj.modifiers or obj.data.shape_keys or obj.data.is_editmode)


class _Surface:
    """A copy of a mesh's arrays."""

    def __init__(self, mesh: Any) -> None:
        self.points = np.empty((len(mesh.vertices), 3), np.float32)
        mesh.attributes["position"].data.foreach_get("vector", self.points.ravel())
        # By way of the corners, which Blender copies in one piece: asking for the vertices is far slower.
        self._corners = np.empty((len(mesh.loop_triangles), 3), np.uint32)
        mesh.loop_triangles.foreach_get("loops", self._corners.ravel())
        self._vertices = np.empty(len(mesh.loops), np.int32)
        mesh.attributes[".corner_vert"].data.foreach_get("value", self._vertices)
        self._triangles: Array | None = None

    @classmethod
    def of(cls, mesh: Any) -> "_Surface | None":
        return cls(mesh) if mesh and mesh.polygons else None

    def placed(self, matrix: Matrix) -> PlainSteps[Shape]:
        if self._triangles is None:
            self._triangles = yield from long_arrays.take(self._vertices, self._corners)
        return (yield from placed(self.points, self._triangles, matrix))
