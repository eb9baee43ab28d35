"""A mesh's vertices by description, for weights, shape keys and pins."""

from bpy.types import Object

from ..core.view import SceneView
from ..modelling.editing import selection, working
from ..modelling.editing.selection import Selection


def chosen(view: SceneView, obj: Object, wanted: Selection) -> list[int]:
    """Their indices. Unlike in edit_mesh, the conditions are of vertices unless they say otherwise."""
    if wanted.kind is None and not (wanted.facing or wanted.selected):
        wanted = wanted.model_copy(update={"type": "vertices"})
    with working.opened(view, obj) as mesh:
        mesh.bm.verts.index_update()
        return [vertex.index for vertex in selection.select(mesh, wanted).to("vertices")]
