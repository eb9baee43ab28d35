"""Works out UVs for a mesh, on a copy at its true size."""

import math
from typing import Any, Literal

import bmesh
import bpy
import numpy as np
from mathutils import Matrix
from pydantic import BaseModel

from ....agent.errors import ToolError
from ....tools.names import quote
from ...core import modes
from ...core.edit import Edit
from ...objects import transforms
from . import arrays

Method = Literal["smart", "seams", "box"]


class Request(BaseModel):
    method: Method
    margin: float
    # Metres across one repeat of a box projection.
    size: float
    # By the names of objects: the numbers of the faces to unwrap, or None for all.
    faces: dict[str, list[int] | None]


def layout(request: Request, edit: Edit) -> dict[str, Any]:
    """For each object a UV for each corner, as a flat list. Those of the other faces mean nothing."""
    objects: list[Any] = [edit.find(name) for name in request.faces]
    sizes = {obj: np.abs(transforms.world_matrix(edit, obj).to_scale().to_tuple()) for obj in objects}
    if request.method == "box":
        repeat = request.size * edit.space.metre
        return {obj.name: _box(obj.data, sizes[obj] / repeat).ravel().tolist() for obj in objects}
    for obj in objects if request.method == "seams" else ():
        if not arrays.scalars(obj.data.edges, "use_seam", bool).any():
            raise ToolError(
                f"{quote(obj.name)} has no seams. Mark some with edit_mesh's seam step, or use smart."
            )
    # One stand-in serves all, since Blender goes over the whole file to enter Edit Mode.
    mesh: Any = bpy.data.meshes.new("Unwrap")
    holder = bpy.data.objects.new("Unwrap", mesh)
    try:
        with modes.editing(holder), modes.alone(holder):
            return {obj.name: _unwrap(mesh, obj, sizes[obj], request) for obj in objects}
    finally:
        bpy.data.batch_remove([holder, mesh])


def _unwrap(edited: Any, obj: Any, sizes: Any, request: Request) -> list[float]:
    operators: Any = bpy.ops
    bm: Any = bmesh.from_edit_mesh(edited)
    bm.clear()
    bm.from_mesh(obj.data)
    bm.transform(Matrix.Diagonal((*sizes, 1)))
    bm.normal_update()
    # Pinned UVs would hold their places.
    for layers in (bm.loops.layers.uv, bm.verts.layers.shape):
        while len(layers):
            layers.remove(layers[0])
    bm.loops.layers.uv.new()
    bmesh.update_edit_mesh(edited)
    chosen = request.faces[obj.name]
    operators.mesh.reveal()
    operators.mesh.select_all(action="SELECT" if chosen is None else "DESELECT")
    bm.faces.ensure_lookup_table()
    for number in chosen or ():
        bm.faces[number].select_set(True)
    if request.method == "seams":
        operators.uv.unwrap(method="ANGLE_BASED", margin=request.margin, correct_aspect=False)
    else:
        operators.uv.smart_project(
            angle_limit=math.radians(66), island_margin=request.margin, correct_aspect=False
        )
    layer = bm.loops.layers.uv[0]
    return [part for face in bm.faces for corner in face.loops for part in corner[layer].uv.to_tuple()]


def _box(mesh: Any, factors: Any) -> Any:
    """Each face is seen along the axis that it faces most, the right way round."""
    points = (arrays.vectors(mesh.vertices, "co") * factors)[arrays.scalars(mesh.loops, "vertex_index")]
    normals = (arrays.vectors(mesh.polygon_normals, "vector") / factors)[arrays.face_of_corners(mesh)]
    axes, rows = np.abs(normals).argmax(axis=1), np.arange(len(points))
    signs = np.sign(normals[rows, axes]) * np.array([1, -1, 1])[axes]
    across, up = np.array([1, 0, 0])[axes], np.array([2, 2, 1])[axes]
    return np.stack((points[rows, across] * signs, points[rows, up]), axis=1)
