"""Curves with no thickness and meshes with no faces. The viewport draws them, and a render does not."""

from typing import Any

import bpy
from bpy.types import Object

from ..core.view import SceneView
from ..objects import helper_objects

_MOST_EDGES = 20_000


def find(view: SceneView) -> list[Object]:
    layer: Any = view.view_layer
    return [obj for obj in layer.objects[:] if is_bare(layer, obj)]


def is_bare(layer: Any, obj: Object) -> bool:
    if obj.type not in ("CURVE", "MESH") or not _may_be_bare(obj):
        return False
    is_shown = obj.visible_get(view_layer=layer) and not (helper_objects.is_helper(obj) or obj.hide_render)
    return is_shown and bool(_edges(obj, layer.depsgraph))


def thicken(view: SceneView, bare: list[Object], radius: float) -> None:
    """Give each a tube along its edges, as a child. Only for the background Blender."""
    edges = {obj: _edges(obj, view.view_layer.depsgraph) for obj in bare}
    for obj, ends in edges.items():
        curve: Any = bpy.data.curves.new("Snapshot", "CURVE")
        curve.dimensions, curve.bevel_resolution = "3D", 0
        curve.bevel_depth = radius / max(abs(obj.matrix_world.median_scale), 1e-9)
        curve.materials.append(obj.active_material)
        for start, end in ends:
            spline = curve.splines.new("POLY")
            spline.points.add(1)
            spline.points.foreach_set("co", (*start, 1, *end, 1))
        tube: Any = bpy.data.objects.new("Snapshot", curve)
        tube.parent = obj
        # A curve would carry its child along its path.
        tube.constraints.new("COPY_TRANSFORMS").target = obj
        assert view.scene.collection is not None
        view.scene.collection.objects.link(tube)


def _may_be_bare(obj: Any) -> bool:
    data = obj.data
    return not (data.bevel_depth or data.extrude) if obj.type == "CURVE" else not data.polygons


def _edges(obj: Any, depsgraph: Any) -> list[tuple[Any, Any]]:
    """The two ends of each edge, or nothing if the object has faces."""
    evaluated = obj.evaluated_get(depsgraph)
    mesh = evaluated.to_mesh()
    try:
        if mesh is None or mesh.polygons:
            return []
        pairs = (edge.vertices for edge in mesh.edges[:_MOST_EDGES])
        return [(mesh.vertices[start].co[:], mesh.vertices[end].co[:]) for start, end in pairs]
    finally:
        evaluated.to_mesh_clear()
