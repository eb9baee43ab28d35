"""Keeps shading crisp where a smooth mesh is cut or capped. Blender leaves the new edges smooth."""

import math
from typing import Any

import bmesh
import numpy as np

from . import arrays

# As for the meshes that are made here.
_SHARPER_THAN = math.radians(40)


def sharpen(result: Any, before: Any) -> None:
    """Mark the steep edges of `result` that run between vertices which `before` did not have."""
    if result.has_custom_normals:
        return
    old = set(map(tuple, arrays.vectors(before.vertices, "co").tolist()))
    bm: Any = bmesh.new()
    try:
        bm.from_mesh(result)
        for edge in bm.edges:
            if edge.calc_face_angle(0.0) > _SHARPER_THAN and old.isdisjoint(end.co[:] for end in edge.verts):
                edge.smooth = False
        bm.to_mesh(result)
    finally:
        bm.free()


def sharpen_around(faces: list[Any]) -> None:
    """For faces that close a hole: a flat cap must not shade as if it were part of the curve around it."""
    for face in faces:
        face.normal_update()
    for edge in {edge for face in faces for edge in face.edges}:
        if any(face.smooth for face in edge.link_faces) and edge.calc_face_angle(0.0) > _SHARPER_THAN:
            edge.smooth = False


def flatten(mesh: Any) -> None:
    """Shade flat each face whose edges are all sharp. It looks the same, and stays so when it is cut."""
    if "sharp_edge" not in mesh.attributes or mesh.has_custom_normals or not mesh.polygons:
        return
    is_sharp = arrays.scalars(mesh.edges, "use_edge_sharp", bool)[arrays.scalars(mesh.loops, "edge_index")]
    is_flat = np.logical_and.reduceat(is_sharp, arrays.scalars(mesh.polygons, "loop_start"))
    mesh.polygons.foreach_set("use_smooth", arrays.scalars(mesh.polygons, "use_smooth", bool) & ~is_flat)
    mesh.update()
