"""A mesh's vertices, or the points of a curve or a lattice, by description."""

from itertools import accumulate
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...agent.errors import ToolError
from ...tools.names import quote
from ..core.view import SceneView
from ..modelling.editing import selection, working
from ..modelling.editing.selection import Selection
from ..objects import transforms


def chosen(view: SceneView, obj: Object, wanted: Selection) -> list[int]:
    """Their indices. Unlike in edit_mesh, the conditions are of vertices unless they say otherwise."""
    if obj.type != "MESH":
        return _of_points(view, obj, wanted)
    if wanted.kind is None and not (wanted.facing or wanted.selected):
        wanted = wanted.model_copy(update={"type": "vertices"})
    with working.opened(view, obj) as mesh:
        mesh.bm.verts.index_update()
        return [vertex.index for vertex in selection.select(mesh, wanted).to("vertices")]


def point_lists(obj: Any) -> list[tuple[Any, tuple[str, ...]]]:
    """Each list of points, with the names of a point's positions: its own, and then its handles'."""
    if obj.type == "LATTICE":
        return [(obj.data.points, ("co_deform",))]
    return [
        (spline.bezier_points, ("co", "handle_left", "handle_right"))
        if spline.bezier_points
        else (spline.points, ("co",))
        for spline in obj.data.splines
    ]


def control_points(obj: Any) -> list[Any]:
    return [point for points, _ in point_lists(obj) for point in points]


def positions(obj: Any) -> Any:
    return np.array([getattr(point, names[0])[:3] for points, names in point_lists(obj) for point in points])


def is_selected(point: Any) -> bool:
    flag = getattr(point, "select_control_point" if hasattr(point, "handle_left") else "select")
    return bool(flag and not getattr(point, "hide", False))


def _neighbours(obj: Any) -> list[tuple[int, int]]:
    """Each point is joined to the next in its list."""
    ends = set(accumulate(len(points) for points, _ in point_lists(obj)))
    return [(place - 1, place) for place in range(1, max(ends, default=0)) if place not in ends]


def _of_points(view: SceneView, obj: Any, wanted: Selection) -> list[int]:
    """They are chosen from a mesh of its points."""
    mesh = bpy.data.meshes.new(obj.name)
    stand_in = bpy.data.objects.new(obj.name, mesh)
    try:
        points = control_points(obj)
        mesh.from_pydata(positions(obj).tolist(), _neighbours(obj), [])
        mesh.vertices.foreach_set("select", list(map(is_selected, points)))
        mesh.edges.foreach_set("select", [False] * len(mesh.edges))
        groups = [stand_in.vertex_groups.new(name=group.name) for group in obj.vertex_groups]
        for place, point in enumerate(points if groups else ()):
            for member in (each for each in point.groups if each.group < len(groups)):
                groups[member.group].add([place], member.weight, "REPLACE")
        stand_in.matrix_basis = transforms.world_matrix(view, obj)
        return chosen(view, stand_in, wanted)
    except ToolError as error:
        raise ToolError(str(error).replace(quote(stand_in.name), quote(obj.name))) from None
    finally:
        bpy.data.batch_remove([stand_in, mesh])
