"""Works out UVs for a mesh, on a copy at its true size."""

import math
from typing import Any, Literal

import bmesh
import bpy
import numpy as np
from pydantic import BaseModel

from ....agent.errors import ToolError
from ....tools.names import quote
from ...core import modes
from ...core.edit import Edit
from ...objects import transforms
from . import access, arrays

Method = Literal["smart", "seams", "box"]


class Request(BaseModel):
    name: str
    method: Method
    margin: float
    # Metres across one repeat of a box projection.
    size: float
    # The numbers of the faces to unwrap, or None for all.
    faces: list[int] | None


def layout(request: Request, edit: Edit) -> Any:
    """A UV for each corner of the mesh, as a flat list. Those of the other faces mean nothing."""
    obj: Any = edit.find(request.name)
    sizes = np.abs(transforms.world_matrix(edit, obj).to_scale().to_tuple())
    if request.method == "box":
        return _box(obj.data, sizes / (request.size * edit.space.metre)).ravel().tolist()
    if request.method == "seams" and not arrays.scalars(obj.data.edges, "use_seam", bool).any():
        raise ToolError(
            f"{quote(obj.name)} has no seams. Mark some with edit_mesh's seam step, or use smart."
        )
    mesh = access.copy_without_keys(obj.data)
    copy = bpy.data.objects.new("Unwrap", mesh)
    try:
        arrays.write(mesh.vertices, "co", arrays.vectors(mesh.vertices, "co") * sizes)
        while mesh.uv_layers:
            mesh.uv_layers.remove(mesh.uv_layers[0])
        mesh.uv_layers.new()
        _unwrap(copy, request)
        return arrays.vectors(mesh.uv_layers[0].uv, "vector", 2).ravel().tolist()
    finally:
        bpy.data.batch_remove([copy, mesh])


def _unwrap(copy: Any, request: Request) -> None:
    operators: Any = bpy.ops
    with modes.editing(copy):
        operators.mesh.reveal()
        operators.mesh.select_all(action="SELECT" if request.faces is None else "DESELECT")
        faces: Any = bmesh.from_edit_mesh(copy.data).faces
        faces.ensure_lookup_table()
        for number in request.faces or ():
            faces[number].select_set(True)
        if request.method == "seams":
            operators.uv.unwrap(method="ANGLE_BASED", margin=request.margin, correct_aspect=False)
        else:
            operators.uv.smart_project(
                angle_limit=math.radians(66), island_margin=request.margin, correct_aspect=False
            )


def _box(mesh: Any, factors: Any) -> Any:
    """Each face is seen along the axis that it faces most, the right way round."""
    points = (arrays.vectors(mesh.vertices, "co") * factors)[arrays.scalars(mesh.loops, "vertex_index")]
    normals = (arrays.vectors(mesh.polygon_normals, "vector") / factors)[arrays.face_of_corners(mesh)]
    axes, rows = np.abs(normals).argmax(axis=1), np.arange(len(points))
    signs = np.sign(normals[rows, axes]) * np.array([1, -1, 1])[axes]
    across, up = np.array([1, 0, 0])[axes], np.array([2, 2, 1])[axes]
    return np.stack((points[rows, across] * signs, points[rows, up]), axis=1)
