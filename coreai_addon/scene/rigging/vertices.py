"""A mesh's vertices by description, for weights, shape keys and pins."""

from typing import Any

import bpy
from bpy.types import Object

from ..core.view import SceneView
from ..modelling.editing import selection, working
from ..modelling.editing.selection import Selection
from ..objects import transforms


def chosen(view: SceneView, obj: Object, wanted: Selection) -> list[int]:
    """Their indices. Unlike in edit_mesh, the conditions are of vertices unless they say otherwise."""
    if obj.type == "LATTICE":
        return _of_lattice(view, obj, wanted)
    if wanted.kind is None and not (wanted.facing or wanted.selected):
        wanted = wanted.model_copy(update={"type": "vertices"})
    with working.opened(view, obj) as mesh:
        mesh.bm.verts.index_update()
        return [vertex.index for vertex in selection.select(mesh, wanted).to("vertices")]


def _of_lattice(view: SceneView, obj: Any, wanted: Selection) -> list[int]:
    """They are chosen from a mesh of its points."""
    mesh = bpy.data.meshes.new(obj.name)
    stand_in = bpy.data.objects.new(obj.name, mesh)
    try:
        mesh.from_pydata([point.co_deform for point in obj.data.points], [], [])
        stand_in.matrix_basis = transforms.world_matrix(view, obj)
        return chosen(view, stand_in, wanted)
    finally:
        bpy.data.batch_remove([stand_in, mesh])
